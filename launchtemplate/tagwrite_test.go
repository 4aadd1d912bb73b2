package launchtemplate

import (
	"maps"
	"testing"
	"testing/synctest"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudcontrol"
	awsec2 "github.com/aws/aws-sdk-go-v2/service/ec2"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/ccpatch/ccpatch/sandbox"
)

// underEveryHandler runs a race on an account whose updates take a second, and checks that the tag team=raced survives it.
func underEveryHandler(t *testing.T, race func(*testing.T, *account)) {
	t.Helper()
	loaded := loadedSchemas{TemplateType: must(schemas.Schema(t.Context(), TemplateType, ""))}
	for _, handling := range []sandbox.TagHandling{sandbox.TagsReplaced, sandbox.TagsAdded, sandbox.TagsIgnored} {
		synctest.Test(t, func(t *testing.T) {
			a := newAccount(sandbox.Options{Duration: time.Second, TemplateTags: handling})
			a.client.live.Sleep, a.client.live.Schemas = nil, loaded
			race(t, a)
			time.Sleep(time.Minute)
			if template := must(a.Template("web")); len(template.Versions) != 4 || !maps.Equal(template.Tags, map[string]string{"env": "production", "team": "raced"}) {
				t.Errorf("handling %d: %d versions, tags %v", handling, len(template.Versions), template.Tags)
			}
		})
	}
}

func TestATagThatAnotherToolWritesDuringOurUpdateSurvives(t *testing.T) {
	underEveryHandler(t, func(t *testing.T, a *account) {
		t.Helper()
		time.AfterFunc(500*time.Millisecond, func() {
			must(a.client.ec2().CreateTags(t.Context(), &awsec2.CreateTagsInput{
				Resources: []string{sandbox.ExampleWebID}, Tags: []ec2types.Tag{{Key: aws.String("team"), Value: aws.String("raced")}},
			}))
		})
		must(a.apply(t.Context(), resize, Options{}))
	})
}

func TestOurTagSurvivesAnotherToolsRunningUpdate(t *testing.T) {
	underEveryHandler(t, func(t *testing.T, a *account) {
		t.Helper()
		withOldTags := must(a.plan(t.Context(), "web", resize, Options{})).Patch.Document()
		must(a.client.live.CloudControl.UpdateResource(t.Context(), &cloudcontrol.UpdateResourceInput{
			TypeName: aws.String(TemplateType), Identifier: aws.String(sandbox.ExampleWebID), PatchDocument: &withOldTags,
		}))
		must(a.apply(t.Context(), set("TagSpecifications.0.Tags.team=raced"), Options{}))
	})
}
