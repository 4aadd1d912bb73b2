package patch

import (
	"encoding/json"
	"errors"

	"github.com/ccpatch/ccpatch/internal/compare"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/schema"
)

// Record is what a saved plan keeps of the planner's result: enough to mask, apply, verify and undo it without planning again.
// Its JSON is part of the saved plan's format.
type Record struct {
	Live    json.RawMessage   `json:"live"`
	Before  json.RawMessage   `json:"before"`
	After   json.RawMessage   `json:"after"`
	Known   []string          `json:"known,omitempty"`
	Hidden  []string          `json:"hidden,omitempty"`
	Aliases map[string]string `json:"aliases,omitempty"`
	Account string            `json:"account,omitempty"`
	Region  string            `json:"region,omitempty"`
	Changes []recordedChange  `json:"changes"`
}

type recordedChange struct {
	Path       string          `json:"path"`
	From       string          `json:"from,omitempty"`
	Before     json.RawMessage `json:"before,omitempty"`
	After      json.RawMessage `json:"after,omitempty"`
	Unreadable bool            `json:"unreadable,omitempty"`
	Implied    bool            `json:"implied,omitempty"`
}

// Record returns the plan as it is saved.
func (plan *Plan) Record() *Record {
	record := &Record{
		Live: plan.Live.JSON(), Before: plan.Current.JSON(), After: plan.Target.JSON(),
		Known: document.Pointers(plan.Known), Hidden: document.Pointers(plan.Hidden),
		Aliases: plan.Aliases, Account: plan.Account, Region: plan.Region,
	}
	for _, c := range plan.Changes {
		record.Changes = append(record.Changes, recordedChange{c.Path.String(), c.From.String(), c.Before.JSON(), c.After.JSON(), c.Unreadable, c.Implied})
	}
	return record
}

// Restore returns the plan that was saved. It has no comparison, operations or findings.
func (r *Record) Restore(s *schema.Schema) (*Plan, error) {
	var errs []error
	parse := func(data json.RawMessage) (value document.Value) {
		if len(data) > 0 {
			var err error
			value, err = document.Parse(data)
			errs = append(errs, err)
		}
		return value
	}
	plan := &Plan{Current: parse(r.Before), Target: parse(r.After)}
	plan.Resource = &compare.Resource{
		Schema: s.For(plan.Target, plan.Current), Live: parse(r.Live), Hydrated: plan.Current,
		Known: document.ParsePointers(r.Known), Hidden: document.ParsePointers(r.Hidden),
		Aliases: r.Aliases, Account: r.Account, Region: r.Region,
	}
	for _, c := range r.Changes {
		path := document.ParsePointer(c.Path)
		if len(path) == 0 {
			return nil, errors.New("a change has no path")
		}
		plan.Changes = append(plan.Changes, Change{
			Path: path, From: document.ParsePointer(c.From), Before: parse(c.Before), After: parse(c.After), Unreadable: c.Unreadable, Implied: c.Implied,
		})
	}
	return plan, errors.Join(errs...)
}
