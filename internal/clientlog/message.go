package clientlog

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/codes"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/schema"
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

// Errors explains the entry's errors, each once. It quotes nothing of the log but paths.
// The resource's schema, which may be nil, makes the causes more exact.
func (e *Entry) Errors(s *ccpatch.Schema) []ccpatch.Finding {
	if len(e.known) == 0 && s != nil {
		return likelyCauses(e.message, schema.Of(s))
	}
	var findings []ccpatch.Finding
	for _, m := range e.known {
		known := &loadCatalogue().errors[m.index]
		finding := ccpatch.Finding{Code: known.code, Severity: ccpatch.SeverityError, Path: m.pointer, Message: known.cause, Fix: known.fix}
		if s != nil && known.code == codes.NoSuchPath && schema.Of(s).At(document.ParsePointer(m.pointer)).Is(schema.WriteOnly) {
			finding.Message = writeOnlyCause
		}
		if !slices.Contains(findings, finding) {
			findings = append(findings, finding)
		}
	}
	return findings
}
