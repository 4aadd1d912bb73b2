package launchtemplate

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/ccpatch/ccpatch/hydrators/ec2"
	"github.com/ccpatch/ccpatch/internal/store"
)

const (
	// journalFormat is the version of the journal's layout.
	journalFormat = "rollouts-v1"
	journalMaxAge = 7 * 24 * time.Hour
)

// journal is what an unfinished rollout leaves for its rerun. It holds no value of the template.
type journal struct {
	// Origins are the versions that earlier runs started from or made, oldest first.
	Origins []int64 `json:"origins"`
	// Tags is a digest of the template's own tags as the rollout leaves them.
	Tags string `json:"tags"`
	// Sent says that an update went out, and nobody saw what came of it.
	Sent bool `json:"sent"`
	// Moved and Default say how to put the groups and the default version back.
	Moved   []movedReference `json:"moved,omitempty"`
	Default int64            `json:"default,omitempty"`
	// Refresh is the id of the last instance refresh that was started.
	Refresh string `json:"refresh,omitempty"`

	store store.Store
	key   string
}

// movedReference is a reference as it was before the rollout moved it.
type movedReference struct {
	Kind  Kind   `json:"kind"`
	Name  string `json:"name"`
	Place string `json:"place"`
	From  int64  `json:"from"`
}

func (c *Client) openJournal(templateID, command string) journal {
	j := journal{key: store.Key(c.region, templateID, command)}
	if c.JournalDir != "" {
		j.store = store.Store{Dir: filepath.Join(c.JournalDir, journalFormat), MaxAge: journalMaxAge}
	}
	_ = json.Unmarshal(j.store.Get(j.key), &j) // No entry means no earlier run.
	return j
}

func (j *journal) write(origins []int64, sent bool) {
	j.Origins, j.Sent = slices.Compact(slices.Sorted(slices.Values(origins))), sent
	j.save()
}

func (j *journal) noteMove(moved movedReference) {
	j.Moved = slices.DeleteFunc(slices.Clone(j.Moved), func(other movedReference) bool { return other.Name == moved.Name && other.Place == moved.Place })
	j.Moved = append(j.Moved, moved)
	j.save()
}

func (j *journal) noteDefault(version int64) {
	j.Default = version
	j.save()
}

func (j *journal) noteRefresh(id string) {
	j.Refresh = id
	j.save()
}

func (j *journal) forgetMoves() {
	j.Moved, j.Default = nil, 0
	j.save()
}

func (j *journal) save() {
	data, _ := json.Marshal(j)
	_ = j.store.Put(j.key, data) // A rerun then goes by the versions alone.
}

func (j *journal) close() { j.store.Delete(j.key) }

func digestOf(tags map[string]string) string {
	return store.Key(string(ec2.Template{Tags: tags}.Hydration().Values))
}

// commandKey is the same for a rerun of the same command.
func (r *rollout) commandKey() string {
	if r.options.Rollback != "" {
		return fmt.Sprint("rollback ", r.rollbackTo)
	}
	request := &r.change.Request
	// The journal's format fixes this encoding, so it does not follow ccpatch.Edit.
	type edit struct {
		Path, Value string
		Unset       bool
		Add, Remove bool `json:",omitempty"`
	}
	var edits []edit
	for _, e := range request.Edits {
		edits = append(edits, edit{e.Path, e.Value, e.Unset, e.Add, e.Remove})
	}
	encoded, _ := json.Marshal(edits)
	return store.Key(string(request.Desired), string(request.Prior), string(encoded), fmt.Sprint(request.Prune)+r.options.From)
}
