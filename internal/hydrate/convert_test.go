package hydrate_test

import (
	"encoding/json"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	pipes "github.com/aws/aws-sdk-go-v2/service/pipes/types"
	"github.com/google/go-cmp/cmp"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/internal/hydrate"
)

const testSchema = `{
  "typeName": "Test::Hydrate::Thing",
  "properties": {
    "Settings": {"$ref": "#/definitions/Settings"},
    "Rules": {"type": "array", "items": {"$ref": "#/definitions/Settings"}}
  },
  "definitions": {"Settings": {"type": "object", "additionalProperties": false, "properties": {
    "KMSKeyId": {"type": "string"}, "Mode": {"type": "string"}, "Password": {"type": "string"},
    "On": {"type": "boolean"}, "Plain": {"type": "boolean"}, "Count": {"type": "integer"}, "Port": {"type": "string"},
    "Ratio": {"type": "number"}, "Until": {"type": "string"}, "Epoch": {"type": "number"}, "Blob": {"type": "string"},
    "Names": {"type": "array", "items": {"type": "string"}}, "Policy": {"type": "object"},
    "Labels": {"type": "object", "additionalProperties": false, "patternProperties": {".*": {"type": "string"}}},
    "Credentials": {"type": "object", "additionalProperties": false, "properties": {"BasicAuth": {"type": "string"}}},
    "Switch": {"type": "object", "required": ["Enabled", "Items"], "properties": {"Enabled": {"type": "boolean"}, "Items": {"type": "array"}}},
    "Next": {"$ref": "#/definitions/Settings"}
  }}}
}`

type (
	mode     string
	settings struct {
		KmsKeyId, Password, KeyDescription, Status, Extra *string //nolint:revive // As the SDK spells it.
		Mode                                              mode
		On                                                *bool
		Plain                                             bool
		Count, Port                                       *int32
		Ratio                                             *float32
		Until, Epoch                                      *time.Time
		Blob                                              []byte
		Names, Extras                                     []string
		Labels                                            map[string]string
		Credentials                                       pipes.SelfManagedKafkaAccessConfigurationCredentials
		Switch                                            *toggle
		Next                                              *settings
	}
	toggle struct {
		Enabled bool
		Items   []string
	}
	output struct {
		Settings *settings
		Rules    []settings
		Token    *string
	}
)

func parseSchema(t *testing.T) *ccpatch.Schema {
	t.Helper()
	s, err := ccpatch.ParseSchema([]byte(testSchema))
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestConvertValues(t *testing.T) {
	instant := time.Date(2030, 1, 2, 4, 0, 0, 0, time.FixedZone("", 3600))
	mapping := hydrate.Mapping{Renames: map[string]string{"settings.KeyDescription": "KMSKeyId"}, Drop: []string{"settings.Status", "toggle.Extra"}}
	for name, c := range map[string]struct {
		from  any
		want  string
		lossy []string
	}{
		"nothing set":        {settings{}, `{}`, nil},
		"zeros that are set": {settings{KmsKeyId: aws.String(""), On: aws.Bool(false), Count: aws.Int32(0)}, `{"Count":0,"KMSKeyId":"","On":false}`, nil},
		"required zeros":     {settings{Switch: &toggle{Items: []string{}}}, `{"Switch":{"Enabled":false,"Items":[]}}`, nil},
		"empty collections":  {settings{Names: []string{}, Extras: []string{}, Labels: map[string]string{}}, `{}`, nil},
		"an empty struct":    {settings{Next: &settings{}}, `{"Next":{}}`, nil},
		"map keys":           {settings{Labels: map[string]string{"mode": "", "Mode": "a", "a/b": "c"}}, `{"Labels":{"Mode":"a","a/b":"c","mode":""}}`, nil},
		"numbers":            {settings{Port: aws.Int32(80), Ratio: aws.Float32(0.1)}, `{"Port":"80","Ratio":0.1}`, nil},
		"times and bytes":    {settings{Until: &instant, Epoch: &instant, Blob: []byte("hi")}, `{"Blob":"aGk=","Epoch":1893553200,"Until":"2030-01-02T03:00:00Z"}`, nil},
		"a union":            {settings{Credentials: &pipes.SelfManagedKafkaAccessConfigurationCredentialsMemberBasicAuth{}}, `{"Credentials":{"BasicAuth":""}}`, nil},
		"renamed, dropped":   {settings{KeyDescription: aws.String("k"), Status: aws.String("ok")}, `{"KMSKeyId":"k"}`, nil},
		"by hand": {
			hydrate.Object{"On": false, "Mode": mode(""), "Port": "", "Next": nil, "Blob": hydrate.Text("a=b"), "Policy": json.RawMessage(`{"n": 1.50}`)},
			`{"Blob":"a=b","On":false,"Policy":{"n":1.50},"Port":""}`, nil,
		},
		"no place":        {settings{Next: &settings{Extra: aws.String(""), Mode: "a"}}, `{"Next":{"Mode":"a"}}`, []string{"/Settings/Next/Extra"}},
		"another type":    {hydrate.Object{"Count": "many", "Names": toggle{}}, `{}`, []string{"/Settings/Count", "/Settings/Names"}},
		"bytes, not text": {hydrate.Object{"Blob": hydrate.Text{0xff}}, `{}`, []string{"/Settings/Blob"}},
		"a choice that the schema lacks": {
			settings{Credentials: &pipes.SelfManagedKafkaAccessConfigurationCredentialsMemberSaslScram256Auth{Value: "a"}},
			`{"Credentials":{}}`, []string{"/Settings/Credentials/SaslScram256Auth"},
		},
		"a choice that the SDK lacks": {settings{Credentials: &pipes.UnknownUnionMember{Tag: "Newer"}}, `{"Credentials":{}}`, []string{"/Settings/Credentials/Newer"}},
	} {
		t.Run(name, func(t *testing.T) {
			got, err := hydrate.Convert(parseSchema(t), hydrate.Object{"Settings": c.from}, []string{"/Settings"}, mapping, nil)
			check(t, got, err, ccpatch.Hydration{Values: []byte(`{"Settings":` + c.want + `}`), Known: []string{"/Settings"}, Lossy: c.lossy})
		})
	}
}

func check(t *testing.T, got ccpatch.Hydration, err error, want ccpatch.Hydration) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(want, got, cmp.Transformer("text", func(m json.RawMessage) string { return string(m) })); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestConvertTakesOnlyItsPaths(t *testing.T) {
	from := &output{
		Token:    aws.String("secret"),
		Settings: &settings{Mode: "a", Password: aws.String("secret"), Extra: aws.String("elsewhere")},
		Rules:    []settings{{Mode: "b"}, {On: aws.Bool(false)}, {Count: aws.Int32(1)}},
	}
	paths := []string{"/Settings/Mode", "/Settings/Next/Mode", "/Rules/*/On", "/Rules/*/Count", "/Rules/*/Port"}
	got, err := hydrate.Convert(parseSchema(t), from, paths, hydrate.Mapping{}, nil)
	check(t, got, err, ccpatch.Hydration{Values: []byte(`{"Rules":[{},{"On":false},{"Count":1}],"Settings":{"Mode":"a"}}`), Known: paths})
}

func TestConvertUnknownAndHidden(t *testing.T) {
	secret := &settings{Mode: "a", Password: aws.String("secret")}
	for name, c := range map[string]struct {
		from         any
		path, hidden string
		want         ccpatch.Hydration
	}{
		"an unknown path": {hydrate.Object{"Settings": hydrate.Unknown{}}, "/Settings/Mode", "", ccpatch.Hydration{Values: []byte(`{}`)}},
		"an unknown item": {hydrate.Object{"Rules": []any{secret, hydrate.Unknown{}}}, "/Rules/*/Mode", "", ccpatch.Hydration{Values: []byte(`{}`)}},
		"an unknown member": {
			hydrate.Object{"Settings": hydrate.Object{"Mode": hydrate.Unknown{}}}, "/Settings", "",
			ccpatch.Hydration{Values: []byte(`{"Settings":{}}`), Known: []string{"/Settings"}, Hidden: []string{"/Settings/Mode"}},
		},
		"a secret among settings": {
			output{Rules: []settings{*secret, {}}}, "/Rules", "/Rules/*/Password",
			ccpatch.Hydration{Values: []byte(`{"Rules":[{"Mode":"a"},{}]}`), Known: []string{"/Rules"}, Hidden: []string{"/Rules/0/Password", "/Rules/1/Password"}},
		},
		"a secret with no parent": {output{}, "/Settings", "/Settings/Password", ccpatch.Hydration{Values: []byte(`{}`), Known: []string{"/Settings"}}},
		"a secret that is set":    {output{Settings: secret}, "/Settings/Password", "/Settings/Password", ccpatch.Hydration{Values: []byte(`{}`)}},
		"a secret that is unset": {
			output{Settings: &settings{}}, "/Settings/Password", "/Settings/Password", ccpatch.Hydration{Values: []byte(`{}`), Known: []string{"/Settings/Password"}},
		},
	} {
		t.Run(name, func(t *testing.T) {
			got, err := hydrate.Convert(parseSchema(t), c.from, []string{c.path}, hydrate.Mapping{Hidden: strings.Fields(c.hidden)}, nil)
			check(t, got, err, c.want)
		})
	}
}

func TestConvertComparesWithTheReply(t *testing.T) {
	from := &output{Rules: []settings{{}, {Mode: "a"}}}
	_, reply := hydrate.WithReply(t.Context())
	reply.Add(from, []byte(`{"outside": 1, "rules": [{"plain": false, "unset": null, "none": []}, {"mode": "a", "newer": {"a": 1}}]}`))
	got, err := hydrate.Convert(parseSchema(t), from, []string{"/Rules"}, hydrate.Mapping{}, reply)
	check(t, got, err, ccpatch.Hydration{Values: []byte(`{"Rules":[{"Plain":false},{"Mode":"a"}]}`), Known: []string{"/Rules"}, Lossy: []string{"/Rules/1/newer"}})
}

func TestConvertRefuses(t *testing.T) {
	cycle := &settings{}
	cycle.Next = cycle
	for want, from := range map[string]any{
		"levels deep":         output{Settings: cycle},
		"has no field for it": toggle{},
		"is not valid JSON":   output{Settings: &settings{Ratio: aws.Float32(float32(math.NaN()))}},
		"is not a JSON value": hydrate.Object{"Settings": func() {}},
	} {
		if _, err := hydrate.Convert(parseSchema(t), from, []string{"/Settings"}, hydrate.Mapping{}, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}
