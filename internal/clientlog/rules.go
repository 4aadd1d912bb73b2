package clientlog

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/codes"
	"github.com/ccpatch/ccpatch/internal/schema"
)

// longestName is the most words that an error spends on one property's name, as in "read capacity units".
const longestName = 5

var (
	// serviceText captures the service's own words from among a log's fields.
	serviceText = regexp.MustCompile(`(?:"(?:Status)?Message": ?"|StatusMessage: |last error: |api error \w+: |UPDATE failed with "\w+": )(.*?)(?:"[,}]|" \w+=|\. ErrorCode: | tf_\w+=|$)`)
	refusing    = regexp.MustCompile(`(?i)cannot|can't|\bnot\b|only|either|both|invalid|conflict|unsupported`)
	word        = regexp.MustCompile(`[A-Za-z0-9]+`)
)

// likelyCauses explains an error that the catalogue lacks. It looks for the properties that
// the error names among those that the type's rules take out of an update.
func likelyCauses(message string, s *schema.Schema) (findings []ccpatch.Finding) {
	if own, _ := captured(serviceText, message); own != "" {
		message = own
	}
	if !refusing.MatchString(message) {
		return nil
	}
	names := namesIn(message)
	isNamed := func(property string) bool { return names[strings.ToLower(property)] }
	for _, rule := range s.Rules() {
		finding := ccpatch.Finding{Code: codes.Exclusive, Severity: ccpatch.SeverityWarning, Fix: useRepair}
		named := slices.DeleteFunc(slices.Clone(rule.Members), func(member string) bool { return !isNamed(member) })
		switch {
		case rule.IsChoice() && len(named) > 1:
			finding.Message = fmt.Sprintf("The error names %s, of which an update accepts only one. The likely cause is that GetResource returns one that the patch did not remove.",
				strings.Join(named, " and "))
		case rule.Kind == schema.KindRefused && len(rule.Path) > 0 && isNamed(rule.Path[len(rule.Path)-1]):
			finding.Message = "The error names this property. The likely cause is that GetResource returns it, the patch did not remove it, and the service refuses it beside the other settings."
		default:
			continue
		}
		if !slices.Contains(rule.Path, "**") {
			finding.Path = rule.Path.String()
		}
		if !slices.Contains(findings, finding) {
			findings = append(findings, finding)
		}
	}
	return findings
}

// namesIn returns each run of a few words, joined and in lower case, so that "Max Capacity" and maxCapacity both give maxcapacity.
func namesIn(message string) map[string]bool {
	names, words := map[string]bool{}, word.FindAllString(strings.ToLower(message), -1)
	for first := range words {
		for last := first; last < min(first+longestName, len(words)); last++ {
			names[strings.Join(words[first:last+1], "")] = true
		}
	}
	return names
}
