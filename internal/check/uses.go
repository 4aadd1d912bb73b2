package check

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ccpatch/ccpatch/internal/dialect"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/terraform"
)

// use is one reference to a launch template, from a group or anything else.
type use struct {
	user *resource
	// template is nil unless the plan holds it.
	template *resource
	// path is in the names of the user's configuration.
	path          document.Path
	before, after reference
}

// reference is an object that names a template and a version, in any provider's names.
type reference struct{ id, name, version document.Value }

func readReference(key string, object document.Value) reference {
	either := func(long, short string) document.Value {
		value := dialect.Get(object, long)
		hasShortNames := document.SameName(key, "LaunchTemplate") || document.SameName(key, "LaunchTemplateSpecification")
		if !value.Exists() && hasShortNames {
			return dialect.Get(object, short)
		}
		return value
	}
	return reference{either("LaunchTemplateId", "Id"), either("LaunchTemplateName", "Name"), dialect.Get(object, "Version")}
}

// findUses returns the references in the plan, each with its template.
func findUses(resources []*resource) []use {
	index := indexTemplates(resources)
	var uses []use
	for _, r := range resources {
		if r.kind == launchTemplate {
			continue
		}
		before, after := r.Before.Value, r.declared()
		if r.isGeneric() {
			before = r.properties
		}
		// Where all of a declaration is unknown, its references are taken to stay where they are.
		searched := after
		if !after.Exists() {
			searched = before
		}
		eachReference(nil, "", searched, func(path document.Path, key string) {
			u := use{user: r, path: path, before: readReference(key, before.At(path)), after: readReference(key, after.At(path))}
			if !after.Exists() {
				u.after = reference{u.before.id, u.before.name, document.NewPending()}
			}
			u.template = index.find(&u)
			uses = append(uses, u)
		})
	}
	return uses
}

// eachReference calls visit with the path of each reference in value, and the name of the property that holds it.
func eachReference(path document.Path, key string, value document.Value, visit func(document.Path, string)) {
	if value.Kind() == document.Object && len(path) > 0 {
		if found := readReference(key, value); found.id.Exists() || found.name.Exists() {
			visit(slices.Clone(path), key)
		}
	}
	for i, member := range value.Members() {
		if member.Value.IsContainer() {
			eachReference(append(path, value.Segment(i)), cmp.Or(member.Key, key), member.Value, visit)
		}
	}
}

// templateIndex holds the plan's templates by id, by name, by block, and by block and instance keys.
type templateIndex map[templateKey][]*resource

type templateKey struct{ id, name, block, keys string }

func indexTemplates(resources []*resource) templateIndex {
	index := templateIndex{}
	for _, r := range resources {
		if r.kind != launchTemplate {
			continue
		}
		name := cmp.Or(r.After.Get("name").Text(), dialect.Get(r.declared(), "LaunchTemplateName").Text(), r.properties.Get("LaunchTemplateName").Text())
		for _, key := range []templateKey{{id: r.After.Get("id").Text()}, {name: name}, {block: r.Block()}, {block: r.Block(), keys: "=" + r.Keys()}} {
			if key != (templateKey{}) {
				index[key] = append(index[key], r)
			}
		}
	}
	return index
}

func (index templateIndex) find(u *use) *resource {
	keys := []templateKey{{id: u.after.id.Text()}}
	switch {
	case u.after.id.Text() != "":
	case u.after.name.Text() != "":
		keys = []templateKey{{name: u.after.name.Text()}}
	default:
		// A template that is yet to be made is known only by the expression that refers to it.
		for _, source := range slices.Concat(u.sources("id"), u.sources("launch_template_id")) {
			for _, block := range []string{source, source[:max(strings.LastIndexByte(source, '.'), 0)]} {
				keys = append(keys, templateKey{block: block, keys: "=" + u.user.Keys()})
				if len(index[templateKey{block: block}]) == 1 {
					keys = append(keys, templateKey{block: block})
				}
			}
		}
	}
	for _, key := range keys {
		if i := slices.IndexFunc(index[key], func(template *resource) bool { return sameRegion(template, u.user) }); i >= 0 {
			return index[key][i]
		}
	}
	return nil
}

// sources returns what a member of the reference may be derived from.
func (u *use) sources(member string) []string {
	if u.user.isGeneric() {
		return u.user.Sources(document.Path{"desired_state"})
	}
	return u.user.Sources(u.path.Child(member))
}

// follows reports whether the version is the template's latest because the configuration asks for the latest.
// Where the plan does not show the expression, a version that is the latest is taken to be so.
func (u *use) follows() bool {
	if u.template == nil || u.template.latest() == "" || u.after.version.Text() != u.template.latest() {
		return false
	}
	block, sources := u.template.Block(), u.sources("version")
	has := func(attributes ...string) bool {
		return slices.ContainsFunc(attributes, func(attribute string) bool { return slices.Contains(sources, block+attribute) })
	}
	hidden := slices.ContainsFunc(sources, func(source string) bool {
		isDataSource := strings.Contains(source, "data.aws") && strings.Contains(source, "launch_template")
		return source == terraform.Opaque || source == block || isDataSource
	})
	mayBeLatest := hidden && !has(".default_version_number", ".default_version")
	return mayBeLatest || has(".latest_version_number", ".latest_version", ".properties")
}

// changes reports whether the reference is new or different.
func (u *use) changes() bool {
	differs := func(before, after document.Value) bool {
		isOther := after.IsSet() && before.Text() != after.Text()
		return isOther || dialect.IsUnknown(after)
	}
	anyDiffers := differs(u.before.version, u.after.version) || differs(u.before.id, u.after.id) || differs(u.before.name, u.after.name)
	return u.user.Action != terraform.NoOp && anyDiffers
}

// movesToExistingVersion reports whether the user is about to take a version whose data the provider has never read.
func (u *use) movesToExistingVersion() bool {
	return u.template != nil && !u.template.isClassic() && u.changes() && u.follows()
}
