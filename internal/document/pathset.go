package document

import "strconv"

// PathSet is a set of exact paths, held as a tree so that a walk can follow it step by step.
// A nil PathSet is empty. A path in the set stands for everything under it too.
type PathSet struct {
	below map[string]*PathSet
	ends  bool
}

// With adds a path and returns the set, which is new if s is nil.
func (s *PathSet) With(path Path) *PathSet {
	if s == nil {
		s = &PathSet{}
	}
	if len(path) == 0 {
		s.ends = true
		return s
	}
	return s.WithChild(path[0], s.below[path[0]].With(path[1:]))
}

// WithChild sets the paths under one segment and returns the set, which is new if s is nil.
func (s *PathSet) WithChild(segment string, child *PathSet) *PathSet {
	if child == nil {
		return s
	}
	if s == nil {
		s = &PathSet{}
	}
	if s.below == nil {
		s.below = map[string]*PathSet{}
	}
	s.below[segment] = child
	return s
}

// IsAll reports whether the set holds the place that the walk has reached.
func (s *PathSet) IsAll() bool { return s != nil && s.ends }

// Child returns what the set holds under one segment.
func (s *PathSet) Child(segment string) *PathSet {
	if s == nil || s.ends {
		return s
	}
	return s.below[segment]
}

// Item is Child for the item with an index.
func (s *PathSet) Item(index int) *PathSet {
	if s == nil || s.ends {
		return s
	}
	return s.below[strconv.Itoa(index)]
}

// At returns what the set holds under a path. It is nil unless the set has a path at, above or under that one.
func (s *PathSet) At(path Path) *PathSet {
	for _, segment := range path {
		s = s.Child(segment)
	}
	return s
}

// RemoveFrom returns the value without what the set holds.
func (s *PathSet) RemoveFrom(value Value) Value {
	switch {
	case s == nil:
		return value
	case s.ends:
		return Value{}
	}
	return value.Map(func(i int, _ string, member Value) Value { return s.below[value.Segment(i)].RemoveFrom(member) })
}
