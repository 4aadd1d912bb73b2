package witness

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/schema"
)

// aspect is one part of what a user sees of a probe.
type aspect struct {
	name string
	// whole is compared, and brief is what the golden file shows of it.
	whole, brief string
}

// witness describes the first probe whose result differs between the two schemas, or returns "".
// A send rule always spares the finding guessed-policy, so a probe that shows more than that is preferred.
func (s *site) witness(with, without *ccpatch.Schema) (fallback string) {
	for _, p := range s.probes() {
		request := p.request(with)
		ruled, unruled := s.observe(with, request), s.observe(without, request)
		for i := range min(len(ruled), len(unruled)) {
			if ruled[i].whole == unruled[i].whole {
				continue
			}
			witness := fmt.Sprintf("%s: %s", p.name, contrast(ruled[i], unruled[i]))
			if s.rule.Kind != schema.KindSend || i <= patchAspect {
				return witness
			}
			if fallback == "" {
				fallback = witness
			}
			break
		}
	}
	return fallback
}

func contrast(ruled, unruled aspect) string {
	if ruled.brief == unruled.brief {
		return "other " + ruled.name
	}
	return fmt.Sprintf("%s %s, not %s", ruled.name, ruled.brief, unruled.brief)
}

// patchAspect is the index of the patch among the aspects. Only the action comes before it.
const patchAspect = 1

// observe returns the aspects of a request's result, the weightiest first.
func (s *site) observe(public *ccpatch.Schema, request ccpatch.Request) []aspect {
	plan, err := ccpatch.PlanUpdate(public, request)
	if err != nil {
		return []aspect{{"action", "error: " + err.Error(), "error"}}
	}
	aspects := []aspect{
		{"action", string(plan.Action), string(plan.Action)},
		{"patch", plan.Patch.Document(), s.outlinePatch(plan.Patch)},
		findingsAspect("findings", plan.Findings),
		{"recomputed", fmt.Sprint(plan.Recomputed), fmt.Sprint(plan.Recomputed)},
		{"changes", encode(plan.MaskedChanges(), nil), maskState(plan.MaskedChanges())},
		{name: "Refresh", whole: encode(ccpatch.Refresh(public, request.Live, request.Hydration, request.Desired))},
		{name: "import", whole: encode(ccpatch.Refresh(public, request.Live, request.Hydration, nil))},
		{name: "FileEdit", whole: encode(public.FileEdit(s.path.String(), []byte("text\n")))},
	}
	if plan.Action == ccpatch.ActionUpdate {
		// The read after the update is the one before it, as if nothing had landed.
		findings, err := plan.Verify(public, request.Live, request.Hydration)
		aspects = append(aspects, findingsAspect("Verify", findings), aspect{name: "Verify", whole: fmt.Sprint(err)})
	}
	return aspects
}

// outlinePatch says what a patch does at the site.
func (s *site) outlinePatch(patch ccpatch.Patch) string {
	var steps []string
	for _, operation := range patch {
		path := document.ParsePointer(operation.Path)
		switch {
		case !path.Overlaps(s.path):
		case len(path) > len(s.path):
			steps = append(steps, operation.Op+" "+path[len(s.path):].String())
		case operation.Op == "remove":
			steps = append(steps, "removes")
		default:
			if written := parseJSON(string(operation.Value)).At(s.path[len(path):]); written.IsScalar() && s.rule.Value.Exists() {
				steps = append(steps, "writes "+abridged(string(written.JSON())))
			} else if written.Exists() {
				steps = append(steps, "writes")
			}
		}
	}
	if len(steps) == 0 {
		return "omits"
	}
	return strings.Join(steps, " and ")
}

func findingsAspect(name string, findings []ccpatch.Finding) aspect {
	var codes []string
	for _, finding := range findings {
		codes = append(codes, finding.Code)
	}
	slices.Sort(codes)
	return aspect{name, encode(findings, nil), fmt.Sprint(slices.Compact(codes))}
}

func maskState(changes []ccpatch.Change) string {
	if strings.Contains(encode(changes, nil), ccpatch.Masked) {
		return "masked"
	}
	return "shown"
}

// encode returns a call's outcome as text.
func encode[T any](value T, err error) string {
	encoded, encodingErr := json.Marshal(value)
	return fmt.Sprint(string(encoded), err, encodingErr)
}
