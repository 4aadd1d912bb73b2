package patch

import (
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/schema"
)

// PairItems returns, for each item of a declared list, the index of the current item
// that it most likely is, or a negative number if no current item is left for it.
func PairItems(list *schema.Node, declared, current document.Value) []int {
	return pairItems(list, declared, current, identityMembers(list, declared))
}

// ItemKey returns the member that tells an item from the others of its list, such as Key or DeviceName.
// It is empty if the item has none.
func ItemKey(list *schema.Node, item document.Value) string {
	for _, member := range identityMembers(list, document.NewArray(item)) {
		if item.Get(member).IsScalar() {
			return member
		}
	}
	return ""
}

// SameItem reports whether two items of a list are equal, or have the same identifying members.
func SameItem(list *schema.Node, a, b document.Value) bool {
	members := identityMembers(list, document.NewArray(a))
	if identity := identityOf(a, members); identity != 0 {
		return identity == identityOf(b, members)
	}
	return document.Equal(a, b)
}

// IsPolicy reports whether a value is an IAM policy, or one statement of a policy.
func IsPolicy(value document.Value) bool { return isPolicy(value) }
