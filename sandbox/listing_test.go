package sandbox_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/cloudcontrol"

	"github.com/ccpatch/ccpatch/sandbox"
)

// serveIdentifiedBy serves every type with a schema that has just the given identifier.
func serveIdentifiedBy(t *testing.T, property string) *account {
	return serve(t, sandbox.Options{Schemas: func(name string) ([]byte, error) {
		return fmt.Appendf(nil, `{"typeName": %q, "primaryIdentifier": ["/properties/%s"], "properties": {%[2]q: {"type": "string"}},
			"handlers": {"delete": {}, "list": {}, "read": {}, "update": {}}}`, name, property), nil
	}})
}

// listed returns the identifiers that a listing gives, or its refusal.
func (a *account) listed(typeName, parent string) string {
	out, err := a.cc.ListResources(a.t.Context(), &cloudcontrol.ListResourcesInput{TypeName: &typeName, ResourceModel: &parent})
	if err != nil {
		return outcome(err)
	}
	var ids []string
	for _, description := range out.ResourceDescriptions {
		ids = append(ids, *description.Identifier)
	}
	return strings.Join(ids, " ")
}

func TestABucketOfAnotherRegionIsListedAndNotRead(t *testing.T) {
	const bucket = "AWS::S3::Bucket"
	a := serveIdentifiedBy(t, "BucketName")
	must(a.Put(bucket, `{"BucketName": "near", "RegionalDomainName": "near.s3.us-east-1.amazonaws.com"}`))
	must(a.Put(bucket, `{"BucketName": "far", "RegionalDomainName": "far.s3.eu-west-1.amazonaws.com"}`))
	equal(t, a.listed(bucket, "{}"), "near far")
	expect(t, outcome(errorOf(a.tryGet(bucket, "near"))), "")
	contains(t, outcome(errorOf(a.tryGet(bucket, "far"))), "Status Code: 301")
}

func TestAWSsOwnResourcesAreListedAndNotChanged(t *testing.T) {
	const prefixList = "AWS::EC2::PrefixList"
	a := serveIdentifiedBy(t, "PrefixListId")
	id := a.listed(prefixList, "{}")
	equal(t, a.property(prefixList, id, "OwnerId"), `"AWS"`)
	expect(t, a.update(prefixList, id, `[{"op":"add","path":"/PrefixListName","value":"mine"}]`), "FAILED AccessDenied")
	expect(t, a.delete(prefixList, id), "FAILED AccessDenied")

	a = serveIdentifiedBy(t, "AliasName")
	equal(t, a.listed("AWS::KMS::Alias", "{}"), "alias/aws/s3")
	expect(t, outcome(errorOf(a.tryGet("AWS::KMS::Alias", "alias/aws/s3"))), "InvalidRequestException")
}

func TestAListingWithinAParentThatNoSchemaDeclares(t *testing.T) {
	const faq, rule = "AWS::Kendra::Faq", "AWS::Events::Rule"
	a := serveIdentifiedBy(t, "Id")
	must(a.Put(faq, `{"Id": "a", "IndexId": "one"}`))
	must(a.Put(faq, `{"Id": "b", "IndexId": "two"}`))
	expect(t, a.listed(faq, "{}"), "InvalidRequestException")
	equal(t, a.listed(faq, `{"IndexId": "two"}`), "b")

	must(a.Put(rule, `{"Id": "nightly"}`))
	must(a.Put(rule, `{"Id": "paid", "EventBusName": "orders"}`))
	equal(t, a.listed(rule, "{}"), "nightly")
	equal(t, a.listed(rule, `{"EventBusName": "arn:aws:events:us-east-1:123456789012:event-bus/orders"}`), "paid")
}

func TestAnUnfindableResourceIsStillListed(t *testing.T) {
	a := serve(t, sandbox.Options{Example: true})
	check(a.MakeUnfindable(queue, queueURL))
	equal(t, a.listed(queue, "{}"), queueURL)
	expect(t, outcome(errorOf(a.tryGet(queue, queueURL))), "ResourceNotFoundException")
	expect(t, outcome(a.MakeUnfindable(queue, "other")), "NotFound")
}
