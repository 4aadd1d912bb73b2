package fleet_test

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/fleet"
	"github.com/ccpatch/ccpatch/launchtemplate"
	"github.com/ccpatch/ccpatch/launchtemplate/refs"
	"github.com/ccpatch/ccpatch/live"
	"github.com/ccpatch/ccpatch/sandbox"
)

func TestTemplatesAndGroupsAreReadInBulk(t *testing.T) {
	a := newAccount(sandbox.Options{})
	a.addApps(450)
	a.addTemplate("other", otherImage)
	for _, test := range []struct {
		condition    string
		found, calls int
	}{{"LaunchTemplateName=app-4?", 10, 3}, {"TagSpecifications.*.Tags.env=prod", 451, 3}, {imagePath + "!=" + oldImage, 1, 6}} {
		a.ResetCalls()
		found := must(a.List(t.Context(), where(sandbox.TemplateType, test.condition)))
		if len(found) != test.found || a.Count("", "") != test.calls {
			t.Errorf("%s: %d found in %d calls", test.condition, len(found), a.Count("", ""))
		}
	}
	a.ResetCalls()
	plan := must(a.Plan(t.Context(), onOldImage, roll(launchtemplate.Options{Follow: true, SetDefault: true})))
	if calls := a.Count("", ""); plan.Count(ccpatch.ActionUpdate) != 450 || calls != 3+3+5+1 {
		t.Errorf("%d planned in %d calls", len(plan.Members), calls)
	}
	if alike := plan.Alike(ccpatch.ActionUpdate); len(alike) != 1 {
		t.Errorf("one change falls into %d sets", len(alike))
	}
}

func TestATemplateThatChangesDuringTheListingIsReadAgain(t *testing.T) {
	a := newAccount(sandbox.Options{})
	a.addTemplate("web", otherImage)
	change := sync.OnceFunc(func() { must(a.AddVersion("web", version(oldImage))) })
	a.SetHook(func(call sandbox.Call) sandbox.Fault {
		if call.Operation == "DescribeLaunchTemplateVersions" {
			change()
		}
		return sandbox.NoFault
	})
	found := must(a.List(t.Context(), onOldImage))
	if len(found) != 1 || !strings.Contains(string(found[0].Properties), `"LatestVersionNumber":"2"`) {
		t.Errorf("found %+v", found)
	}
}

func (a *account) addQueues(n int) {
	for i := range n {
		must(a.Put(queueType, fmt.Sprintf(`{"QueueUrl": "https://queue/%03d", "DelaySeconds": 0, "Tags": [{"Key": "half", "Value": "%d"}]}`, i, i%2)))
	}
}

func TestAnyTypeIsReadOnlyAsFarAsTheConditionsNeed(t *testing.T) {
	a := newAccount(sandbox.Options{})
	a.addQueues(120)
	for _, test := range []struct {
		conditions   []string
		found, reads int
	}{{nil, 120, 0}, {[]string{"Tags.half=1"}, 60, 120}, {[]string{"Tags.half=1", "QueueUrl=*/00?"}, 5, 10}} {
		a.ResetCalls()
		found := must(a.List(t.Context(), where(queueType, test.conditions...)))
		if reads := a.Count("", "GetResource"); len(found) != test.found || reads != test.reads {
			t.Errorf("%s: %d found in %d reads", test.conditions, len(found), reads)
		}
	}
}

func TestATypeThatIsListedWithinAParent(t *testing.T) {
	a := newAccount(sandbox.Options{Example: true})
	for cluster, want := range map[string]int{"demo": 1, "other": 0} {
		if found := must(a.List(t.Context(), where(sandbox.NodegroupType, "ClusterName="+cluster))); len(found) != want {
			t.Errorf("cluster %s has %v", cluster, found)
		}
	}
	if _, err := a.List(t.Context(), where(sandbox.NodegroupType, "ClusterName=d*")); err == nil || !strings.Contains(err.Error(), "ClusterName=VALUE") {
		t.Errorf("got %v", err)
	}
}

func TestWhatCannotBeReadIsNeverLeftOut(t *testing.T) {
	a := newAccount(sandbox.Options{Example: true})
	_, err := a.List(t.Context(), where("AWS::RDS::DBInstance", "MasterUserPassword!=x"))
	if !errors.Is(err, ccpatch.ErrUnreadable) {
		t.Errorf("a condition on a password gives %v", err)
	}
	for action, selection := range map[string]fleet.Selection{
		"cloudformation:GetResource": where(queueType, "DelaySeconds!=1"), "cloudformation:ListResources": where(queueType),
		"ec2:DescribeLaunchTemplateVersions": onOldImage, "ec2:DescribeLaunchTemplates": onOldImage,
	} {
		a.Deny(action)
		if _, err := a.List(t.Context(), selection); err == nil || !strings.Contains(err.Error(), action) {
			t.Errorf("without %s: %v", action, err)
		}
	}
}

func TestAuditLooksAtTheVersionsInUse(t *testing.T) {
	a := newAccount(sandbox.Options{})
	a.templates.Searches = refs.Searches(a.Config())
	a.addTemplate("mended", oldImage, oldImage, newImage)
	a.addGroup("on-latest", "mended:$Latest")
	a.addGroup("on-default", "mended:$Default")
	a.addGroup("pinned", "mended:3", "mended:2")
	a.addTemplate("unused", oldImage)
	audit := must(a.Audit(t.Context(), onOldImage))
	var found []string
	for _, use := range audit.Found {
		found = append(found, fmt.Sprint(use.Name, ":", use.Version, ":", use.UsedBy[0].Name))
	}
	if got := strings.Join(found, " "); got != "mended:1:on-default mended:2:pinned" || audit.Checked != 3 || len(audit.Unchecked) != 0 {
		t.Errorf("found %s among %d, with %v unchecked", got, audit.Checked, audit.Unchecked)
	}
	a.Deny("eks:*")
	if unchecked := must(a.Audit(t.Context(), onOldImage)).Unchecked; len(unchecked) != 1 || unchecked[0].Kind != launchtemplate.KindNodeGroup {
		t.Errorf("unchecked: %v", unchecked)
	}
	a.Deny("autoscaling:*")
	if _, err := a.Audit(t.Context(), onOldImage); err == nil {
		t.Error("an audit passed without reading the groups")
	}
}

func TestAuditNamesAVersionThatIsGone(t *testing.T) {
	a := newAccount(sandbox.Options{})
	a.addTemplate("web", newImage, newImage, oldImage, newImage)
	a.addGroup("web", "web:2", "web:3")
	must(ec2.NewFromConfig(a.Config()).DeleteLaunchTemplateVersions(t.Context(), &ec2.DeleteLaunchTemplateVersionsInput{
		LaunchTemplateName: aws.String("web"), Versions: []string{"2"},
	}))
	audit := must(a.Audit(t.Context(), onOldImage))
	if len(audit.Deleted) != 1 || audit.Deleted[0].Version != 2 || len(audit.Found) != 1 || audit.Found[0].Version != 3 {
		t.Errorf("got %+v", audit)
	}
}

func TestAnEmptyReplyIsNoEmptyAccount(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	defer server.Close()
	cfg := must(sandbox.New(sandbox.Options{})).Config()
	cfg.BaseEndpoint, cfg.HTTPClient = &server.URL, server.Client()
	client := live.New(cfg, schemas, nil)
	for _, typeName := range []string{sandbox.TemplateType, queueType} {
		if found, err := fleet.New(client, launchtemplate.Register(client, cfg)).List(t.Context(), where(typeName)); err == nil {
			t.Errorf("%s: found %v", typeName, found)
		}
		if found := must(newAccount(sandbox.Options{}).List(t.Context(), where(typeName))); len(found) > 0 {
			t.Errorf("%s: an empty account has %v", typeName, found)
		}
	}
}
