package check

import (
	"slices"
	"strings"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/codes"
	"github.com/ccpatch/ccpatch/internal/dialect"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/terraform"
)

// groupsByConfiguration returns the groups by the name of the launch configuration that each uses now.
func groupsByConfiguration(resources []*resource) map[string][]*resource {
	groups := map[string][]*resource{}
	for _, r := range resources {
		name := r.Before.Get("launch_configuration").Text() + r.Before.Get("launch_configuration_name").Text() + r.properties.Get("LaunchConfigurationName").Text()
		if r.kind == autoScalingGroup && name != "" {
			groups[name] = append(groups[name], r)
		}
	}
	return groups
}

// checkReplacement reports every replaced launch configuration, and any other resource that only defaults replace.
func (r *resource) checkReplacement(groups map[string][]*resource) {
	if r.Action != terraform.Replace {
		return
	}
	causes, onlyDefaults := r.replacementCauses()
	var users, staying []string
	for _, group := range groups[r.Before.Get("id").Text()] {
		if r.kind != launchConfiguration || !sameRegion(r, group) {
			continue
		}
		if group.Action == terraform.Replace {
			users = append(users, group.Address+" (replaced too)")
		} else {
			users, staying = append(users, group.Address), append(staying, group.Address)
		}
	}
	used := "."
	if len(users) > 0 {
		used = ". It is used by " + list(users) + "."
	}
	switch {
	case onlyDefaults:
		r.reportAt(ccpatch.SeverityWarning, codes.DefaultsReplace, nil, "The resource is replaced only because the configuration writes out default values: "+list(causes)+used,
			"Leave those values out, or name them in lifecycle ignore_changes.")
	case r.kind == launchConfiguration:
		why := "because it is tainted, or because that was asked for"
		if len(causes) > 0 {
			why = "because these values change: " + list(causes)
		}
		r.reportAt(ccpatch.SeverityWarning, codes.ConfigurationReplaced, nil, "The launch configuration is replaced "+why+used,
			"If that is meant, refresh the groups' instances afterwards. A launch template would take such a change as a new version.")
	}
	if r.DeletesFirst && len(staying) > 0 {
		r.reportAt(ccpatch.SeverityError, codes.ConfigurationInUse, nil,
			"The launch configuration is deleted before its replacement is made, and Auto Scaling refuses that while "+list(staying)+" uses it.",
			"Set lifecycle create_before_destroy, and let the name be generated.")
	}
}

// replacementCauses names the values that force the replacement or, if none really changes, the defaults that do.
func (r *resource) replacementCauses() (causes []string, onlyDefaults bool) {
	if len(r.ReplacePaths) == 0 {
		return nil, false
	}
	var attributes []string
	for _, path := range r.ReplacePaths {
		attributes = append(attributes, strings.Join(path[:min(len(path), 1)], ""))
	}
	slices.Sort(attributes)
	if r.isClassic() && r.kind == launchConfiguration {
		r.readMetadataOptions()
		causes = slices.DeleteFunc(slices.Clone(attributes), func(name string) bool { return name == metadataOptions })
	}
	if r.schema == nil || !r.after.Values.Exists() {
		return attributes, false
	}
	request := ccpatch.Request{Live: r.recordedRead().JSON(), Prior: r.before.Values.JSON(), Desired: r.desired().JSON()}
	for _, path := range r.after.Unknown {
		request.Unknown = append(request.Unknown, path.String())
	}
	plan, err := ccpatch.PlanUpdate(r.schema, request)
	if err != nil {
		return attributes, false
	}
	var defaults []string
	for _, finding := range plan.Findings {
		switch name := r.dotted(document.ParsePointer(finding.Path)); finding.Code {
		case codes.Default:
			defaults = append(defaults, name)
		case codes.CreateOnly:
			causes = append(causes, name)
		}
	}
	switch {
	case len(causes) > 0:
		return causes, false
	case len(defaults) > 0 && len(r.after.Unmatched) == 0 && slices.Contains([]string{"", "replace_because_cannot_update"}, r.Reason):
		return defaults, true
	}
	return attributes, false
}

const metadataOptions = "metadata_options"

// readMetadataOptions sets before and after to the one block of aws_launch_configuration whose defaults its state lacks.
func (r *resource) readMetadataOptions() {
	if r.schema == nil {
		return
	}
	model := func(a terraform.Attributes) dialect.Model {
		options := firstBlock(a.Get(metadataOptions))
		options = options.Map(func(_ int, key string, value document.Value) document.Value {
			// The provider writes "" or 0 for what is unset. An unknown that it will fill in itself forces nothing.
			forces := slices.ContainsFunc(r.ReplacePaths, document.Path{metadataOptions, "0", key}.Covers)
			leftToProvider := dialect.IsUnknown(value) && !forces
			if value.IsEmpty() || value.Text() == "0" || leftToProvider {
				return document.Value{}
			}
			return value
		})
		if dialect.IsUnknown(options) && !r.Derives(document.Path{metadataOptions}) {
			options = document.Value{}
		}
		return dialect.Translate(r.schema, document.NewObject().With(metadataOptions, options), a.Marks)
	}
	r.before, r.after = model(r.Before), model(r.After)
}

// firstBlock returns the block in one of the aws provider's lists of one, and any other value as it is.
func firstBlock(value document.Value) document.Value {
	if value.Kind() == document.Array {
		return value.Index(0)
	}
	return value
}

func sameRegion(a, b *resource) bool {
	return a.Place.Region == "" || b.Place.Region == "" || a.Place.Region == b.Place.Region
}
