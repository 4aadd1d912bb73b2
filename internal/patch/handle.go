package patch

// Handle lets the public ccpatch.Plan carry the planner's own result, which only this module can take out again.
type Handle struct{ plan *Plan }

func (h *Handle) slot() **Plan { return &h.plan }

type holder interface{ slot() **Plan }

// Of returns the planner's result inside a *ccpatch.Plan. It is nil for a plan without its details. The caller must not change it.
func Of(public holder) *Plan { return *public.slot() }

// Attach puts a result inside a *ccpatch.Plan that is still being made.
func Attach(public holder, plan *Plan) { *public.slot() = plan }
