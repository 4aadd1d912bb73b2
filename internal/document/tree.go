package document

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/tidwall/gjson"
)

// builder makes the tree of text that gjson has validated, in one pass.
// Descending with gjson itself would scan a value once for each of its ancestors.
type builder struct {
	text string
	at   int
	// escape is the index of the next backslash, or len(text).
	escape int
	// nodes holds the finished containers' members, and open those of the containers still being read.
	// Neither holds a pointer, so they cost the garbage collector nothing, and are used again.
	nodes, open []node
	// filled counts the containers that have members.
	filled int
	// unescaped holds the strings that are no slice of text.
	unescaped []string
}

// span is a part of the text or, if start is negative, unescaped[^start].
type span struct{ start, end int32 }

// node is a Member by positions. Its members are nodes[first:first+count].
type node struct {
	// order is the key's first bytes, which decide most comparisons.
	order        uint64
	key, text    span
	first, count int32
	kind         Kind
}

var builders = sync.Pool{New: func() any { return new(builder) }}

func buildTree(text string) (Value, error) {
	b, _ := builders.Get().(*builder)
	*b = builder{text: text, escape: -1, nodes: b.nodes[:0], open: append(b.open[:0], node{})}
	defer func() {
		b.text, b.unescaped = "", nil
		builders.Put(b)
	}()
	if duplicate := b.value(0); duplicate != nil {
		slices.Reverse(duplicate)
		return Value{}, fmt.Errorf("duplicate key at %s", duplicate)
	}
	// The root is the last node, as every container comes after its members.
	b.nodes = append(b.nodes, b.open[0])
	members, lists := make([]Member, len(b.nodes)), make([][]Member, b.filled)
	for i := range b.nodes {
		n, m := &b.nodes[i], &members[i]
		m.Key, m.Value.text, m.Value.kind = b.string(n.key), b.string(n.text), n.kind
		if n.count > 0 {
			lists[0] = members[n.first:][:n.count:n.count]
			m.Value.members, m.Value.count, lists = &lists[0], n.count, lists[1:]
		}
	}
	return members[len(members)-1].Value, nil
}

func (b *builder) string(s span) string {
	if s.start < 0 {
		return b.unescaped[^s.start]
	}
	return b.text[s.start:s.end]
}

// next skips space and separators, and returns the byte that follows.
func (b *builder) next() byte {
	for text, at := b.text, b.at; ; at++ {
		if c := text[at]; c > ' ' && c != ',' && c != ':' {
			b.at = at
			return c
		}
	}
}

// scalar reads the next value if it is one, and otherwise returns the kind of container that starts.
func (b *builder) scalar() (kind Kind, _ span) {
	switch b.next() {
	case '"':
		return String, b.quoted()
	case '{':
		return Object, span{}
	case '[':
		return Array, span{}
	case 'n':
		kind = Null
	case 't', 'f':
		kind = Bool
	default:
		kind = Number
	}
	text, start, end := b.text, b.at, b.at
	for end < len(text) && text[end] > ' ' && text[end] != ',' && text[end] != '}' && text[end] != ']' {
		end++
	}
	b.at = end
	return kind, span{int32(start), int32(end)}
}

func (b *builder) quoted() span {
	start := b.at + 1
	end := start + strings.IndexByte(b.text[start:], '"')
	if b.escape < start {
		b.escape = start + strings.IndexByte(b.text[start:], '\\')
		if b.escape < start {
			b.escape = len(b.text)
		}
	}
	b.at = end + 1
	if end < b.escape {
		return span{int32(start), int32(end)}
	}
	b.at = closingQuote(b.text, start-1) + 1
	b.unescaped = append(b.unescaped, gjson.Parse(b.text[start-1:b.at]).Str)
	return span{start: ^int32(len(b.unescaped) - 1)}
}

// value reads the next value into open[at]. It returns the path of any duplicate key, innermost segment first.
func (b *builder) value(at int) (duplicate Path) {
	kind, text := b.scalar()
	b.open[at].kind, b.open[at].text = kind, text
	if kind < Array {
		return nil
	}
	start, base := b.at, len(b.open)
	b.at++
	for c := b.next(); c != '}' && c != ']'; c = b.next() {
		var key span
		if kind == Object {
			key = b.quoted()
		}
		member := len(b.open)
		// Filling the node in place is faster than appending a filled one.
		b.open = append(withRoom(b.open, 1), node{})
		b.open[member].key, b.open[member].order = key, order(b.string(key))
		duplicate = b.value(member)
		if duplicate != nil && kind == Array {
			return append(duplicate, strconv.Itoa(member-base))
		} else if duplicate != nil {
			return append(duplicate, b.string(key))
		}
	}
	b.at++
	n, members := &b.open[at], b.open[base:]
	if kind == Object {
		duplicate = b.sort(members)
	}
	n.text, n.first, n.count = span{int32(start), int32(b.at)}, int32(len(b.nodes)), int32(len(members))
	b.nodes, b.open = append(withRoom(b.nodes, len(members)), members...), b.open[:base]
	b.filled += min(len(members), 1)
	return duplicate
}

// withRoom doubles a slice that is too full. Append grows a long one by a quarter, and so allocates five times its length in all.
func withRoom(nodes []node, more int) []node {
	if len(nodes)+more > cap(nodes) {
		return append(make([]node, 0, 2*len(nodes)+more), nodes...)
	}
	return nodes
}

// sort puts an object's members in key order, and returns the path of any duplicate.
func (b *builder) sort(members []node) Path {
	// Nearly all objects are small enough that calling a comparison would cost more than it saves.
	const small = 32
	before := func(x, y *node) bool {
		if x.order != y.order {
			return x.order < y.order
		}
		return b.string(x.key) < b.string(y.key)
	}
	if len(members) > small {
		slices.SortFunc(members, func(x, y node) int { return strings.Compare(b.string(x.key), b.string(y.key)) })
	}
	for i := 1; i < len(members); i++ {
		member, at := members[i], i
		for ; at > 0 && before(&member, &members[at-1]); at-- {
			members[at] = members[at-1]
		}
		members[at] = member
		if at > 0 && !before(&members[at-1], &member) {
			return Path{b.string(member.key)}
		}
	}
	return nil
}

// order returns a key's first eight bytes as a number. Keys whose numbers differ sort as those do.
func order(key string) uint64 {
	if len(key) >= 8 {
		return binary.BigEndian.Uint64([]byte(key[:8]))
	}
	var first uint64
	for i := range len(key) {
		first |= uint64(key[i]) << (56 - 8*i)
	}
	return first
}
