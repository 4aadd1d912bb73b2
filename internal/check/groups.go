package check

import (
	"fmt"
	"strconv"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/codes"
	"github.com/ccpatch/ccpatch/hydrators/ec2"
	"github.com/ccpatch/ccpatch/internal/dialect"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/terraform"
)

func (u *use) check() {
	u.checkIDAndName()
	if u.template == nil {
		return
	}
	if u.template.makesVersion() && u.follows() {
		u.report(ccpatch.SeverityWarning, codes.GroupLags,
			fmt.Sprintf("will be on %s while %s gets a new one, since the plan holds the old number; only another apply moves it", u.version(), u.template.Address),
			"take the version from a data source for the template that has depends_on = ["+u.template.Block()+"]; if it is meant to stay, write the number itself")
	}
	if u.movesToExistingVersion() {
		u.checkOrigin()
	}
	if (u.user.Action != terraform.NoOp || u.template.Action != terraform.NoOp) && u.template.exposesTags() && u.takesNewest() {
		u.checkTags()
	}
}

func (u *use) report(severity ccpatch.Severity, code, message, fix string) {
	u.user.reportAt(severity, code, u.path, message, fix)
}

func (u *use) version() string {
	if u.user.isSensitive(u.path) {
		return "the latest version"
	}
	return "version " + u.after.version.Text()
}

// checkIDAndName reports a patch of a group's reference that leaves both in the model. A known patch has been tried already.
func (u *use) checkIDAndName() {
	r := u.user
	both := u.after.id.Text() != "" && u.after.name.Text() != ""
	patched := r.isAWSCC() || r.isGeneric() && !r.after.Values.Exists() && u.template != nil && u.template.makesVersion()
	if r.typeName == groupType && r.Action == terraform.Update && both && patched && u.changes() {
		u.report(ccpatch.SeverityWarning, codes.Exclusive,
			"holds both the template's id and its name, as reads return them; the patch leaves both, and such updates are reported to fail", fixWithExec)
	}
}

// checkOrigin says whether the version that the user moves to is one that the configuration made.
func (u *use) checkOrigin() {
	t := u.template
	moved := fmt.Sprintf("moves to %s of %s", u.version(), t.Address)
	const fix = "see the version with `cc-patch versions`; copy what you want into the configuration, or go back with `cc-patch rollback`, and plan again"
	switch differing := t.outsidePaths(ec2.DataPath); {
	case t.wasCompared() && len(differing) > 0:
		u.report(ccpatch.SeverityError, codes.ForeignVersion, moved+", which was made outside the configuration and differs from it in "+list(differing), fix)
	case t.wasCompared():
	case t.surelyChangedOutside():
		u.report(ccpatch.SeverityWarning, codes.ForeignVersion, moved+", and versions were made outside the configuration; the plan does not show what they hold", fix)
	case t.unrecordedVersions() > 0:
		u.report(ccpatch.SeverityWarning, codes.ForeignVersion,
			moved+", which the state did not know of: it was made either outside the configuration or by awscc's last update, and only a read of it can tell",
			"run without --offline, with access to the template; or "+fix)
	default:
		u.report(ccpatch.SeverityInfo, codes.NotChecked, "moves to the template's latest version, whose data was not read", "run without --offline, with access to the template")
	}
}

// takesNewest reports whether the reference leads to the version that the plan declares.
func (u *use) takesNewest() bool {
	version := u.after.version
	switch {
	case dialect.IsUnknown(version) || version.Text() == "$Latest" || u.template.latest() == "":
		return true
	case version.Text() == "" || version.Text() == "$Default":
		return u.template.After.Get("update_default_version").IsTrue()
	}
	return version.Text() == u.template.latest() && (!u.template.makesVersion() || u.follows())
}

// checkTags reports the tags that the user puts on instances, and that a template with metadata tags cannot take.
func (u *use) checkTags() {
	r := u.user
	if r.typeName == nodeGroupType {
		u.report(ccpatch.SeverityWarning, codes.Forbidden,
			u.template.Address+" enables instance metadata tags, which allow no / in a tag key, and EKS tags its nodes kubernetes.io/cluster/NAME",
			"disable instance metadata tags in the template")
	}
	if r.typeName != groupType {
		return
	}
	var keys []string
	var paths []document.Path
	for _, name := range []string{"tag", "tags", "Tags"} {
		for i, tag := range r.declared().Get(name).Items() {
			if key := dialect.Get(tag, "Key").Text(); key != "" && dialect.Get(tag, "PropagateAtLaunch").Text() == "true" {
				keys, paths = append(keys, key), append(paths, document.Path{name, strconv.Itoa(i)})
			}
		}
	}
	reasons := u.template.forbiddenKeys(keys)
	for i, key := range keys {
		subject := "goes"
		if !r.isSensitive(paths[i]) {
			subject = "puts the key " + strconv.Quote(key)
		}
		if reasons[i] != "" {
			r.reportAt(ccpatch.SeverityError, codes.Forbidden, paths[i], subject+" on instances of "+u.template.Address+": "+reasons[i],
				"rename the tag, stop propagating it, or disable instance metadata tags in the template")
		}
	}
}
