package schema

import (
	"slices"

	"github.com/ccpatch/ccpatch/internal/document"
)

// PropertyLike returns the property that a name stands for in any letter case and with any
// separators, such as DesiredCapacity for desired_capacity. It returns "" if there is none.
func (n *Node) PropertyLike(name string) string {
	if n.HasProperty(name) {
		return name
	}
	if i := slices.IndexFunc(n.Properties(), func(property string) bool { return document.SameName(property, name) }); i >= 0 {
		return n.Properties()[i]
	}
	return ""
}
