package compare

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/schema"
)

const (
	// shallow is how deep the first fingerprints look. Going no deeper where that
	// tells the items apart keeps the work on nested lists linear.
	shallow = 4
	// maxSharers is how many items may share a leaf that still counts as a likeness.
	maxSharers = 32
	// maxCandidates is how many partners are considered for each item.
	maxCandidates = 4
)

// Pair returns, for each item of want, the index of the item of have that it most likely is, or NoIndex.
// Items with different keys are never paired. For any others this is only a proposal.
func Pair(list *schema.Node, want, have document.Value) []int {
	return pairOnce(list, list.ItemKey(want), want, have).partner
}

func pairOnce(list *schema.Node, key schema.ItemKey, want, have document.Value) *pairing {
	wanted, held := want.Slice(), have.Slice()
	g := newPairing(list, key, wanted, held).pairExactly().pairLoosely()
	for i, j := range g.partner {
		if j != NoIndex && key.Of(wanted[i]) != key.Of(held[j]) && key.Of(wanted[i]) != "" && key.Of(held[j]) != "" {
			g.partner[i] = NoIndex
		}
	}
	return g
}

// pairing finds partners in rounds, from the surest evidence to the weakest.
// Each round uses hashes, so the work is linear in the size of the lists.
type pairing struct {
	list, item *schema.Node
	key        schema.ItemKey
	want, have []document.Value
	partner    []int
	// wantLeft and haveLeft are the indexes that are still unpaired, in order.
	wantLeft, haveLeft []int
	taken              []bool
	// tied lists the wanted items for which another pairing is just as likely.
	tied []int
}

// newPairing starts with the items that are plainly equal and stand at the same index.
func newPairing(list *schema.Node, key schema.ItemKey, want, have []document.Value) *pairing {
	g := &pairing{list: list, item: list.Item(), key: key, want: want, have: have, partner: make([]int, len(want)), taken: make([]bool, len(have))}
	for i := range want {
		g.partner[i] = NoIndex
		if i < len(have) && document.Same(want[i], have[i]) {
			g.join(i, i)
		} else {
			g.wantLeft = append(g.wantLeft, i)
		}
	}
	for j, taken := range g.taken {
		if !taken {
			g.haveLeft = append(g.haveLeft, j)
		}
	}
	return g
}

// pairExactly pairs the items that have the same key, or the same values.
func (g *pairing) pairExactly() *pairing {
	if len(g.key) > 0 && g.undecided() {
		g.pairByHash(true, func(item document.Value) uint64 {
			if key := g.key.Of(item); key != "" {
				return hashText(hashSeed, key)
			}
			return 0
		})
	}
	if g.undecided() {
		g.pairByHash(g.want[g.wantLeft[0]].IsContainer(), g.fingerprint(shallow))
	}
	for _, depth := range []int{shallow, document.MaxDepth} {
		if g.undecided() && g.want[g.wantLeft[0]].IsContainer() {
			g.pairByHash(depth == shallow, g.declaredFingerprint(depth))
		}
	}
	return g
}

// pairLoosely pairs as many of the other items as it can.
func (g *pairing) pairLoosely() *pairing {
	if g.undecided() {
		// What shows by itself that AWS put it there is no respelling of another item.
		g.haveLeft = slices.DeleteFunc(g.haveLeft, func(j int) bool {
			return g.list.IsSystemTagIn(document.Member{Value: g.have[j]}) || g.list.IsAddedByService(g.have[j])
		})
		g.pairByLikeness()
	}
	for k := range min(len(g.wantLeft), len(g.haveLeft)) {
		g.join(g.wantLeft[k], g.haveLeft[k])
		if g.undecided() {
			g.tied = append(g.tied, g.wantLeft[k])
		}
	}
	return g
}

// pairRestExactly seeks some items of another list among those that have no partner yet. It returns an index for each, or nothing.
func (g *pairing) pairRestExactly(list document.Value, indexes []int) []int {
	// The last item on each side is the other's partner in any case.
	areTheLast := len(g.wantLeft) == 1 && len(g.haveLeft) == 1 && slices.Equal(indexes, g.wantLeft)
	if len(indexes) == 0 || len(g.haveLeft) == 0 || areTheLast {
		return nil
	}
	rest := &pairing{item: g.item, have: g.have, taken: g.taken, haveLeft: slices.Clone(g.haveLeft)}
	for i, index := range indexes {
		rest.want, rest.wantLeft, rest.partner = append(rest.want, list.Index(index)), append(rest.wantLeft, i), append(rest.partner, NoIndex)
	}
	rest.pairByHash(false, rest.declaredFingerprint(document.MaxDepth))
	g.dropPaired()
	return rest.partner
}

// undecided reports whether there is still a choice to make. One item on each side leaves none.
func (g *pairing) undecided() bool {
	return len(g.wantLeft) > 0 && len(g.haveLeft) > 0 && len(g.wantLeft)+len(g.haveLeft) > 2
}

func (g *pairing) join(i, j int) { g.partner[i], g.taken[j] = j, true }

func (g *pairing) dropPaired() {
	g.wantLeft = slices.DeleteFunc(g.wantLeft, func(i int) bool { return g.partner[i] != NoIndex })
	g.haveLeft = slices.DeleteFunc(g.haveLeft, func(j int) bool { return g.taken[j] })
}

// pairByHash pairs items with the same non-zero hash, in order, or only where each side has just one.
func (g *pairing) pairByHash(onlyUnique bool, hash func(document.Value) uint64) {
	// A bucket chains its current items through next, from first on; an index is stored plus one.
	type bucket struct{ first, wants, haves int32 }
	buckets := make(map[uint64]bucket, len(g.haveLeft))
	next := make([]int32, len(g.have))
	for _, j := range slices.Backward(g.haveLeft) {
		key := hash(g.have[j])
		b := buckets[key]
		next[j], buckets[key] = b.first, bucket{first: int32(j) + 1, haves: b.haves + 1}
	}
	delete(buckets, 0)
	keys := make([]uint64, len(g.wantLeft))
	for k, i := range g.wantLeft {
		keys[k] = hash(g.want[i])
		if b, found := buckets[keys[k]]; found && onlyUnique {
			b.wants++
			buckets[keys[k]] = b
		}
	}
	for k, i := range g.wantLeft {
		b := buckets[keys[k]]
		isUnique := b.wants == 1 && b.haves == 1
		mayJoin := isUnique || !onlyUnique
		if mayJoin && b.first > 0 {
			g.join(i, int(b.first)-1)
			b.first = next[b.first-1]
			buckets[keys[k]] = b
		}
	}
	g.dropPaired()
}

// fingerprint returns a hash of an item's leaves, down to a depth, that ignores all order.
func (g *pairing) fingerprint(depth int) func(document.Value) uint64 {
	return func(item document.Value) (sum uint64) {
		eachLeaf(g.item, item, hashSeed, depth, func(place uint64, text string) { sum += hashText(place, text) })
		return sum
	}
}

// declaredFingerprint is fingerprint without the places that no wanted item fills, since the service may fill them.
func (g *pairing) declaredFingerprint(depth int) func(document.Value) uint64 {
	declared := map[uint64]bool{}
	for _, i := range g.wantLeft {
		eachLeaf(g.item, g.want[i], hashSeed, depth, func(place uint64, _ string) { declared[place] = true })
	}
	return func(item document.Value) (sum uint64) {
		eachLeaf(g.item, item, hashSeed, depth, func(place uint64, text string) {
			if declared[place] {
				sum += hashText(place, text)
			}
		})
		return sum
	}
}

// pairByLikeness pairs the items that share the most leaves, however those are spelt.
func (g *pairing) pairByLikeness() {
	sharers := map[uint64][]int{}
	for _, j := range g.haveLeft {
		for _, token := range g.tokens(g.have[j]) {
			sharers[token] = append(sharers[token], j)
		}
	}
	type candidate struct{ want, have, missing, shared int }
	closer := func(a, b candidate) int {
		return cmp.Or(a.missing-b.missing, b.shared-a.shared, max(a.want-a.have, a.have-a.want)-max(b.want-b.have, b.have-b.want), a.want-b.want, a.have-b.have)
	}
	var candidates []candidate
	shared := map[int]int{}
	for _, i := range g.wantLeft {
		clear(shared)
		tokens, first := g.tokens(g.want[i]), len(candidates)
		for _, token := range tokens {
			if items := sharers[token]; len(items) <= maxSharers {
				for _, j := range items {
					shared[j]++
				}
			}
		}
		for j, count := range shared {
			candidates = append(candidates, candidate{i, j, len(tokens) - count, count})
		}
		slices.SortFunc(candidates[first:], closer)
		candidates = candidates[:min(len(candidates), first+maxCandidates)]
	}
	slices.SortFunc(candidates, closer)
	// rivals counts the candidates that are equally close for one wanted item, and for one current item.
	rivals := map[candidate]int{}
	forWant := func(c candidate) candidate { c.have = NoIndex; return c }
	forHave := func(c candidate) candidate { c.want = NoIndex; return c }
	for _, c := range candidates {
		rivals[forWant(c)]++
		rivals[forHave(c)]++
	}
	for _, c := range candidates {
		if g.partner[c.want] != NoIndex || g.taken[c.have] {
			continue
		}
		if g.join(c.want, c.have); rivals[forWant(c)] > 1 || rivals[forHave(c)] > 1 {
			g.tied = append(g.tied, c.want)
		}
	}
	g.dropPaired()
}

// tokens returns a hash for each distinct leaf, whatever its letter case and any ARN or prefix before a name.
func (g *pairing) tokens(item document.Value) []uint64 {
	var tokens []uint64
	eachLeaf(g.item, item, hashSeed, document.MaxDepth, func(place uint64, text string) {
		text = strings.TrimRight(text, ".:/*")
		tokens = append(tokens, hashText(place, strings.ToLower(text[strings.LastIndexAny(text, ":/")+1:])))
	})
	slices.Sort(tokens)
	return slices.Compact(tokens)
}

// eachLeaf visits the scalars and empty objects that both a declaration and a read can hold.
// Their place is a hash of the keys that lead to them.
func eachLeaf(n *schema.Node, value document.Value, place uint64, depth int, visit func(place uint64, text string)) {
	switch {
	case value.Kind() == document.Number:
		visit(place, document.CanonicalNumber(value.Text()))
	case value.IsScalar(), value.Kind() == document.Object && value.Len() == 0:
		visit(place, respell(n, value.Text(), nil))
	case depth > 0:
		for _, member := range value.Members() {
			if child := n.Inside(value, member.Key); !child.Is(schema.ReadOnly | schema.OutermostWriteOnly) {
				eachLeaf(child, member.Value, hashText(place, member.Key), depth-1, visit)
			}
		}
	}
}

const hashSeed = 14695981039346656037

// hashText is FNV-1a continued from seed, with a last mix so that sums of hashes do not cancel.
func hashText(seed uint64, text string) uint64 {
	const prime = 1099511628211
	for i := range len(text) {
		seed = (seed ^ uint64(text[i])) * prime
	}
	seed = (seed ^ seed>>31) * 0x9e3779b97f4a7c15
	return seed ^ seed>>29
}
