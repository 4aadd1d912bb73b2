package middleware_test

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/cloudcontrol"
	"github.com/aws/smithy-go/logging"

	"github.com/ccpatch/ccpatch/codes"
	"github.com/ccpatch/ccpatch/live"
	"github.com/ccpatch/ccpatch/middleware"
	"github.com/ccpatch/ccpatch/sandbox"
)

const onlyType = `{"op":"add","path":"/LaunchTemplateData","value":{"InstanceType":"m7i.large"}}`

func TestAnImportKeepsWhatWasNeverDeclared(t *testing.T) {
	a := newAccount(t, sandbox.Options{}, middleware.Options{ResendsWriteOnly: true})
	if _, err := a.send(updateWeb(onlyType)); !errors.As(err, new(*middleware.RefusedError)) {
		t.Errorf("with no prior: %v", err)
	}
	a.expect(3, webTags)
	a.withPrior(`{"LaunchTemplateName":"web"}`).succeed(updateWeb(onlyType))
	a.expect(4, webTags, "m7i.large", "ami-", "UserData", "Web servers")
}

func TestATemplateKeepsTheTagsThatOthersGaveIt(t *testing.T) {
	const team = `[{"ResourceType":"launch-template","Tags":[{"Key":"team","Value":"storefront"}]}]`
	for _, c := range []struct{ prior, patch, want string }{
		{team, `{"op":"replace","path":"/TagSpecifications/0/Tags/0/Value","value":"blue"}`, "env:production team:blue"},
		{team, `{"op":"remove","path":"/TagSpecifications/0/Tags/0"}`, "env:production"},
		{team, `{"op":"remove","path":"/TagSpecifications/0"}`, "env:production"},
		{team, `{"op":"remove","path":"/TagSpecifications"}`, "env:production"},
		{"null", `{"op":"add","path":"/TagSpecifications","value":` + strings.Replace(team, "team", "app", 1) + `}`, "app:storefront " + webTags},
	} {
		a := newAccount(t, sandbox.Options{}, middleware.Options{})
		a.withPrior(`{"TagSpecifications":` + c.prior + `}`).succeed(updateWeb(c.patch))
		a.expect(3, c.want)
	}
}

func TestReviewSeesTheContextAndCanRefuse(t *testing.T) {
	type freezeKey struct{}
	errFrozen := errors.New("changes are frozen")
	a := newAccount(t, sandbox.Options{}, middleware.Options{Review: func(ctx context.Context, planned *live.Planned) error {
		if ctx.Value(freezeKey{}) == planned.State.Identifier {
			return errFrozen
		}
		return nil
	}})
	frozen := context.WithValue(t.Context(), freezeKey{}, sandbox.ExampleWebID)
	if _, err := a.client.UpdateResource(frozen, updateWeb(newType, newTag)); !errors.Is(err, errFrozen) {
		t.Errorf("got %v", err)
	}
	a.expect(3, webTags)
	a.succeed(updateWeb(newType))
	a.expect(4, webTags)
}

func TestWarningsReachTheCallerAndTheLogger(t *testing.T) {
	var logged strings.Builder
	logger := logging.LoggerFunc(func(level logging.Classification, format string, args ...any) {
		fmt.Fprintf(&logged, string(level)+" "+format, args...)
	})
	a := newAccount(t, sandbox.Options{}, middleware.Options{}, func(o *cloudcontrol.Options) { o.Logger = logger })
	// The middleware makes the first update itself, and passes the second on.
	for _, input := range []*cloudcontrol.UpdateResourceInput{
		updateWeb(newType), update(sandbox.GroupType, "web", `{"op":"replace","path":"/MaxSize","value":"9"}`),
	} {
		logged.Reset()
		output, err := a.client.UpdateResource(middleware.WithPrior(t.Context(), []byte(`{}`)), input)
		if err != nil {
			t.Fatal(err)
		}
		warnings := middleware.Warnings(output.ResultMetadata)
		if len(warnings) == 0 || warnings[0].Code != codes.PriorMismatch || !strings.HasPrefix(logged.String(), "WARN cc-patch: "+*input.TypeName) {
			t.Errorf("the warnings are %v, and the log has %q", warnings, logged.String())
		}
	}
}

// A provider that uses text/template links every operation of every client that it imports.
func TestLinksOnlyTheClientsThatItCalls(t *testing.T) {
	listed, err := exec.CommandContext(t.Context(), "go", "list", "-deps", ".").Output()
	if err != nil {
		t.Fatalf("go list: %v", err)
	}
	var services []string
	for dependency := range strings.FieldsSeq(string(listed)) {
		if service, isClient := strings.CutPrefix(dependency, "github.com/aws/aws-sdk-go-v2/service/"); isClient && !strings.Contains(service, "/") {
			services = append(services, service)
		}
	}
	slices.Sort(services)
	if got, want := strings.Join(services, " "), "autoscaling cloudcontrol cloudformation ec2 resourcegroupstaggingapi sts"; got != want {
		t.Errorf("the middleware links %s, want %s", got, want)
	}
}
