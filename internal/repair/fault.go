package repair

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ccpatch/ccpatch/codes"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/finding"
	"github.com/ccpatch/ccpatch/internal/patch"
	"github.com/ccpatch/ccpatch/internal/schema"
)

// faults returns what is wrong with the model that AWS would hand to the update handler.
func (r *repairer) faults(plan *patch.Plan, patched document.Value, verdicts []Verdict) []finding.Finding {
	if len(r.Patch) == 0 {
		return []finding.Finding{warning(codes.EmptyPatch, nil, "The patch is empty. Cloud Control accepts it, but users report that the request then stays PENDING.", "Do not send the update.")}
	}
	// A value that a refused operation aims at is that operation's fault already.
	var failed []document.Path
	for i, verdict := range verdicts {
		if verdict.Outcome != Accepted {
			failed = append(failed, r.Patch[i].targets()...)
		}
	}
	faults := r.violations(plan, patched)
	for _, pattern := range r.Schema.Losable() {
		required := slices.ContainsFunc(faults, func(f finding.Finding) bool { return f.Path == pattern.String() })
		isLeftOut := patched.Count(pattern) < min(r.base.Count(pattern), plan.Target.Count(pattern))
		if isLeftOut && !required && !slices.ContainsFunc(failed, pattern.Overlaps) {
			faults = append(faults, warning(codes.Omitted, pattern, "This write-only value is set, but the patch leaves it out, so the update may remove it without saying so.", "Add the value to the patch."))
		}
	}
	faults = slices.Concat(faults, r.wiped(plan, patched), r.sentAgain(plan, patched))
	for _, member := range patched.Members() {
		path := document.Path{member.Key}
		if slices.ContainsFunc(r.Patch, func(op Operation) bool { return slices.ContainsFunc(op.targets(), path.Overlaps) }) {
			faults = appendConflicts(faults, r.Schema.Root().Member(member.Key), path, member.Value, plan.Target.Get(member.Key))
		}
	}
	faults = r.appendShortfalls(faults, plan, patched)
	return slices.DeleteFunc(faults, func(f finding.Finding) bool {
		return f.Code == codes.Invalid && slices.ContainsFunc(failed, document.ParsePointer(f.Path).Overlaps)
	})
}

// wiped returns the settings that the plan keeps, and that the patch would drop by sending a write-only value whole.
func (r *repairer) wiped(plan *patch.Plan, patched document.Value) (faults []finding.Finding) {
	if plan.Action == patch.Blocked {
		return nil
	}
	for _, pattern := range r.Schema.Stateful() {
		for _, path := range appendMissing(nil, pattern, r.base.At(pattern), patched.At(pattern)) {
			if plan.Target.Has(path) {
				faults = append(faults, warning(codes.Dropped, path,
					"This setting was never declared, and the patch replaces the write-only value that holds it, so AWS would remove it.", ""))
			}
		}
	}
	return faults
}

// violations returns how the patched model breaks the schema where the plan's target does not.
// The planner's findings cover those that the target has too.
func (r *repairer) violations(plan *patch.Plan, patched document.Value) []finding.Finding {
	violations, _ := r.Schema.Validate(patched)
	if len(violations) == 0 {
		return nil
	}
	inTarget := map[string]bool{}
	remaining, _ := r.Schema.Validate(plan.Target)
	for _, violation := range remaining {
		inTarget[violation.Path.String()+violation.Message] = true
	}
	var faults []finding.Finding
	for _, violation := range violations {
		path := violation.Path
		if violation.Unsure || inTarget[path.String()+violation.Message] {
			continue
		}
		message := `After the patch, AWS would answer "Model validation failed": ` + violation.Message
		if violation.Keyword == schema.KeywordRequired && len(path) > 0 {
			message = fmt.Sprintf("This property is required, but it is missing after the patch, so AWS would answer: Model validation failed (#%s: required key [%s] not found).",
				path[:len(path)-1], path[len(path)-1])
		}
		faults = append(faults, *refuse(codes.Invalid, path, message, ""))
	}
	return faults
}

// appendConflicts adds what update handlers fail on: two spellings of one thing, and AWS's own tags left out.
func appendConflicts(faults []finding.Finding, n *schema.Node, path document.Path, patched, target document.Value) []finding.Finding {
	for _, rule := range n.Rules() {
		if rule.Kind != schema.KindExclusive {
			continue
		}
		if set := slices.DeleteFunc(slices.Clone(rule.Members), func(key string) bool { return !patched.Get(key).IsSet() }); len(set) > 1 {
			faults = append(faults, warning(codes.Exclusive, path,
				"Cloud Control returns both "+strings.Join(set, " and ")+", but an update accepts only one. The patch keeps both, so the update can fail after it starts.",
				"Remove one of them in the patch."))
		}
	}
	if systemTags(n, patched) < systemTags(n, target) {
		faults = append(faults, warning(codes.Omitted, path, "The patch removes tags that start with aws:. They belong to AWS, and some updates fail without them.", "Keep those tags in the list."))
	}
	for i, member := range patched.Members() {
		if segment := patched.Segment(i); member.Value.IsContainer() {
			faults = appendConflicts(faults, n.Inside(patched, member.Key), append(path, segment), member.Value, target.Child(segment))
		}
	}
	return faults
}

func systemTags(n *schema.Node, tags document.Value) (count int) {
	for _, tag := range tags.Members() {
		if n.IsSystemTagIn(tag) {
			count++
		}
	}
	return count
}

// Sound reports whether AWS would take the given patch as it is, and do what it says and no more.
func (r *Result) Sound() bool {
	matters := func(f finding.Finding) bool { return f.Severity != finding.Info }
	return !slices.ContainsFunc(r.Faults, matters) && !slices.ContainsFunc(r.Findings, r.isHarm) &&
		!slices.ContainsFunc(r.Verdicts, func(v Verdict) bool { return v.Outcome != Accepted })
}

// isHarm reports whether a finding of the plan tells of something that the patch's author would not want, with or without a repair.
func (r *Result) isHarm(f finding.Finding) bool {
	switch f.Code {
	case codes.Dropped, codes.WouldLose, codes.Lossy:
		return true
	case codes.NotRemovable, codes.ChangeIgnored:
		return f.Severity != finding.Info
	case codes.Effect:
		// A warning is about a value that acts although it may not have changed, as a password does.
		n := r.Schema.At(document.ParsePointer(f.Path))
		isHarmlessRepeat := n.Sending().Risk == schema.NoRisk && !n.Is(schema.SentIfChanged)
		return f.Severity != finding.Info && n.Sending().Policy != schema.SendOption && !isHarmlessRepeat
	}
	return f.Severity == finding.Error
}
