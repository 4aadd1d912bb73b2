package live

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudcontrol"
	"github.com/aws/aws-sdk-go-v2/service/cloudcontrol/types"

	"github.com/ccpatch/ccpatch/hydrators"
	"github.com/ccpatch/ccpatch/internal/pace"
)

// requestsPage is the most that ListResourceRequests returns in one page.
const requestsPage = 100

var namedRequest = regexp.MustCompile(`with RequestToken ([-A-Za-z0-9+/=]+)`)

// requestNamedIn returns the request that a refusal for a concurrent operation or a token conflict names, or nil.
func requestNamedIn(message string) *types.ProgressEvent {
	match := namedRequest.FindStringSubmatch(message)
	if match == nil {
		return nil
	}
	return &types.ProgressEvent{RequestToken: &match[1], OperationStatus: types.OperationStatusInProgress}
}

func isFinal(status types.OperationStatus) bool {
	return status == types.OperationStatusSuccess || status == types.OperationStatusFailed || status == types.OperationStatusCancelComplete
}

// wait polls until the event is final. The SDK's waiter would sleep 5 s first, and hide why a request failed.
func (c *Client) wait(ctx context.Context, event *types.ProgressEvent, meanwhile func(context.Context)) (*types.ProgressEvent, []types.HookProgressEvent, error) {
	const maxRetryAfter = 2 * time.Minute // Against a clock that is set wrong.
	token := event.RequestToken
	var hooks []types.HookProgressEvent
	isListed := false
	for waited := time.Duration(0); !isFinal(event.OperationStatus); {
		delay := pace.PollDelay(waited)
		if isListed {
			delay = pace.BulkPollDelay(waited)
		}
		if event.RetryAfter != nil {
			delay = max(delay, min(time.Until(*event.RetryAfter), maxRetryAfter))
		}
		var beside sync.WaitGroup
		if meanwhile != nil {
			beside.Go(func() { meanwhile(ctx) })
		}
		err := c.pacer().Pause(ctx, delay)
		isListed = err == nil && c.isListedAsRunning(ctx, *token)
		if beside.Wait(); err != nil {
			return nil, nil, err
		}
		if waited += delay; !isListed {
			output, err := c.CloudControl.GetResourceRequestStatus(ctx, &cloudcontrol.GetResourceRequestStatusInput{RequestToken: token})
			if err != nil {
				return nil, nil, fmt.Errorf("cloudformation:GetResourceRequestStatus: %w", err)
			}
			if output.ProgressEvent == nil {
				return nil, nil, errors.New("the reply about the request's status is empty")
			}
			event, hooks = output.ProgressEvent, output.HooksProgressEvent
		}
		if waited > 2*time.Second && !isFinal(event.OperationStatus) {
			c.pacer().Report("Still %s after %s", event.OperationStatus, waited.Round(time.Second))
		}
	}
	return event, hooks, nil
}

// isListedAsRunning polls for all the updates of a run in one call. It reports false outside such a run, and if the listing fails.
func (c *Client) isListedAsRunning(ctx context.Context, token string) bool {
	_, isRunning := pace.InBulk(ctx, "running updates", token, func(ctx context.Context, _ []string) (map[string]struct{}, error) {
		running, err := c.runningUpdates(ctx)
		tokens := map[string]struct{}{}
		for i := range running {
			tokens[aws.ToString(running[i].RequestToken)] = struct{}{}
		}
		return tokens, err
	})
	return isRunning
}

func (c *Client) runningUpdates(ctx context.Context) ([]types.ProgressEvent, error) {
	filter := &types.ResourceRequestStatusFilter{
		Operations:        []types.Operation{types.OperationUpdate},
		OperationStatuses: []types.OperationStatus{types.OperationStatusPending, types.OperationStatusInProgress},
	}
	return hydrators.Pages(func(token *string) ([]types.ProgressEvent, *string, error) {
		page, err := c.CloudControl.ListResourceRequests(ctx, &cloudcontrol.ListResourceRequestsInput{
			ResourceRequestStatusFilter: filter, MaxResults: aws.Int32(requestsPage), NextToken: token,
		})
		if err != nil {
			return nil, nil, hydrators.NameDenied(err, "cloudformation:ListResourceRequests")
		}
		return page.ResourceRequestStatusSummaries, page.NextToken, nil
	})
}

// Updating returns the resources that Cloud Control is updating now, each with only its type and identifier.
// For a caller that may not list them there are none.
func (c *Client) Updating(ctx context.Context) (map[Resource]bool, error) {
	list := func(ctx context.Context, _ []string) (map[string]map[Resource]bool, error) {
		running, err := c.runningUpdates(ctx)
		busy := map[Resource]bool{}
		for i := range running {
			busy[Resource{Type: aws.ToString(running[i].TypeName), Identifier: aws.ToString(running[i].Identifier)}] = true
		}
		if errors.As(err, new(*hydrators.DeniedError)) {
			err = nil
		}
		return map[string]map[Resource]bool{"": busy}, err
	}
	if busy, isShared := pace.InBulk(ctx, "busy resources", "", list); isShared {
		return busy, nil
	}
	own, err := list(ctx, nil)
	return own[""], err
}

// AwaitUpdates waits until none of the resources is among those of [Client.Updating]. It fails after five minutes.
func (c *Client) AwaitUpdates(ctx context.Context, resources ...Resource) error {
	if len(resources) == 0 {
		return nil
	}
	isFree, err := c.pacer().UntilFree(ctx, resources[0], func() (bool, error) {
		busy, err := c.Updating(ctx)
		resources = slices.DeleteFunc(slices.Clone(resources), func(r Resource) bool { return !busy[Resource{Type: r.Type, Identifier: r.Identifier}] })
		return len(resources) == 0, err
	})
	if err == nil && !isFree {
		return fmt.Errorf("another update of %s is still running after %s; try again once it has ended", resources[0], pace.BusyLimit)
	}
	return err
}

// awaitOperation waits for the operation that made a resource busy, however that ends.
func (c *Client) awaitOperation(ctx context.Context, busy *UpdateError) error {
	if other := requestNamedIn(busy.Message); other != nil {
		waiting, cancel := context.WithTimeout(ctx, pace.BusyLimit)
		defer cancel()
		_, _, err := c.wait(waiting, other, nil)
		if err == nil || waiting.Err() != nil {
			return err
		}
	}
	return c.AwaitUpdates(ctx, busy.Resource)
}
