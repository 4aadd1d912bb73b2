package cli

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/internal/clientlog"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/input"
	"github.com/ccpatch/ccpatch/internal/render"
	"github.com/ccpatch/ccpatch/internal/rewrite"
	"github.com/ccpatch/ccpatch/internal/textfile"
	"github.com/ccpatch/ccpatch/launchtemplate"
	"github.com/ccpatch/ccpatch/live"
)

// patchStart tells a patch, in JSON, in a JSON string or in YAML, or one bare operation, from a log.
var patchStart = regexp.MustCompile(`^\s*("?\[(\s|\\n)*[{\]]|\{\s*"(op|path|value|from)"|(#.*\s+|---\s+)*-\s+\{?\s*(op|path|value|from):)`)

// readEvidence reads what explain was given. It sets the request's patch if there
// is one and, from a log, the resource. It returns the text unless that is a bare patch.
func (a *app) readEvidence(resource *live.Resource, f *explainFlags) (log []byte, err error) {
	name, log := cmp.Or(f.patch, f.log), []byte(f.message)
	switch {
	case name == "" && f.message == "":
		return nil, errors.New("give what to explain: --patch FILE, --log FILE or --error MESSAGE")
	case name != "":
		if log, err = a.files.Read(name, clientlog.MaxSize); err != nil {
			return nil, err
		}
	}
	if patchStart.Match(log[:min(len(log), 1<<16)]) {
		patch, err := input.Parse(name, log, nil)
		if f.request.Patch = string(patch.JSON()); patch.Kind() == document.String {
			f.request.Patch = patch.Text()
		}
		return nil, textfile.Named(input.Label(name), err)
	}
	all := clientlog.Requests(log)
	if len(all) == 0 {
		return log, nil
	}
	request, err := a.chooseRequest(all, *resource, clientlog.Errors(log, nil))
	if err != nil {
		return nil, textfile.Named(input.Label(cmp.Or(name, "--error")), err)
	}
	*resource = live.Resource{
		Type: cmp.Or(resource.Type, request.TypeName), Identifier: cmp.Or(resource.Identifier, request.Identifier),
		RoleArn: request.RoleArn, TypeVersionID: request.TypeVersionID,
	}
	a.region = cmp.Or(a.region, clientlog.Region(log))
	f.request.Patch = request.PatchDocument
	f.request.ResendsWriteOnly = f.request.ResendsWriteOnly || rewrite.ResendsWriteOnly(request.Context)
	return log, nil
}

// chooseRequest returns, of the requests for a resource, the last that an error points to, or else the last.
func (a *app) chooseRequest(all []clientlog.Request, resource live.Resource, failures []ccpatch.Finding) (clientlog.Request, error) {
	// A template may be named by its name, which no request holds.
	byName := launchtemplate.IsName(resource)
	differs := func(given, found string) bool { return given != "" && found != "" && given != found }
	requests := slices.DeleteFunc(slices.Clone(all), func(r clientlog.Request) bool {
		return differs(resource.Type, r.TypeName) || !byName && differs(resource.Identifier, r.Identifier)
	})
	if len(requests) == 0 {
		return clientlog.Request{}, fmt.Errorf("holds no update of %s; the last is of %s %s", strings.TrimSpace(resource.String()), all[len(all)-1].TypeName, all[len(all)-1].Identifier)
	}
	chosen := requests[len(requests)-1]
	for _, r := range requests {
		if byName && resource.Identifier != "" && differs(chosen.Identifier, r.Identifier) {
			return chosen, errors.New("holds updates of several launch templates; name one by its id")
		}
		if slices.ContainsFunc(failures, func(f ccpatch.Finding) bool { return f.Path != "" && strings.Contains(r.PatchDocument, `"`+f.Path) }) {
			chosen = r
		}
	}
	if chosen.Damaged {
		return chosen, fmt.Errorf("line %d: the log has cut the request short or masked a part of it, so its patch cannot be recovered; "+
			"give the patch itself, or run the tool under cc-patch exec", chosen.Line)
	}
	if len(all) > 1 {
		a.log.Line(render.Faint, "The log holds %d updates; this is the one on line %d. Give TYPE and ID for another.", len(all), chosen.Line)
	}
	return chosen, nil
}
