package repair

import (
	"fmt"
	"slices"

	"github.com/ccpatch/ccpatch/codes"
	"github.com/ccpatch/ccpatch/internal/compare"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/finding"
	"github.com/ccpatch/ccpatch/internal/option"
	"github.com/ccpatch/ccpatch/internal/schema"
)

// A tool counts the items of a list in the order of its own records. The resource may hold them
// in another order, because the service sorts them or because someone else has edited them.

// indexUse is one place where the patch picks an existing item by its index.
type indexUse struct {
	// path leads to the item, as the patch spells it.
	path document.Path
	list *schema.Node
	item document.Value
	// position is the index that the item had before the first operation.
	position int
}

// ambiguity records an edit by an index that could mean any of several items.
type ambiguity struct {
	use        indexUse
	candidates []*place
}

// readsMayReorder reports whether the service may return a list in another order than it was declared in.
func readsMayReorder(list *schema.Node) bool {
	return list.Is(schema.Unordered | schema.Additive | schema.Tags)
}

// orderUnknown reports whether the patch's author may have counted the items of a list in another order than ours.
func (in *interpreter) orderUnknown(list *schema.Node, path document.Path) bool {
	if in.fromPrior {
		return document.AnyCovers(in.refreshedLists, path)
	}
	// No read shows a write-only list, so an index into one can only come from a declaration.
	return in.IndexesDeclared || list.Is(schema.WriteOnly) || readsMayReorder(list)
}

// hasOtherCandidates reports whether the place is a list in which another order would put another item at this one's index.
func (p *place) hasOtherCandidates(item *place) bool {
	if item == nil || item.located || p.own || !p.isList() {
		return false
	}
	return p.unlocated > 1 || p.ambiguity != nil
}

func (p *place) noteAmbiguity(use indexUse) {
	if p.ambiguity == nil {
		p.ambiguity = &ambiguity{use: use, candidates: slices.DeleteFunc(slices.Clone(p.items), func(item *place) bool { return item.located })}
	}
}

// locate takes a test that passed as naming an item, if no other item would pass it.
func (p *place) locate(item *place, inside document.Path, value document.Value) {
	passes := func(other *place) bool {
		return other != item && !other.located && document.Equal(other.value.At(inside), value)
	}
	if p.ambiguity == nil && !slices.ContainsFunc(p.items, passes) {
		item.located = true
		p.unlocated--
	}
}

// matters reports whether something is left of any candidate, so that their order makes a difference.
func (a *ambiguity) matters() bool {
	return a != nil && slices.ContainsFunc(a.candidates, (*place).survives)
}

func (p *place) survives() bool {
	if p.gone {
		return false
	}
	for _, member := range p.members {
		if !member.own {
			return true
		}
	}
	return p.members == nil
}

func (in *interpreter) ambiguousIndex(use indexUse) *finding.Finding {
	list, index := use.path[:len(use.path)-1], use.path[len(use.path)-1]
	found := fmt.Sprintf("In the resource, index %s is now %s", index, in.describe(use))
	if in.fromPrior {
		return refuse(codes.AmbiguousIndex, list,
			"This list has changed since the tool's state was saved, and the patch picks an item by its index. "+found+", but the tool may have meant another item.",
			"Save the tool's plan to a file and apply that file, or refresh the state first. Either shows the order that the tool uses.")
	}
	return refuse(codes.AmbiguousIndex, list,
		"This list has several items, and the patch picks one by its index. "+found+", but the patch's author may have counted them in another order.",
		"Send the whole list, put a test of the item's key before the operation, or "+option.Prior+".")
}

// describe names an item for people, without showing a secret.
func (r *repairer) describe(use indexUse) string {
	path, value, words := use.path, use.item, "the item "
	if key := use.list.ItemKey(document.NewArray(use.item)); len(key) > 0 {
		path, value, words = path.Child(key[0]), value.Get(key[0]), "the item whose "+key[0]+" is "
	}
	markedSecret := document.AnyCovers(r.PriorSecrets, path)
	if markedSecret || !value.IsScalar() || !document.Same(r.Schema.MaskAt(r.base, path, value), value) {
		return "an item with no name that can be shown"
	}
	return words + fmt.Sprintf("%.100q", value.Text())
}

// indexFindings says which item each index of the patch was taken to mean.
func (in *interpreter) indexFindings() []finding.Finding {
	source := "the resource"
	if in.fromPrior {
		source = "the last declaration"
	}
	findings := make([]finding.Finding, len(in.indexes))
	for i, use := range in.indexes {
		message := fmt.Sprintf("This index means %s, which has that position in %s.", in.describe(use), source)
		findings[i] = finding.Finding{Code: codes.IndexMeant, Severity: finding.Info, Path: use.path.String(), Message: message}
	}
	return findings
}

// wrongItems reports the indexes that mean one item in the prior and another in the read that AWS patches.
func (in *interpreter) wrongItems() (faults []finding.Finding) {
	if !in.fromPrior {
		return nil
	}
	items := map[string][]*compare.Place{}
	for _, use := range in.indexes {
		listPath, index := use.path[:len(use.path)-1], use.path[len(use.path)-1]
		declared, read := in.start.At(listPath), in.Live.At(listPath)
		// Earlier operations shift both lists alike, so the item's first position decides.
		hit := indexUse{path: use.path, list: use.list, item: read.Index(use.position)}
		if !hit.item.Exists() || use.position >= declared.Len() {
			continue
		}
		key := listPath.String()
		if items[key] == nil {
			items[key] = compare.AsDeclared(use.list, read, declared).Items()
		}
		if items[key][use.position].Item.Current == use.position {
			continue
		}
		message := fmt.Sprintf("In the last declaration, index %s is %s, but AWS would change %s.", index, in.describe(use), in.describe(hit))
		faults = append(faults, warning(codes.WrongItem, listPath, message, "Send the whole list."))
	}
	return faults
}
