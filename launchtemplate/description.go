package launchtemplate

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/codes"
	"github.com/ccpatch/ccpatch/hydrators/ec2"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/patch"
)

const (
	descriptionProperty = "VersionDescription"
	// generatedPrefix starts each description that this package writes.
	generatedPrefix = "cc-patch: "
	// maxDescription is EC2's limit.
	maxDescription = 255
)

// Descriptions are read again by a later run, on any machine. Each ends in the version
// that was the latest, so that a copy of it on a later version is not believed.
const (
	rollbackFormat  = generatedPrefix + "rollback to version %d (undoes version %d)"
	revertFormat    = generatedPrefix + "reverted version %d (from version %d)"
	otherBaseFormat = " (from version %d, not %d)"
)

var (
	rollbackPattern  = regexp.MustCompile(`^` + generatedPrefix + `rollback to version (\d+) \(undoes version (\d+)\)$`)
	revertPattern    = regexp.MustCompile(`^` + generatedPrefix + `reverted version (\d+) \(from version (\d+)\)$`)
	basePattern      = regexp.MustCompile(`^` + generatedPrefix + `.* \(from version (\d+)\)$`)
	otherBasePattern = regexp.MustCompile(`^` + generatedPrefix + `.* \(from version (\d+), not (\d+)\)$`)
)

func isGenerated(description string) bool { return strings.HasPrefix(description, generatedPrefix) }

// namedIn returns the version that a version's description names first, or 0.
func namedIn(version ec2.Version, pattern *regexp.Regexp) int64 {
	match := pattern.FindStringSubmatch(version.Description)
	if match == nil || match[2] != strconv.FormatInt(version.Number-1, 10) {
		return 0
	}
	number, _ := strconv.ParseInt(match[1], 10, 64)
	return number
}

func isRollback(version ec2.Version) bool {
	return namedIn(version, rollbackPattern) != 0 || namedIn(version, revertPattern) != 0
}

// plannedOn returns the version that was the latest when another was planned, or 0. It differs
// from the parent if someone else's version came between the read and the write.
func plannedOn(version ec2.Version) (number int64) {
	if match := basePattern.FindStringSubmatch(version.Description); match != nil {
		number, _ = strconv.ParseInt(match[1], 10, 64)
	}
	return number
}

// parentOf returns the number of the version that another was built on.
func parentOf(version ec2.Version) int64 {
	if base := namedIn(version, otherBasePattern); base != 0 {
		return base
	}
	return version.Number - 1
}

func changesDescription(c ccpatch.Change) bool { return c.Path == ec2.DescriptionPath }

// writesDescription reports whether the version that a plan makes gets a description that says what changed.
// It does unless one is declared. A provider's resource keeps the one that it has, unless that was generated,
// since the provider may hold it in a declaration that we do not see.
func (r *rollout) writesDescription(plan *ccpatch.Plan) bool {
	compared := patch.Of(plan).Comparison
	isDeclared := compared != nil && compared.Desired.Get(descriptionProperty).Exists() || slices.ContainsFunc(plan.Changes, changesDescription)
	switch {
	case r.isRollback():
		return true
	case isDeclared && !r.change.IsPatch, r.change.Request.Prune:
		return false
	case r.isForProvider():
		return !slices.ContainsFunc(plan.Changes, changesDescription) && isGenerated(currentOf(plan).Get(descriptionProperty).Text())
	}
	return true
}

// ignoreGeneratedDescription keeps a pruning plan from making a version only to remove a generated description.
func (r *rollout) ignoreGeneratedDescription() {
	removesGenerated := isGenerated(r.result.Current.Get(descriptionProperty).Text()) && !r.result.Target.Get(descriptionProperty).IsSet()
	changesMore := slices.ContainsFunc(r.Changes, func(c ccpatch.Change) bool { return changesVersion(c) && !changesDescription(c) })
	if r.change.Request.Prune && removesGenerated && !changesMore {
		r.dropChanges(changesDescription)
	}
}

// planDescription puts a generated description into the patch and returns it, or returns "".
func (r *rollout) planDescription() string {
	if r.Action != ccpatch.ActionUpdate || len(r.Patch) == 0 || !r.writesDescription(&r.Plan) {
		return ""
	}
	description := r.describeChanges()
	value := document.NewString(description)
	r.write(ec2.DescriptionPath, value, "says what changed, since no description is declared")
	r.result.Target = r.result.Target.With(descriptionProperty, value)
	r.Findings = slices.DeleteFunc(r.Findings, func(f ccpatch.Finding) bool { return f.Code == codes.Kept && f.Path == ec2.DescriptionPath })
	return description
}

// describeChanges names as many of the changes as fit. It holds no secret.
func (r *rollout) describeChanges() string {
	if restored := r.restoredVersion(); restored != 0 {
		return fmt.Sprintf(rollbackFormat, restored, r.template.Latest)
	}
	if r.undoing != nil {
		return fmt.Sprintf(revertFormat, r.undoing.first.Number, r.template.Latest)
	}
	suffix := fmt.Sprintf(" (from version %d)", r.base)
	if r.base != r.template.Latest {
		suffix = fmt.Sprintf(otherBaseFormat, r.base, r.template.Latest)
	}
	var phrases []string
	for _, change := range r.MaskedChanges() {
		if changesVersion(change) {
			phrases = append(phrases, phraseFor(change))
		}
	}
	if len(phrases) == 0 {
		return generatedPrefix + "only the template's own tags changed" + suffix
	}
	const room = maxDescription - len(generatedPrefix) - len(" and 99999 more")
	fitting, length := 0, len(suffix)
	for ; fitting < len(phrases) && length+len(phrases[fitting]) <= room; fitting++ {
		length += len(phrases[fitting]) + len(", ")
	}
	summary := strings.Join(phrases[:fitting], ", ")
	switch left := len(phrases) - fitting; {
	case fitting == 0:
		summary = "changed the data"
	case left > 0:
		summary += fmt.Sprintf(" and %d more", left)
	}
	return generatedPrefix + summary + suffix
}

// Anyone who can list versions reads their descriptions, so only values that cannot be
// secrets stand in one: numbers, booleans, AWS's ids, instance types and metadata options.
var (
	publicValue   = regexp.MustCompile(`^(\d{1,9}|true|false|(ami|sg|subnet|snap|eni)-[0-9a-f]{1,17})$`)
	publicSetting = regexp.MustCompile(`^(InstanceType|MetadataOptions\.\w+|BlockDeviceMappings\.\d+\.Ebs\.VolumeType)$`)
)

func phraseFor(masked ccpatch.Change) string {
	name := settingName(masked.Path)
	plain := func(value json.RawMessage) (string, bool) {
		text, isTag := model(value).Text(), strings.HasPrefix(name, tagsProperty)
		isPublic := publicValue.MatchString(text) || publicSetting.MatchString(name)
		return text, isPublic && !isTag
	}
	if masked.After == nil {
		if before, isPlain := plain(masked.Before); isPlain && endsInIndex(masked.Path) {
			return fmt.Sprintf("removed %s (%s)", name, before)
		}
		return "removed " + name
	}
	if after, isPlain := plain(masked.After); isPlain {
		return name + "=" + after
	}
	return "changed " + name
}

// settingName returns the dotted name of a place in a version's data.
func settingName(pointer string) string {
	path := document.ParsePointer(pointer)
	return strings.Join(path[min(1, len(path)-1):], ".")
}

func endsInIndex(pointer string) bool {
	_, isIndex := document.ParseIndex(pointer[strings.LastIndex(pointer, "/")+1:])
	return isIndex
}
