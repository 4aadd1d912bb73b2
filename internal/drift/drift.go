// Package drift compares declarations with the resources that AWS holds, write-only values included.
package drift

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	"golang.org/x/sync/errgroup"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/internal/dialect"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/live"
)

// DefaultConcurrency is how many resources are read at once.
const DefaultConcurrency = 16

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

	// State is the resource, if it was read.
	State *live.State `json:"-"`
}

// Difference is one value that is otherwise than declared. A side that has no value is missing.
type Difference struct {
	Path     string          `json:"path"`
	Declared json.RawMessage `json:"declared,omitempty"`
	Actual   json.RawMessage `json:"actual,omitempty"`
	// Unnamed says that the service has a setting here for which the schema has no place, so that its value cannot be shown.
	Unnamed bool `json:"notInSchema,omitempty"`

	// Masked is the change from declared to actual, fit to be shown.
	Masked ccpatch.Change `json:"-"`
}

// Gap is something that could not be compared. Its path is empty for the whole resource.
type Gap struct {
	Path   string `json:"path"`
	Reason string `json:"reason"`
}

// Checker compares declarations with one account and region.
type Checker struct {
	// RoleArn is passed to Cloud Control if set.
	RoleArn string
	// Concurrency bounds how many resources are read at once.
	Concurrency int
	// Prune counts every undeclared hydrated value as a difference, and not only those inside values that read back as written.
	Prune bool
	// Progress, if set, is called after each resource, by one goroutine at a time.
	Progress func(done, total int)

	config aws.Config
	client *live.Client
}

// New returns a checker. The retryer in the settings decides how long throttling is waited out.
func New(cfg aws.Config, client *live.Client) *Checker {
	return &Checker{Concurrency: DefaultConcurrency, config: cfg, client: client}
}

// Check returns a result for each resource, in order. It fails only if the context ends.
func (c *Checker) Check(ctx context.Context, states ...*dialect.State) ([]Result, error) {
	r := c.newRun(ctx, states)
	results := make([]Result, 0, r.total)
	var group errgroup.Group
	group.SetLimit(max(c.Concurrency, 1))
	for _, state := range states {
		for i := 0; i < len(state.Resources) && ctx.Err() == nil; i++ {
			results = append(results, Result{})
			result := &results[len(results)-1]
			group.Go(func() error {
				*result = r.result(ctx, &state.Resources[i], state.Places)
				r.advance()
				return nil
			})
		}
	}
	return results, errors.Join(group.Wait(), ctx.Err())
}

// run is one call of Check. It makes each shared read once, even one that fails.
type run struct {
	*Checker
	schemas map[typeVersion]func() (*ccpatch.Schema, error)
	account func() (string, error)
	// listings holds, for each type with many resources, all of them by identifier and by name.
	listings map[string]func() map[string]*live.State

	mu          sync.Mutex
	done, total int
}

type typeVersion struct{ name, version string }

func (c *Checker) newRun(ctx context.Context, states []*dialect.State) *run {
	r := &run{Checker: c, schemas: map[typeVersion]func() (*ccpatch.Schema, error){}}
	local := map[string]int{}
	for _, state := range states {
		for _, resource := range state.Resources {
			r.total++
			if key := (typeVersion{resource.Type, resource.TypeVersionID}); r.schemas[key] == nil {
				r.schemas[key] = sync.OnceValues(func() (*ccpatch.Schema, error) { return c.client.Schemas.Schema(ctx, key.name, key.version) })
			}
			if cmp.Or(resource.Place.Region, c.config.Region) == c.config.Region {
				local[resource.Type]++
			}
		}
	}
	r.account = sync.OnceValues(func() (string, error) {
		identity, err := sts.NewFromConfig(c.config).GetCallerIdentity(ctx, &sts.GetCallerIdentityInput{})
		if err != nil {
			return "", fmt.Errorf("finding our account (sts:GetCallerIdentity): %w", err)
		}
		return aws.ToString(identity.Account), nil
	})
	r.listings = map[string]func() map[string]*live.State{}
	for typeName, count := range local {
		if count >= bulkFrom {
			r.listings[typeName] = sync.OnceValue(func() map[string]*live.State { return r.readInBulk(ctx, typeName) })
		}
	}
	return r
}

func (r *run) advance() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.done++; r.Progress != nil {
		r.Progress(r.done, r.total)
	}
}

func (r *run) result(ctx context.Context, resource *dialect.Resource, neighbours []dialect.Place) Result {
	result := Result{Name: resource.Name, Type: resource.Type, Identifier: resource.Identifier, Differences: []Difference{}, Gaps: []Gap{}}
	err := r.check(ctx, resource, &result)
	if errors.Is(err, live.ErrNoResource) {
		err = r.explainMissing(resource, neighbours, &result)
	}
	if err != nil {
		result.Error = err.Error()
	}
	switch {
	case result.Status == Deleted:
	case len(result.Differences) > 0:
		result.Status = Drifted
	case err != nil:
		result.Status = Failed
	case len(result.Gaps) > 0:
		result.Status = NotChecked
	default:
		result.Status = InSync
	}
	return result
}

func (r *run) check(ctx context.Context, resource *dialect.Resource, result *Result) error {
	if resource.Err != nil {
		return resource.Err
	}
	// A resource of the same name may well exist here too, so this comes before the read.
	if other, err := r.elsewhere(resource.Place); err != nil || other != "" {
		if other != "" {
			result.Gaps = append(result.Gaps, Gap{Reason: "is in " + other + "; run again with the settings for it"})
		}
		return err
	}
	s, err := r.schemas[typeVersion{resource.Type, resource.TypeVersionID}]()
	if err != nil {
		return err
	}
	model, err := resource.Model(s)
	if err != nil {
		return err
	}
	state, err := r.read(ctx, resource)
	if err != nil {
		return err
	}
	result.State = state
	// Where hydration fails, the readable values can still show drift.
	c := comparison{model: model, prune: r.Prune, Result: result}
	return errors.Join(r.client.Hydrate(ctx, state, document.Pointers(c.compared())), c.run())
}

// elsewhere names the place if it is known not to be ours.
func (r *run) elsewhere(place dialect.Place) (string, error) {
	if place.Region != "" && r.config.Region != "" && place.Region != r.config.Region {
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

// explainMissing calls a resource deleted unless its file leaves room for it to be somewhere else.
func (r *run) explainMissing(resource *dialect.Resource, neighbours []dialect.Place, result *Result) error {
	for _, place := range neighbours {
		other, err := r.elsewhere(dialect.Place{Region: cmp.Or(resource.Place.Region, place.Region), Account: cmp.Or(resource.Place.Account, place.Account)})
		if other != "" {
			result.Gaps = append(result.Gaps, Gap{Reason: "is not here, but its file does not say where it is, and has resources in " + other})
		}
		if err != nil || other != "" {
			return err
		}
	}
	result.Status = Deleted
	return nil
}
