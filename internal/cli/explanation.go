package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/codes"
	"github.com/ccpatch/ccpatch/internal/clientlog"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/patch"
	"github.com/ccpatch/ccpatch/internal/render"
	"github.com/ccpatch/ccpatch/internal/secret"
	"github.com/ccpatch/ccpatch/live"
)

// explanation is what explain prints. Repaired is nil if there is no patch to explain.
type explanation struct {
	*ccpatch.Repaired
	// Steps are what cc-patch would do, where that is more than sending the patch.
	Steps []live.Step `json:"steps,omitempty"`
	// Errors are those of the update that is explained or, if the input holds no request, all of its errors.
	Errors []loggedError `json:"errors,omitempty"`
	// Updates lists a log's updates, and OtherErrors has the errors of all but the one that is explained.
	Updates     []loggedUpdate `json:"updates,omitempty"`
	OtherErrors []loggedError  `json:"otherErrors,omitempty"`
	// Request is the one whose token was given.
	Request *live.RequestStatus `json:"request,omitempty"`

	// lookUp returns the schema of a type that an error names, or nil.
	lookUp func(typeName string) *ccpatch.Schema
	title  string
	schema *ccpatch.Schema
	// failed says that the log shows the update failing.
	failed bool
}

type loggedError struct {
	// Resource names the resource as well as the input does. It is empty if the input does not say.
	Resource string `json:"resource,omitempty"`
	ccpatch.Finding
}

type loggedUpdate struct {
	Line       int               `json:"line"`
	Type       string            `json:"type"`
	Identifier string            `json:"identifier"`
	Address    string            `json:"address,omitempty"`
	Outcome    clientlog.Outcome `json:"outcome"`
	Explained  bool              `json:"explained,omitempty"`

	hasKnownError bool
}

// addLog adds what a log shows. chosen is the update that is explained, and may be nil.
func (e *explanation) addLog(entries []*clientlog.Entry, chosen *clientlog.Entry) {
	printed := map[loggedError]bool{}
	if chosen != nil {
		e.Errors, e.failed = e.errorsOf(chosen), chosen.Outcome == clientlog.Failed
	}
	for i, logged := range e.Errors {
		printed[logged] = true
		if e.Repaired != nil && e.Stopped() {
			e.Errors[i].Finding = clientlog.WithoutRepair(logged.Finding)
		}
	}
	for _, entry := range entries {
		errors := e.errorsOf(entry)
		if entry.HasRequest() {
			e.Updates = append(e.Updates, loggedUpdate{entry.Line, entry.TypeName, entry.Identifier, entry.Address, entry.Outcome, entry == chosen, isKnown(errors)})
		}
		for _, logged := range errors {
			if !printed[logged] {
				printed[logged], e.OtherErrors = true, append(e.OtherErrors, logged)
			}
		}
	}
}

func isKnown(errors []loggedError) bool {
	return !slices.ContainsFunc(errors, func(logged loggedError) bool { return logged.Code == codes.UnknownError })
}

// errorsOf explains an entry's errors, with the schema only if that can be the entry's own.
func (e *explanation) errorsOf(entry *clientlog.Entry) (errors []loggedError) {
	s := e.schema
	if s != nil && cmp.Or(entry.TypeName, s.TypeName()) != s.TypeName() {
		s = nil
	}
	if s == nil && entry.TypeName != "" && entry.NeedsSchema() {
		s = e.lookUp(entry.TypeName)
	}
	name := strings.TrimSpace(entry.TypeName + " " + entry.Identifier)
	switch {
	case entry.Address != "" && entry.Identifier != "":
		name = entry.Address + " (" + name + ")"
	case entry.Address != "":
		name = entry.Address
	}
	for _, finding := range entry.Errors(s) {
		errors = append(errors, loggedError{name, finding})
	}
	return errors
}

func (a *app) printExplanation(e *explanation, output *format) error {
	switch output.name {
	case formatJSON:
		return printJSON(a, e)
	case formatText:
		e.describe(a.out)
		return nil
	}
	e.describeUpdates(a.log)
	if e.Repaired == nil {
		describeErrors(a.log, slices.Concat(e.OtherErrors, e.Errors))
		a.log.Line(render.Plain, "There is no patch to print.")
		return nil
	}
	if len(e.Patch) > 0 {
		a.log.Findings(notable(e.Findings))
	}
	return a.printPatch(&e.Plan)
}

// describeRequest writes how a request stands, with AWS's own message.
func describeRequest(p *render.Printer, request *live.RequestStatus) {
	p.Line(render.Bold, "The %s request for %s %s has the status %s.", request.Operation, request.Type, request.Identifier, request.Status)
	message := request.Message
	if !p.ShowSecrets {
		message = secret.Redact(message, secret.PartsOf(message))
	}
	if request.Code != "" {
		p.Line(render.Plain, "  %s: %s", request.Code, message)
		p.Line(render.Plain, "")
	}
}

func (e *explanation) describe(p *render.Printer) {
	if e.Request != nil {
		describeRequest(p, e.Request)
	}
	e.describeUpdates(p)
	if e.Repaired == nil {
		describeErrors(p, slices.Concat(e.OtherErrors, e.Errors))
		return
	}
	describeErrors(p, e.OtherErrors)
	p.Line(render.Bold, "%s: %s", e.title, e.summary())
	if len(e.Errors) > 0 {
		p.Heading("Its errors in the log")
	}
	for _, logged := range e.Errors {
		p.Findings([]ccpatch.Finding{logged.Finding})
	}
	e.describeVerdicts(p)
	p.Line(render.Plain, "")
	p.Plan("What it means", &e.Plan)
	if len(e.Patch) > 0 {
		p.Heading("The patch that works (-o patch prints it with its secrets)")
		e.describePatch(p)
	}
	if len(e.Steps) > 0 {
		p.Heading("Under cc-patch exec, the update would")
	}
	for i, step := range e.Steps {
		p.Line(render.Plain, "  %d. %s", i+1, step.Description)
	}
}

// describeUpdates lists a log's updates, unless the one that is explained is the only one.
func (e *explanation) describeUpdates(p *render.Printer) {
	onlyTheExplained := len(e.Updates) == 1 && e.Repaired != nil
	if len(e.Updates) == 0 || onlyTheExplained {
		return
	}
	rows, explained := [][]string{{"LINE", "TYPE", "ID", "RESULT"}}, ""
	for _, update := range e.Updates {
		result := string(update.Outcome)
		switch {
		case update.Outcome == clientlog.NotShown:
			result = "not in the log"
		case update.Outcome == clientlog.Failed && !update.hasKnownError:
			result = "failed, with an error that cc-patch does not know"
		}
		rows = append(rows, []string{strconv.Itoa(update.Line), update.Type, update.Identifier, result})
		if update.Explained && e.Repaired != nil {
			explained = fmt.Sprintf("The log holds %d updates, and the one on line %d is explained. Give TYPE and ID to choose another.", len(e.Updates), update.Line)
		}
	}
	p.Line(render.Plain, "%s", cmp.Or(explained, "The log holds these updates:"))
	p.Table(rows)
	p.Line(render.Plain, "")
}

// describeErrors writes each resource's errors under its name.
func describeErrors(p *render.Printer, errors []loggedError) {
	unnamed := "Errors that name no resource"
	if !slices.ContainsFunc(errors, func(logged loggedError) bool { return logged.Resource != "" }) {
		unnamed = "The error means"
	}
	for i, logged := range errors {
		if i == 0 || errors[i-1].Resource != logged.Resource {
			p.Line(render.Bold, "%s:", cmp.Or(logged.Resource, unnamed))
		}
		p.Findings([]ccpatch.Finding{logged.Finding})
		if i == len(errors)-1 || errors[i+1].Resource != logged.Resource {
			p.Line(render.Plain, "")
		}
	}
}

func (e *explanation) describeVerdicts(p *render.Printer) {
	p.Heading("The given patch")
	styles := map[ccpatch.Outcome]render.Style{ccpatch.OutcomeRefused: render.Red, ccpatch.OutcomeUnconfirmed: render.Yellow}
	for i, verdict := range e.Verdicts {
		p.Line(styles[verdict.Outcome], "  %d. %s %s: %s", i+1, verdict.Op, verdict.Path, verdict.Outcome)
		if verdict.Error != "" {
			p.Line(render.Plain, "     AWS: %s", verdict.Error)
		}
		if verdict.Reason != "" {
			p.Line(render.Plain, "     why: %s", verdict.Reason)
		}
	}
	p.Findings(e.Faults)
}

func (e *explanation) summary() string {
	switch {
	case slices.ContainsFunc(e.Verdicts, func(v ccpatch.Verdict) bool { return v.Outcome == ccpatch.OutcomeRefused }):
		return "AWS refuses this patch"
	case !e.Sound:
		return "the patch may fail, or do something that was not meant"
	case e.failed && !isKnown(e.Errors):
		return "the patch is sound, but the log shows the update failing with an error that cc-patch does not know"
	case e.failed:
		return "the patch is sound, but the log shows the update failing"
	}
	return "the patch is sound"
}

func (e *explanation) describePatch(p *render.Printer) {
	shown := slices.Clone(e.Patch)
	for i, op := range shown {
		if value, err := document.Parse(op.Value); err == nil && !p.ShowSecrets {
			shown[i].Value = patch.Of(&e.Plan).MaskWritten(document.ParsePointer(op.Path), value).JSON()
		}
	}
	p.Lines(render.Plain, "  ", render.Indented([]byte(shown.Document())))
}

// notable returns the warnings and errors among findings.
func notable(findings []ccpatch.Finding) []ccpatch.Finding {
	return slices.DeleteFunc(slices.Clone(findings), func(f ccpatch.Finding) bool { return f.Severity == ccpatch.SeverityInfo })
}
