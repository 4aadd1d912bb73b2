package ccpatch

import "github.com/ccpatch/ccpatch/internal/document"

// RemovesByIndex reports whether the edit removes an item of a list by its position.
// Unlike any other edit, making it a second time changes the resource again.
func (e Edit) RemovesByIndex() bool {
	path, err := document.ParsePath(e.Path)
	if !e.Unset || err != nil || len(path) == 0 {
		return false
	}
	_, isIndex := document.ParseIndex(path[len(path)-1])
	return isIndex
}
