package middleware_test

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudcontrol"
	jsonpatch "github.com/evanphx/json-patch/v5"

	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/rewrite"
	"github.com/ccpatch/ccpatch/internal/testenv"
	"github.com/ccpatch/ccpatch/middleware"
	"github.com/ccpatch/ccpatch/registry"
	"github.com/ccpatch/ccpatch/sandbox"
)

// exchange is one recorded call of a real client.
type exchange struct {
	Op      string
	Headers map[string]string
	Request struct{ TypeName, Identifier, DesiredState, PatchDocument string }
}

func recordings(t *testing.T) (exchanges []exchange) {
	t.Helper()
	files, _ := filepath.Glob(filepath.Join(testenv.Shared(t, "data", "clients"), "requests-*.jsonl"))
	for _, file := range files {
		data, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for line := range bytes.Lines(data) {
			var e exchange
			if err := json.Unmarshal(line, &e); err != nil {
				t.Fatal(err)
			}
			exchanges = append(exchanges, e)
		}
	}
	return exchanges
}

// Each recorded update starts from the resources as the recordings first create them, under the registry's own schemas.
func TestReplaysEveryRecordedUpdate(t *testing.T) {
	schemas := registry.New(aws.Config{}, registry.Options{Path: testenv.Schemas(t)})
	exchanges, created, replayed := recordings(t), map[string]string{}, 0
	for _, e := range exchanges {
		if e.Op == "CreateResource" && created[e.Request.TypeName] == "" {
			created[e.Request.TypeName] = e.Request.DesiredState
		}
	}
	for _, e := range exchanges {
		if e.Op != "UpdateResource" {
			continue
		}
		replayed++
		box, err := sandbox.New(sandbox.Options{Schemas: func(name string) ([]byte, error) { return schemas.Document(t.Context(), name) }})
		if err != nil {
			t.Fatal(err)
		}
		options := middleware.Options{Schemas: schemas, ResendsWriteOnly: rewrite.ToolOf(e.Headers["User-Agent"]).ResendsWriteOnly()}
		a := &account{t, box, cloudcontrol.NewFromConfig(box.Config(), middleware.WithRepair(box.Config(), options))}
		a.create(created, e.Request.TypeName)

		input := update(e.Request.TypeName, e.Request.Identifier)
		input.PatchDocument = &e.Request.PatchDocument
		a.withPrior(created[e.Request.TypeName]).succeed(input)
		a.holds(e, created[e.Request.TypeName])
	}
	if t.Logf("replayed %d updates", replayed); replayed == 0 {
		t.Error("the recordings hold no update")
	}
}

// create makes the template, with as many versions as a recorded group names, and the resource of the given type.
func (a *account) create(created map[string]string, typeName string) {
	a.Helper()
	id, err := a.box.Put(sandbox.TemplateType, created[sandbox.TemplateType])
	for i := 0; i < 5 && err == nil && typeName == sandbox.GroupType; i++ {
		_, err = a.box.AddVersion(id, sandbox.Version{Data: `{"ImageId":"ami-12345678","InstanceType":"t3.micro"}`})
	}
	if err == nil && typeName != sandbox.TemplateType {
		_, err = a.box.Put(typeName, created[typeName])
	}
	if err != nil {
		a.Fatal(err)
	}
}

// holds checks that the resource is what an independent library makes of its declaration with the recorded patch.
func (a *account) holds(e exchange, declared string) {
	a.Helper()
	patch, _ := jsonpatch.DecodePatch([]byte(e.Request.PatchDocument))
	meant, err := patch.Apply([]byte(declared))
	if err != nil {
		a.Fatal(err)
	}
	want, _ := document.Parse(meant)
	if e.Request.TypeName == sandbox.TemplateType {
		a.expectTemplate(want)
		return
	}
	text, _ := a.box.Model(e.Request.TypeName, e.Request.Identifier)
	if got, _ := document.ParseString(text); !document.Equal(document.Overlay(got, want), got) || got.Get("Tags").Len() != want.Get("Tags").Len() {
		a.Errorf("%s gave %s", e.Request.PatchDocument, text)
	}
}

func (a *account) expectTemplate(want document.Value) {
	a.Helper()
	web, _ := a.box.Template("web")
	got := web.Versions[len(web.Versions)-1].Data
	team := want.At(strings.Fields("TagSpecifications 0 Tags 0 Value")).Text()
	if !jsonpatch.Equal([]byte(got), want.Get("LaunchTemplateData").JSON()) || web.Tags["team"] != team {
		a.Errorf("the template is %s with the tags %v, want %s", got, web.Tags, want.JSON())
	}
	if len(web.Versions) > 1 && jsonpatch.Equal([]byte(got), []byte(web.Versions[0].Data)) {
		a.Errorf("a version was made for nothing: %s", got)
	}
}
