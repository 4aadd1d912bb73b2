package hydrators_test

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/route53resolver"

	"github.com/ccpatch/ccpatch/hydrators"
)

func TestAnEndlessListingFails(t *testing.T) {
	for _, pageSize := range []int{0, 1000} {
		calls := 0
		_, err := hydrators.Pages(func(*string) ([]byte, *string, error) {
			calls++
			return make([]byte, pageSize), aws.String(strconv.Itoa(calls)), nil
		})
		if !errors.Is(err, hydrators.ErrEndlessListing) || calls > 10_000 || calls*pageSize > 300_000 {
			t.Errorf("pages of %d: got %v after %d calls", pageSize, err, calls)
		}
	}
}

func TestAnEmptyReplyIsNotAnEmptyList(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	defer server.Close()
	cfg := aws.Config{Region: "us-east-1", BaseEndpoint: &server.URL, Credentials: credentials.NewStaticCredentialsProvider("test", "test", "")}
	client := hydrators.Client(cfg, route53resolver.NewFromConfig)
	_, err := client().ListFirewallDomains(t.Context(), &route53resolver.ListFirewallDomainsInput{FirewallDomainListId: aws.String("a")})
	if err == nil || !strings.Contains(err.Error(), "reply is empty") {
		t.Errorf("got %v", err)
	}
}
