package document

import "sync"

// Arena lends its memory to the values that it parses, for work that ends with nothing but texts and bytes.
// A nil Arena lends nothing, so its values last.
type Arena struct {
	members []Member
	lists   [][]Member
}

var arenas = sync.Pool{New: func() any { return new(Arena) }}

// NewArena returns an arena for one goroutine.
func NewArena() *Arena {
	arena, _ := arenas.Get().(*Arena)
	return arena
}

// Release ends the life of the arena, of every container that it parsed, and of any value built from one.
// Keys, texts and what JSON returned stay valid.
func (a *Arena) Release() {
	clear(a.members)
	clear(a.lists)
	a.members, a.lists = a.members[:0], a.lists[:0]
	arenas.Put(a)
}

// take returns zeroed room for one tree.
func (a *Arena) take(members, lists int) ([]Member, [][]Member) {
	if a == nil {
		return make([]Member, members), make([][]Member, lists)
	}
	return extend(&a.members, members), extend(&a.lists, lists)
}

// extend returns the next n elements of a block.
func extend[Element any](block *[]Element, n int) []Element {
	if len(*block)+n > cap(*block) {
		// The full block stays with the values in it. The arena's next use finds room for both.
		*block = make([]Element, 0, cap(*block)+n)
	}
	*block = (*block)[:len(*block)+n]
	return (*block)[len(*block)-n:]
}
