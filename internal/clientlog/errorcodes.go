package clientlog

import (
	"regexp"
	"slices"
	"strings"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/codes"
)

// errorClass is a kind of failure that any type can have. Unlike a knownError it never marks a
// log's record as a failed update, since reads and other services give the same errors.
type errorClass struct {
	// names are error codes, without the ending Exception. Phrases are in lower case.
	names, phrases   []string
	code, cause, fix string
}

const readThenRetry = "Read the resource, since the handler may have made a part of the change, and then try again."

// errorClasses has every ErrorCode of a request and every exception of Cloud Control's, except those
// that the catalogue has and those in vagueCodes. Where an error fits several, the first is meant.
var errorClasses = []errorClass{
	{
		names: []string{"RequestTimeTooSkewed", "RequestExpired"}, phrases: []string{"signature expired", "signature not yet current"}, code: codes.BadCredentials,
		cause: "The request was signed at a time that is more than five minutes from AWS's.", fix: "Set the machine's clock.",
	},
	{
		phrases: []string{"unable to locate credentials", "no valid credential sources", "failed to refresh cached credentials"}, code: codes.BadCredentials,
		cause: "The tool found no credentials, so it sent nothing.", fix: "Sign in, or name a profile with AWS_PROFILE.",
	},
	{
		names:   []string{"InvalidCredentials", "ExpiredToken", "InvalidClientTokenId", "UnrecognizedClient", "InvalidSignature", "SignatureDoesNotMatch"},
		phrases: []string{"security token included in the request is", "sso session has expired", "token has expired"}, code: codes.BadCredentials,
		cause: "The credentials have expired or are not valid. The handler works with the caller's credentials, so they must last as long as the update.",
		fix:   "Renew the credentials, and try again. For a long update, give Cloud Control a role to assume.",
	},
	{
		names: []string{"UnauthorizedTaggingOperation"}, code: codes.AccessDenied,
		cause: "The handler may not change the resource's tags. It can need that permission even in an update that changes no tag.",
		fix:   "Allow the service's actions for tagging and untagging, to the caller or to the role that Cloud Control assumes.",
	},
	{
		names: []string{"AccessDenied", "UnauthorizedOperation"}, phrases: []string{"not authorized to perform", "access denied"}, code: codes.AccessDenied,
		cause: "A permission is missing. The handler calls the service as the caller, or as the role that Cloud Control assumes, and it reads the whole resource " +
			"as well as writing it. So cloudformation:UpdateResource alone is not enough.",
		fix: "Allow the action that the error names. `aws cloudformation describe-type` lists the handler's actions in the type's schema. " +
			"If the error speaks of an explicit deny or a service control policy, that policy must change.",
	},
	{
		names: []string{"Throttling", "TooManyRequests", "RequestLimitExceeded"}, phrases: []string{"rate exceeded"}, code: codes.Throttled,
		cause: "Cloud Control, or the service that its handler calls, had too many requests. The patch is not at fault.",
		fix:   "Try again, with fewer updates at once: -parallelism for Terraform, or --parallel for Pulumi.",
	},
	{
		names: []string{"ResourceConflict", "ConcurrentModification", "ResourceInUse"}, code: codes.Busy,
		cause: "The resource is being changed by something else, or is in a state that allows no update. The patch is not at fault.",
		fix:   "Wait until the resource is available, and try again.",
	},
	{
		names: []string{"NotStabilized", "ServiceTimeout"}, phrases: []string{"did not stabilize", "exceeded attempts to wait"}, code: codes.NotStabilized,
		cause: "The handler began the change, but the resource did not become ready in the time that the handler allows. Cloud Control rolls nothing back.",
		fix:   "Look at the resource's status and events in its own service. The change may still finish, so read the resource before you try again.",
	},
	{
		phrases: []string{"timeout while waiting for state", "exceeded max wait time"}, code: codes.NotStabilized,
		cause: "The tool stopped waiting. The update itself may still be running, or may have ended since.",
		fix:   "Find its token with `aws cloudcontrol list-resource-requests`, and give that to `cc-patch explain --request-token`.",
	},
	{
		phrases: []string{"waiter encountered a terminal failure state"}, code: codes.UnknownError,
		cause: "The request failed, and the aws CLI's waiter does not show why.", fix: "Give the same token to `cc-patch explain --request-token`.",
	},
	{
		names: []string{"InvalidTypeConfiguration"}, code: codes.Invalid,
		cause: "This third party's type needs settings of its own in your account and region, such as an API key, and they are missing or wrong.",
		fix:   "Set them with `aws cloudformation set-type-configuration`.",
	},
	{
		names: []string{"NotUpdatable"}, code: codes.CannotChange,
		cause: "The handler cannot make this change to a resource that exists. Unlike CloudFormation, Cloud Control never replaces a resource.",
		fix:   "Undo the change, or replace the resource yourself. `cc-patch schema TYPE` lists the properties that can be set only at creation.",
	},
	{
		names: []string{"TypeNotFound", "PrivateType"}, code: codes.NotFound,
		cause: "The resource type is not available in this account and region, or is a private type that has not been set up for Cloud Control.",
		fix:   "Check the type's name and the region. A third party's type must be activated first.",
	},
	{
		names: []string{"RequestTokenNotFound"}, code: codes.NotFound,
		cause: "Cloud Control has no request with this token. It keeps each for seven days, in the account and region where it was made.",
		fix:   "Check the account and the region.",
	},
	{
		names: []string{"NotFound", "ResourceNotFound"}, code: codes.NotFound,
		cause: "The resource, or something that it refers to, does not exist in this account and region.",
		fix:   "Check the identifier, the account and the region. If the resource was deleted, refresh the tool's state.",
	},
	{
		names: []string{"AlreadyExists"}, code: codes.AlreadyExists,
		cause: "The update would make something, such as a rule or an attachment, that exists already.",
		fix:   "Choose another name, or refresh the tool's state so that it knows of the one that exists.",
	},
	{
		names: []string{"ServiceLimitExceeded", "LimitExceeded", "ServiceQuotaExceeded"}, code: codes.LimitExceeded,
		cause: "The update would pass one of the account's quotas. Trying again does not help.",
		fix:   "Delete what is not needed, or ask for more in Service Quotas.",
	},
	{
		names: []string{"NonCompliant"}, phrases: []string{"hook(s) failed", "hook failures", "hook_failed", "hook_complete_failed"}, code: codes.HookFailed,
		cause: "A CloudFormation hook of your account or organization stopped the update.",
		fix:   "Read the hook's message, which `cc-patch explain --request-token` prints, and change the resource so that it complies.",
	},
	{
		names: []string{"CANCEL_COMPLETE"}, code: codes.Cancelled,
		cause: "The request was cancelled. Cloud Control rolls nothing back.", fix: readThenRetry,
	},
	{
		names: []string{"ServiceInternalError", "NetworkFailure", "ServiceUnavailable"}, code: codes.ServiceFault,
		cause: "The service had a fault of its own, or could not be reached. That usually passes.", fix: readThenRetry,
	},
	{
		names: []string{"InternalFailure", "HandlerInternalFailure", "HandlerFailure"}, code: codes.ServiceFault,
		cause: "The type's handler crashed. That is a fault in the handler, and it often comes from a value that the handler did not expect to be missing.",
		fix:   "Read the resource, since the handler may have made a part of the change. If the same update fails again, make it through the service's own API.",
	},
}

// vagueCodes say who refused an update, and leave the reason to the message.
var vagueCodes = []errorClass{
	{names: []string{"InvalidRequest", "GeneralService"}, cause: "The handler, or the service that it called, refused the update, and the message is theirs. A part of the change may have been made."},
	{names: []string{"Validation", "UnsupportedAction"}, cause: "Cloud Control or the service refused the request as not valid."},
}

var (
	codeWord = regexp.MustCompile(`\w+`)
	// deniedAction captures the IAM action in a denial.
	deniedAction = regexp.MustCompile(`authorized to perform:? ([a-z0-9-]{1,40}:[A-Za-z0-9]{1,80})\b`)
)

// classOf returns the first of the classes that an error's text fits, or nil.
func classOf(classes []errorClass, text string) *errorClass {
	lower, names := strings.ToLower(text), map[string]bool{}
	for _, name := range codeWord.FindAllString(text, -1) {
		names[strings.TrimSuffix(name, "Exception")] = true
	}
	for i, class := range classes {
		isNamed := slices.ContainsFunc(class.names, func(name string) bool { return names[name] })
		if isNamed || slices.ContainsFunc(class.phrases, func(phrase string) bool { return strings.Contains(lower, phrase) }) {
			return &classes[i]
		}
	}
	return nil
}

func (c *errorClass) finding(text string) ccpatch.Finding {
	finding := ccpatch.Finding{Code: c.code, Severity: ccpatch.SeverityError, Message: c.cause, Fix: c.fix}
	if action, _ := captured(deniedAction, text); action != "" {
		finding.Fix = strings.Replace(finding.Fix, "the action that the error names", action, 1)
	}
	return finding
}

// unknownError says that the cause is not known, and what the error's code tells.
func unknownError(text string) ccpatch.Finding {
	message := "cc-patch does not know this error."
	if class := classOf(vagueCodes, text); class != nil {
		message += " " + class.cause
	}
	return ccpatch.Finding{Code: codes.UnknownError, Severity: ccpatch.SeverityError, Message: message}
}
