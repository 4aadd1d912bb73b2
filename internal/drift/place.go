package drift

import (
	"context"
	"fmt"
	"slices"

	"github.com/ccpatch/ccpatch/internal/dialect"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/schema"
)

// searchOrder returns where to look for those of a file's resources whose region it does not name:
// in the regions of its other resources and in ours, which comes first if it is one of those.
func (c *Checker) searchOrder(state *dialect.State) (regions []string) {
	for _, place := range state.Places {
		if place.Region != "" && !slices.Contains(regions, place.Region) {
			regions = append(regions, place.Region)
		}
	}
	switch ours := slices.Index(regions, c.Region); {
	case ours >= 0:
		regions[0], regions[ours] = regions[ours], regions[0]
	case c.Region != "" || len(regions) == 0:
		regions = append(regions, c.Region)
	}
	return regions
}

// otherAccount names a place's account if it is known not to be ours.
func (r *run) otherAccount(ctx context.Context, t task, place dialect.Place) (string, error) {
	if place.Account == "" {
		return "", nil
	}
	account, err := r.account(ctx, t.regions[0])
	if err != nil || account == place.Account {
		return "", err
	}
	return fmt.Sprintf("account %s, not %s", place.Account, account), nil
}

// account returns that of the credentials. It asks once, in the first region that needs to know.
func (r *run) account(ctx context.Context, region string) (string, error) {
	client, err := r.client(ctx, region)
	if err != nil {
		return "", err
	}
	return r.accounts.Get(ctx, struct{}{}, func() (string, error) { return client.Account(ctx) })
}

// explainMissing calls a resource deleted unless its file leaves room for it to be in another account.
func (r *run) explainMissing(ctx context.Context, t task, result *Result) error {
	for _, place := range t.neighbours {
		other, err := r.otherAccount(ctx, t, t.Place.Or(place))
		if err != nil {
			return err
		}
		if other != "" {
			result.Gaps = append(result.Gaps, Gap{Reason: "It was not found here, but the file does not say where it is, and has resources in " + other + "."})
			return nil
		}
	}
	result.Status = Deleted
	return nil
}

// noteNamesake says that a resource found by its name may be the wrong one, if all else in its file is somewhere else.
func (r *run) noteNamesake(ctx context.Context, t task, foundIn string, result *Result) error {
	s := schema.Of(result.State.Schema)
	if slices.ContainsFunc(s.PrimaryIdentifier(), func(path document.Path) bool { return s.At(path).Is(schema.ReadOnly) }) {
		// AWS made the identifier up, so no other account has it.
		return nil
	}
	other := ""
	for _, neighbour := range t.neighbours {
		var err error
		if place := t.Place.Or(neighbour); place.Region != "" && place.Region != foundIn {
			other = fmt.Sprintf("region %s, not %s", place.Region, foundIn)
		} else if other, err = r.otherAccount(ctx, t, place); other == "" {
			return err
		}
	}
	if other != "" {
		result.Gaps = append(result.Gaps, Gap{
			Reason: "The file does not say where it is, and has its other resources in " + other + ". What was found here may only have the same name.",
		})
	}
	return nil
}

// record is all that a tool's file says of which resource it means.
type record struct {
	typeName, identifier string
	dialect.Place
}

func recordOf(r *dialect.Resource) record { return record{r.Type, r.Identifier, r.Place} }

// countRecords counts those that name no account. A tool manages a resource only once, so two that are the same must be in two accounts.
func countRecords(state *dialect.State) map[record]int {
	counts := map[record]int{}
	for i := range state.Resources {
		if r := &state.Resources[i]; !r.Typed && r.Place.Account == "" {
			counts[recordOf(r)]++
		}
	}
	return counts
}
