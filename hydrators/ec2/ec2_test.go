package ec2_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/aws/aws-sdk-go-v2/aws"
	awsmiddleware "github.com/aws/aws-sdk-go-v2/aws/middleware"
	awsec2 "github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/google/go-cmp/cmp"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/hydrators"
	"github.com/ccpatch/ccpatch/hydrators/ec2"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/hydrate/hydratetest"
	"github.com/ccpatch/ccpatch/internal/schema"
	"github.com/ccpatch/ccpatch/internal/testenv"
	"github.com/ccpatch/ccpatch/live"
	"github.com/ccpatch/ccpatch/registry"
	"github.com/ccpatch/ccpatch/sandbox"
)

const small = `{"InstanceType":"t3.micro"}`

type account struct {
	*sandbox.Sandbox
	t         testing.TB
	schema    *ccpatch.Schema
	client    *live.Client
	templates *ec2.Templates
}

// newAccount takes the schema from a path or, if that is empty, from the sandbox.
func newAccount(t testing.TB, options sandbox.Options, schemaPath string) *account {
	box, err := sandbox.New(options)
	must(t, err)
	schemas := registry.New(box.Config(), registry.Options{Path: schemaPath, ZipURL: "http://127.0.0.1:9"})
	a := &account{Sandbox: box, t: t, client: live.New(box.Config(), schemas, ec2.New(box.Config())), templates: ec2.NewTemplates(box.Config())}
	a.schema, err = schemas.Schema(t.Context(), ec2.LaunchTemplateType, "")
	must(t, err)
	return a
}

func (a *account) add(template sandbox.Template) live.Resource {
	if template.Versions == nil {
		template.Versions = []sandbox.Version{{Data: small}}
	}
	id, err := a.AddTemplate(template)
	must(a.t, err)
	return live.Resource{Type: ec2.LaunchTemplateType, Identifier: id}
}

func (a *account) get(resource live.Resource) *live.State {
	a.t.Helper()
	state, err := a.client.Get(a.t.Context(), resource)
	must(a.t, err)
	return state
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t testing.TB, what string, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func parse(t testing.TB, data []byte) document.Value {
	t.Helper()
	value, err := document.Parse(data)
	must(t, err)
	return value
}

// everySetting returns the data of a template that sets all that the SDK knows.
func everySetting(t testing.TB) string {
	var data types.ResponseLaunchTemplateData
	hydratetest.Fill(&data)
	data.Operator = nil
	text, err := json.Marshal(data)
	must(t, err)
	return string(text)
}

func countLeaves(value document.Value) (count int) {
	if !value.IsContainer() {
		return 1
	}
	for _, member := range value.Members() {
		count += countLeaves(member.Value)
	}
	return count
}

func TestEveryLeafSurvives(t *testing.T) {
	for name, schemaPath := range map[string]func(testing.TB) string{"sandbox": func(testing.TB) string { return "" }, "registry": testenv.Schemas} {
		t.Run(name, func(t *testing.T) {
			a := newAccount(t, sandbox.Options{}, schemaPath(t))
			zeros := strings.NewReplacer(":true", ":false", ":1,", ":0,", ":1}", ":0}", `"NoDevice":"text"`, `"NoDevice":""`)
			for i, given := range []string{everySetting(t), zeros.Replace(everySetting(t))} {
				hydration := a.get(a.add(sandbox.Template{Name: fmt.Sprint("full", i), Versions: []sandbox.Version{{Data: given}}})).Hydration
				path := document.ParsePointer(ec2.DataPath)
				data := parse(t, hydration.Values).At(path)
				equal(t, "missing", nil, hydratetest.Missing(schema.Of(a.schema).At(path), data, path))
				equal(t, "leaves", 128, countLeaves(data))
				if original := parse(t, []byte(given)); !document.Equal(original, document.Overlay(original, data)) {
					t.Errorf("values changed:\n%s\n%s", given, data.JSON())
				}
				equal(t, "lossy", []string{
					"/BlockDeviceMappings/0/Ebs/MultiAvailabilityZoneConfiguration", "/ElasticGpuSpecifications", "/ElasticInferenceAccelerators",
					"/InstanceRequirements/RequireEncryptionInTransit", "/Monitoring/MetricCategoryIds", "/Placement/AvailabilityZoneId", "/SecondaryInterfaces",
				}, strings.Fields(strings.ReplaceAll(strings.Join(hydration.Lossy, " "), ec2.DataPath, "")))
			}
		})
	}
}

func TestAnEditKeepsTheRest(t *testing.T) {
	for name, backend := range map[string]func(testing.TB) string{"sandbox": func(testing.TB) string { return "" }, "moto": testenv.Moto} {
		t.Run(name, func(t *testing.T) {
			const data = `{"BlockDeviceMappings":[{"DeviceName":"/dev/sdb","NoDevice":""}],"EbsOptimized":false,"ImageId":"resolve:ssm:/golden/ami",` +
				`"InstanceType":"t3.micro","NetworkInterfaces":[{"DeviceIndex":0,"Groups":["sg-1"]}],"UserData":"IyEvYmluL3No"}`
			a := newAccount(t, sandbox.Options{Backend: backend(t)}, "")
			resource := a.add(sandbox.Template{Name: "web", Versions: []sandbox.Version{{Data: small}, {Data: data, Description: "second"}}})
			request := ccpatch.Request{Edits: []ccpatch.Edit{{Path: "LaunchTemplateData.InstanceType", Value: "m7i.large"}}}
			for _, want := range []ccpatch.Action{ccpatch.ActionUpdate, ccpatch.ActionNone} {
				planned, err := a.client.Plan(t.Context(), resource, request)
				must(t, err)
				equal(t, "action", want, planned.Action)
				_, err = a.client.Apply(t.Context(), planned)
				must(t, err)
			}
			text, _ := a.LastDesired(resource.Type, resource.Identifier)
			received := parse(t, []byte(text))
			equal(t, "data", strings.Replace(data, "t3.micro", "m7i.large", 1), string(received.Get("LaunchTemplateData").JSON()))
			equal(t, "description", "second", received.Get("VersionDescription").Text())
		})
	}
}

func TestOwnTags(t *testing.T) {
	a := newAccount(t, sandbox.Options{}, "")
	for name, c := range map[string]struct {
		tags map[string]string
		want string
	}{
		"tagged": {
			map[string]string{"team": "a", "empty": "", "aws:cloudformation:stack-name": "s"},
			`[{"ResourceType":"launch-template","Tags":[{"Key":"empty","Value":""},{"Key":"team","Value":"a"}]}]`,
		},
		"system": {map[string]string{"aws:cloudformation:stack-name": "s"}, ""},
		"plain":  {},
	} {
		state := a.get(a.add(sandbox.Template{Name: name, Tags: c.tags}))
		equal(t, name, c.want, string(parse(t, state.Hydration.Values).Get("TagSpecifications").JSON()))
		equal(t, "known", []string{ec2.DataPath, ec2.TagsPath, ec2.DescriptionPath}, state.Hydration.Known)
		template, err := a.templates.Describe(t.Context(), name)
		must(t, err)
		equal(t, "live", string(parse(t, state.Live).JSON()), string(template.Live()))
	}
}

func TestWhatCannotBeSentBlocks(t *testing.T) {
	a := newAccount(t, sandbox.Options{}, "")
	newer := sandbox.Version{
		Data:       `{"BlockDeviceMappings":[{"DeviceName":"a"},{"Ebs":{"VolumeSize":8}}]}`,
		UnknownXML: map[string]string{"": "<quantumOptions><on>true</on></quantumOptions>", "BlockDeviceMappings.1.Ebs": "<warp>9</warp>"},
	}
	for want, template := range map[string]sandbox.Template{
		"/BlockDeviceMappings/1/Ebs/Warp /QuantumOptions": {Name: "newer", Versions: []sandbox.Version{{Data: small}, newer}},
		"/Placement/AvailabilityZoneId":                   {Name: "zoned", Versions: []sandbox.Version{{Data: `{"Placement":{"AvailabilityZoneId":"use1-az1"}}`}}},
		"/Operator":                                       {Name: "managed", ManagedBy: "eks.amazonaws.com"},
	} {
		planned, err := a.client.Plan(t.Context(), a.add(template), ccpatch.Request{Edits: []ccpatch.Edit{{Path: "LaunchTemplateData.KeyName", Value: "k"}}})
		must(t, err)
		equal(t, "action", ccpatch.ActionBlocked, planned.Action)
		equal(t, "lossy", want, strings.ReplaceAll(strings.Join(planned.State.Hydration.Lossy, " "), ec2.DataPath, ""))
	}
	template, err := a.templates.Describe(t.Context(), "newer")
	must(t, err)
	versions, err := a.templates.Versions(t.Context(), a.schema, template.ID)
	must(t, err)
	equal(t, "lossy by version", []int{0, 2}, []int{len(versions[0].Hydration.Lossy), len(versions[1].Hydration.Lossy)})
}

func TestTheVersionIsTheOneThatWasRead(t *testing.T) {
	a := newAccount(t, sandbox.Options{}, "")
	state, err := a.client.Read(t.Context(), a.add(sandbox.Template{Name: "web"}))
	must(t, err)
	_, err = a.AddVersion("web", sandbox.Version{Data: `{"KeyName":"theirs"}`})
	must(t, err)
	a.ResetCalls()
	must(t, a.client.Hydrate(t.Context(), state, []string{ec2.DataPath}))
	equal(t, "values", `{"LaunchTemplateData":`+small+`}`, string(state.Hydration.Values))
	equal(t, "calls", 1, len(a.Calls()))
}

func TestAwaitVersion(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a := newAccount(t, sandbox.Options{}, "")
		id, calls := a.add(sandbox.Template{Name: "web"}).Identifier, 0
		a.SetHook(func(sandbox.Call) sandbox.Fault {
			if calls++; calls == 3 {
				_, err := a.AddVersion(id, sandbox.Version{Data: small})
				must(t, err)
			}
			return sandbox.NoFault
		})
		version, err := a.templates.AwaitVersion(t.Context(), a.schema, id, 2)
		must(t, err)
		equal(t, "number and calls", []int{2, 3}, []int{int(version.Number), calls})
		_, err = a.templates.AwaitVersion(t.Context(), a.schema, id, 3)
		if !errors.Is(err, ec2.ErrVersionNotFound) || calls != 12 {
			t.Errorf("got %v after %d calls", err, calls)
		}
		_, err = a.templates.AwaitVersion(t.Context(), a.schema, "lt-0123456789abcdef0", 1)
		if !errors.Is(err, ec2.ErrNotFound) || calls != 13 {
			t.Errorf("got %v after %d calls", err, calls)
		}
	})
}

func TestDescribe(t *testing.T) {
	for name, backend := range map[string]func(testing.TB) string{"sandbox": func(testing.TB) string { return "" }, "moto": testenv.Moto} {
		t.Run(name, func(t *testing.T) {
			a := newAccount(t, sandbox.Options{Backend: backend(t)}, "")
			for name, calls := range map[string]int{"web": 2, "lt-web": 2, "lt-0123456789abcdef0": 3} {
				id := a.add(sandbox.Template{Name: name}).Identifier
				a.ResetCalls()
				for _, given := range []string{id, name} {
					got, err := a.templates.Describe(t.Context(), given)
					must(t, err)
					equal(t, given, ec2.Template{ID: id, Name: name, Latest: 1, Default: 1, Tags: map[string]string{}}, got)
				}
				equal(t, "calls for "+name, calls, len(a.Calls()))
			}
			for _, missing := range []string{"gone", "lt-fffffffffffffffff"} {
				if _, err := a.templates.Describe(t.Context(), missing); !errors.Is(err, ec2.ErrNotFound) || !strings.Contains(err.Error(), missing) {
					t.Errorf("%s: got %v", missing, err)
				}
			}
		})
	}
}

func TestDeniedNamesTheAction(t *testing.T) {
	a := newAccount(t, sandbox.Options{}, "")
	resource := a.add(sandbox.Template{Name: "web"})
	for _, action := range []string{"ec2:DescribeLaunchTemplates", "ec2:DescribeLaunchTemplateVersions"} {
		a.Deny(action)
		_, getErr := a.client.Get(t.Context(), resource)
		_, allErr := a.templates.All(t.Context(), a.schema)
		for _, err := range []error{getErr, allErr} {
			if denied := new(hydrators.DeniedError); !errors.As(err, &denied) || !slices.Equal(denied.Actions, []string{action}) {
				t.Errorf("with %s denied, got %v", action, err)
			}
		}
	}
}

func TestVersionsPagesFully(t *testing.T) {
	a := newAccount(t, sandbox.Options{}, "")
	id := a.add(sandbox.Template{Name: "web", Default: 7, Versions: slices.Repeat([]sandbox.Version{{Data: small, Description: "same"}}, 450)}).Identifier
	a.SetFaults(1, map[sandbox.Fault]float64{sandbox.EmptyPage: 1})
	versions, err := a.templates.Versions(t.Context(), a.schema, id)
	must(t, err)
	equal(t, "count", 450, len(versions))
	for i, v := range versions {
		if v.Number != int64(i+1) || v.Default != (v.Number == 7) || v.Description != "same" || v.CreatedAt.IsZero() || v.CreatedBy == "" {
			t.Fatalf("version %d is %+v", i+1, v)
		}
	}
}

func fleet(t testing.TB, size int) *account {
	a := newAccount(t, sandbox.Options{}, "")
	for i := range size {
		name := fmt.Sprint("web", i)
		a.add(sandbox.Template{Name: name, Tags: map[string]string{"n": name}, Versions: []sandbox.Version{{Data: small}, {Data: `{"KeyName":"` + name + `"}`}}})
	}
	a.ResetCalls()
	return a
}

func TestAll(t *testing.T) {
	a := fleet(t, 5000)
	snapshots, err := a.templates.All(t.Context(), a.schema)
	must(t, err)
	equal(t, "templates and calls", []int{5000, 50}, []int{len(snapshots), len(a.Calls())})
	for _, s := range snapshots {
		const format = `{"LaunchTemplateData":{"KeyName":%[1]q},"TagSpecifications":[{"ResourceType":"launch-template","Tags":[{"Key":"n","Value":%[1]q}]}]}`
		if s.Err != nil || string(s.Hydration.Values) != fmt.Sprintf(format, s.Name) {
			t.Fatalf("%s: got %s, %v", s.Name, s.Hydration.Values, s.Err)
		}
	}
}

// changingClient runs a change between the listing of versions and the listing of templates, or the other way round.
type changingClient struct {
	aws.HTTPClient
	first   string
	change  func()
	changed chan struct{}
}

func (c changingClient) Do(r *http.Request) (*http.Response, error) {
	select {
	case <-c.changed:
	default:
		if awsmiddleware.GetOperationName(r.Context()) == c.first {
			defer close(c.changed)
			defer c.change()
		} else {
			<-c.changed
		}
	}
	return c.HTTPClient.Do(r)
}

func TestAllReadsAgainWhatChangedMeanwhile(t *testing.T) {
	for _, first := range []string{"DescribeLaunchTemplates", "DescribeLaunchTemplateVersions"} {
		a := fleet(t, 3)
		cfg := a.Config()
		cfg.HTTPClient = changingClient{cfg.HTTPClient, first, func() {
			_, err := a.AddVersion("web1", sandbox.Version{Data: small})
			must(t, err)
			a.add(sandbox.Template{Name: "new"})
			_, err = awsec2.NewFromConfig(a.Config()).DeleteLaunchTemplate(context.Background(), &awsec2.DeleteLaunchTemplateInput{LaunchTemplateName: aws.String("web2")})
			must(t, err)
		}, make(chan struct{})}
		snapshots, err := ec2.NewTemplates(cfg).All(t.Context(), a.schema)
		must(t, err)
		got := map[string][2]int64{}
		for _, s := range snapshots {
			must(t, s.Err)
			got[s.Name] = [2]int64{s.Latest, s.Version.Number}
		}
		equal(t, first+" first", map[string][2]int64{"web0": {2, 2}, "web1": {3, 3}, "new": {1, 1}}, got)
	}
}

func BenchmarkAll(b *testing.B) {
	a := fleet(b, 5000)
	for b.Loop() {
		_, err := a.templates.All(b.Context(), a.schema)
		must(b, err)
	}
	b.ReportMetric(float64(len(a.Calls()))/float64(b.N), "calls/op")
}
