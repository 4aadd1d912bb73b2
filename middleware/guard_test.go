package middleware_test

import (
	"strings"
	"testing"

	"github.com/ccpatch/ccpatch/middleware"
	"github.com/ccpatch/ccpatch/sandbox"
)

func TestARetryNeverOverwritesANewerVersion(t *testing.T) {
	for _, fault := range []sandbox.Fault{sandbox.Throttle, sandbox.ConcurrentOperation, sandbox.NoFault} {
		a := newAccount(t, sandbox.Options{}, middleware.Options{})
		a.box.SetHook(func(call sandbox.Call) sandbox.Fault {
			if call.Operation != "UpdateResource" {
				return sandbox.NoFault
			}
			a.box.SetHook(nil)
			if _, err := a.box.AddVersion("web", sandbox.Version{Data: `{"KeyName":"theirs"}`}); err != nil {
				t.Error(err)
			}
			return fault
		})
		a.succeed(updateWeb(newType))
		a.expect(5, webTags, "theirs", "m7i.large")
	}
}

func TestAGroupFallsBackToAutoScaling(t *testing.T) {
	a := newAccount(t, sandbox.Options{RefuseReferenceChanges: true}, middleware.Options{})
	a.succeed(update(sandbox.GroupType, "web", `{"op":"replace","path":"/LaunchTemplate/Version","value":"2"}`))
	model, _ := a.box.Model(sandbox.GroupType, "web")
	if !strings.Contains(model, `"Version":"2"`) || a.box.Count(sandbox.AutoScaling, "UpdateAutoScalingGroup") != 1 {
		t.Errorf("the group is %s after %v", model, a.box.Calls())
	}
}

func TestOtherUpdatesOfAGroupAreLeftToTheCaller(t *testing.T) {
	a := newAccount(t, sandbox.Options{}, middleware.Options{})
	if _, err := a.client.UpdateResource(t.Context(), update(sandbox.GroupType, "web", `{"op":"replace","path":"/MaxSize","value":"9"}`)); err != nil {
		t.Fatal(err)
	}
	if a.updates() != 1 || a.box.Count("", "GetResourceRequestStatus") > 0 {
		t.Errorf("the middleware waited for the update: %v", a.box.Calls())
	}
}
