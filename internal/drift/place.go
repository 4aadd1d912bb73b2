package drift

import (
	"fmt"
	"slices"

	"github.com/ccpatch/ccpatch/internal/dialect"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/schema"
)

func (c *Checker) isOtherRegion(place dialect.Place) bool {
	return place.Region != "" && c.config.Region != "" && place.Region != c.config.Region
}

// elsewhere names the place if it is known not to be ours.
func (r *run) elsewhere(place dialect.Place) (string, error) {
	if r.isOtherRegion(place) {
		return fmt.Sprintf("region %s, not %s", place.Region, r.config.Region), nil
	}
	if place.Account == "" {
		return "", nil
	}
	account, err := r.account()
	if err != nil || account == place.Account {
		return "", err
	}
	return fmt.Sprintf("account %s, not %s", place.Account, account), nil
}

// otherPlaces names the places, other than ours, that the resource would be in if it were beside another resource of its file.
func (r *run) otherPlaces(t task) (others []string, err error) {
	for _, place := range t.neighbours {
		other, err := r.elsewhere(t.Place.Or(place))
		if err != nil {
			return nil, err
		}
		if other != "" {
			others = append(others, other)
		}
	}
	return others, nil
}

// explainMissing calls a resource deleted unless its file leaves room for it to be somewhere else.
func (r *run) explainMissing(t task, result *Result) error {
	others, err := r.otherPlaces(t)
	switch {
	case err != nil:
		return err
	case len(others) > 0:
		result.Gaps = append(result.Gaps, Gap{Reason: "It was not found here, but the file does not say where it is, and has resources in " + others[0] + "."})
	default:
		result.Status = Deleted
	}
	return nil
}

// noteNamesake says that a resource found by its name may be the wrong one, if all else in its file is somewhere else.
func (r *run) noteNamesake(t task, result *Result) error {
	s := schema.Of(result.State.Schema)
	if slices.ContainsFunc(s.PrimaryIdentifier(), func(path document.Path) bool { return s.At(path).Is(schema.ReadOnly) }) {
		// AWS made the identifier up, so no other account has it.
		return nil
	}
	others, err := r.otherPlaces(t)
	if len(others) > 0 && len(others) == len(t.neighbours) {
		result.Gaps = append(result.Gaps, Gap{
			Reason: "The file does not say where it is, and has its other resources in " + others[0] + ". What was found here may only have the same name.",
		})
	}
	return err
}
