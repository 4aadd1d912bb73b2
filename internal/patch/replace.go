package patch

import (
	"slices"

	"github.com/ccpatch/ccpatch/codes"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/finding"
	"github.com/ccpatch/ccpatch/internal/schema"
)

// reportReplacement reports the changes that no update can make, and whether there are any.
func (d *decision) reportReplacement() bool {
	paths, message := d.changes.at(d.Schema.CreateOnly()), "This property can be set only at creation, so changing it needs a new resource."
	if len(paths) == 0 && d.Schema.Immutable() {
		for _, change := range d.changes {
			paths = append(paths, change.Path)
		}
		message = "Cloud Control cannot update resources of this type, so any change needs a new resource."
	}
	for _, path := range paths {
		d.findings.Add(finding.Error, codes.CreateOnly, path, message, "Replace the resource, or declare the value that it has.")
	}
	return len(paths) > 0
}

func (u *update) reportConditional() {
	for _, path := range u.changes.at(u.Schema.ConditionallyCreateOnly()) {
		if !u.Schema.At(path).Is(schema.Updatable) {
			u.findings.Add(finding.Warning, codes.Conditional, path, "AWS can change this property in place only in some cases. In the others the update fails.", "")
		}
	}
}

// at returns the places at or under the patterns whose values change. A change
// above a pattern counts only if it alters the values that the pattern selects.
func (changes changeList) at(patterns []document.Path) []document.Path {
	var paths []document.Path
	for _, pattern := range patterns {
		var before, after []string
		for _, change := range changes {
			switch {
			case pattern.Covers(change.Path):
				paths = append(paths, change.Path)
			case pattern.Overlaps(change.Path) && !change.Unreadable:
				rest := pattern[len(change.Path):]
				before, after = append(before, change.Before.SelectJSON(rest)...), append(after, change.After.SelectJSON(rest)...)
				if change.After.Kind() == document.Pending && len(before) > 0 {
					after = append(after, "")
				}
			}
		}
		slices.Sort(before)
		slices.Sort(after)
		if !slices.Equal(before, after) {
			paths = append(paths, pattern)
		}
	}
	slices.SortFunc(paths, slices.Compare)
	return slices.CompactFunc(paths, slices.Equal)
}
