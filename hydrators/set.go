package hydrators

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/hydrate"
	"github.com/ccpatch/ccpatch/internal/schema"
)

// Set is a collection of reads, fit to be a live.Hydrator. It is safe for concurrent use. A nil Set is empty.
type Set struct {
	reads        []Read
	resolveAlias func(ctx context.Context, alias string) (string, error)
}

// New returns a set of the reads. Where two declare the same path of a type, the later wins.
func New(reads ...Read) *Set { return &Set{reads: slices.Clone(reads)} }

// Join returns a set of the reads of all the sets, in order.
func Join(sets ...*Set) *Set {
	joined := &Set{}
	for _, set := range sets {
		joined.reads = append(joined.reads, set.all()...)
		if set != nil && set.resolveAlias != nil {
			joined.resolveAlias = set.resolveAlias
		}
	}
	return joined
}

// Aliases returns a set that has no reads, and looks KMS aliases up with resolve. Package kms has one.
func Aliases(resolve func(ctx context.Context, alias string) (keyARN string, err error)) *Set {
	return &Set{resolveAlias: resolve}
}

// ResolveAlias returns the ARN of the KMS key behind an alias, or "" if there is no such alias.
// Unless the set was made from [Aliases], the error is errors.ErrUnsupported.
func (s *Set) ResolveAlias(ctx context.Context, alias string) (string, error) {
	if s == nil || s.resolveAlias == nil {
		return "", errors.ErrUnsupported
	}
	return s.resolveAlias(ctx, alias)
}

// Reads returns the declarations, in order.
func (s *Set) Reads() []Read { return slices.Clone(s.all()) }

func (s *Set) all() []Read {
	if s == nil {
		return nil
	}
	return s.reads
}

// Actions returns the IAM actions that rebuild a write-only pointer, or nil if it is not rebuilt.
func (s *Set) Actions(typeName, path string) []string {
	pattern := document.ParsePointer(path)
	read := s.owner(typeName, pattern)
	if read == nil || document.AnyPointerCovers(read.Hidden, pattern) {
		return nil
	}
	return append([]string{}, read.Actions...)
}

// owner returns the read that rebuilds a path, or nil.
func (s *Set) owner(typeName string, path document.Path) *Read {
	for i := len(s.all()) - 1; i >= 0; i-- {
		if read := &s.reads[i]; read.Type == typeName && document.AnyPointerCovers(read.Paths, path) {
			return read
		}
	}
	return nil
}

// Hydrate rebuilds write-only values of one resource, given what GetResource returned for it.
//
// The paths are as [ccpatch.Needs] returns them. One that cannot be rebuilt is left out of
// Known, which is no error; others that the same calls return are included, to save a later call.
// If any read fails, so does Hydrate.
func (s *Set) Hydrate(ctx context.Context, resourceSchema *ccpatch.Schema, identifier string, live json.RawMessage, paths []string) (ccpatch.Hydration, error) {
	if resourceSchema == nil {
		return ccpatch.Hydration{}, errors.New("hydration needs the resource's schema")
	}
	if alias, isAsked := hydrate.AliasIn(ctx); isAsked {
		key, err := s.ResolveAlias(ctx, alias)
		return ccpatch.Hydration{Aliases: map[string]string{alias: key}}, err
	}
	resource := &Resource{Schema: resourceSchema, Identifier: identifier, asked: document.ParsePointers(paths)}
	jobs := s.jobs(resource)
	if len(jobs) > 0 && len(live) > 0 {
		parsed, err := document.Parse(live)
		if err != nil {
			return ccpatch.Hydration{}, fmt.Errorf("what GetResource returned is %w", err)
		}
		resource.live = parsed
	}
	parts, errs := make([]ccpatch.Hydration, len(jobs)), make([]error, len(jobs))
	var reads sync.WaitGroup
	for i, job := range jobs {
		reads.Go(func() { parts[i], errs[i] = job.run(ctx, resource) })
	}
	reads.Wait()
	merged, err := hydrate.Merge(parts...)
	if failed := failureOf(jobs, errs, resource); failed != nil {
		failed.Rest = merged
		return ccpatch.Hydration{}, failed
	}
	return merged, err
}

// failureOf returns the error for the jobs that have failed, or nil. If IAM has denied them all, it names every missing action.
func failureOf(jobs []job, errs []error, r *Resource) *hydrate.FailedError {
	var failed *hydrate.FailedError
	var firstDenial *DeniedError
	for i, job := range jobs {
		if errs[i] == nil {
			continue
		}
		var denied *DeniedError
		err := NameDenied(errs[i], job.read.Actions...)
		isDenied := errors.As(err, &denied)
		if isDenied && firstDenial != nil {
			firstDenial.Actions = slices.Compact(slices.Sorted(slices.Values(slices.Concat(firstDenial.Actions, denied.Actions))))
		} else if isDenied {
			firstDenial = denied
		}
		if failed == nil {
			failed = &hydrate.FailedError{}
		}
		if failed.Err == nil || !isDenied {
			failed.Doing, failed.Err = fmt.Sprintf("read %s of %s %q", job.subject(), job.read.Type, r.Identifier), err
		}
		for _, path := range r.asked {
			if document.AnyPointerCovers(job.paths, path) && !document.AnyPointerCovers(job.read.Hidden, path) {
				failed.Paths = append(failed.Paths, path.String())
			}
		}
	}
	return failed
}

// job is a read with the outermost write-only pointers that it rebuilds under the schema at hand.
type job struct {
	read  *Read
	paths []string
}

func (s *Set) jobs(r *Resource) []job {
	compiled := schema.Of(r.Schema)
	var jobs []job
	for _, path := range compiled.WriteOnly() {
		read := s.owner(compiled.TypeName(), path)
		if read == nil || !compiled.At(path).Is(schema.OutermostWriteOnly) {
			continue
		}
		i := slices.IndexFunc(jobs, func(j job) bool { return j.read == read })
		if i < 0 {
			i, jobs = len(jobs), append(jobs, job{read: read})
		}
		jobs[i].paths = append(jobs[i].paths, path.String())
	}
	return slices.DeleteFunc(jobs, func(j job) bool { return !r.Wants(j.paths...) })
}

func (j job) run(ctx context.Context, r *Resource) (ccpatch.Hydration, error) {
	if j.read.Fetch == nil {
		return ccpatch.Hydration{}, errors.New("the read has no Fetch")
	}
	ctx, reply := hydrate.WithReply(ctx)
	output, err := j.read.Fetch(ctx, r)
	if err != nil {
		return ccpatch.Hydration{}, err
	}
	if finished, ok := output.(ccpatch.Hydration); ok {
		return finished, nil
	}
	return hydrate.Convert(r.Schema, output, j.paths, hydrate.Mapping{Renames: j.read.Renames, Drop: j.read.Drop, Hidden: j.read.Hidden}, reply)
}

// subject names the job's paths in an error.
func (j job) subject() string {
	const shown = 3
	if len(j.paths) > shown {
		return fmt.Sprintf("%s and %d more", strings.Join(j.paths[:shown-1], ", "), len(j.paths)-shown+1)
	}
	return strings.Join(j.paths, ", ")
}
