package kms_test

import (
	"errors"
	"net/http"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/ccpatch/ccpatch/hydrators"
	"github.com/ccpatch/ccpatch/hydrators/kms"
	"github.com/ccpatch/ccpatch/sandbox"
)

// signatures notes the Authorization header of the last request.
type signatures struct {
	aws.HTTPClient
	last string
}

func (s *signatures) Do(request *http.Request) (*http.Response, error) {
	s.last = request.Header.Get("Authorization")
	return s.HTTPClient.Do(request)
}

func TestResolveAlias(t *testing.T) {
	box, err := sandbox.New(sandbox.Options{Region: "eu-west-1"})
	if err != nil {
		t.Fatal(err)
	}
	key, cfg := box.AddKey("alias/app"), box.Config()
	signed := &signatures{HTTPClient: cfg.HTTPClient}
	cfg.Region, cfg.HTTPClient = "us-east-1", signed
	set := hydrators.Join(nil, kms.New(cfg), hydrators.New())
	for _, c := range []struct{ alias, key, region string }{
		{"alias/app", key, "us-east-1"},
		{"alias/missing", "", "us-east-1"},
		{"alias/aws/sqs", box.AddKey("alias/aws/sqs"), "us-east-1"},
		// The sandbox, like KMS, would create this one's key if it were described.
		{"alias/aws/rds", "", "us-east-1"},
		{"arn:aws:kms:eu-west-1:123456789012:alias/app", key, "eu-west-1"},
	} {
		got, err := set.ResolveAlias(t.Context(), c.alias)
		if got != c.key || err != nil || !strings.Contains(signed.last, c.region) {
			t.Errorf("%s: got %q, %v, signed with %s", c.alias, got, err, signed.last)
		}
	}
	box.Deny("kms:DescribeKey")
	if _, err := set.ResolveAlias(t.Context(), "alias/app"); !errors.As(err, new(*hydrators.DeniedError)) {
		t.Errorf("denied: %v", err)
	}
	if _, err := hydrators.New().ResolveAlias(t.Context(), "alias/app"); !errors.Is(err, errors.ErrUnsupported) {
		t.Errorf("without package kms: %v", err)
	}
}
