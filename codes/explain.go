package codes

// Errors from AWS.
//
// `explain` reports these about an error message or a log.
const (
	// TokenConflict means that the client token was used before, for another request. Use a new token for each patch.
	// Severity: error.
	TokenConflict = "token-conflict"
	// Busy means that another operation is running on the resource. Wait, or find it with
	// `aws cloudcontrol list-resource-requests`.
	// Severity: error.
	Busy = "busy"
	// PassRole means that the caller may not pass an IAM role that the resource uses, or may not launch from a group's
	// template. Allow the actions that the fix names.
	// Severity: error.
	PassRole = "pass-role"
	// CannotLaunch means that Auto Scaling made a trial launch from the template version, and EC2 refused it. Check that the
	// version exists, and so do its image, key pair, security groups and instance profile.
	// Severity: error.
	CannotLaunch = "cannot-launch"
	// AccessDenied means that IAM, a service control policy or a resource's own policy refused an action of Cloud Control or
	// of its handler. Allow the action that the message names.
	// Severity: error.
	AccessDenied = "access-denied"
	// BadCredentials means that the credentials have expired or are not valid. Renew them.
	// Severity: error.
	BadCredentials = "bad-credentials"
	// Throttled means that Cloud Control, or the service that its handler calls, had too many requests. Try again.
	// Severity: error.
	Throttled = "throttled"
	// NotStabilized means that the change was begun, but the resource did not settle in time. Look at it before you try again.
	// Severity: error.
	NotStabilized = "not-stabilized"
	// NotFound means that the resource, its type, the request or something that the resource refers to does not exist. Check
	// the account and the region.
	// Severity: error.
	NotFound = "not-found"
	// AlreadyExists means that the update needs a name that something else has. Choose another.
	// Severity: error.
	AlreadyExists = "already-exists"
	// LimitExceeded means that the update would pass one of the account's quotas. Free some of it, or have it raised.
	// Severity: error.
	LimitExceeded = "limit-exceeded"
	// ServiceFault means that something failed inside AWS. Read the resource, since a part of the change may be made, and try again.
	// Severity: error.
	ServiceFault = "service-fault"
	// HookFailed means that a CloudFormation hook of your account or organization stopped the update. Its message says why.
	// Severity: error.
	HookFailed = "hook-failed"
	// Cancelled means that someone cancelled the request. What it had changed by then stays changed.
	// Severity: error.
	Cancelled = "cancelled"
	// UnknownError means that the error is not one that cc-patch knows. The refusals that may bear on it follow.
	// Severity: error.
	UnknownError = "unknown-error"
	// KnownRefusal means that this is a refusal that cc-patch knows of for the resource's type. It is a warning if the error
	// names the same properties, and so is likely to be that refusal.
	// Severity: warning, info.
	KnownRefusal = "known-refusal"
	// StateAhead means that `aws_cloudcontrolapi_resource` has saved the failed change in its state, so that the next plan is
	// empty. Put the old `desired_state` back and apply it under `cc-patch exec`, and then make the change again.
	// Severity: warning.
	StateAhead = "state-ahead"
)
