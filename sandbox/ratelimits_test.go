package sandbox_test

import (
	"math"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ccpatch/ccpatch/sandbox"
)

func TestEachActionHasABucket(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a := inProcess(t, sandbox.Options{Example: true, Bucket: 3, Refill: 10})
		burst := func() (served int) {
			for served < 10 && errorOf(a.tryVersions(web)) == nil {
				served++
			}
			return served
		}
		equal(t, burst(), 3)
		equal(t, a.Calls()[3].ErrorCode, "RequestLimitExceeded")
		expect(t, outcome(errorOf(a.ec2.DescribeLaunchTemplates(t.Context(), nil))), "")
		for _, step := range []struct {
			wait   time.Duration
			served int
		}{{99 * time.Millisecond, 0}, {time.Millisecond, 1}, {200 * time.Millisecond, 2}, {time.Hour, 3}} {
			time.Sleep(step.wait)
			equal(t, burst(), step.served)
		}
	})
}

func TestAnEmptyBucketGivesEachServicesError(t *testing.T) {
	a := inProcess(t, sandbox.Options{Example: true, Bucket: 1})
	a.expectEach("")
	a.expectEach("ThrottlingException:", "RequestLimitExceeded:", "Throttling:", "TooManyRequestsException:", "TooManyRequestsException:", "Throttling:")
}

func TestTheTemplateHandlerSharesEC2sBucket(t *testing.T) {
	a := inProcess(t, sandbox.Options{Example: true, Bucket: 4})
	a.templateID("web")
	expect(t, a.update(sandbox.TemplateType, web, wholeData), "")
	// The last token reads the template, and none is left to write its tags.
	expect(t, a.update(sandbox.TemplateType, web, wholeData), "FAILED Throttling: Request limit exceeded.")
	equal(t, a.latest("web").Number, 5)
	expect(t, a.update(sandbox.TemplateType, web, wholeData), "FAILED Throttling:")
	equal(t, a.latest("web").Number, 5)

	expect(t, outcome(errorOf(a.tryGet(sandbox.TemplateType, web))), "ThrottlingException:")
	expect(t, outcome(errorOf(a.ec2.DescribeLaunchTemplates(t.Context(), nil))), "RequestLimitExceeded:")
	expect(t, outcome(errorOf(a.Model(sandbox.TemplateType, web))), "")
}

func TestTheGroupHandlerSharesEC2sBucket(t *testing.T) {
	a := inProcess(t, sandbox.Options{Example: true, Bucket: 2})
	must(a.tryVersions(web))
	expect(t, a.update(sandbox.GroupType, "web", "["+moveTo("/LaunchTemplate", web, "2")+"]"), "")
	expect(t, a.update(sandbox.GroupType, "web", "["+moveTo("/LaunchTemplate", web, "1")+"]"), "FAILED Throttling:")
	equal(t, *a.group("web").LaunchTemplate.Version, "2")
}

func TestAHandlerTakesItsTokenWhenItIsDue(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a := inProcess(t, sandbox.Options{Example: true, Bucket: 1, Refill: 1, Duration: time.Minute})
		for _, name := range []string{"web", "web-pinned"} {
			must(a.startUpdate(sandbox.GroupType, name, "["+moveTo("/LaunchTemplate", web, "2")+"]"))
			time.Sleep(time.Second)
		}
		time.Sleep(time.Hour)
		equal(t, len(a.requests("SUCCESS")), 2)
	})
}

func TestBadRateLimits(t *testing.T) {
	for _, opts := range []sandbox.Options{{Bucket: -1}, {Bucket: 1, Refill: -1}, {Bucket: 1, Refill: math.NaN()}} {
		expect(t, outcome(errorOf(sandbox.New(opts))), "sandbox: the bucket")
	}
}
