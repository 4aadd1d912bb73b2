package clientlog

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/codes"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/schema"
)

const (
	// longestName is the most words that an error spends on one property's name, as in "read capacity units".
	longestName = 6
	// mostRefusals is how many of a type's refusals are shown for one error.
	mostRefusals = 8
)

var (
	// serviceText captures the service's own words from among a log's fields.
	serviceText = regexp.MustCompile(`(?:"(?:Status)?Message": ?"|StatusMessage: |last error: |api error \w+: |UPDATE failed with "\w+": )(.*?)(?:"[,}]|" \w+=|\. ErrorCode: | tf_\w+=|$)`)
	// serviceName captures the service that the Java SDK, on which most handlers run, adds to an error.
	serviceName = regexp.MustCompile(`\(Service: (?:Amazon|AWS)?(\w+)`)
	refusing    = regexp.MustCompile(`(?i)cannot|can't|\bnot\b|only|either|both|invalid|conflict|unsupported|must|require`)
	word        = regexp.MustCompile(`[A-Za-z0-9]+`)
)

// rulesFor returns the rules that may bear on an entry: those of its schema, or else the built-in ones of the type or the service that its error names.
func (e *Entry) rulesFor(s *ccpatch.Schema) (rules []schema.PlacedRule) {
	if s != nil {
		return schema.Of(s).Rules()
	}
	prefix := strings.ToLower(e.TypeName) + "::"
	if e.TypeName == "" {
		service, _ := captured(serviceName, e.message)
		prefix = "aws::" + strings.ToLower(service) + "::"
	}
	builtIn, _ := schema.BuiltIn() // A test parses them all.
	for _, rule := range builtIn.All() {
		for _, typeName := range slices.Sorted(maps.Keys(rule.At)) {
			if strings.HasPrefix(strings.ToLower(typeName)+"::", prefix) {
				for _, path := range rule.At[typeName] {
					rules = append(rules, schema.PlacedRule{Rule: rule, Path: path})
				}
			}
		}
	}
	return rules
}

// knownRefusals returns the refusals that the rules predict for the properties that an error names. The others are those that it does not name.
func knownRefusals(message string, rules []schema.PlacedRule) (named, others []ccpatch.Finding) {
	if own, _ := captured(serviceText, message); own != "" {
		message = own
	}
	names := namesIn(message)
	if !refusing.MatchString(message) {
		clear(names)
	}
	dropShadowed(names, message, rules)
	for _, rule := range rules {
		finding, isRefusal := refusalOf(rule)
		switch {
		case !isRefusal:
		case isNamed(rule, names):
			finding.Severity, finding.Message = ccpatch.SeverityWarning, "The error names this, so the likely cause is as follows. "+finding.Message
			named = appendNew(named, finding)
		default:
			// Nothing shows that this is the cause, so no cure is offered.
			finding.Fix = ""
			others = appendNew(others, finding)
		}
	}
	return named, others
}

// dropShadowed takes out the properties that an error names only as a part of a longer name, as "max allocated storage" does AllocatedStorage.
func dropShadowed(names map[string]bool, message string, rules []schema.PlacedRule) {
	var named []string
	for _, rule := range rules {
		if name := strings.ToLower(propertyOf(rule.Path)); names[name] && !slices.Contains(named, name) {
			named = append(named, name)
		}
	}
	slices.SortFunc(named, func(a, b string) int { return len(b) - len(a) })
	rest := strings.ToLower(strings.Join(word.FindAllString(message, -1), ""))
	for _, name := range named {
		names[name], rest = strings.Contains(rest, name), strings.ReplaceAll(rest, name, " ")
	}
}

// appendNew adds a finding, unless there are enough or the same has been said of another path.
func appendNew(findings []ccpatch.Finding, finding ccpatch.Finding) []ccpatch.Finding {
	isSaid := func(other ccpatch.Finding) bool { return other.Message == finding.Message }
	if len(findings) == mostRefusals || slices.ContainsFunc(findings, isSaid) {
		return findings
	}
	return append(findings, finding)
}

// isNamed reports whether an error names what a rule is about: two of a choice's members, or its property.
func isNamed(rule schema.PlacedRule, names map[string]bool) bool {
	has := func(property string) bool {
		name := strings.ToLower(property)
		// An error speaks of one index or one replica, where the property is a list of them.
		return names[name] || names[strings.TrimSuffix(name, "s")] || names[strings.TrimSuffix(name, "es")]
	}
	if rule.IsChoice() {
		return len(slices.DeleteFunc(slices.Clone(rule.Members), func(member string) bool { return !has(member) })) > 1
	}
	if len(rule.Path) == 0 {
		// A rule about the whole resource is known by the value in its condition, such as SecureString.
		return slices.ContainsFunc(rule.Arguments.Get("when").Members(), func(m document.Member) bool { return has(m.Value.Text()) })
	}
	return has(propertyOf(rule.Path))
}

func propertyOf(path document.Path) string {
	for _, segment := range slices.Backward(path) {
		if segment != document.Wildcard && segment != schema.AnyDepth {
			return segment
		}
	}
	return ""
}

// refusalOf says what AWS refuses according to a rule, if it is a rule of that sort. Only those that a repair gets past offer one.
func refusalOf(rule schema.PlacedRule) (_ ccpatch.Finding, isRefusal bool) {
	finding, name := ccpatch.Finding{Code: codes.KnownRefusal, Severity: ccpatch.SeverityInfo}, propertyOf(rule.Path)
	if !slices.Contains(rule.Path, schema.AnyDepth) {
		finding.Path = rule.Path.String()
	}
	switch {
	case rule.IsChoice():
		finding.Message = fmt.Sprintf("An update accepts only one of %s. GetResource may return one that the patch does not remove.", strings.Join(rule.Members, ", "))
		finding.Fix = "Remove the one that you do not mean in the same patch, or " + orRepair
	case rule.Kind == schema.KindRefused && name != "":
		finding.Message = strings.TrimSpace(fmt.Sprintf("GetResource returns %s, but with some settings the service refuses it in an update. %s", name, rule.Note))
		finding.Fix = "If you did not set it yourself, remove it in the same patch, or " + orRepair
	case rule.Kind == schema.KindFixed && rule.OnlyUp:
		finding.Message, finding.Fix = name+" can be raised, but not lowered.", "Declare at least the value that the resource has now."
	case rule.Kind == schema.KindFixed:
		finding.Message, finding.Fix = "The handler refuses to change "+name+", although the schema allows that.", "Undo the change, or replace the resource."
	case rule.Kind == schema.KindAlone, rule.Kind == schema.KindOneAtATime:
		finding.Message = cmp.Or(rule.Message, "A change to "+name+" needs an update of its own.")
	case rule.Kind == schema.KindForbidden, rule.Kind == schema.KindCaution:
		finding.Message = rule.Message
	case rule.Kind == schema.KindSend && rule.Risk == schema.Fails:
		finding.Message = name + " is write-only, and the handler refuses an update that sends it again unchanged."
		finding.Fix = "If you did not change it, leave it out of the patch, or " + orRepair
	case rule.Kind == schema.KindSend && rule.Required:
		finding.Message, finding.Fix = name+" is write-only, and the handler needs it in every update.", "Add it to the patch."
	}
	return finding, finding.Message != ""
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
