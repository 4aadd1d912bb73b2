package live

import (
	"context"
	"errors"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudcontrol"
	"github.com/aws/aws-sdk-go-v2/service/cloudcontrol/types"
)

// RequestStatus is how a request stands.
type RequestStatus struct {
	Type       string                `json:"type"`
	Identifier string                `json:"identifier"`
	Operation  types.Operation       `json:"operation"`
	Status     types.OperationStatus `json:"status"`
	// Code and Message are set for a request that failed. The message is AWS's own, and may quote a secret.
	Code    string `json:"errorCode,omitempty"`
	Message string `json:"message,omitempty"`
}

// HasEnded reports whether the status is final.
func (s *RequestStatus) HasEnded() bool { return isFinal(s.Status) }

// RequestStatus reads the status of a request once.
func (c *Client) RequestStatus(ctx context.Context, token string) (*RequestStatus, error) {
	output, err := c.CloudControl.GetResourceRequestStatus(ctx, &cloudcontrol.GetResourceRequestStatusInput{RequestToken: &token})
	switch {
	case errors.As(err, new(*types.RequestTokenNotFoundException)):
		return nil, fmt.Errorf("there is no request with this token in %s; Cloud Control keeps each for seven days, in the account and region where it was made",
			c.CloudControl.Options().Region)
	case err != nil:
		return nil, fmt.Errorf("reading the request (cloudformation:GetResourceRequestStatus): %w", err)
	case output.ProgressEvent == nil:
		return nil, errors.New("reading the request: Cloud Control's answer holds no status")
	}
	event := output.ProgressEvent
	status := &RequestStatus{Type: aws.ToString(event.TypeName), Identifier: aws.ToString(event.Identifier), Operation: event.Operation, Status: event.OperationStatus}
	if status.HasEnded() && status.Status != types.OperationStatusSuccess {
		status.Code, status.Message = failureOf(event, output.HooksProgressEvent)
	}
	return status, nil
}
