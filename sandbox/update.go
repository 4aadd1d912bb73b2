package sandbox

import (
	"maps"
	"reflect"
	"slices"
	"strings"
)

// desiredState patches a read and makes Cloud Control's synchronous checks on the result.
func (s *resourceSchema) desiredState(read object, steps []step, opts Options) (object, error) {
	// At the pointer itself, AWS names the write-only property. Below it, reports differ.
	if err := s.checkWriteOnly(steps, opts.WriteOnlyCheckFirst); err != nil {
		return nil, err
	}
	desired, err := applyPatch(read, steps)
	if err != nil {
		return nil, err
	}
	if err := s.checkWriteOnly(steps, true); err != nil {
		return nil, err
	}
	if changed := listPointers("/properties", s.readOnly, func(p pointer) bool {
		return touches(steps, p, opts.RefuseReadOnlyTest) || readOnlyChanged(p, read, desired)
	}); changed != "" {
		return nil, invalidPatch("Invalid patch update: readOnlyProperties [%s] cannot be updated", changed)
	}
	if changed := listPointers("/properties", s.createOnly, func(p pointer) bool {
		return !maps.Equal(tally(p.find(read)), tally(p.find(desired)))
	}); changed != "" {
		return nil, refuse("NotUpdatableException", "Invalid patch update: createOnlyProperties [%s] cannot be updated", changed)
	}
	return desired, s.validate(desired, read, opts.TolerateReadFaults)
}

func (s *resourceSchema) checkWriteOnly(steps []step, below bool) error {
	misused := listPointers("", s.writeOnly, func(p pointer) bool {
		return slices.ContainsFunc(steps, func(st step) bool {
			if !p.covers(st.path) {
				return false
			}
			if len(st.path) == len(p) {
				return st.op != "add"
			}
			// A few schemas declare a pointer below another, and each takes add.
			addsInnerPointer := st.op == "add" && s.declaresWriteOnly(st.path)
			return below && !addsInnerPointer
		})
	})
	if misused != "" {
		return invalidPatch("Invalid patch update: writeOnlyProperties [%s] can only be updated using 'add' operation", misused)
	}
	return nil
}

func (s *resourceSchema) declaresWriteOnly(path pointer) bool {
	return slices.ContainsFunc(s.writeOnly, func(p pointer) bool { return len(p) == len(path) && p.covers(path) })
}

func listPointers(prefix string, pointers []pointer, offends func(pointer) bool) string {
	var names []string
	for _, p := range pointers {
		if name := prefix + p.String(); offends(p) && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return strings.Join(names, ", ")
}

func touches(steps []step, p pointer, countTests bool) bool {
	return slices.ContainsFunc(steps, func(s step) bool {
		counts := countTests || s.op != "test"
		return counts && p.covers(s.path)
	})
}

// readOnlyChanged lets an array item go, and its read-only members with it. It catches a value that
// the read lacks, and an item that stays without its value.
func readOnlyChanged(p pointer, read, desired object) bool {
	if !slices.Contains(p, "*") {
		return !reflect.DeepEqual(p.find(read), p.find(desired))
	}
	before := tally(p.find(read))
	for value := range tally(p.find(desired)) {
		if before[value] == 0 {
			return true
		}
	}
	holdersBefore, holdersAfter := tally(p.parent().find(read)), tally(p.parent().find(desired))
	for _, holder := range p.parent().objects(read) {
		stripped := maps.Clone(holder)
		delete(stripped, p.last())
		if key := string(encodeJSON(stripped)); len(stripped) < len(holder) && holdersAfter[key] > holdersBefore[key] {
			return true
		}
	}
	return false
}

// tally counts values by their JSON text.
func tally(values []any) map[string]int {
	counts := make(map[string]int, len(values))
	for _, value := range values {
		counts[string(encodeJSON(value))]++
	}
	return counts
}
