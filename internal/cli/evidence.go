package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/internal/clientlog"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/input"
	"github.com/ccpatch/ccpatch/internal/textfile"
	"github.com/ccpatch/ccpatch/live"
)

// patchStart tells a patch, in JSON, in a JSON string or in YAML, or one bare operation, from a log.
var patchStart = regexp.MustCompile(`^\s*("?\[(\s|\\n)*[{\]]|\{\s*"(op|path|value|from)"|(#.*\s+|---\s+)*-\s+\{?\s*(op|path|value|from):)`)

// evidence is what explain was given: either a patch, or a log or message.
type evidence struct {
	label string
	patch string
	// entries are the log's updates and errors, and region is where all of its requests went, if that is one place.
	entries []*clientlog.Entry
	region  string
}

func (e *evidence) hasRequest() bool {
	return slices.ContainsFunc(e.entries, (*clientlog.Entry).HasRequest)
}

// readEvidence reads what explain was given. Its content decides what it is, and not the flag.
func (a *app) readEvidence(f *explainFlags) (given *evidence, err error) {
	name, text := cmp.Or(f.patch, f.log), []byte(f.message)
	switch {
	case name == "" && f.message == "":
		return nil, errors.New("give something to explain: --patch FILE, --log FILE, --error MESSAGE or --request-token TOKEN")
	case name != "":
		if text, err = a.files.Read(name, clientlog.MaxSize); err != nil {
			return nil, err
		}
	}
	given = &evidence{label: input.Label(cmp.Or(name, "--error"))}
	if !patchStart.Match(text[:min(len(text), 1<<16)]) {
		given.entries, given.region = clientlog.Read(text), clientlog.Region(text)
		return given, nil
	}
	patch, err := input.Parse(name, text, nil)
	given.patch = string(patch.JSON())
	if patch.Kind() == document.String {
		given.patch = patch.Text()
	}
	return given, textfile.Named(given.label, err)
}

// chooseUpdate returns the last update of the resource that failed, or else its last. An empty type or identifier matches any.
func (a *app) chooseUpdate(ctx context.Context, given *evidence, resource live.Resource, offline bool) (*clientlog.Entry, error) {
	updates := updatesOf(given.entries, resource)
	mayBeAName := len(updates) == 0 && len(updatesOf(given.entries, live.Resource{Type: resource.Type})) > 0
	if mayBeAName && !offline {
		a.region = cmp.Or(a.region, given.region)
		_, state, err := a.stateToExplain(ctx, resource, "")
		if err != nil {
			return nil, err
		}
		updates = updatesOf(given.entries, state.Resource)
	}
	if len(updates) == 0 {
		return nil, fmt.Errorf("%s holds no update of %s", given.label, strings.TrimSpace(resource.String()))
	}
	chosen := updates[len(updates)-1]
	for _, update := range updates {
		if update.Outcome == clientlog.Failed {
			chosen = update
		}
	}
	if chosen.Damaged {
		return chosen, fmt.Errorf("%s: line %d: the log has cut the request short or masked a part of it, so its patch cannot be recovered. "+
			"Give the patch itself, or run the tool under cc-patch exec", given.label, chosen.Line)
	}
	return chosen, nil
}

func updatesOf(entries []*clientlog.Entry, resource live.Resource) []*clientlog.Entry {
	differs := func(wanted, found string) bool { return wanted != "" && found != "" && wanted != found }
	return slices.DeleteFunc(slices.Clone(entries), func(entry *clientlog.Entry) bool {
		return !entry.HasRequest() || differs(resource.Type, entry.TypeName) || differs(resource.Identifier, entry.Identifier)
	})
}

// takeRequest fills in the repair and the region from a logged update, and returns its resource.
func (a *app) takeRequest(given *evidence, update *clientlog.Entry, named live.Resource, request *ccpatch.RepairRequest) live.Resource {
	a.region = cmp.Or(a.region, update.Region(), given.region)
	request.Patch = update.PatchDocument
	tool := update.Tool()
	request.ResendsWriteOnly, request.IndexesDeclared = request.ResendsWriteOnly || tool.ResendsWriteOnly(), tool.IndexesDeclared()
	return live.Resource{
		Type: cmp.Or(update.TypeName, named.Type), Identifier: cmp.Or(update.Identifier, named.Identifier),
		RoleArn: update.RoleArn, TypeVersionID: update.TypeVersionID,
	}
}
