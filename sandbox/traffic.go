package sandbox

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"sync"
)

// maxLogLength bounds the logs of a sandbox that runs for a long time.
const maxLogLength = 200_000

// Call is one request from a caller. Each retry is a call; those made by the handlers are not.
type Call struct {
	Service   Service
	Operation string
	// TypeName is set for Cloud Control and DescribeType.
	TypeName string
	// Resource is the identifier, template, group or node group that the request names, if one.
	// A read of a stored model that names several things has them joined by "|".
	Resource    string
	ClientToken string
	// RoleArn is the role that a Cloud Control request asks it to assume.
	RoleArn string
	// Patch is UpdateResource's PatchDocument as it was sent.
	Patch string
	// Fault and ErrorCode are empty until the call has been served. Errors from a backend are not noted.
	Fault     Fault
	ErrorCode string
}

// Action returns the IAM action that allows the call, such as "ec2:CreateTags".
func (c Call) Action() string {
	switch c.Service {
	case CloudControl:
		return "cloudformation:" + c.Operation
	case apiGatewayService:
		return "apigateway:GET"
	}
	action := string(c.Service) + ":" + c.Operation
	return cmp.Or(iamActions[action], action)
}

// traffic holds what tests observe and decide about calls.
type traffic struct {
	mu     sync.Mutex
	calls  []Call
	denied []string
	hook   func(Call) Fault
	rates  map[Fault]float64
	random *rand.Rand
}

// Calls returns the calls served so far, oldest first. Past 200,000 the older half is forgotten.
func (s *Sandbox) Calls() []Call {
	s.traffic.mu.Lock()
	defer s.traffic.mu.Unlock()
	return slices.Clone(s.traffic.calls)
}

// Count returns how many of Calls went to an operation. An empty service or operation matches all.
func (s *Sandbox) Count(service Service, operation string) int {
	count := 0
	for _, c := range s.Calls() {
		matchesService := service == "" || c.Service == service
		matchesOperation := operation == "" || c.Operation == operation
		if matchesService && matchesOperation {
			count++
		}
	}
	return count
}

// ResetCalls empties the log of calls.
func (s *Sandbox) ResetCalls() {
	s.traffic.mu.Lock()
	defer s.traffic.mu.Unlock()
	s.traffic.calls = nil
}

// SetHook has hook called before each call is served; nil removes it. The hook may use the sandbox,
// and may return a fault for this call to suffer. If the request's context has ended when the hook
// returns, the call is not served, which lets a test interrupt an in-process caller at an exact step.
func (s *Sandbox) SetHook(hook func(Call) Fault) {
	s.traffic.mu.Lock()
	defer s.traffic.mu.Unlock()
	s.traffic.hook = hook
}

func (t *traffic) record(c Call) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.calls = appendToLog(t.calls, c)
}

// appendToLog adds an entry, and forgets the older half of a log that is full.
func appendToLog[T any](log []T, entry T) []T {
	if len(log) == maxLogLength {
		log = slices.Delete(log, 0, maxLogLength/2)
	}
	return append(log, entry)
}
