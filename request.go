package ccpatch

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/ccpatch/ccpatch/internal/declare"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/patch"
	"github.com/ccpatch/ccpatch/internal/schema"
)

// Request is the input of one plan. Each document is a JSON object of at most
// 16 MiB and 512 levels. Paths are JSON Pointers, or take the forms of docs/reference/edits.md, as in A.B.0.C.
// A path that names no property of the type is an error.
type Request struct {
	// Live is the Properties that GetResource returned.
	Live json.RawMessage
	// Hydration is what was rebuilt of the write-only values. It is optional.
	Hydration Hydration
	// Prior is what the user last declared. It says which values are theirs to remove, and is optional.
	Prior json.RawMessage
	// Origin says where Prior came from, if the caller knows.
	Origin Origin
	// Desired is what the user declares now. A null in it removes a value.
	// Beside a Prior, it speaks for the write-only values that cannot be read: undeclared means unset.
	Desired json.RawMessage
	// Partial says that Desired does not speak for those values, so that a plan
	// that could lose one is blocked. A request with no Prior is always partial.
	Partial bool
	// Edits are laid over Desired, in order.
	Edits []Edit
	// Prune also removes the undeclared members of hydrated values.
	Prune bool
	// AllowLoss lists the paths at and under which values may be lost.
	AllowLoss []string
	// TriesRefused leaves it to AWS to refuse a change that a rule says it will. The findings
	// cannot-change and separate-updates are then warnings.
	TriesRefused bool
	// Unknown lists the paths whose desired values are not known yet, as at plan time in Terraform.
	// Each counts as changed. The plan then has an action but no patch.
	Unknown []string
	// OnlyChanges is the mode for providers, whose users have approved a diff of Prior against Desired.
	// A readable value or list item that is the same in both, or in neither, stays as Live has it.
	// Declared write-only values are still brought to what is declared.
	OnlyChanges bool
	// Ignore lists the paths that are neither compared nor changed. A * stands for any text in a
	// name or in an item's key, so Tags.kubernetes.io/* leaves those tags alone. Tags stands for the
	// type's tags wherever it keeps them.
	Ignore []string
	// Account and Region say where the resource is. A name equals an ARN only in that account and
	// region. They are optional: the resource's own ARN in Live says the same.
	Account, Region string
	// OmitDetails returns the plan as [Plan.WithoutDetails] does, for a caller that keeps many plans.
	OmitDetails bool
}

// Origin says where a prior declaration came from. It settles what it means when Desired has
// a value that cannot be read, and Prior lacks it.
type Origin uint8

// The origins.
const (
	// OriginUnknown lets a request with OnlyChanges be either of the others. Such a value then forces no
	// replacement, and is blocked if it destroys data. Without OnlyChanges, Prior is taken to have been applied.
	OriginUnknown Origin = iota
	// OriginApplied is for a declaration that was applied, so the value is new.
	OriginApplied
	// OriginImported is for one that was made from a read, which cannot have had the value. It is taken
	// to be as declared, and is not sent, if sending it would replace the resource, destroy data or be refused.
	OriginImported
)

// Edit sets or removes one value, or adds an item to a list or removes one from it.
type Edit struct {
	// Path names the value. An item of a list is named by its index, or by its key: Tags.team.
	// A * stands for every item of a list or entry of a map. It passes over an item that lacks
	// an object on the way to the value, and a finding says so. A condition in brackets, as in
	// Disks[Ebs.VolumeType=gp2].Ebs.Iops, names only what meets it as the resource was read.
	Path string
	// Value is the text as a user types it. It is taken as it is where the schema
	// wants a string, and read as JSON elsewhere. [Schema.FileEdit] takes it from a file.
	Value string
	// Unset removes the value instead.
	Unset bool
	// Add appends Value to the list at Path, unless the list has it. Remove takes every item that
	// has all of Value's members out of the list, and Value may be a name alone, such as a disk's
	// /dev/sdb or a statement's Sid. A finding says so if there is no such item.
	Add, Remove bool
}

// Hydration holds write-only values rebuilt from the service that owns them.
// Its paths are JSON Pointers in which * stands for every item.
type Hydration struct {
	// Values is laid over live: objects member by member, arrays item by item.
	Values json.RawMessage
	// Known lists the write-only paths that were read. One that Values lacks is
	// known to be unset; a write-only path that is not listed is unknown.
	Known []string
	// Hidden lists the places under Known paths that could not be read, such as a password among settings.
	Hidden []string
	// Lossy lists the settings that the service has and the schema or the SDK has no place for.
	// An update would drop them, so they block it.
	Lossy []string
	// Failed lists the write-only paths whose read was denied or failed. Leaving one undeclared does not
	// show that it is unset, so an update that could lose it is blocked unless Prior holds it.
	Failed []string
	// Aliases gives the ARN of the KMS key behind each alias that has been looked up, by the alias
	// as it is spelt in [Plan.Unproven]. An empty ARN means that there is no such alias.
	Aliases map[string]string
}

// parse reads the documents and paths, and reports all of the request's faults at once.
func (r *Request) parse(s *Schema) (parsed patch.Request, err error) {
	if schema.Of(s) == nil {
		return parsed, errNoSchema
	}
	if len(r.Live) == 0 {
		return parsed, errors.New("live: a plan needs what GetResource returned")
	}
	parsed.Partial, parsed.Prune, parsed.TriesRefused = r.Partial, r.Prune, r.TriesRefused
	parsed.WasApplied, parsed.WasImported = r.Origin == OriginApplied, r.Origin == OriginImported
	parsed.Schema, parsed.Account, parsed.Region, parsed.Aliases = s.compiled(), r.Account, r.Region, r.Hydration.Aliases
	if r.OnlyChanges {
		parsed.Mode = patch.OnlyChanges
	}
	for _, edit := range r.Edits {
		parsed.Edits = append(parsed.Edits, declare.Edit(edit))
	}
	var errs [9]error
	parsed.Live, errs[0] = parseModel("live", r.Live)
	parsed.Hydrated, errs[1] = parseModel("hydrated", r.Hydration.Values)
	parsed.Desired, errs[2] = parseModel("desired", r.Desired)
	parsed.Prior = parsed.Desired
	if !bytes.Equal(r.Prior, r.Desired) {
		parsed.Prior, errs[3] = parseModel("prior", r.Prior)
	}
	parsed.Known, errs[4] = parsePointers("Known", r.Hydration.Known)
	parsed.Hidden, errs[5] = parsePointers("Hidden", r.Hydration.Hidden)
	parsed.Lossy, errs[6] = parsePointers("Lossy", r.Hydration.Lossy)
	parsed.Failed, errs[7] = parsePointers("Failed", r.Hydration.Failed)
	var edited []document.Path
	for _, edit := range parsed.Edits {
		path, _ := edit.Resolve(parsed.Schema, parsed.Live) // The planner reports a faulty path.
		edited = append(edited, path.Pattern)
	}
	parsed.Derive(parsed.Desired, edited...)
	errs[8] = r.resolvePaths(&parsed)
	return parsed, errors.Join(errs[:]...)
}

// parseModel reads a document that may be missing, or null, which means the same.
func parseModel(name string, data json.RawMessage) (document.Value, error) {
	if len(data) == 0 {
		return document.Value{}, nil
	}
	model, err := document.Parse(data)
	switch {
	case err != nil:
		return document.Value{}, fmt.Errorf("%s: %w", name, err)
	case model.Kind() == document.Null && name != "live":
		return document.Value{}, nil
	case model.Kind() != document.Object:
		return document.Value{}, fmt.Errorf("%s: must be an object of properties, not %s", name, model.Kind())
	}
	return model, nil
}

// parsePointers reads one of a hydration's lists, each entry of which must name a property.
func parsePointers(field string, pointers []string) ([]document.Path, error) {
	if slices.Contains(pointers, "") {
		return nil, fmt.Errorf("hydration: %s holds an empty path; each entry must name a property, such as /Code", field)
	}
	return document.ParsePointers(pointers), nil
}
