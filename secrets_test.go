package ccpatch_test

import (
	"archive/zip"
	"encoding/json"
	"io/fs"
	"os"
	"strings"
	"testing"

	"github.com/ccpatch/ccpatch"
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
