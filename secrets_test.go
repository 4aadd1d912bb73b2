package ccpatch_test

import (
	"archive/zip"
	"encoding/json"
	"io/fs"
	"os"
	"strings"
	"testing"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/patch"
	"github.com/ccpatch/ccpatch/internal/testenv"
)

// serviceSchema has no rule of its own, so that only the kind of a value can mark it as a secret.
const serviceSchema = `{"typeName":"Test::Shop::Service","definitions":{
	"Pairs":{"type":"array","insertionOrder":false,"items":{"type":"object","properties":{"Name":{"type":"string"},"Value":{"type":"string"}}}},
	"Map":{"type":"object","additionalProperties":{"type":"string"}},"Texts":{"type":"array","items":{"type":"string"}}},
"properties":{"Free":{"type":"object"},"Text":{"type":"string"},"Command":{"$ref":"#/definitions/Texts"},"Options":{"$ref":"#/definitions/Pairs"},
	"Labels":{"$ref":"#/definitions/Map"},"BuildEnv":{"$ref":"#/definitions/Pairs"},"EnvVars":{"$ref":"#/definitions/Map"},"Envs":{"$ref":"#/definitions/Texts"},
	"ExtraHeaders":{"$ref":"#/definitions/Pairs"},"AllowedHeaders":{"$ref":"#/definitions/Texts"},"ResponseHeaders":{"$ref":"#/definitions/Pairs"}}}`

// checkHidden plans adding a declaration and taking it away, and checks that text shows every "shown" in it and no SENTINEL77.
func checkHidden(t *testing.T, s *ccpatch.Schema, declared string) {
	t.Helper()
	model := json.RawMessage(declared)
	shown := string(must(s.Mask("", model)))
	if strings.Count(shown, "shown") != strings.Count(declared, "shown") {
		t.Errorf("%s hides an ordinary value: %s", declared, shown)
	}
	for _, request := range []ccpatch.Request{
		{Live: json.RawMessage("{}"), Desired: model},
		{Live: model, Desired: json.RawMessage(strings.ReplaceAll(declared, "SENTINEL77", "SENTINEL78"))},
	} {
		plan := must(ccpatch.PlanUpdate(s, request))
		shown += string(must(json.Marshal(plan.MaskedChanges()))) + plan.String()
		if strings.Contains(declared, "SENTINEL77") {
			shown += plan.Redact("the service refused SENTINEL77")
		}
	}
	if strings.Contains(shown, "SENTINEL") {
		t.Errorf("%s shows its secret: %s", declared, shown)
	}
}

func TestSecretsAreMaskedByKind(t *testing.T) {
	s := must(ccpatch.ParseSchema([]byte(serviceSchema)))
	for _, members := range []string{
		`'Labels':{'datadog.api.key':'SENTINEL77','team':'shown','secret_arn':'shown','db_password':'arn:aws:shown'}`,
		`'Options':[{'Name':'db_pass','Value':'SENTINEL77'},{'Name':'shown','Value':'shown'}]`,
		`'BuildEnv':[{'Name':'shown','Value':'SENTINEL77'}]`, `'EnvVars':{'shown':'SENTINEL77'}`, `'Envs':['A=SENTINEL77','shown']`,
		`'ExtraHeaders':[{'Name':'x-shown','Value':'SENTINEL77'},{'Name':'Content-Type','Value':'shown'}]`,
		`'AllowedHeaders':['x-shown','Authorization'],'ResponseHeaders':[{'Name':'x-a','Value':'shown'}]`,
		`'Command':['shown','--password','SENTINEL77','shown','--port','shown']`, `'Command':['mysql','-h','shown','-pSENTINEL77','shown']`,
		`'Command':['curl','-H','X-Verify: SENTINEL77','shown']`, `'Command':['sh','-c','DB_PASS=SENTINEL77 run']`, `'Command':['mkdir','-p','shown']`,
		`'Free':{'env':{'shown':'SENTINEL77'},'environment':'shown'}`, `'Free':{'request':{'httpHeaders':{'X-shown':['a: SENTINEL77']}}}`,
		`'Free':{'headers':{'X-shown':['SENTINEL77'],'Accept':['shown']}}`, `'Free':{'env':[{'name':'shown','value':'SENTINEL77'}]}`,
		`'Free':{'launch':{'user_data':'SENTINEL77','image':'shown'}}`, `'Free':{'p':[{'ParameterKey':'DbPwd','ParameterValue':'SENTINEL77'}]}`,
		`'Free':{'FieldToMatch':{'SingleHeader':{'Name':'x-verify'}},'SearchString':'SENTINEL77'}`, `'Free':{'FieldToMatch':{'UriPath':{}},'SearchString':'shown'}`,
		`'Free':{'Condition':{'StringLike':{'token.actions.githubusercontent.com:sub':'shown'}},'Action':['secretsmanager:shown']}`,
		`'Text':'{\'overrides\':[{\'name\':\'shown\',\'environment\':[{\'name\':\'shown\',\'value\':\'SENTINEL77\'}]}]}'`,
		`'Text':'{\'a\':\'shown\',\'body\':\'{\\\'Headers\\\':{\\\'X\\\':\\\'SENTINEL77\\\'}}\'}'`,
		`'Labels':{'EnvironmentVariables':'[{\'name\':\'shown\',\'value\':\'SENTINEL77\'}]'}`, `'Labels':{'env':'A=SENTINEL77,B=2'}`,
		`'Text':'{\'url\':\'https://h/?token=SENTINEL77\',\'a\':\'shown\'}'`, `'Text':'{\'id\':<id>,\'env\':{\'A\':\'SENTINEL77\'}}'`,
	} {
		checkHidden(t, s, string(object(members)))
	}
}

func TestASecretThatMovesInItsListStaysMasked(t *testing.T) {
	plan := must(ccpatch.PlanUpdate(must(ccpatch.ParseSchema([]byte(serviceSchema))), ccpatch.Request{
		Live:    object(`'Options':[{'Name':'a','Value':'shown0'},{'Name':'pwd','Value':'SENTINEL1'},{'Name':'z','Value':'shown1'}]`),
		Desired: object(`'Options':[{'Name':'pwd','Value':'SENTINEL2'},{'Name':'z','Value':'shown2'}]`),
	}))
	if text := string(must(json.Marshal(plan.MaskedChanges()))); strings.Contains(text, "SENTINEL") || strings.Count(text, "shown") != 3 {
		t.Error(text)
	}
}

func TestASecretThatIsRenamedIsMaskedOnBothSides(t *testing.T) {
	s := must(ccpatch.ParseSchema([]byte(serviceSchema)))
	for _, c := range [][2]string{
		{`'Options':[{'Name':'db_pass','Value':'SENTINEL'}]`, `'Options':[{'Name':'shown','Value':'SENTINEL'}]`},
		{`'Labels':{'api_key':'SENTINEL'}`, `'Labels':{'shown':'SENTINEL'}`},
		{`'Labels':{'api_key':'SENTINEL','token':'SENTINEL'}`, `'Labels':{'shown':'SENTINEL','token':'SENTINEL'}`},
		{`'EnvVars':{'A':'SENTINEL'}`, `'Labels':{'shown':'SENTINEL'}`},
		{`'ExtraHeaders':[{'Name':'x-verify','Value':'SENTINEL'}]`, `'ExtraHeaders':[{'Name':'Content-shown','Value':'SENTINEL'}]`},
		{`'Command':['run','--password','SENTINEL']`, `'Command':['run','--shown','SENTINEL']`},
		{`'Text':'run DB_PASS=SENTINEL now','Labels':{}`, `'Text':'run NOTE=SENTINEL now','Labels':{'a':'shown'}`},
		{`'Text':'{\'pwd\':\'SENTINEL\'}'`, `'Text':'{\'shown\':\'SENTINEL\'}'`},
		{`'Labels':{'pwd':'SENTINEL'}`, `'Text':'{\'shown\':\'SENTINEL\'}'`},
		{`'Free':{'pin':7777}`, `'Free':{'shown':7777}`},
	} {
		for _, sides := range [][2]string{c, {c[1], c[0]}} {
			plan := must(ccpatch.PlanUpdate(s, ccpatch.Request{Live: object(sides[0]), Prior: object(sides[0]), Desired: object(sides[1])}))
			text := string(must(json.Marshal(plan.MaskedChanges()))) + plan.String()
			for _, op := range plan.Patch {
				value, _ := document.Parse(op.Value) // A removal has none.
				text += string(patch.Of(plan).MaskWritten(document.ParsePointer(op.Path), value).JSON())
			}
			if strings.Contains(text, "SENTINEL") || strings.Contains(text, "7777") || !strings.Contains(text, "shown") {
				t.Errorf("from %s to %s: %s", sides[0], sides[1], text)
			}
		}
	}
}

func TestAValueIsNotMaskedForEqualingASecretThatStays(t *testing.T) {
	plan := must(ccpatch.PlanUpdate(must(ccpatch.ParseSchema([]byte(serviceSchema))), ccpatch.Request{
		Live: object(`'EnvVars':{'STAGE':'prod'}`), Desired: object(`'Labels':{'stage':'prod'}`),
	}))
	if text := string(must(json.Marshal(plan.MaskedChanges()))); !strings.Contains(text, "prod") {
		t.Error(text)
	}
}

func TestRedactLeavesNamesReadable(t *testing.T) {
	s := must(ccpatch.ParseSchema([]byte(`{"typeName":"Test::Shop::Server","primaryIdentifier":["/properties/Name"],"properties":{
		"Name":{"type":"string"},"Image":{"type":"string"},"Script":{"type":"string"},"Env":{"type":"object"}}}`)))
	plan := must(ccpatch.PlanUpdate(s, ccpatch.Request{
		Live:    object(`'Name':'orders','Image':'ami-0abc1234','Env':{'SELF':'orders','A':'web-2024a-hunter','B':'2024a'}`),
		Desired: object(`'Script':'#!/bin/sh\nsignal web-2024a ami-0abc1234 k3y4b5c6d7'`),
	}))
	for message, want := range map[string]string{
		"orders cannot use ami-0abc1234":                "orders cannot use ami-0abc1234",
		"group web-2024a refused k3y4b5c6d7":            "group web-2024a refused *",
		"group web-2024a refused 2024a":                 "group web-2024a refused *",
		"'web-2024a-hunter' is not valid":               "'*' is not valid",
		"bad: signal web-2024a ami-0abc1234 k3y4b5c6d7": "bad: *",
	} {
		if got := plan.RedactExcept(message, []string{"web-2024a", ""}); got != strings.ReplaceAll(want, "*", ccpatch.Masked) {
			t.Errorf("%s: got %s", message, got)
		}
	}
}

func TestSecretsInTheRegistrysTypes(t *testing.T) {
	archive := must(zip.OpenReader(testenv.Schemas(t)))
	defer archive.Close()
	cases := string(must(os.ReadFile(testenv.Shared(t, "cases", "secrets.jsonl")))) + string(must(os.ReadFile("testdata/secrets.jsonl")))
	for line := range strings.Lines(cases) {
		var c struct {
			Type    string
			Desired json.RawMessage
		}
		if err := json.Unmarshal([]byte(line), &c); err != nil {
			t.Fatal(err)
		}
		file := strings.ToLower(strings.ReplaceAll(c.Type, "::", "-")) + ".json"
		checkHidden(t, must(ccpatch.ParseSchema(must(fs.ReadFile(archive, file)))), string(c.Desired))
	}
}
