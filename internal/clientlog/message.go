package clientlog

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/codes"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/rewrite"
	"github.com/ccpatch/ccpatch/internal/schema"
	"github.com/ccpatch/ccpatch/internal/terraform"
)

// mostMentions is how many paths are reported for one kind of error in one message.
const mostMentions = 64

// knownError is an error that AWS is known to give.
type knownError struct {
	// pattern matches an error that names a path, and captures the parts of that path.
	pattern string
	// phrases match any other error, in any letter case. Its path is then the fixed pointer, which may be empty.
	phrases []string
	pointer string

	code, cause, fix string
	// fixAt, if set, gives the fix in place of fix, since that depends on what the schema says of the path.
	fixAt func(s *schema.Schema, path document.Path) string
}

// mention is one occurrence of a known error.
type mention struct {
	index   int
	pointer string
}

// catalogue holds the known errors, ready to be matched.
type catalogue struct {
	errors   []knownError
	patterns map[int]*regexp.Regexp
}

var loadCatalogue = sync.OnceValue(func() *catalogue {
	c := &catalogue{errors: slices.Concat(cloudControlErrors(), templateErrors(), handlerErrors()), patterns: map[int]*regexp.Regexp{}}
	for i, known := range c.errors {
		if known.pattern != "" {
			c.patterns[i] = regexp.MustCompile(known.pattern)
		}
	}
	return c
})

// findMentions returns the known errors in the plain text of one message, each once.
func findMentions(text string) (found []mention) {
	c, lower := loadCatalogue(), strings.ToLower(text)
	for i, known := range c.errors {
		if slices.ContainsFunc(known.phrases, func(phrase string) bool { return strings.Contains(lower, phrase) }) {
			found = append(found, mention{i, known.pointer})
		}
		if known.pattern == "" {
			continue
		}
		for _, match := range c.patterns[i].FindAllStringSubmatch(text, mostMentions) {
			for _, pointer := range pointersIn(match[1:]) {
				if m := (mention{i, pointer}); !slices.Contains(found, m) {
					found = append(found, m)
				}
			}
		}
	}
	return found
}

// pointersIn returns the paths that a pattern captured: either a list of them, or one path in parts.
func pointersIn(parts []string) (pointers []string) {
	for listed := range strings.SplitSeq(parts[0], ", ") {
		path := document.ParsePointer(strings.TrimPrefix(listed, "/properties"))
		pointers = append(pointers, path.Child(parts[1:]...).String())
	}
	return pointers
}

// NeedsSchema reports whether the schema of the entry's type would make its errors' explanation better.
func (e *Entry) NeedsSchema() bool {
	mayBeRepairable := func(m mention) bool {
		known := &loadCatalogue().errors[m.index]
		return known.fixAt != nil || offersRepair(known.fix)
	}
	return slices.ContainsFunc(e.known, mayBeRepairable) || e.Outcome == Failed && len(e.known) == 0 && classOf(errorClasses, e.message) == nil
}

// Errors explains the entry's errors, each once. It quotes nothing of the log but paths and IAM actions.
// The resource's schema, which may be nil, makes the causes more exact.
func (e *Entry) Errors(s *ccpatch.Schema) (findings []ccpatch.Finding) {
	if e.Outcome != Failed {
		return nil
	}
	for _, m := range e.known {
		if finding := m.finding(s); !slices.Contains(findings, finding) {
			findings = append(findings, finding)
		}
	}
	if len(findings) == 0 {
		findings = e.explainOther(s)
	}
	isStateAhead := e.Tool() == rewrite.CloudControlResource && !notAnUpdate.MatchString(e.message)
	for i := range findings {
		switch finding := &findings[i]; {
		case !offersRepair(finding.Fix):
		case s != nil && hasNoUpdate(schema.Of(s)):
			finding.Fix = noUpdateFix
		case isStateAhead:
			finding.Fix = "First mend the state, as said below. " + finding.Fix
		}
	}
	if isStateAhead {
		findings = append(findings, ccpatch.Finding{Code: codes.StateAhead, Severity: ccpatch.SeverityWarning, Message: rewrite.CloudControlResource.AfterFailure()})
	}
	return findings
}

// notAnUpdate matches the aws provider's words for its other operations.
var notAnUpdate = regexp.MustCompile(`(?:creating|deleting|reading) Cloud Control API|Resource \(\S*\) (?:create|delete):`)

func offersRepair(fix string) bool {
	return strings.HasSuffix(fix, useRepair) || strings.HasSuffix(fix, orRepair)
}

// hasNoUpdate reports whether Cloud Control refuses every patch of a type.
func hasNoUpdate(s *schema.Schema) bool {
	root := s.Root()
	return slices.ContainsFunc(root.Properties(), func(name string) bool {
		return root.Requires(name) && root.Member(name).Is(schema.WriteOnly) && root.Member(name).Is(schema.CreateOnly)
	})
}

func (m mention) finding(s *ccpatch.Schema) ccpatch.Finding {
	known, path := &loadCatalogue().errors[m.index], document.ParsePointer(m.pointer)
	finding := ccpatch.Finding{Code: known.code, Severity: ccpatch.SeverityError, Path: m.pointer, Message: known.cause, Fix: known.fix}
	switch {
	case known.fixAt != nil && s == nil:
		finding.Fix = "The cure depends on the type's schema. Name the type, as in `cc-patch explain TYPE --error MESSAGE`, with --schemas if it cannot be fetched."
	case known.fixAt != nil:
		finding.Fix = known.fixAt(schema.Of(s), path)
	case known.code != codes.NoSuchPath || len(path) == 0:
	case s == nil:
		finding.Fix = "Check the property's name. If it is right, " + orRepair
	case !schema.Of(s).Root().HasProperty(path[0]):
		finding.Message, finding.Fix = "The type has no property of this name.", "Correct the name. `cc-patch get TYPE ID` shows the resource's properties."
	case schema.Of(s).At(path).Is(schema.WriteOnly):
		finding.Message = writeOnlyCause
	}
	return finding
}

// explainOther explains an error that the catalogue lacks: by its code, or else by the rules that may bear on it.
func (e *Entry) explainOther(s *ccpatch.Schema) []ccpatch.Finding {
	class := classOf(errorClasses, e.message)
	// The other classes say all that there is to say. These two leave open which value is at fault.
	if class != nil && class.code != codes.CannotChange && class.code != codes.ServiceFault {
		return []ccpatch.Finding{class.finding(e.message)}
	}
	named, others := knownRefusals(e.message, e.rulesFor(s))
	if class != nil {
		return append([]ccpatch.Finding{class.finding(e.message)}, named...)
	}
	unknown := unknownError(e.message)
	switch {
	case len(named) > 0:
		return named
	case len(others) > 0:
		unknown.Message += " These refusals are known for such a resource, and one of them may be the cause."
	case s == nil && e.TypeName == "":
		unknown.Fix = "Name the resource's type, as in `cc-patch explain TYPE --error MESSAGE`, to see the refusals that are known for it."
	}
	if !e.HasRequest() {
		unknown.Fix = strings.TrimSpace(unknown.Fix + " To have the patch itself checked, run Terraform with TF_LOG=debug or the aws CLI with --debug, and give that log with --log.")
	}
	return append([]ccpatch.Finding{unknown}, others...)
}

// Tool returns the client that made the update, as far as its request or its error shows.
func (e *Entry) Tool() rewrite.Tool {
	// The second is how the aws provider words the error.
	if strings.Contains(e.Address+" "+e.message, terraform.CloudControlResource) || strings.Contains(e.message, "Cloud Control API (") {
		return rewrite.CloudControlResource
	}
	return rewrite.ToolOf(e.Record)
}

// WithoutRepair returns a finding for an update that exec is known to refuse, with no offer of it.
func WithoutRepair(finding ccpatch.Finding) ccpatch.Finding {
	if offersRepair(finding.Fix) {
		finding.Fix = "No repair of this patch is safe. What the patch means, below, says why."
	}
	return finding
}
