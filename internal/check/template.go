package check

import (
	"slices"
	"strconv"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/codes"
	"github.com/ccpatch/ccpatch/internal/dialect"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/terraform"
	"github.com/ccpatch/ccpatch/launchtemplate"
)

const (
	latestProperty = "LatestVersionNumber"
	dataProperty   = "LaunchTemplateData"
)

// latestIn returns a template's latest version number, given its attributes in any of the three resources.
func latestIn(attributes document.Value) string {
	properties, _ := document.ParseString(attributes.Get("properties").Text())
	return attributes.Get("latest_version").Text() + attributes.Get("latest_version_number").Text() + properties.Get(latestProperty).Text()
}

// latest returns the template's latest version when the plan was made, or "" for a template that is yet to be.
func (r *resource) latest() string {
	if r.Action == terraform.Create || r.Action == terraform.Replace {
		return ""
	}
	return latestIn(r.Before.Value)
}

// unrecordedVersions returns how many versions the refresh found that the state did not know of.
func (r *resource) unrecordedVersions() int {
	latest, _ := strconv.Atoi(r.latest())
	if recorded, err := strconv.Atoi(latestIn(r.Recorded)); err == nil {
		return max(latest-recorded, 0)
	}
	return 0
}

// surelyChangedOutside reports whether someone else made a version. awscc's state misses the one that its own last update made.
func (r *resource) surelyChangedOutside() bool {
	if r.isAWSCC() {
		return r.unrecordedVersions() > 1
	}
	return r.isGeneric() && r.unrecordedVersions() > 0
}

func (r *resource) makesVersion() bool {
	switch {
	case r.Action != terraform.Update:
		return false
	case r.isGeneric():
		return !document.Equal(r.before.Values, r.after.Values)
	}
	return r.isAWSCC() || dialect.IsUnknown(r.After.Get("latest_version"))
}

// exposesTags reports whether the template's instances will have their tags in their metadata.
func (r *resource) exposesTags() bool {
	data := r.declared()
	if !r.isClassic() {
		data = dialect.Get(data, dataProperty)
	}
	return dialect.Get(firstBlock(dialect.Get(data, metadataOptions)), "InstanceMetadataTags").Text() == "enabled"
}

// badKey is why a template that exposes its tags cannot take some keys.
const badKey = "The template puts tags in the instance metadata, so EC2 fails every launch with this key. " +
	"A key may hold only letters, digits and + - = . , _ : @, and may not be ., .. or _index."

// checkClassicTemplate reports the known faults of aws_launch_template.
func (r *resource) checkClassicTemplate() {
	if !r.isClassic() || r.kind != launchTemplate || r.Action == terraform.NoOp {
		return
	}
	r.checkMetadataEndpoint()
	r.checkDefaultVersion()
	for i, specification := range r.After.Get("tag_specifications").Items() {
		if specification.Get("resource_type").Text() == "instance" && r.exposesTags() {
			r.checkInstanceTags(document.Path{"tag_specifications", strconv.Itoa(i), "tags"})
		}
	}
}

func (r *resource) checkInstanceTags(path document.Path) {
	for _, tag := range r.After.At(path).Members() {
		if !launchtemplate.FailsWithMetadataTags(tag.Key) {
			continue
		}
		shown := path
		if !r.isSensitive(path.Child(tag.Key)) {
			shown = path.Child(tag.Key)
		}
		r.reportAt(ccpatch.SeverityError, codes.Forbidden, shown, badKey, "Rename the tag, or disable instance_metadata_tags.")
	}
}

func (r *resource) checkMetadataEndpoint() {
	const fixedBy = 5
	options, endpoint := firstBlock(r.After.Get(metadataOptions)), document.Path{metadataOptions, "0", "http_endpoint"}
	isSet := func(m document.Member) bool { return m.Value.Text() != "" && m.Value.Text() != "0" }
	isDerived := dialect.IsUnknown(r.After.At(endpoint)) && r.Derives(endpoint)
	hasEndpoint := r.After.At(endpoint).Text() != "" || isDerived
	if slices.ContainsFunc(options.Members(), isSet) && !hasEndpoint && !r.ProviderAtLeast(fixedBy) {
		r.reportAt(ccpatch.SeverityWarning, codes.MetadataIgnored, endpoint[:2],
			"The block has no http_endpoint. Without it, older aws providers send none of the options and still report success, and the plan does not show that yours is newer.",
			`Set http_endpoint = "enabled", or require version 5 or later of the provider.`)
	}
}

func (r *resource) checkDefaultVersion() {
	const refusal = `"Invalid launch template version"`
	if r.Action != terraform.Update {
		return
	}
	if r.After.Get("default_version").Text() == "0" {
		r.reportAt(ccpatch.SeverityError, codes.DefaultVersion, document.Path{"default_version"}, "EC2 refuses version 0 with "+refusal+".", "Give a version that exists.")
	}
	if r.After.Get("update_default_version").IsTrue() && dialect.IsUnknown(r.After.Get("latest_version")) && r.changesOnlyTags() {
		r.reportAt(ccpatch.SeverityWarning, codes.DefaultVersion, document.Path{"update_default_version"},
			"Only the template's tags change, so no version is made, but the plan expects a new one. Some versions of the provider then fail with "+refusal+".",
			"Change the description too, so that a version is made, or turn update_default_version off for this apply.")
	}
}

func (r *resource) changesOnlyTags() bool {
	unversioned := document.ParsePointers([]string{"/tags", "/tags_all", "/latest_version", "/default_version", "/update_default_version"})
	return document.Equal(withoutZeros(r.Before.Without(unversioned...)), withoutZeros(r.After.Without(unversioned...)))
}

// withoutZeros drops the attributes that the aws provider takes for unset: null, "", 0, false and empty lists.
func withoutZeros(value document.Value) document.Value {
	return value.Map(func(_ int, _ string, member document.Value) document.Value {
		isZero := !member.IsSet() || member.IsEmpty() || member.IsFalse() || member.Kind() == document.Number && member.Text() == "0"
		if isZero && value.Kind() == document.Object {
			return document.Value{}
		}
		return withoutZeros(member)
	})
}
