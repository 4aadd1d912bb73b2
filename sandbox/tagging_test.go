package sandbox_test

import (
	"fmt"
	"strings"
	"testing"

	tagging "github.com/aws/aws-sdk-go-v2/service/resourcegroupstaggingapi"
	taggingshapes "github.com/aws/aws-sdk-go-v2/service/resourcegroupstaggingapi/schemas"
	"github.com/aws/aws-sdk-go-v2/service/resourcegroupstaggingapi/types"
	"github.com/aws/smithy-go/transport/http/protocol/awsjson"

	"github.com/ccpatch/ccpatch/sandbox"
)

const jobsARN = "arn:aws:sqs:us-east-1:123456789012:jobs"

// failures words the entries of a FailedResourcesMap as outcome words an error.
func failures(failed map[string]types.FailureInfo) (all string) {
	for name, failure := range failed {
		all += fmt.Sprintf("%s %d %s: %s", name, failure.StatusCode, failure.ErrorCode, *failure.ErrorMessage)
	}
	return all
}

func (a *account) tag(tags map[string]string, arns ...string) string {
	out, err := tagging.NewFromConfig(a.config).TagResources(a.t.Context(), &tagging.TagResourcesInput{ResourceARNList: arns, Tags: tags})
	if err != nil {
		return outcome(err)
	}
	return failures(out.FailedResourcesMap)
}

func (a *account) untag(name string, keys ...string) string {
	out, err := tagging.NewFromConfig(a.config).UntagResources(a.t.Context(), &tagging.UntagResourcesInput{ResourceARNList: []string{name}, TagKeys: keys})
	if err != nil {
		return outcome(err)
	}
	return failures(out.FailedResourcesMap)
}

func TestTaggingChangesOnlyTags(t *testing.T) {
	const secretType, secretARN = "AWS::SecretsManager::Secret", "arn:aws:secretsmanager:us-east-1:123456789012:secret:app"
	a := serve(t, sandbox.Options{Example: true})
	must(a.Put(secretType, `{"Id": "`+secretARN+`", "SecretString": "kept"}`))

	expect(t, a.tag(map[string]string{"team": "core", "env": ""}, jobsARN, secretARN), "")
	equalJSON(t, a.property(queue, queueURL, "Tags"), `[{"Key": "team", "Value": "core"}, {"Key": "env", "Value": ""}]`)
	expect(t, a.untag(secretARN, "env", "absent"), "")
	equalJSON(t, must(a.Model(secretType, secretARN)), `{"Id": "`+secretARN+`", "SecretString": "kept", "Tags": [{"Key": "team", "Value": "core"}]}`)
	equal(t, len(a.Effects()), 0)

	nodegroupARN := parse(a.property(sandbox.NodegroupType, "demo/workers", "Arn")).(string)
	expect(t, a.tag(map[string]string{"team": "core", "env": "test"}, nodegroupARN), "")
	expect(t, a.untag(nodegroupARN, "env"), "")
	equalJSON(t, a.property(sandbox.NodegroupType, "demo/workers", "Tags"), `{"team": "core"}`)
}

func TestTaggingIsServedInJSONToo(t *testing.T) {
	a := serve(t, sandbox.Options{Example: true})
	client := tagging.NewFromConfig(a.config, func(o *tagging.Options) { o.Protocol = awsjson.New11(taggingshapes.ResourceGroupsTaggingAPI_20170126) })
	out := must(client.UntagResources(t.Context(), &tagging.UntagResourcesInput{ResourceARNList: []string{jobsARN, jobsARN + "2"}, TagKeys: []string{"team"}}))
	expect(t, failures(out.FailedResourcesMap), jobsARN+"2 400 InvalidParameterException")
	equalJSON(t, a.property(queue, queueURL, "Tags"), `[]`)
}

func TestTaggingRefusals(t *testing.T) {
	a := serve(t, sandbox.Options{Example: true})
	before, one, fifty := a.get(queue, queueURL), map[string]string{"a": "b"}, map[string]string{}
	for i := range 50 {
		fifty[fmt.Sprint("key", i)] = ""
	}
	const failed = jobsARN + " 400 InvalidParameterException: "
	expect(t, a.tag(one, jobsARN+"2"), jobsARN+"2 400 InvalidParameterException: The resource")
	expect(t, a.tag(one, queueURL), queueURL+" 400 InvalidParameterException: The resource")
	expect(t, a.tag(map[string]string{"a": "b", "aws:mine": "b"}, jobsARN), failed+"Tag keys starting with 'aws:'")
	expect(t, a.untag(jobsARN, "team", "aws:mine"), failed+"Tag keys starting with 'aws:'")
	expect(t, a.tag(fifty, jobsARN), failed+"A resource can have at most 50 tags.")
	expect(t, a.tag(one, strings.Fields(strings.Repeat(jobsARN+" ", 21))...), "InvalidParameterException: A request names 1 to 20 ARNs")
	expect(t, a.tag(map[string]string{}, jobsARN), "InvalidParameterException: A request names 1 to 50 tag keys")
	expect(t, a.untag(jobsARN, strings.Repeat("k", 129)), "InvalidParameterException: A request names 1 to 50 tag keys")
	expect(t, a.tag(map[string]string{"a": strings.Repeat("v", 257)}, jobsARN), "InvalidParameterException: A tag value")

	a.Deny("tag:TagResources")
	expect(t, a.tag(one, jobsARN), "AccessDeniedException: User: arn:aws:iam::123456789012:user/sandbox is not authorized to perform: tag:TagResources")
	expect(t, a.untag(jobsARN, "absent"), "")
	a.Deny("tag:UntagResources")
	expect(t, a.untag(jobsARN, "team"), "AccessDeniedException")
	equalJSON(t, a.get(queue, queueURL), before)
}
