package provider

import (
	"slices"
	"strings"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/codes"
)

// fixes are, by code, what a provider's user can do where the planner's own fix needs the command line or Go.
var fixes = map[string]string{
	codes.WouldLose:         "If the resource has this value, add it to the configuration.",
	codes.RequiredWriteOnly: "Add it to the configuration.",
	codes.Invalid:           "Correct the configuration.",
	codes.Lossy:             "To keep it, make this change through the service's own API instead.",
	codes.UnlistedValue:     "If AWS has added the value lately, there is nothing to do.",
	codes.GuessedPolicy:     "",
	codes.NotRemovable:      "Configure the value that you want.",
	codes.CannotChange:      "Configure the value that the resource has, or have the resource replaced.",
}

// words puts the planner's terms in those of a provider's user.
var words = strings.NewReplacer(
	" You have allowed the loss.", "",
	"prior declaration", "state", "declaration", "configuration", "Declare", "Configure", "declare", "configure",
)

// forUser returns the warnings and errors among some findings, each once and in a provider's terms.
func forUser(findings []ccpatch.Finding) []ccpatch.Finding {
	var worded []ccpatch.Finding
	for _, finding := range findings {
		finding.Message, finding.Fix = words.Replace(finding.Message), words.Replace(finding.Fix)
		if fix, isReworded := fixes[finding.Code]; isReworded {
			finding.Fix = fix
		}
		if finding.Code == codes.WouldLose && finding.Severity == ccpatch.SeverityError {
			finding.Fix = "Let the provider's own credentials make the read that failed or, if none did, add the value to the configuration."
		}
		if finding.Severity != ccpatch.SeverityInfo && !slices.Contains(worded, finding) {
			worded = append(worded, finding)
		}
	}
	return worded
}

func isError(finding ccpatch.Finding) bool { return finding.Severity == ccpatch.SeverityError }
