package awscall

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/cloudcontrol"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/smithy-go/middleware"
)

// serve returns settings with a short deadline and no wait between attempts, and the count of requests.
func serve(t *testing.T, deadline time.Duration, answer func(attempt int32, w http.ResponseWriter, r *http.Request)) (aws.Config, *atomic.Int32) {
	requests := new(atomic.Int32)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		answer(requests.Add(1), w, r)
	}))
	t.Cleanup(server.Close)
	noDelay := retry.BackoffDelayerFunc(func(int, error) (time.Duration, error) { return 0, nil })
	return WithPolicy(aws.Config{
		Region: "us-east-1", BaseEndpoint: &server.URL, Credentials: credentials.NewStaticCredentialsProvider("test", "test", ""),
		Retryer:    func() aws.Retryer { return retry.NewStandard(func(o *retry.StandardOptions) { o.Backoff = noDelay }) },
		APIOptions: []func(*middleware.Stack) error{func(stack *middleware.Stack) error { return boundAttempts(stack, deadline) }},
	}), requests
}

func listRequests(ctx context.Context, cfg aws.Config) error {
	_, err := cloudcontrol.NewFromConfig(cfg).ListResourceRequests(ctx, &cloudcontrol.ListResourceRequestsInput{})
	return err
}

func TestASilentEndpointFailsTheCall(t *testing.T) {
	for name, start := range map[string]string{"before the reply": "", "inside the reply": `{"Resource`} {
		cfg, _ := serve(t, 10*time.Millisecond, func(_ int32, w http.ResponseWriter, r *http.Request) {
			if start != "" {
				_, _ = io.WriteString(w, start)
				_ = http.NewResponseController(w).Flush()
			}
			<-r.Context().Done()
		})
		err := listRequests(t.Context(), cfg)
		if !errors.As(err, new(*NoAnswerError)) || !errors.As(err, new(*retry.MaxAttemptsError)) || !strings.Contains(err.Error(), *cfg.BaseEndpoint) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestAnUnansweredRequestIsSentAgain(t *testing.T) {
	cfg, requests := serve(t, 500*time.Millisecond, func(attempt int32, w http.ResponseWriter, r *http.Request) {
		if attempt == 1 {
			<-r.Context().Done()
		}
		_, _ = io.WriteString(w, "{}")
	})
	if err := listRequests(t.Context(), cfg); err != nil || requests.Load() < 2 {
		t.Errorf("got %v after %d requests", err, requests.Load())
	}
}

func TestTheCallersOwnCancellationIsNotRetried(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cfg, requests := serve(t, time.Minute, func(_ int32, _ http.ResponseWriter, r *http.Request) {
		cancel()
		<-r.Context().Done()
	})
	if err := listRequests(ctx, cfg); !errors.Is(err, context.Canceled) || requests.Load() != 1 {
		t.Errorf("got %v after %d requests", err, requests.Load())
	}
}

// The SDK would read a page with status 200 as an account with no templates.
func TestAWebPageIsNoReply(t *testing.T) {
	for status, wantRequests := range map[int]int32{http.StatusOK: 1, http.StatusForbidden: 1, http.StatusBadGateway: 3} {
		cfg, requests := serve(t, time.Minute, func(_ int32, w http.ResponseWriter, _ *http.Request) {
			w.WriteHeader(status)
			_, _ = io.WriteString(w, "\n<html><body>Sign in</body></html>")
		})
		_, err := ec2.NewFromConfig(cfg).DescribeLaunchTemplates(t.Context(), &ec2.DescribeLaunchTemplatesInput{})
		var page *WebPageError
		if !errors.As(err, &page) || *page != (WebPageError{*cfg.BaseEndpoint, status}) || requests.Load() != wantRequests {
			t.Errorf("status %d: got %v after %d requests", status, err, requests.Load())
		}
	}
}
