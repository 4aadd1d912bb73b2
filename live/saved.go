package live

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/internal/patch"
	"github.com/ccpatch/ccpatch/internal/schema"
)

// SavedPlan is all that a plan needs to be shown, applied and reverted on another machine. It holds real values, secrets
// included. Its JSON is part of the format of package fleet's saved plans, which adds the account, the region and a version.
type SavedPlan struct {
	Identifier    string `json:"identifier"`
	Name          string `json:"name,omitempty"`
	Title         string `json:"title,omitempty"`
	TypeVersionID string `json:"typeVersionId,omitempty"`
	ccpatch.Plan
	Steps              []savedStep   `json:"steps"`
	Effects            []savedEffect `json:"effects,omitempty"`
	Behind             []string      `json:"behind,omitempty"`
	Version            int64         `json:"version,omitempty"`
	Unfinished         bool          `json:"unfinished,omitempty"`
	RollsBackOnFailure bool          `json:"rollsBackOnFailure,omitempty"`
	// Partial and AllowLoss are the request's, which hold for its rollback too. Lossy is the hydration's.
	Partial   bool          `json:"partial,omitempty"`
	AllowLoss []string      `json:"allowLoss,omitempty"`
	Lossy     []string      `json:"lossy,omitempty"`
	Model     *patch.Record `json:"model"`
}

type savedStep struct {
	Step
	Work json.RawMessage `json:"work"`
}

type savedEffect struct {
	Effect
	Masked []ccpatch.Change `json:"maskedChanges"`
}

// Saved returns the plan as it is saved.
func (p *Planned) Saved() (*SavedPlan, error) {
	details := patch.Of(p.Plan)
	if p.State == nil || p.State.Offline || details == nil {
		return nil, errors.New("only a plan that was made by reading the resource from AWS can be saved")
	}
	saved := &SavedPlan{
		Identifier: p.State.Identifier, Name: p.State.Name, Title: p.State.Title, TypeVersionID: p.State.TypeVersionID,
		Plan: *p.Plan, Steps: []savedStep{}, Behind: p.Behind, Version: p.Version, Unfinished: p.Unfinished, RollsBackOnFailure: p.RollsBackOnFailure,
		Partial: p.isPartial, AllowLoss: p.Request.AllowLoss, Lossy: p.State.Hydration.Lossy, Model: details.Record(),
	}
	for _, step := range p.Steps {
		work, err := json.Marshal(step.Work)
		if err != nil {
			return nil, err
		}
		saved.Steps = append(saved.Steps, savedStep{step, work})
	}
	for _, effect := range p.Effects {
		saved.Effects = append(saved.Effects, savedEffect{effect, effect.MaskedChanges})
	}
	return saved, nil
}

// Restore returns a saved plan as it was made, for the type and the role that kind names. It reads nothing but the schema.
func (c *Client) Restore(ctx context.Context, kind Resource, saved *SavedPlan) (*Planned, error) {
	if saved.Identifier == "" || saved.Model == nil {
		return nil, errors.New("it names no resource, or lacks its model")
	}
	kind.Identifier, kind.TypeVersionID = saved.Identifier, saved.TypeVersionID
	s, err := c.Schemas.Schema(ctx, kind.Type, kind.TypeVersionID)
	if err != nil {
		return nil, err
	}
	details, err := saved.Model.Restore(schema.Of(s))
	if err != nil {
		return nil, err
	}
	plan := saved.Plan
	patch.Attach(&plan, details)
	planned := &Planned{
		Plan: &plan, Steps: []Step{}, Behind: saved.Behind, Version: saved.Version, Unfinished: saved.Unfinished, RollsBackOnFailure: saved.RollsBackOnFailure,
		Request: ccpatch.Request{AllowLoss: saved.AllowLoss}, isPartial: saved.Partial, wasSaved: true,
		State: &State{
			Resource: kind, Schema: s, Name: saved.Name, Title: saved.Title, Live: saved.Model.Live,
			Hydration: ccpatch.Hydration{Values: saved.Model.Before, Known: saved.Model.Known, Hidden: saved.Model.Hidden, Lossy: saved.Lossy},
		},
	}
	for _, effect := range saved.Effects {
		effect.MaskedChanges = effect.Masked
		planned.Effects = append(planned.Effects, effect.Effect)
	}
	for _, step := range saved.Steps {
		if step.Step.Work, err = c.restoreWork(kind.Type, &step); err != nil {
			return nil, err
		}
		planned.Steps = append(planned.Steps, step.Step)
	}
	return planned, nil
}

func (c *Client) restoreWork(typeName string, step *savedStep) (work Work, _ error) {
	if step.Kind == StepUpdate {
		work = &updateWork{}
	} else if step.Kind == StepTagging {
		work = &taggingWork{}
	} else if stepper, hasSteps := c.handlers[typeName].(Stepper); hasSteps {
		work = stepper.NewWork(step.Kind)
	}
	if work == nil {
		return nil, fmt.Errorf("it has a step of the kind %q, for which this program has no handler", step.Kind)
	}
	return work, json.Unmarshal(step.Work, work)
}
