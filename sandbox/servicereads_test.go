package sandbox_test

import (
	"errors"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/acmpca"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ecs"
	"github.com/aws/aws-sdk-go-v2/service/elasticache"
	elasticachetypes "github.com/aws/aws-sdk-go-v2/service/elasticache/types"
	"github.com/aws/aws-sdk-go-v2/service/lambda"
	"github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/ccpatch/ccpatch/sandbox"
)

// hydrators/all runs every hydrator against the sandbox. These tests are about what other callers may ask.

const subnet = "AWS::EC2::Subnet"

func TestAReadReturnsOnlyTheResourcesThatItNames(t *testing.T) {
	a := serve(t, sandbox.Options{})
	for _, id := range []string{"subnet-1", "subnet-2", "subnet-3"} {
		must(a.Put(subnet, `{"SubnetId": "`+id+`", "Tags": [{"Key": "Name", "Value": "<`+id+`>"}]}`))
	}
	var names []string
	for _, described := range must(a.ec2.DescribeSubnets(t.Context(), &ec2.DescribeSubnetsInput{SubnetIds: []string{"subnet-1", "subnet-3"}})).Subnets {
		names = append(names, *described.Tags[0].Value)
	}
	equal(t, names, []string{"<subnet-1>", "<subnet-3>"})
	equal(t, a.Calls()[0], sandbox.Call{Service: sandbox.EC2, Operation: "DescribeSubnets", Resource: "subnet-1|subnet-3"})
	expect(t, outcome(errorOf(a.ec2.DescribeSubnets(t.Context(), nil))), "InvalidAction: The sandbox serves DescribeSubnets only for a resource that is named in SubnetId.")
}

func TestAMissingResourceIsReportedInEachProtocol(t *testing.T) {
	a, missing := serve(t, sandbox.Options{Example: true}), aws.String("missing")
	ctx, buckets := t.Context(), s3.NewFromConfig(a.config)
	expect(t, outcome(errorOf(a.ec2.DescribeSubnets(ctx, &ec2.DescribeSubnetsInput{SubnetIds: []string{"subnet-1"}}))), "InvalidSubnetID.NotFound")
	expect(t, outcome(errorOf(buckets.GetBucketAcl(ctx, &s3.GetBucketAclInput{Bucket: missing}))), "NoSuchBucket")
	expect(t, outcome(errorOf(buckets.GetBucketReplication(ctx, &s3.GetBucketReplicationInput{Bucket: aws.String("assets")}))), "ReplicationConfigurationNotFoundError")
	expect(t, outcome(errorOf(acmpca.NewFromConfig(a.config).DescribeCertificateAuthority(ctx, &acmpca.DescribeCertificateAuthorityInput{CertificateAuthorityArn: missing}))),
		"ResourceNotFoundException: DescribeCertificateAuthority found nothing for 'missing'.")
	_, err := elasticache.NewFromConfig(a.config).DescribeUsers(ctx, &elasticache.DescribeUsersInput{UserId: missing})
	equal(t, errors.As(err, new(*elasticachetypes.UserNotFoundFault)), true)
	equal(t, len(must(ecs.NewFromConfig(a.config).DescribeServices(ctx, &ecs.DescribeServicesInput{Services: []string{"missing"}})).Services), 0)
	expect(t, outcome(errorOf(buckets.GetBucketPolicy(ctx, &s3.GetBucketPolicyInput{Bucket: aws.String("assets")}))), "InvalidAction")
}

func TestAValueThatDoesNotFitItsMemberIsLeftOut(t *testing.T) {
	a := serve(t, sandbox.Options{})
	id := must(a.Put(function, `{"MemorySize": "large", "Timeout": "30", "SnapStart": 1, "Layers": [1], "Tags": [{"Key": "team", "Value": "core"}, 2]}`))
	got := must(lambda.NewFromConfig(a.config).GetFunction(t.Context(), &lambda.GetFunctionInput{FunctionName: &id}))
	equal(t, []*int32{got.Configuration.MemorySize, got.Configuration.Timeout}, []*int32{nil, aws.Int32(30)})
	equal(t, got.Tags, map[string]string{"team": "core"})
}

func TestTimestampsAreWrittenInXMLAndCBOR(t *testing.T) {
	const authority, written = "AWS::ACMPCA::CertificateAuthority", "2030-01-02T00:00:00Z"
	a := serve(t, sandbox.Options{Schemas: func(name string) ([]byte, error) {
		if name != authority {
			return nil, fs.ErrNotExist
		}
		return []byte(`{"typeName": "` + authority + `", "primaryIdentifier": ["/properties/Arn"]}`), nil
	}})
	id := must(a.Put(authority, `{"Arn": "ca", "NotAfter": "`+written+`"}`))
	described := must(acmpca.NewFromConfig(a.config).DescribeCertificateAuthority(t.Context(), &acmpca.DescribeCertificateAuthorityInput{CertificateAuthorityArn: &id}))
	equal(t, described.CertificateAuthority.NotAfter.UTC().Format(time.RFC3339), written)

	id = must(a.Put("AWS::S3::Bucket", `{"LifecycleConfiguration": {"Rules": [{"Id": "old", "ExpirationDate": "`+written+`"}]}}`))
	lifecycle := must(s3.NewFromConfig(a.config).GetBucketLifecycleConfiguration(t.Context(), &s3.GetBucketLifecycleConfigurationInput{Bucket: &id}))
	equal(t, lifecycle.Rules[0].Expiration.Date.UTC().Format(time.RFC3339), written)
}

func TestABucketMayBeNamedInTheHost(t *testing.T) {
	request, recorder := httptest.NewRequestWithContext(t.Context(), http.MethodGet, "http://assets.localhost/?acl", nil), httptest.NewRecorder()
	request.Header.Set("Authorization", "AWS4-HMAC-SHA256 Credential=test/20300101/us-east-1/s3/aws4_request")
	inProcess(t, sandbox.Options{Example: true}).ServeHTTP(recorder, request)
	contains(t, recorder.Body.String(), `xsi:type="CanonicalUser"><ID>123456789012</ID></Grantee><Permission>FULL_CONTROL</Permission>`)
}
