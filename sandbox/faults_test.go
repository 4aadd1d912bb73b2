package sandbox_test

import (
	"context"
	"errors"
	"slices"
	"sync"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/batch"
	"github.com/aws/aws-sdk-go-v2/service/cloudcontrol"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/eks"
	"github.com/aws/aws-sdk-go-v2/service/sts"

	"github.com/ccpatch/ccpatch/sandbox"
)

func (a *account) always(fault sandbox.Fault) { a.SetFaults(1, map[sandbox.Fault]float64{fault: 1}) }

// callEach returns the outcomes of a call to Cloud Control, EC2, Auto Scaling, EKS, Batch and STS.
func (a *account) callEach() []string {
	ctx := a.t.Context()
	return []string{
		outcome(errorOf(a.tryGet(queue, queueURL))),
		outcome(errorOf(a.tryVersions(web))),
		outcome(errorOf(a.groups.DescribeAutoScalingGroups(ctx, nil))),
		outcome(errorOf(eks.NewFromConfig(a.config).ListClusters(ctx, nil))),
		outcome(errorOf(batch.NewFromConfig(a.config).DescribeComputeEnvironments(ctx, nil))),
		outcome(errorOf(sts.NewFromConfig(a.config).GetCallerIdentity(ctx, nil))),
	}
}

func (a *account) expectEach(want ...string) {
	a.t.Helper()
	for i, got := range a.callEach() {
		expect(a.t, got, want[i%len(want)])
	}
}

func TestRefusalsHaveEachServicesShape(t *testing.T) {
	a := serve(t, sandbox.Options{Example: true})
	a.always(sandbox.Throttle)
	a.expectEach("ThrottlingException: Rate exceeded", "RequestLimitExceeded:", "Throttling:", "TooManyRequestsException:", "TooManyRequestsException:", "Throttling:")
	a.always(sandbox.ExpiredCredentials)
	a.expectEach("ExpiredTokenException:", "RequestExpired:", "ExpiredToken:", "ExpiredTokenException:", "ExpiredTokenException:", "ExpiredToken:")
	a.always(sandbox.ServerError)
	a.expectEach("ServiceUnavailable:")
	a.SetFaults(0, nil)

	a.Deny("*")
	a.expectEach("AccessDeniedException: User", "UnauthorizedOperation:", "AccessDenied:", "AccessDeniedException: User", "AccessDeniedException: User", "AccessDenied:")
	a.Deny("ec2:describe*")
	a.expectEach("", "UnauthorizedOperation:", "", "", "", "")
	expect(t, a.update(sandbox.TemplateType, web, wholeData), "")
	a.Deny()
	a.expectEach("")
}

func TestBrokenRepliesComeAfterTheWrite(t *testing.T) {
	for _, start := range []func(*testing.T, sandbox.Options) *account{serve, inProcess} {
		for _, fault := range []sandbox.Fault{sandbox.LostReply, sandbox.TruncatedBody} {
			a := start(t, sandbox.Options{Example: true})
			a.always(fault)
			equal(t, errorOf(a.startUpdate(sandbox.TemplateType, web, wholeData)) != nil, true)
			equal(t, a.latest("web").Number, 4)
		}
	}
}

func TestTheSDKRetriesALostReplyWithItsToken(t *testing.T) {
	a := inProcess(t, sandbox.Options{Example: true})
	a.cc = cloudcontrol.NewFromConfig(a.Config())
	a.SetHook(func(sandbox.Call) sandbox.Fault {
		a.SetHook(nil)
		return sandbox.LostReply
	})
	expect(t, a.update(sandbox.TemplateType, web, wholeData), "")
	equal(t, a.latest("web").Number, 4)
	calls := a.Calls()
	first := sandbox.Call{
		Service: sandbox.CloudControl, Operation: "UpdateResource", TypeName: sandbox.TemplateType, Resource: web,
		Patch: wholeData, ClientToken: calls[1].ClientToken, Fault: sandbox.LostReply,
	}
	equal(t, calls[0], first)
	equal(t, []int{a.Count("", ""), a.Count(sandbox.CloudControl, "UpdateResource"), a.Count(sandbox.EC2, "")}, []int{3, 2, 0})
	a.ResetCalls()
	equal(t, a.Count("", ""), 0)
}

func TestStaleReadsAreBounded(t *testing.T) {
	a := serve(t, sandbox.Options{Example: true, TemplateTags: sandbox.TagsIgnored})
	a.always(sandbox.StaleRead)
	updateTemplate := func() string { return a.update(sandbox.TemplateType, web, wholeData) }
	for _, c := range []struct {
		write func() string
		fresh func() bool
	}{
		{updateTemplate, func() bool { return errorOf(a.tryVersions(web, "4")) == nil }},
		{updateTemplate, func() bool { return a.property(sandbox.TemplateType, web, "LatestVersionNumber") == `"5"` }},
		{
			func() string { return a.update(queue, queueURL, `[{"op":"remove","path":"/Tags"}]`) },
			func() bool { return a.property(queue, queueURL, "Tags") == "" },
		},
	} {
		expect(t, c.write(), "")
		for read := range sandbox.StaleReads + 1 {
			equal(t, c.fresh(), read == sandbox.StaleReads)
		}
	}
}

func TestFaultsInAnUpdate(t *testing.T) {
	a := serve(t, sandbox.Options{Example: true})
	a.always(sandbox.ConcurrentOperation)
	expect(t, a.update(sandbox.TemplateType, web, wholeData), "ConcurrentOperationException")
	equal(t, a.latest("web").Number, 3)

	a.always(sandbox.PartialFailure)
	expect(t, a.update(sandbox.TemplateType, web, wholeData), "FAILED ServiceInternalError")
	equal(t, a.latest("web").Number, 4)
	equal(t, len(must(a.Template("web")).Tags), 2)

	a.always(sandbox.ConcurrentWriter)
	expect(t, a.update(sandbox.TemplateType, web, `[{"op":"test","path":"/LatestVersionNumber","value":"4"},`+wholeData[1:]), "ValidationException: [TEST")
	equal(t, a.latest("web"), sandbox.Version{Number: 5, Foreign: true, Data: `{"InstanceType":"m7i.large","KeyName":"foreign-5"}`})
}

func TestEmptyPages(t *testing.T) {
	a := serve(t, sandbox.Options{Example: true})
	a.always(sandbox.EmptyPage)
	equal(t, a.numbers(ec2.DescribeLaunchTemplateVersionsInput{LaunchTemplateId: aws.String(web), MaxResults: aws.Int32(2)}), [][]int64{nil, {3, 2}, nil, {1}})
	in := &cloudcontrol.ListResourcesInput{TypeName: aws.String(sandbox.TemplateType)}
	for _, want := range []int{0, 3} {
		out := must(a.cc.ListResources(t.Context(), in))
		equal(t, len(out.ResourceDescriptions), want)
		in.NextToken = out.NextToken
	}
}

func TestASeedRepeats(t *testing.T) {
	run := func(seed uint64) (faults []sandbox.Fault) {
		a := inProcess(t, sandbox.Options{Example: true})
		a.SetFaults(seed, map[sandbox.Fault]float64{sandbox.Throttle: 0.3, sandbox.ServerError: 0.3, sandbox.EmptyPage: 0.3})
		for range 5 {
			a.callEach()
		}
		for _, call := range a.Calls() {
			faults = append(faults, call.Fault)
		}
		return faults
	}
	equal(t, run(1), run(1))
	equal(t, slices.Equal(run(1), run(2)), false)
}

func TestAHookInterruptsBeforeTheCall(t *testing.T) {
	a := inProcess(t, sandbox.Options{Example: true})
	ctx, cancel := context.WithCancel(t.Context())
	a.SetHook(func(sandbox.Call) sandbox.Fault {
		cancel()
		return sandbox.NoFault
	})
	_, err := a.ec2.DeleteLaunchTemplate(ctx, &ec2.DeleteLaunchTemplateInput{LaunchTemplateId: aws.String(web)})
	equal(t, errors.Is(err, context.Canceled), true)
	equal(t, a.latest("web").Number, 3)
}

func TestConcurrentCallers(t *testing.T) {
	a := serve(t, sandbox.Options{Example: true})
	var callers sync.WaitGroup
	for range 16 {
		callers.Go(func() {
			expect(t, a.update(sandbox.TemplateType, web, wholeData), "")
			a.expectEach("")
		})
	}
	callers.Wait()
	equal(t, a.latest("web").Number, 19)
}
