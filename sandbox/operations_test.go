package sandbox_test

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudcontrol"
	"github.com/aws/aws-sdk-go-v2/service/cloudcontrol/types"

	"github.com/ccpatch/ccpatch/sandbox"
)

func (a *account) requests(statuses ...types.OperationStatus) []types.ProgressEvent {
	return must(a.cc.ListResourceRequests(a.t.Context(), &cloudcontrol.ListResourceRequestsInput{
		ResourceRequestStatusFilter: &types.ResourceRequestStatusFilter{OperationStatuses: statuses},
	})).ResourceRequestStatusSummaries
}

func TestAFailedHandlerChangesNothing(t *testing.T) {
	for fault, want := range map[sandbox.Fault]string{
		sandbox.HandlerThrottled: "FAILED Throttling:", sandbox.HandlerConflict: "FAILED ResourceConflict:",
	} {
		a := inProcess(t, sandbox.Options{Example: true})
		a.always(fault)
		expect(t, a.update(sandbox.TemplateType, web, wholeData), want)
		expect(t, a.update(sandbox.TemplateType, web, `[{"op":"add","path":"/VersionDescription","value":"x"}]`), "ValidationException")
		_, reachedHandler := a.LastDesired(sandbox.TemplateType, web)
		equal(t, reachedHandler, false)
		equal(t, a.latest("web").Number, 3)
	}
}

func TestTheSDKsRetryConflictsWithItsOwnToken(t *testing.T) {
	for _, faults := range [][]sandbox.Fault{
		{sandbox.TokenConflict, sandbox.NoFault}, {sandbox.TokenConflict, sandbox.TokenConflict}, {sandbox.LostReply, sandbox.TokenConflict},
	} {
		a := inProcess(t, sandbox.Options{Example: true})
		a.cc = cloudcontrol.NewFromConfig(a.Config())
		a.SetHook(func(sandbox.Call) sandbox.Fault { return faults[min(a.Count("", ""), 1)] })
		got := a.update(sandbox.TemplateType, web, wholeData)
		equal(t, a.Count("", ""), 2)
		equal(t, got, "ClientTokenConflictException: ClientToken "+a.Calls()[0].ClientToken+
			" is already associated with an existing operation with RequestToken "+*a.requests(types.OperationStatusSuccess)[0].RequestToken)
		equal(t, a.latest("web").Number, 4)
	}
}

func TestOnlyARealConcurrentOperationIsNamed(t *testing.T) {
	const refusal = "ConcurrentOperationException: Concurrent operation found for resource " + web
	a := inProcess(t, sandbox.Options{Example: true, Duration: time.Hour})
	running := must(a.startUpdate(sandbox.TemplateType, web, wholeData)).ProgressEvent
	equal(t, a.update(sandbox.TemplateType, web, wholeData), refusal+" with RequestToken "+*running.RequestToken)
	a.always(sandbox.ConcurrentOperation)
	equal(t, a.update(sandbox.TemplateType, web, wholeData), refusal)
}

func TestListedRequestsEndOnTime(t *testing.T) {
	for _, duration := range []time.Duration{0, time.Minute} {
		synctest.Test(t, func(t *testing.T) {
			a := inProcess(t, sandbox.Options{Example: true, Duration: duration})
			must(a.startUpdate(sandbox.TemplateType, web, wholeData))
			equal(t, len(a.requests(types.OperationStatusInProgress)) == 1, duration > 0)
			time.Sleep(duration)
			equal(t, []int{len(a.requests(types.OperationStatusInProgress)), len(a.requests(types.OperationStatusSuccess))}, []int{0, 1})
			equal(t, a.latest("web").Number, 4)
		})
	}
}

func TestPagesOfRequestsMissNoneWhenOthersEnd(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a := inProcess(t, sandbox.Options{Example: true, Duration: time.Minute})
		must(a.startUpdate(sandbox.TemplateType, web, wholeData))
		time.Sleep(30 * time.Second)
		must(a.cc.DeleteResource(t.Context(), &cloudcontrol.DeleteResourceInput{TypeName: aws.String(queue), Identifier: aws.String(queueURL)}))
		must(a.startUpdate(sandbox.TemplateType, sandbox.ExampleNodesID, wholeData))

		var pages [][]string
		for paginator := cloudcontrol.NewListResourceRequestsPaginator(a.cc, &cloudcontrol.ListResourceRequestsInput{
			MaxResults: aws.Int32(1), ResourceRequestStatusFilter: &types.ResourceRequestStatusFilter{
				Operations: []types.Operation{types.OperationUpdate}, OperationStatuses: []types.OperationStatus{types.OperationStatusInProgress},
			},
		}); paginator.HasMorePages(); time.Sleep(30 * time.Second) {
			var ids []string
			for _, event := range must(paginator.NextPage(t.Context())).ResourceRequestStatusSummaries {
				ids = append(ids, *event.Identifier)
			}
			pages = append(pages, ids)
		}
		equal(t, pages, [][]string{{web}, {sandbox.ExampleNodesID}})
	})
}
