package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/aws/aws-sdk-go-v2/credentials/ssocreds"
	"github.com/aws/smithy-go"
	smithyhttp "github.com/aws/smithy-go/transport/http"
	"github.com/spf13/cobra"

	"github.com/ccpatch/ccpatch/fleet"
	"github.com/ccpatch/ccpatch/internal/awscall"
	"github.com/ccpatch/ccpatch/internal/render"
	"github.com/ccpatch/ccpatch/internal/secret"
	"github.com/ccpatch/ccpatch/live"
	"github.com/ccpatch/ccpatch/registry"
)

// The error codes with which AWS's services refuse credentials.
var (
	expiredCodes = []string{"ExpiredToken", "ExpiredTokenException", "RequestExpired", "TokenRefreshRequired"}
	invalidCodes = []string{
		"AuthFailure", "InvalidAccessKeyId", "InvalidClientTokenId", "InvalidSignatureException", "SignatureDoesNotMatch", "UnrecognizedClientException",
	}
)

// plainWords rewrites what Go and the SDK say about a call that got no reply.
var plainWords = strings.NewReplacer(
	context.Canceled.Error(), "interrupted", context.DeadlineExceeded.Error(), "time ran out",
	"https response error StatusCode: 0, RequestID: , ", "",
)

// report writes the error that ended a command, without any secret from the command line, and then what to do about it.
func (a *app) report(cmd *cobra.Command, err error, args []string) {
	redactor := commandRedactor(cmd, args)
	if failure := (*runError)(nil); errors.As(err, &failure) {
		redactor.Names = append(redactor.Names, namesIn(failure.plan)...)
	}
	prefix := "cc-patch: "
	for _, line := range render.ErrorLines(a.withSuggestion(cmd, err)) {
		line = a.log.Flags.InError(plainWords.Replace(line))
		a.log.Line(render.Red, "%s%s", prefix, redactor.Redact(line))
		prefix = ""
	}
	if hint := a.hint(err); hint != "" {
		a.log.Line(render.Plain, "%s", hint)
	}
}

// errorCode returns the code with which AWS refused a call or failed an update, or "".
func errorCode(err error) (code string) {
	if refusal := smithy.APIError(nil); errors.As(err, &refusal) {
		code = refusal.ErrorCode()
	}
	if refusal := (*live.UpdateError)(nil); errors.As(err, &refusal) {
		code = refusal.Code
	}
	return code
}

// hint returns a sentence on the likely cause of an error, in terms of the command line, or "".
func (a *app) hint(err error) string {
	code := errorCode(err)
	sessionEnded := errors.As(err, new(*ssocreds.InvalidTokenError)) || strings.Contains(err.Error(), "refresh cached SSO token failed")
	lacksCredentials := strings.Contains(err.Error(), "get credentials: ")
	isUnreachable := errors.As(err, new(*smithyhttp.RequestSendError)) && !lacksCredentials && !errors.Is(err, registry.ErrNoSchema)
	switch {
	case sessionEnded || slices.Contains(expiredCodes, code):
		return "Your AWS credentials have expired. Renew them, for example with aws sso login, and run the command again."
	case slices.Contains(invalidCodes, code):
		return "AWS does not accept these credentials. Check the profile or the access keys, the region, and this machine's clock."
	case errors.As(err, new(*awscall.WebPageError)), errors.As(err, new(*awscall.NoAnswerError)), isUnreachable:
		return "Check that address, which --endpoint-url or AWS_ENDPOINT_URL can set, and any proxy, VPN or firewall on the way to it."
	case errors.Is(err, registry.ErrNoSchema):
		return "To work without AWS, give a file, folder or zip of schemas with --schemas."
	case errors.Is(err, registry.ErrNoRegion):
		return "Give a region with --region or AWS_REGION, or give local schemas with --schemas."
	case lacksCredentials:
		return "No AWS credentials were found. Choose a profile with --profile, or try the command with --sandbox."
	case errors.Is(err, registry.ErrUnknownType) && a.sandbox && a.schemasPath == "":
		return "The sandbox has only a few types. With --schemas it serves any."
	case unknownCommand(err) != "":
		return "To see all commands, run cc-patch --help."
	}
	return ""
}

// withSuggestion adds to the error for an unknown command or resource type the names that may have been meant.
func (a *app) withSuggestion(cmd *cobra.Command, err error) error {
	var suggested []string
	if typed := unknownCommand(err); typed != "" {
		suggested = cmd.SuggestionsFor(typed)
	}
	typed, hasType := typeArgument(cmd, cmd.Flags().Args())
	if hasType && errors.Is(err, registry.ErrUnknownType) {
		suggested = suggestTypes(typed, a.typeNames(cmd.Context()))
	}
	if len(suggested) == 0 || slices.Contains(suggested, typed) || strings.Contains(err.Error(), "did you mean") {
		return err
	}
	return fmt.Errorf("%w; did you mean %s?", err, strings.Join(suggested, " or "))
}

// unknownCommand returns the name in cobra's error for a command that does not exist, or "".
func unknownCommand(err error) string {
	rest, isUnknown := strings.CutPrefix(err.Error(), "unknown command ")
	if !isUnknown {
		return ""
	}
	quoted, _ := strconv.QuotedPrefix(rest)
	typed, _ := strconv.Unquote(quoted)
	return typed
}

// runError is the failure of a plan's run. It lets report tell the names of the plan's resources from secrets.
type runError struct {
	error
	plan *fleet.Plan
}

func (e *runError) Unwrap() error { return e.error }

func namesIn(plan *fleet.Plan) (names []string) {
	for _, member := range plan.Members {
		names = append(names, member.Names()...)
	}
	return names
}

// commandRedactor hides the secrets of a command line, and leaves the IDs and groups that it names readable.
func commandRedactor(cmd *cobra.Command, args []string) secret.Redactor {
	names, secrets := slices.Clone(cmd.Flags().Args()), secretsIn(args)
	groups, _ := cmd.Flags().GetStringSlice("follow") // Most commands have no such flag.
	mayBeSecret := func(name string) bool { return secret.InText(name) || slices.Contains(secrets, name) }
	return secret.Redactor{Secrets: secrets, Names: slices.DeleteFunc(append(names, groups...), mayBeSecret)}
}

// secretsIn returns the parts of a command line that may be secrets, however they were mistyped.
// An error quotes a path, a file's name or an ID, and a slip can put a password in any of them.
func secretsIn(args []string) []string {
	var secrets []string
	followsSecret := false
	for i, arg := range args {
		secrets = append(secrets, secret.PartsOf(arg)...)
		var previous string
		if i > 0 {
			previous = args[i-1]
		}
		// In --set Password=two words, the shell has made the second word an argument of its own.
		if followsSecret && !strings.HasPrefix(arg, "-") {
			secrets = append(secrets, arg)
			continue
		}
		name, _, assigns := strings.Cut(strings.TrimPrefix(arg, "--"+flagSet+"="), "=")
		followsSecret = assigns && secret.IsName(name)
		// In --set Variables.DB:x==, a colon or a space stands for the = and the value becomes part of the path.
		edit, joined := strings.CutPrefix(arg, "--"+flagSet+"=")
		path, _, _ := strings.Cut(edit, "=")
		isEdit := joined || slices.Contains([]string{"--" + flagSet, "--" + flagUnset, "--" + flagAdd, "--" + flagRemove}, previous)
		if at := strings.IndexAny(path, ": "); isEdit && at >= 0 && !strings.Contains(path[:at], `"`) {
			secrets = append(secrets, strings.TrimSpace(path[at+1:]))
		}
	}
	return secrets
}
