package hydrators

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/aws/smithy-go"
)

// DeniedError is a read that IAM refused.
type DeniedError struct {
	// Actions holds the IAM action that is missing or, if that cannot be told, all that the read needs.
	Actions []string
	Err     error
}

func (e *DeniedError) Error() string {
	return fmt.Sprintf("access denied: allow the IAM action %s: %v", strings.Join(e.Actions, ", "), e.Err)
}

func (e *DeniedError) Unwrap() error { return e.Err }

// NameDenied returns a refusal by IAM as a [DeniedError] that names the one of actions
// that the failed call needs. It returns any other error as it is.
func NameDenied(err error, actions ...string) error {
	var api smithy.APIError
	if !errors.As(err, &api) || !isDenial(api.ErrorCode()) || errors.As(err, new(*DeniedError)) {
		return err
	}
	var call *smithy.OperationError
	if errors.As(err, &call) {
		named := func(action string) bool { return strings.HasSuffix(action, ":"+call.Operation()) }
		if i := slices.IndexFunc(actions, named); i >= 0 {
			actions = actions[i : i+1]
		}
	}
	return &DeniedError{Actions: slices.Clone(actions), Err: err}
}

// isDenial goes by the code, since HTTP 403 is also the answer to expired or wrong credentials.
func isDenial(code string) bool {
	return slices.ContainsFunc([]string{"AccessDenied", "Unauthorized", "NotAuthorized", "Forbidden", "InsufficientPrivileges"},
		func(prefix string) bool { return strings.HasPrefix(code, prefix) })
}
