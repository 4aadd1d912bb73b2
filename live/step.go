package live

import (
	"context"
	"slices"
)

// Step is one write of a plan.
type Step struct {
	Kind StepKind `json:"kind"`
	// Target is the name of the resource that is written. A plan that was made from a file has none.
	Target      string `json:"target,omitempty"`
	Description string `json:"description"`
	// ReplacesNodes says that the step moves an EKS node group, which replaces its nodes with no refresh asked for.
	ReplacesNodes bool `json:"replacesNodes,omitempty"`
	// Status is always pending in a plan. An [Outcome] says how far each step got.
	Status StepStatus `json:"status"`

	Work Work `json:"-"`
}

// Work holds the state that a step needs and the state that it leaves. It is never changed once it is planned,
// and its JSON is what a saved plan keeps of it.
type Work interface {
	// Prepare reads, and writes nothing. If the state that the step leaves holds already, it returns nil. If the state
	// that it needs holds, it returns the write that leads from one to the other. Otherwise its error wraps [ErrStale].
	Prepare(ctx context.Context, run *Run) (Write, error)
}

// Write makes a step's change, waits, and reads it back. If it fails with an [UpdateError] that can pass, the step is prepared again.
type Write func(ctx context.Context) error

// Confirmer is a [Work] whose write cannot be made conditional, so that a slower writer may undo it.
type Confirmer interface {
	// Confirm is called after the run's last step. It fails if the state that the step left no longer holds.
	Confirm(ctx context.Context, run *Run) error
}

// StepKind says what a step does. Each handler names its own.
type StepKind string

// StepUpdate sends the plan's patch to Cloud Control. It is the only step of a type that has no steps of its own.
const StepUpdate StepKind = "update"

// StepStatus says how far a step got.
type StepStatus string

// The statuses. A step that failed or was interrupted may have taken effect.
const (
	StepPending     StepStatus = "pending"
	StepDone        StepStatus = "done"
	StepFailed      StepStatus = "failed"
	StepInterrupted StepStatus = "interrupted"
	// StepStale means that someone else has changed what the step would write, so that it wrote nothing.
	StepStale StepStatus = "stale"
	// StepUndone means that the step was done, and then reversed because a later one failed.
	StepUndone StepStatus = "undone"
)

// OwnSteps returns the steps that a type's handler supplied. There are none if the patch is the only write.
func OwnSteps(steps []Step) []Step {
	return slices.DeleteFunc(slices.Clone(steps), func(step Step) bool { return step.Kind == StepUpdate })
}
