package document

import (
	"iter"
	"slices"
	"strconv"
	"strings"
)

// Wildcard is the segment of a pattern that stands for every item or member.
const Wildcard = "*"

// Path names a place in a document: a key or an index for each level.
// One that holds a Wildcard is a pattern.
type Path []string

var (
	escaper   = strings.NewReplacer("~", "~0", "/", "~1")
	unescaper = strings.NewReplacer("~1", "/", "~0", "~")
)

// ParsePointer reads a JSON Pointer (RFC 6901). It tolerates a missing leading slash.
func ParsePointer(pointer string) Path {
	if pointer == "" {
		return Path{}
	}
	path := strings.Split(strings.TrimPrefix(pointer, "/"), "/")
	for i, segment := range path {
		if strings.Contains(segment, "~") {
			path[i] = unescaper.Replace(segment)
		}
	}
	return path
}

// ParsePointers is ParsePointer for each of several.
func ParsePointers(pointers []string) []Path {
	var paths []Path
	for _, pointer := range pointers {
		paths = append(paths, ParsePointer(pointer))
	}
	return paths
}

// Pointers returns each path as a JSON Pointer.
func Pointers(paths []Path) []string {
	var pointers []string
	for _, path := range paths {
		pointers = append(pointers, path.String())
	}
	return pointers
}

// String returns the path as a JSON Pointer.
func (p Path) String() string {
	var pointer strings.Builder
	pointer.Grow(24 * len(p))
	for _, segment := range p {
		pointer.WriteByte('/')
		pointer.WriteString(escaper.Replace(segment))
	}
	return pointer.String()
}

// Child returns a new path that goes on by the given segments.
func (p Path) Child(segments ...string) Path { return slices.Concat(p, segments) }

// Covers reports whether path is at or under the pattern p.
func (p Path) Covers(path Path) bool { return len(path) >= len(p) && p.Overlaps(path) }

// AnyCovers reports whether path is at or under one of the patterns.
func AnyCovers(patterns []Path, path Path) bool {
	return slices.ContainsFunc(patterns, func(pattern Path) bool { return pattern.Covers(path) })
}

// AnyPointerCovers is AnyCovers for patterns that are JSON Pointers.
func AnyPointerCovers(pointers []string, path Path) bool {
	return AnyCovers(ParsePointers(pointers), path)
}

// IsUnder reports whether one JSON Pointer is at or under another. A wildcard is plain text here.
func IsUnder(pointer, ancestor string) bool { return strings.HasPrefix(pointer+"/", ancestor+"/") }

// Pattern returns the path with a wildcard for each index.
func (p Path) Pattern() Path {
	pattern := slices.Clone(p)
	for i, segment := range pattern {
		if _, isIndex := ParseIndex(segment); isIndex {
			pattern[i] = Wildcard
		}
	}
	return pattern
}

// Overlaps reports whether other is at, under or above p. Either may be a pattern.
func (p Path) Overlaps(other Path) bool {
	for i := range min(len(p), len(other)) {
		if p[i] != other[i] && p[i] != Wildcard && other[i] != Wildcard {
			return false
		}
	}
	return true
}

// ParseIndex reads an array index as RFC 6901 spells it: no sign and no leading zero.
func ParseIndex(segment string) (int, bool) {
	if segment == "" || !isDigit(segment[0]) {
		return 0, false
	}
	index, err := strconv.Atoi(segment)
	hasLeadingZero := len(segment) > 1 && segment[0] == '0'
	return index, err == nil && !hasLeadingZero
}

// Child returns the member or item that one segment names, or Absent.
func (v Value) Child(segment string) Value {
	if v.kind != Array {
		return v.Get(segment)
	}
	if index, ok := ParseIndex(segment); ok {
		return v.Index(index)
	}
	return Value{}
}

// Segment returns the segment that names the i-th member or item.
func (v Value) Segment(i int) string {
	if v.kind == Array {
		return strconv.Itoa(i)
	}
	return v.Members()[i].Key
}

// At returns the value at path, or Absent.
func (v Value) At(path Path) Value {
	for _, segment := range path {
		v = v.Child(segment)
	}
	return v
}

// Select yields each value that pattern matches, with its path.
func (v Value) Select(pattern Path) iter.Seq2[Path, Value] {
	return func(yield func(Path, Value) bool) { v.selectFrom(slices.Clone(pattern), pattern, yield) }
}

// selectFrom fills in the wildcards of found as it descends along rest, a suffix of the pattern.
func (v Value) selectFrom(found, rest Path, yield func(Path, Value) bool) bool {
	switch {
	case !v.Exists():
		return true
	case len(rest) == 0:
		return yield(slices.Clone(found), v)
	case rest[0] != Wildcard:
		return v.Child(rest[0]).selectFrom(found, rest[1:], yield)
	}
	for i, member := range v.Members() {
		found[len(found)-len(rest)] = v.Segment(i)
		if !member.Value.selectFrom(found, rest[1:], yield) {
			return false
		}
	}
	return true
}

// SelectJSON returns the JSON of each value that pattern matches, sorted, so that the order of a list does not count.
func (v Value) SelectJSON(pattern Path) []string {
	var texts []string
	for _, selected := range v.Select(pattern) {
		texts = append(texts, string(selected.JSON()))
	}
	slices.Sort(texts)
	return texts
}

// Has reports whether pattern matches any value but null.
func (v Value) Has(pattern Path) bool {
	for _, value := range v.Select(pattern) {
		if value.IsSet() {
			return true
		}
	}
	return false
}

// Count returns the number of values that pattern matches, nulls included.
func (v Value) Count(pattern Path) (n int) {
	for range v.Select(pattern) {
		n++
	}
	return n
}

// Without returns the value with everything that the patterns select removed.
func (v Value) Without(patterns ...Path) Value {
	var selected *PathSet
	for _, pattern := range patterns {
		for path := range v.Select(pattern) {
			selected = selected.With(path)
		}
	}
	return selected.RemoveFrom(v)
}

// WithAt returns the document with the value at path set or, if value is Absent, removed.
// It makes missing objects on the way. In an array it replaces an item, or appends
// one at the index just past the end; any other index leaves the document as it is.
func (v Value) WithAt(path Path, value Value) Value {
	if len(path) == 0 {
		return value
	}
	old := v.Child(path[0])
	if !old.Exists() && !value.Exists() {
		return v
	}
	child := old.WithAt(path[1:], value)
	if v.kind != Array {
		return v.With(path[0], child)
	}
	index, ok := ParseIndex(path[0])
	if !ok || index > v.Len() {
		return v
	}
	var item []Member
	if child.Exists() {
		item = []Member{{Value: child}}
	}
	return newContainer(Array, slices.Concat(v.Members()[:index], item, v.Members()[min(index+1, v.Len()):]))
}

// CutAfterItems splits a pattern after its last wildcard. With no wildcard, items is empty and so selects the whole model.
func (p Path) CutAfterItems() (items, inside Path) {
	end := len(p)
	for end > 0 && p[end-1] != Wildcard {
		end--
	}
	return p[:end], p[end:]
}
