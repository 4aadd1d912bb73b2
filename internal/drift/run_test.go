package drift

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/ccpatch/ccpatch/launchtemplate"
	"github.com/ccpatch/ccpatch/live"
	"github.com/ccpatch/ccpatch/registry"
	"github.com/ccpatch/ccpatch/sandbox"
)

// silentEC2 never answers a call to EC2.
type silentEC2 struct{ aws.HTTPClient }

func (s silentEC2) Do(request *http.Request) (*http.Response, error) {
	if !strings.Contains(request.Header.Get("User-Agent"), "api/ec2") {
		return s.HTTPClient.Do(request)
	}
	<-request.Context().Done()
	return nil, request.Context().Err()
}

func TestAnUnansweredCallHoldsBackNoOtherResource(t *testing.T) {
	// One template is read by itself, and many through a listing that they all wait for.
	for _, templates := range []int{1, 2 * bulkFrom} {
		_, box := newChecker(t)
		cfg := box.Config()
		cfg.HTTPClient = silentEC2{cfg.HTTPClient}
		client := live.New(cfg, registry.New(cfg, registry.Options{}), nil)
		launchtemplate.Register(client, cfg)
		checker := checkerOf(client)
		checker.Concurrency, checker.Patience = 2, time.Millisecond

		const queues = 20
		ctx, cancel := context.WithCancel(t.Context())
		reported := 0
		checker.Stalled = func(ready []*Result, awaited []string) {
			reported += len(ready)
			if len(awaited) == templates {
				cancel()
			}
		}
		text := strings.Repeat(declare(launchtemplate.TemplateType, "api", "{}"), templates) + strings.Repeat(declare("AWS::SQS::Queue", queueURL, `{"DelaySeconds":1}`), queues)
		results := checker.Check(ctx, parse(t, text))
		cancel()
		if slices.ContainsFunc(results[:templates], func(r Result) bool { return r.Status != Failed || !r.Unfinished }) {
			t.Errorf("a template that was never read has a verdict: %+v", results[:templates])
		}
		if reported != queues || slices.ContainsFunc(results[templates:], func(r Result) bool { return r.Status != Drifted }) {
			t.Errorf("%d queues were reported while waiting: %+v", reported, results[templates:])
		}
	}
}

func TestNamesAreFoundInOneListing(t *testing.T) {
	checker, box := newChecker(t)
	got := verdicts(t, checker, strings.Repeat(declare("AWS::SQS::Queue", "jobs", "{}"), 10))
	if listings := box.Count("", "ListResources"); listings != 1 || !slices.Equal(slices.Compact(got), []string{"in-sync"}) {
		t.Errorf("%d listings gave %v", listings, got)
	}
}

func TestThrottledReadsSlowDown(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		box, err := sandbox.New(sandbox.Options{Latency: 50 * time.Millisecond, Bucket: 100, Refill: 20})
		if err != nil {
			t.Fatal(err)
		}
		const queues = 300
		var declarations string
		for i := range queues {
			url, _ := box.Put("AWS::SQS::Queue", fmt.Sprintf(`{"QueueName":"q%d","DelaySeconds":0}`, i))
			declarations += declare("AWS::SQS::Queue", url, `{"DelaySeconds":0}`)
		}
		cfg := box.Config()
		cfg.Retryer = nil
		results := verdicts(t, checkerOf(live.New(cfg, registry.New(cfg, registry.Options{}), nil)), declarations)
		throttled := box.Count(sandbox.CloudControl, "GetResource") - queues
		if len(slices.Compact(results)) != 1 || results[0] != "in-sync" || throttled == 0 || throttled > 2*DefaultConcurrency {
			t.Errorf("%d reads were throttled, and the results are %v", throttled, results)
		}
	})
}
