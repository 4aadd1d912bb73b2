package launchtemplate

import (
	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/hydrators/ec2"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/patch"
	"github.com/ccpatch/ccpatch/internal/schema"
)

// carry makes in a version's data the change that leads from one version to another.
// The conflicts are the settings that have the value of neither, and stay as they are.
func (h *history) carry(from, to ec2.Version, data document.Value) (result document.Value, conflicts []string) {
	result, paths := patch.Carry(schema.Of(h.state.Schema).Root().Member(dataProperty), dataOf(from), dataOf(to), data)
	for _, path := range paths {
		conflicts = append(conflicts, dataPath.Child(path...).String())
	}
	return result, conflicts
}

// keeps reports whether a version still has all of the change that leads from one version to another.
func (h *history) keeps(version, from, to ec2.Version) bool {
	result, conflicts := h.carry(from, to, dataOf(version))
	return version.Number != 0 && len(conflicts) == 0 && document.Equal(result, dataOf(version))
}

// firstMadeBy returns the first of the versions that holds exactly what a plan sends, and perhaps another description.
// If there is none, it returns the zero Version and how the last one falls short.
func (h *history) firstMadeBy(plan *ccpatch.Plan, anyDescription bool, versions []ec2.Version) (_ ec2.Version, shortfall []ccpatch.Finding) {
	for _, version := range versions {
		hydration := version.Hydration
		if anyDescription {
			hydration.Known = []string{ec2.DataPath}
		}
		findings, err := plan.Verify(h.state.Schema, h.template.Live(), hydration)
		if shortfall = findings; err == nil && len(findings) == 0 {
			return version, nil
		}
	}
	return ec2.Version{}, shortfall
}

func dataOf(version ec2.Version) document.Value {
	return model(version.Hydration.Values).Get(dataProperty)
}

// sameData reports whether two versions are certain to launch the same instances.
func (h *history) sameData(a, b ec2.Version) bool {
	if a.Number == 0 || b.Number == 0 {
		return false
	}
	if a.Number == b.Number {
		return true
	}
	return len(b.Hydration.Lossy) == 0 && h.hasData(a, dataOf(b))
}

// hasData reports whether a version is certain to launch what the data says.
func (h *history) hasData(version ec2.Version, data document.Value) bool {
	if len(version.Hydration.Lossy) > 0 {
		return false
	}
	diff, err := diffData(h.state.Schema, h.template, dataOf(version), data)
	return err == nil && len(diff.Changes) == 0
}

// diffData returns a plan whose changes turn one version's data into another's.
func diffData(schema *ccpatch.Schema, template ec2.Template, from, to document.Value) (*ccpatch.Plan, error) {
	return diffValues(schema, template, document.NewObject().With(dataProperty, from), document.NewObject().With(dataProperty, to))
}

func diffValues(schema *ccpatch.Schema, template ec2.Template, from, to document.Value) (*ccpatch.Plan, error) {
	// With the first as prior, all that it has and the second lacks is removed.
	return ccpatch.PlanUpdate(schema, ccpatch.Request{
		Live: template.Live(), Prior: from.JSON(), Desired: to.JSON(),
		Hydration: ccpatch.Hydration{Values: from.JSON(), Known: []string{ec2.DataPath, ec2.DescriptionPath, ec2.TagsPath}},
	})
}
