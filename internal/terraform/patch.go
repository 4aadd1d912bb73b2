package terraform

import (
	"slices"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/schema"
)

// DesiredStatePatch returns the patch that aws_cloudcontrolapi_resource sends. It compares the
// old desired_state with the new one, with no schema and without reading the resource.
func DesiredStatePatch(before, after document.Value) ccpatch.Patch {
	var d differ
	d.compare(nil, before, after)
	return d.patch
}

// AWSCCPatch returns the patch that awscc sends, given its state and its plan in the schema's names.
// It leaves the write-only values out of the old side, so it adds each of them in every update.
func AWSCCPatch(s *ccpatch.Schema, before, after document.Value) ccpatch.Patch {
	readable := schema.Of(s).Root().Without(before, schema.WriteOnly)
	d := differ{replacesResizedLists: true}
	d.compare(nil, withoutEmptyObjects(document.Overlay(document.NewObject(), readable)), after)
	return d.patch
}

// differ makes a patch as the providers do. Both compare two lists of one length item by item.
type differ struct {
	patch ccpatch.Patch
	// replacesResizedLists says that a list whose length changes is sent whole.
	// Otherwise the items that go are removed, and the new ones added.
	replacesResizedLists bool
}

func (d *differ) add(op string, path document.Path, value document.Value) {
	d.patch = append(d.patch, ccpatch.Operation{Op: op, Path: path.String(), Value: value.JSON()})
}

func (d *differ) compare(path document.Path, before, after document.Value) {
	both := func(kind document.Kind) bool { return before.Kind() == kind && after.Kind() == kind }
	switch {
	case !before.Exists():
		d.add("add", path, after)
	case !after.Exists():
		d.add("remove", path, after)
	case both(document.Object):
		for pair := range document.Zip(before, after) {
			d.compare(path.Child(pair.Key), pair.Left, pair.Right)
		}
	case both(document.Array) && before.Len() == after.Len():
		for i, item := range before.Items() {
			d.compare(path.Child(before.Segment(i)), item, after.Index(i))
		}
	case both(document.Array) && !d.replacesResizedLists:
		for _, i := range slices.Backward(itemsNotIn(before, after)) {
			d.add("remove", path.Child(before.Segment(i)), document.Value{})
		}
		for _, i := range itemsNotIn(after, before) {
			d.add("add", path.Child(after.Segment(i)), after.Index(i))
		}
	case !document.Equal(before, after):
		d.add("replace", path, after)
	}
}

// itemsNotIn returns the indexes of the items that other has none of, or fewer.
func itemsNotIn(list, other document.Value) (indexes []int) {
	held := map[string]int{}
	for _, item := range other.Items() {
		held[string(item.JSON())]++
	}
	for i, item := range list.Items() {
		text := string(item.JSON())
		held[text]--
		if held[text] < 0 {
			indexes = append(indexes, i)
		}
	}
	return indexes
}
