// Package priors finds the declaration behind each patch of Terraform, OpenTofu or Pulumi: what the
// tool's saved plan or state held for the resource before the update. These hold secrets, so they
// are kept in memory only.
package priors

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/internal/dialect"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/pulumi"
	"github.com/ccpatch/ccpatch/internal/terraform"
)

// ErrNotRecorded says that a state has no entry for a resource.
var ErrNotRecorded = errors.New("the tool's state does not hold this resource")

// Set holds the declarations of one plan or state. It is safe for concurrent use.
type Set struct {
	isPlan bool

	mu      sync.Mutex
	records map[key][]*record
}

// key has the type in lower case, since the providers' names do not keep its letter case.
type key struct{ typeName, identifier string }

func keyOf(typeName, identifier string) key { return key{strings.ToLower(typeName), identifier} }

// refresh says whether a tool reads the resource into its records before it makes a patch.
type refresh uint8

const (
	never refresh = iota
	// ifSeen means that the tool refreshes only on request, which shows as a read before the update.
	ifSeen
	always
)

type record struct {
	dialect.Resource
	refresh refresh
	wasRead bool
	// patch is the first patch that the record was used for. After that update the record is out of date.
	patch string
}

// Prior is what a tool declared for a resource before an update. ccpatch.RepairRequest documents the fields.
type Prior struct {
	Values          []byte
	PredatesRefresh bool
	Secrets         []string
}

// Update names one update of a resource.
type Update struct {
	Place
	Identifier, Patch string
}

// Place is where a tool's request goes.
type Place struct {
	Region string
	// Account returns the account, or "" if that cannot be had. It is called only if several records have the identifier.
	Account func() string
}

// Parse reads a Terraform or OpenTofu plan or state, or a Pulumi stack export.
func Parse(text string) (*Set, error) {
	switch {
	case strings.TrimSpace(text) == "":
		return nil, errors.New("is empty, so the command that was to print it may have failed. Before the first apply there is no state, so leave --state out")
	case terraform.Recognises(text) && isPlan(text):
		return parsePlan(text)
	case terraform.Recognises(text):
		state, err := terraform.ReadState(text)
		if err != nil {
			return nil, err
		}
		return newSet(state.Resources, func(r *dialect.Resource) refresh {
			// That resource compares two declarations, whatever a read returns.
			if strings.Contains("."+withoutKeys(r.Name), "."+terraform.CloudControlResource+".") {
				return never
			}
			return always
		}), nil
	case pulumi.Recognises(text):
		state, err := pulumi.ReadExport(text)
		if err != nil {
			return nil, err
		}
		return newSet(state.Resources, func(*dialect.Resource) refresh { return ifSeen }), nil
	}
	return nil, errors.New("is not a Terraform state, a plan as `terraform show -json` prints it, or the output of `pulumi stack export`")
}

func isPlan(text string) bool {
	return gjson.Get(text, "planned_values").Exists() || gjson.Get(text, "resource_changes").Exists()
}

// withoutKeys cuts the instance keys out of an address, since they may hold any text.
func withoutKeys(address string) string { return (&terraform.Change{Address: address}).Block() }

func parsePlan(text string) (*Set, error) {
	plan, err := terraform.ReadPlan(text, func(resourceType string) bool {
		return terraform.IsAWSCC(resourceType) || resourceType == terraform.CloudControlResource
	})
	if err != nil {
		return nil, err
	}
	var resources []dialect.Resource
	for _, change := range plan.Changes {
		model := func(s *ccpatch.Schema) (dialect.Model, error) {
			if change.Type == terraform.CloudControlResource {
				return change.Before.DesiredState()
			}
			return change.Before.Model(s), nil
		}
		resources = append(resources, dialect.Resource{
			Name: change.Address, Type: change.TypeName(), Identifier: change.Before.Get("id").Text(), Place: change.Place, Model: model,
		})
	}
	set := newSet(resources, func(*dialect.Resource) refresh { return never })
	set.isPlan = true
	return set, nil
}

func newSet(resources []dialect.Resource, refreshOf func(*dialect.Resource) refresh) *Set {
	set := &Set{records: map[key][]*record{}}
	for i := range resources {
		if resource := &resources[i]; resource.Err == nil && resource.Identifier != "" {
			name := keyOf(resource.Type, resource.Identifier)
			set.records[name] = append(set.records[name], &record{Resource: *resource, refresh: refreshOf(resource)})
		}
	}
	return set
}

// skipRefresh notes that the tool was told not to refresh its state.
func (s *Set) skipRefresh() {
	for _, records := range s.records {
		for _, r := range records {
			r.refresh = never
		}
	}
}

// NoteRead tells the set that the tool has read a resource, and so may have refreshed its record of it.
func (s *Set) NoteRead(typeName, identifier string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, r := range s.records[keyOf(typeName, identifier)] {
		r.wasRead = true
	}
}

// Find returns the prior for an update, or an error that says why there is none.
// A record serves one patch, and any retries of it.
func (s *Set) Find(schema *ccpatch.Schema, update Update) (Prior, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	r, err := s.only(schema, update)
	if err != nil {
		return Prior{}, err
	}
	if r.patch != "" && r.patch != update.Patch {
		return Prior{}, fmt.Errorf("%s has been updated since its declaration was read", r.Name)
	}
	r.patch = update.Patch
	return r.prior(schema)
}

// Declared returns what was declared for a resource before the tool ran, or nil if that is not known.
func (s *Set) Declared(schema *ccpatch.Schema, identifier string, place Place) []byte {
	s.mu.Lock()
	defer s.mu.Unlock()
	r, err := s.only(schema, Update{Place: place, Identifier: identifier})
	if err != nil {
		return nil
	}
	prior, _ := r.prior(schema)
	return prior.Values
}

// only returns the one record that can be a resource's, or one of several that declare the same.
func (s *Set) only(schema *ccpatch.Schema, update Update) (*record, error) {
	place := update.Place
	found := slices.DeleteFunc(slices.Clone(s.records[keyOf(schema.TypeName(), update.Identifier)]), func(r *record) bool {
		return r.Place.Region != "" && r.Place.Region != place.Region
	})
	// Learning the account may take a call, so that is done only to tell namesakes apart.
	if len(found) > 1 && slices.ContainsFunc(found, func(r *record) bool { return r.Place.Account != "" }) {
		account := place.Account()
		found = slices.DeleteFunc(found, func(r *record) bool { return account != "" && r.Place.Account != "" && r.Place.Account != account })
	}
	switch {
	case len(found) == 0 && s.isPlan:
		return nil, errors.New("the saved plan does not hold this resource")
	case len(found) == 0:
		return nil, ErrNotRecorded
	case len(found) > 1 && !declareTheSame(schema, found):
		return nil, fmt.Errorf("%s and %s have the same identifier, and nothing shows which of them is in this account; "+
			"a saved plan does if each provider has a constant role_arn or allowed_account_ids", found[0].Name, found[1].Name)
	}
	serves := func(r *record) bool { return r.patch == "" || r.patch == update.Patch }
	return found[max(slices.IndexFunc(found, serves), 0)], nil
}

func declareTheSame(schema *ccpatch.Schema, records []*record) bool {
	first, err := records[0].prior(schema)
	return err == nil && !slices.ContainsFunc(records[1:], func(r *record) bool {
		other, err := r.prior(schema)
		return err != nil || !bytes.Equal(other.Values, first.Values)
	})
}

func (r *record) prior(schema *ccpatch.Schema) (Prior, error) {
	model, err := r.Model(schema)
	if err != nil {
		return Prior{}, fmt.Errorf("%s: %w", r.Name, err)
	}
	if len(model.Unknown) > 0 {
		return Prior{}, fmt.Errorf("some values of %s are encrypted or missing; for Pulumi, export the stack with --show-secrets", r.Name)
	}
	seenRefreshing := r.refresh == ifSeen && r.wasRead
	return Prior{Values: model.Values.JSON(), PredatesRefresh: r.refresh == always || seenRefreshing, Secrets: document.Pointers(model.Sensitive)}, nil
}
