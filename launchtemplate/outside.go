package launchtemplate

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/codes"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/patch"
	"github.com/ccpatch/ccpatch/live"
)

// VersionWatch notices when another tool moves a group to a version that the tool did not make. A configuration
// that follows LatestVersionNumber does that after someone makes a version by hand, and its plan shows only a number.
// It is safe for concurrent use once its fields are set.
type VersionWatch struct {
	Client *Client
	// Declared returns what the tool declared for a template before its run, or nil if that is not known.
	Declared func(schema *ccpatch.Schema, templateID string) json.RawMessage

	// latestBefore holds, by template id, the latest version before the tool first updated it.
	latestBefore sync.Map
}

// Check must be given each plan of the tool's run, before it is applied. It returns a warning for each newer
// version that a group moves to and that differs from its template's declaration. A version that cannot be read gives none.
func (w *VersionWatch) Check(ctx context.Context, planned *live.Planned) (warnings []ccpatch.Finding) {
	if planned.State.Type == TemplateType {
		template := templateOf(planned.State)
		w.latestBefore.LoadOrStore(template.ID, template.Latest)
	}
	if planned.State.Type != GroupType || planned.Action != ccpatch.ActionUpdate {
		return nil
	}
	held := specsIn(patch.Of(planned.Plan).Live)
	for _, wanted := range specsIn(targetOf(planned.Plan)) {
		i := slices.IndexFunc(held, func(s placedSpec) bool { return slices.Equal(s.path, wanted.path) && s.id == wanted.id })
		if i < 0 || wanted.number() <= held[i].number() {
			continue
		}
		if latest, isUpdated := w.latestBefore.Load(wanted.id); isUpdated && wanted.number() > latest.(int64) {
			continue
		}
		if settings := w.differences(ctx, wanted.spec); len(settings) > 0 {
			warnings = append(warnings, ccpatch.Finding{
				Code: codes.ForeignVersion, Severity: ccpatch.SeverityWarning, Path: wanted.path.Child("Version").String(),
				Message: fmt.Sprintf("The group moves to version %s of launch template %s, which differs from the template's declaration in %s. It was probably made outside the tool.",
					wanted.version, wanted.id, strings.Join(settings, ", ")),
				Fix: "To launch what is declared, change the template in the tool, which makes a new version.",
			})
		}
	}
	return warnings
}

// differences returns the declared settings that a version does not have.
func (w *VersionWatch) differences(ctx context.Context, version spec) (settings []string) {
	schema, err := w.Client.live.Schemas.Schema(ctx, TemplateType, "")
	if err != nil {
		return nil
	}
	const property = "LaunchTemplateData"
	data := model(w.Declared(schema, version.id)).Get(property)
	if !data.IsSet() {
		return nil
	}
	state, err := w.Client.GetVersion(ctx, live.Resource{Type: TemplateType, Identifier: version.id}, version.version)
	if err != nil {
		return nil
	}
	declared := document.NewObject().With(property, data).JSON()
	plan, err := ccpatch.PlanUpdate(schema, ccpatch.Request{Live: state.Live, Hydration: state.Hydration, Prior: declared, Desired: declared})
	if err != nil {
		return nil
	}
	for _, change := range plan.Changes {
		if path := document.ParsePointer(change.Path); len(path) > 1 {
			settings = append(settings, path[1])
		}
	}
	return slices.Compact(settings)
}
