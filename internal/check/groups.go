package check

import (
	"fmt"
	"strconv"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/codes"
	"github.com/ccpatch/ccpatch/internal/dialect"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/terraform"
	"github.com/ccpatch/ccpatch/launchtemplate"
)

func (u *use) check() {
	u.checkIDAndName()
	if u.template == nil {
		return
	}
	if u.template.makesVersion() && u.follows() {
		u.report(ccpatch.SeverityWarning, codes.GroupLags,
			fmt.Sprintf("This will still be on %s after %s gets a new version, because the plan holds the old number. Only a second apply moves it.", u.version(), u.template.Address),
			"Take the version from a data source for the template that has depends_on = ["+u.template.Block()+"]. If it is meant to stay, write the number itself.")
	}
	if u.movesToExistingVersion() {
		u.checkOrigin()
	}
	eitherChanges := u.user.Action != terraform.NoOp || u.template.Action != terraform.NoOp
	if eitherChanges && u.template.exposesTags() && u.takesNewest() {
		u.checkTags()
	}
}

func (u *use) report(severity ccpatch.Severity, code, message, fix string) {
	u.user.reportAt(severity, code, u.path, message, fix)
}

func (u *use) version() string {
	if u.user.isSensitive(u.path) {
		return "today's latest version"
	}
	return "version " + u.after.version.Text()
}

// checkIDAndName reports a group's reference that has both, if its new version is not known yet. Where it is known, the repair finds this.
func (u *use) checkIDAndName() {
	r := u.user
	hasBoth := u.after.id.Text() != "" && u.after.name.Text() != ""
	followsNewVersion := r.isGeneric() && u.template != nil && u.template.makesVersion()
	isPatched := r.isAWSCC() || followsNewVersion
	if r.kind == autoScalingGroup && r.Action == terraform.Update && hasBoth && isPatched && dialect.IsUnknown(u.after.version) {
		u.report(ccpatch.SeverityWarning, codes.Exclusive,
			"Cloud Control returns both the template's ID and its name, but an update accepts only one, and the patch leaves both in.", fixWithExec)
	}
}

// checkOrigin says whether the version that the user moves to is one that the configuration made.
func (u *use) checkOrigin() {
	t := u.template
	moved := fmt.Sprintf("This moves to %s of %s.", u.version(), t.Address)
	const fix = "Look at the version with `cc-patch versions`. Copy what you want into the configuration, or go back with `cc-patch rollback`, and then plan again."
	changes := t.outsideChanges(document.Path{dataProperty})
	switch {
	case t.wasCompared() && len(changes) > 0:
		u.report(ccpatch.SeverityError, codes.ForeignVersion, moved+" That version was made outside Terraform, and differs from the configuration in "+t.listChanges(changes)+".", fix)
	case t.wasCompared():
	case t.surelyChangedOutside():
		u.report(ccpatch.SeverityWarning, codes.ForeignVersion, moved+" Some versions were made outside Terraform, and the plan does not show what they hold.", fix)
	case t.unrecordedVersions() > 0:
		u.report(ccpatch.SeverityWarning, codes.ForeignVersion,
			moved+" That version is newer than Terraform's state. It was made either outside Terraform or by awscc's last update, and only reading it can tell which.", fixOnline)
	default:
		u.report(ccpatch.SeverityInfo, codes.NotChecked, "This moves to the template's latest version, and what that version holds was not read.", fixOnline)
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
	isLeftBehind := u.template.makesVersion() && !u.follows()
	return version.Text() == u.template.latest() && !isLeftBehind
}

// checkTags reports the tags that the user puts on instances, and that a template with metadata tags cannot take.
func (u *use) checkTags() {
	r := u.user
	if r.kind == nodeGroup {
		u.report(ccpatch.SeverityWarning, codes.Forbidden,
			"The template "+u.template.Address+" puts tags in the instance metadata, where a key may not have a /. EKS gives its nodes the key kubernetes.io/cluster/NAME.",
			"Disable instance metadata tags in the template.")
	}
	if r.kind != autoScalingGroup {
		return
	}
	for _, name := range []string{"tag", "tags", "Tags"} {
		for i, tag := range r.declared().Get(name).Items() {
			key, path := dialect.Get(tag, "Key").Text(), document.Path{name, strconv.Itoa(i)}
			isPropagated := key != "" && dialect.Get(tag, "PropagateAtLaunch").Text() == "true"
			if !isPropagated || !launchtemplate.FailsWithMetadataTags(key) {
				continue
			}
			subject := "this tag"
			if !r.isSensitive(path) {
				subject = "the tag " + strconv.Quote(key)
			}
			r.reportAt(ccpatch.SeverityError, codes.Forbidden, path, "The group puts "+subject+" on instances of "+u.template.Address+". "+badKey,
				"Rename the tag, stop propagating it, or disable instance metadata tags in the template.")
		}
	}
}
