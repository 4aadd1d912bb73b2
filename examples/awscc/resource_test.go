package awscc

import (
	"fmt"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudcontrol"

	"github.com/ccpatch/ccpatch/hydrators/ec2"
	"github.com/ccpatch/ccpatch/live"
	"github.com/ccpatch/ccpatch/registry"
	"github.com/ccpatch/ccpatch/sandbox"
)

func newResource(t *testing.T) (*Resource, *sandbox.Sandbox) {
	t.Helper()
	box, err := sandbox.New(sandbox.Options{Example: true})
	if err != nil {
		t.Fatal(err)
	}
	cfg := box.Config()
	return &Resource{TypeName: sandbox.TemplateType, Client: live.New(cfg, registry.New(cfg, registry.Options{}), ec2.New(cfg))}, box
}

const (
	imported = `{"LaunchTemplateName":"web"}`
	declared = `{"LaunchTemplateName":"web","LaunchTemplateData":{"InstanceType":"m7i.large"}}`
	renamed  = `{"LaunchTemplateName":"api"}`
)

func TestImportAndSetOneField(t *testing.T) {
	r, box := newResource(t)
	patch, err := r.PatchDocument(t.Context(), sandbox.ExampleWebID, imported, declared)
	if err != nil {
		t.Fatal(err)
	}
	_, err = r.Client.CloudControl.UpdateResource(t.Context(), &cloudcontrol.UpdateResourceInput{
		TypeName: &r.TypeName, Identifier: aws.String(sandbox.ExampleWebID), PatchDocument: &patch,
	})
	if err != nil {
		t.Fatal(err)
	}
	web, _ := box.Template("web")
	if latest := web.Versions[len(web.Versions)-1].Data; !strings.Contains(latest, "m7i.large") || !strings.Contains(latest, "ImageId") {
		t.Errorf("the template is %s", latest)
	}
	if patch, err := r.PatchDocument(t.Context(), sandbox.ExampleWebID, declared, declared); patch != "" || err != nil {
		t.Errorf("with no change: %q, %v", patch, err)
	}
	if _, err := r.PatchDocument(t.Context(), sandbox.ExampleWebID, imported, renamed); err == nil || !strings.Contains(err.Error(), "create-only") {
		t.Errorf("with a new name: %v", err)
	}
}

func TestRequiresReplace(t *testing.T) {
	r, box := newResource(t)
	for _, c := range []struct{ planned, unknown, want string }{
		{declared, "", "[]"},
		{declared, "LaunchTemplateData.ImageId", "[]"},
		{renamed, "", "[/LaunchTemplateName]"},
		{"{}", "LaunchTemplateName", "[/LaunchTemplateName]"},
	} {
		if paths, err := r.RequiresReplace(t.Context(), imported, "", c.planned, strings.Fields(c.unknown)); err != nil || fmt.Sprint(paths) != c.want {
			t.Errorf("%s with %q unknown: got %v, %v; want %s", c.planned, c.unknown, paths, err, c.want)
		}
	}
	if box.Count(sandbox.CloudControl, "") > 0 {
		t.Errorf("planning called %v", box.Calls())
	}
}
