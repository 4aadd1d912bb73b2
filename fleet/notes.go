package fleet

import (
	"encoding/json"
	"path/filepath"
	"time"

	"github.com/ccpatch/ccpatch/internal/store"
)

const (
	// notesFormat is the version of the notes' layout.
	notesFormat = "fleets-v1"
	notesMaxAge = 7 * 24 * time.Hour
)

// notes say which launch templates a command has started and not finished. Each is an empty entry
// under a digest, so they hold nothing of a template. The zero value keeps none.
type notes struct {
	store   store.Store
	command string
}

func (s *selector) openNotes(change *Change) notes {
	if s.client.templates.JournalDir == "" {
		return notes{}
	}
	request := &change.Request
	command, _ := json.Marshal([]any{s.Identifiers, s.Where, request.Edits, string(request.Desired), string(request.Prior), request.Prune, change.Rollout.Rollback})
	return notes{
		store:   store.Store{Dir: filepath.Join(s.client.templates.JournalDir, notesFormat), MaxAge: notesMaxAge},
		command: store.Key(string(command)),
	}
}

func (n *notes) has(id string) bool { return n.store.Get(store.Key(n.command, id)) != nil }

// add does its best. Without the note, a rerun goes by the template's versions.
func (n *notes) add(id string) { _ = n.store.Put(store.Key(n.command, id), []byte("started")) }

func (n *notes) remove(id string) { n.store.Delete(store.Key(n.command, id)) }
