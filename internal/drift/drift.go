// Package drift compares declarations with the resources that AWS holds, write-only values included.
package drift

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/internal/awscall"
	"github.com/ccpatch/ccpatch/internal/compare"
	"github.com/ccpatch/ccpatch/internal/dialect"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/pace"
	"github.com/ccpatch/ccpatch/internal/schema"
	"github.com/ccpatch/ccpatch/internal/selector"
	"github.com/ccpatch/ccpatch/live"
)

// DefaultConcurrency is how many resources are read at once.
const DefaultConcurrency = 16

// defaultPatience is far longer than AWS takes to answer a read.
const defaultPatience = 3 * time.Second

// Status is the verdict on one resource.
type Status string

// The statuses.
const (
	InSync  Status = "in-sync"
	Drifted Status = "drifted"
	Deleted Status = "deleted"
	// NotChecked means that no difference was found, and that some or all of the declaration could not be compared.
	NotChecked Status = "not-checked"
	Failed     Status = "failed"
)

// Result is what was found of one resource.
type Result struct {
	Name       string `json:"name,omitempty"`
	Type       string `json:"type"`
	Identifier string `json:"identifier"`
	Status     Status `json:"status"`
	// Differences hold real values. A resource can have some and an Error too.
	Differences []Difference `json:"differences"`
	Gaps        []Gap        `json:"notChecked"`
	Error       string       `json:"error,omitempty"`

	// Err is the error that Error describes.
	Err error `json:"-"`
	// State is the resource, if it was read, and Client is what read it.
	State  *live.State  `json:"-"`
	Client *live.Client `json:"-"`
	// Unfinished says that the resource failed only because the context ended first.
	Unfinished bool `json:"-"`

	// isBlank says that the resource was read, but that it declares no value that is not ignored.
	isBlank bool
}

// WasSkipped reports whether the resource was left out without a fault, since it is or may be in another account.
func (r *Result) WasSkipped() bool { return r.Status == NotChecked && r.State == nil }

// Difference is one value that is otherwise than declared. A side that has no value is missing.
type Difference struct {
	Path     string          `json:"path"`
	Declared json.RawMessage `json:"declared,omitempty"`
	Actual   json.RawMessage `json:"actual,omitempty"`
	// Unnamed says that the service has a setting here for which the schema has no place, so that its value cannot be shown.
	Unnamed bool `json:"notInSchema,omitempty"`
	// Cause is set for a difference that an update with the same declaration may leave as it is.
	Cause Cause `json:"cause,omitempty"`

	// Masked is the change from declared to actual, fit to be shown.
	Masked ccpatch.Change `json:"-"`

	actual document.Value
}

// IsIn reports whether a model has the value that was found on AWS.
func (d *Difference) IsIn(s *schema.Schema, model document.Value) bool {
	path := document.ParsePointer(d.Path)
	return !d.Unnamed && compare.Interchangeable(s.At(path), model.At(path), d.actual)
}

// Cause says why an update may leave a difference as it is.
type Cause string

// The causes.
const (
	// Undeclared is a setting or a map entry that the declaration does not mention.
	Undeclared Cause = "undeclared"
	// SharedList is an undeclared item of a list to which other resources can add.
	SharedList Cause = "shared-list"
	// ServiceManaged is a value that AWS changes by itself, such as by scaling.
	ServiceManaged Cause = "service-managed"
)

// Gap is something that could not be compared. Its path is empty for the whole resource.
type Gap struct {
	Path   string `json:"path"`
	Reason string `json:"reason"`
}

// Checker compares declarations with what one account holds.
type Checker struct {
	// Region is where a resource is looked for if its file does not say. It may be empty.
	Region string
	// ClientIn returns the client of a region. Its retryer decides how long throttling is waited out.
	ClientIn func(region string) (*live.Client, error)
	// RoleArn is passed to Cloud Control if set.
	RoleArn string
	// Concurrency bounds how many resources are read at once.
	Concurrency int
	// Prune counts every undeclared hydrated value as a difference, and not only those inside values that read back as written.
	Prune bool
	// Ignore holds the paths of ccpatch.Request.Ignore. Each applies to the types that have it.
	Ignore []string
	// Progress, if set, is called after each resource. It and Stalled are called by the goroutine that called Check.
	Progress func(done, total int)
	// Stalled, if set, is called when no resource has finished for as long as Patience. It gets the
	// results that have come in since its last call, in order, and the names of the resources that are not done.
	Stalled  func(ready []*Result, awaited []string)
	Patience time.Duration

	// rates are by region, as AWS's limits are.
	rates sync.Map
}

// New returns a checker.
func New(region string, clientIn func(region string) (*live.Client, error)) *Checker {
	return &Checker{Region: region, ClientIn: clientIn, Concurrency: DefaultConcurrency, Patience: defaultPatience}
}

// Paced returns a context for reads in a region, under which an action that AWS throttles is then held to its rate.
func (c *Checker) Paced(ctx context.Context, region string) context.Context {
	rates, _ := c.rates.LoadOrStore(region, &awscall.Rates{AfterThrottling: true})
	return rates.(*awscall.Rates).Pace(ctx, pace.Pacer{}.Pause)
}

func (r *run) result(ctx context.Context, t task) Result {
	result := Result{Name: t.Name, Type: t.Type, Identifier: t.Identifier, Differences: []Difference{}, Gaps: []Gap{}}
	err := r.check(ctx, t, &result)
	if err != nil {
		result.Error, result.Err = err.Error(), err
	}
	switch {
	case result.Status == Deleted:
	case len(result.Differences) > 0:
		result.Status = Drifted
	case err != nil && ctx.Err() != nil:
		result.Status, result.Unfinished, result.Error = Failed, true, "the command ended before this resource was checked"
	case err != nil:
		result.Status = Failed
	case len(result.Gaps) > 0:
		result.Status = NotChecked
	default:
		result.Status = InSync
	}
	return result
}

func (r *run) check(ctx context.Context, t task, result *Result) error {
	if err := errors.Join(t.Err, ctx.Err()); err != nil {
		return err
	}
	// A resource of the same name may well exist here too, so this comes before the read.
	other, err := r.otherAccount(ctx, t, t.Place)
	if err != nil {
		return err
	}
	if other != "" {
		result.Gaps = append(result.Gaps, Gap{Reason: "It is in " + other + ". Run the command again with credentials for that account."})
		return nil
	}
	if t.hasTwin {
		result.Gaps = append(result.Gaps, Gap{Reason: "The file has another resource with this identifier, and does not say which of them is in this account and region."})
		return nil
	}
	s, err := r.schema(ctx, t.kind())
	if err != nil {
		return err
	}
	model, err := t.Model(s)
	if err != nil {
		return err
	}
	region, err := r.find(ctx, t, result)
	mayExist := t.Typed && errors.Is(err, live.ErrNotIdentifier)
	if errors.Is(err, live.ErrNoResource) && !mayExist {
		return r.explainMissing(ctx, t, result)
	}
	if err != nil {
		return err
	}
	// Where hydration fails, the readable values can still show drift.
	found := survey{Result: result, model: model, prune: r.Prune}
	for _, text := range r.Ignore {
		if places, err := selector.ResolveIgnored(schema.Of(s), text); err == nil {
			found.ignore, found.ignoredPlaces = append(found.ignore, text), append(found.ignoredPlaces, places...)
		}
	}
	result.isBlank = !slices.ContainsFunc(model.Values.Members(), func(m document.Member) bool { return !found.isIgnored(document.Path{m.Key}) })
	return errors.Join(r.noteNamesake(ctx, t, region, result),
		result.Client.Hydrate(ctx, result.State, document.Pointers(found.compared())), found.run(ctx, t.Place.Account))
}

// Uncompared returns the indexes of the states that have resources, all of which were skipped or had no value to compare. The results are those of Check.
func Uncompared(states []*dialect.State, results []Result) (indexes []int) {
	for i, state := range states {
		own := results[:len(state.Resources)]
		if len(own) > 0 && !slices.ContainsFunc(own, func(r Result) bool { return !r.WasSkipped() && (!r.isBlank || r.Status != InSync) }) {
			indexes = append(indexes, i)
		}
		results = results[len(own):]
	}
	return indexes
}

// UnusedIgnore returns an error for each ignored path that none of the checked resources' types has.
func (c *Checker) UnusedIgnore(results []Result) (errs []error) {
	schemas := map[string]*schema.Schema{}
	for i := range results {
		if state := results[i].State; state != nil {
			schemas[state.Type] = schema.Of(state.Schema)
		}
	}
	for _, path := range c.Ignore {
		var misses []error
		for _, name := range slices.Sorted(maps.Keys(schemas)) {
			if _, err := selector.ResolveIgnored(schemas[name], path); err != nil {
				misses = append(misses, err)
			}
		}
		if len(misses) > 0 && len(misses) == len(schemas) {
			errs = append(errs, misses[0])
		}
	}
	return errs
}
