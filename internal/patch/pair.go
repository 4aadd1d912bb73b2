package patch

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/schema"
)

const (
	unpaired = -1
	// shallow is how deep the first fingerprint looks. Going no deeper where that
	// tells the items apart keeps the work on nested lists linear.
	shallow = 4
	// maxSharers is how many items may share a leaf that still counts as a likeness.
	maxSharers = 32
	// maxCandidates is how many partners are considered for each item.
	maxCandidates = 4
)

// pairing finds for each declared item the current item that it most likely is.
// It only proposes: merging the two decides whether they differ.
type pairing struct {
	item    *schema.Node
	want    document.Value
	have    document.Value
	partner []int
	// wantLeft and haveLeft are the indexes that are still unpaired, in order.
	wantLeft, haveLeft []int
	taken              []bool
}

// pairItems returns the index in have of each item of want, or unpaired.
// Each round uses hashes, so the work is linear in the size of the lists.
func pairItems(n *schema.Node, want, have document.Value, identity []string) []int {
	indexes := make([]int, 2*want.Len()+have.Len())
	g := pairing{
		item: n.Item(), want: want, have: have, taken: make([]bool, have.Len()),
		partner: indexes[:want.Len()], wantLeft: indexes[want.Len():][:0:want.Len()], haveLeft: indexes[2*want.Len():][:0],
	}
	for i, item := range want.Items() {
		g.partner[i] = unpaired
		if document.Same(item, have.Index(i)) {
			g.join(i, i)
		} else {
			g.wantLeft = append(g.wantLeft, i)
		}
	}
	declaresOthersItems := hasOthersItems(n, want)
	for j, item := range have.Items() {
		mayPair := declaresOthersItems || !isOthersItem(n, item)
		if !g.taken[j] && mayPair {
			g.haveLeft = append(g.haveLeft, j)
		}
	}
	if len(identity) > 0 && g.undecided() {
		g.pairByHash(true, func(item document.Value) uint64 { return identityOf(item, identity) })
	}
	for _, depth := range []int{shallow, document.MaxDepth} {
		if g.undecided() {
			g.pairByHash(depth == shallow && want.Index(0).IsContainer(), g.fingerprint(depth))
		}
	}
	if g.undecided() {
		g.pairByLikeness()
	}
	for k := range min(len(g.wantLeft), len(g.haveLeft)) {
		g.join(g.wantLeft[k], g.haveLeft[k])
	}
	return g.partner
}

func (g *pairing) undecided() bool {
	return len(g.wantLeft) > 0 && len(g.haveLeft) > 0 && len(g.wantLeft)+len(g.haveLeft) > 2
}

func (g *pairing) join(i, j int) { g.partner[i], g.taken[j] = j, true }

func (g *pairing) dropPaired() {
	g.wantLeft = slices.DeleteFunc(g.wantLeft, func(i int) bool { return g.partner[i] != unpaired })
	g.haveLeft = slices.DeleteFunc(g.haveLeft, func(j int) bool { return g.taken[j] })
}

// pairByHash pairs items with the same non-zero hash, in order, or only where each side has just one.
func (g *pairing) pairByHash(onlyUnique bool, hash func(document.Value) uint64) {
	// A bucket chains its current items through next, from first on; an index is stored plus one.
	type bucket struct{ first, wants, haves int32 }
	buckets := make(map[uint64]bucket, len(g.haveLeft))
	next := make([]int32, g.have.Len())
	for _, j := range slices.Backward(g.haveLeft) {
		key := hash(g.have.Index(j))
		b := buckets[key]
		next[j], buckets[key] = b.first, bucket{first: int32(j) + 1, haves: b.haves + 1}
	}
	delete(buckets, 0)
	keys := make([]uint64, len(g.wantLeft))
	for k, i := range g.wantLeft {
		keys[k] = hash(g.want.Index(i))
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

// fingerprint returns a hash of an item's leaves that ignores all order, and
// ignores places that no declared item fills, since the service may fill them.
func (g *pairing) fingerprint(depth int) func(document.Value) uint64 {
	declared := map[uint64]bool{}
	for _, i := range g.wantLeft {
		eachLeaf(g.item, g.want.Index(i), hashSeed, depth, func(place uint64, _ string) { declared[place] = true })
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
		for _, token := range g.tokens(g.have.Index(j)) {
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
		tokens, first := g.tokens(g.want.Index(i)), len(candidates)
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
	for _, c := range candidates {
		if g.partner[c.want] == unpaired && !g.taken[c.have] {
			g.join(c.want, c.have)
		}
	}
	g.dropPaired()
}

// tokens returns a hash for each distinct leaf, whatever its letter case and any ARN or prefix before a name.
func (g *pairing) tokens(item document.Value) []uint64 {
	var tokens []uint64
	eachLeaf(g.item, item, hashSeed, document.MaxDepth, func(place uint64, text string) {
		name := text[strings.LastIndexAny(text, ":/")+1:]
		tokens = append(tokens, hashText(place, strings.ToLower(strings.TrimSuffix(name, "."))))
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
		visit(place, value.Text())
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

// identityMembers returns the members that tell the items of a list apart: those
// that a rule gives, or else the one that goes by a name such as Key, Name or Id.
func identityMembers(n *schema.Node, list document.Value) []string {
	first := list.Index(0)
	if first.Kind() != document.Object {
		return nil
	}
	if identityOf(first, n.Identity()) != 0 {
		return n.Identity()
	}
	for i, name := range conventionalIdentities {
		if first.Get(name).IsScalar() && !n.Item().Member(name).Is(schema.ReadOnly|schema.OutermostWriteOnly) {
			return conventionalIdentities[i : i+1]
		}
	}
	for _, member := range first.Members() {
		if strings.HasSuffix(member.Key, "Name") && member.Value.IsScalar() && n.Item().Requires(member.Key) {
			return []string{member.Key}
		}
	}
	return nil
}

var conventionalIdentities = []string{"Key", "key", "TagKey", "Id", "Name", "name"}

// identityOf returns a hash of an item's identifying members, or 0 if it has none of them.
func identityOf(item document.Value, members []string) (sum uint64) {
	for _, member := range members {
		if value := item.Get(member); value.IsScalar() {
			sum += hashText(hashText(hashSeed, member), value.Text())
		}
	}
	return sum
}
