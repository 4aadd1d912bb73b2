package live

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/patch"
	"github.com/ccpatch/ccpatch/internal/selector"
	"github.com/ccpatch/ccpatch/internal/store"
)

// ErrRepeated is in the error for a removal by index that has been sent before. Nothing was written.
var ErrRepeated = errors.New("an update that removes the item at the same index was sent in the last 36 hours, " +
	"so the index may now mean another item, and nothing was written; to remove this item too, name it by its key or its value")

// errReplayed means that Cloud Control answered with the result of an earlier, identical request, and did nothing.
var errReplayed = errors.New("the request was made before")

// repeatPrefix starts a client token that is not random.
const repeatPrefix = "cc-patch-"

// repeatToken returns the client token of a plan that would remove a second item if it were made again, or "" for any other.
// The token is the same on every machine, and Cloud Control refuses it with another patch for 36 hours.
func (p *Planned) repeatToken() string {
	before := patch.Of(p.Plan).Current
	leavesSuccessor := func(edit ccpatch.Edit) bool {
		if !edit.RemovesByIndex() {
			return false
		}
		typed, _ := selector.Parse(edit.Path)
		path := typed.Literal()
		index, _ := document.ParseIndex(path[len(path)-1])
		// A list that is named through a key or a wildcard is not found here, and is taken to have more items.
		list := before.At(path[:len(path)-1])
		hasLaterItem := list.Kind() == document.Array && index < list.Len()-1
		return !list.Exists() || hasLaterItem
	}
	// A declared list is the same each time, so removing an item from it is too.
	if len(p.Request.Desired) > 0 || !slices.ContainsFunc(p.Request.Edits, leavesSuccessor) {
		return ""
	}
	// The values are left out, since the token shows in CloudTrail.
	var paths []string
	for _, edit := range p.Request.Edits {
		paths = append(paths, edit.Path)
	}
	encoded, _ := json.Marshal(paths)
	return repeatPrefix + store.Key(p.State.Type, p.State.Identifier, string(encoded))
}

// sendOnce is Send under the plan's repeat token, if it has one.
func (c *Client) sendOnce(ctx context.Context, planned *Planned, operations ccpatch.Patch) (string, error) {
	resource, clientToken := planned.State.Resource, planned.repeatToken()
	if clientToken == "" {
		return c.Send(ctx, resource, operations, planned.Redact)
	}
	requestToken, err := c.send(ctx, resource, operations, clientToken, planned.Redact)
	var refusal *UpdateError
	switch {
	case errors.Is(err, errReplayed):
		// The patch is the same, so the item is still there, or is back.
		return c.Send(ctx, resource, operations, planned.Redact)
	case errors.As(err, &refusal) && refusal.Code == "ClientTokenConflictException":
		return "", fmt.Errorf("%s: %w", resource, ErrRepeated)
	}
	return requestToken, err
}
