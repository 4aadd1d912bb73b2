package schema

import (
	"regexp"
	"sync"
)

// guess is a policy for the write-only properties whose name, or else whose description, fits a pattern.
type guess struct {
	name, description *regexp.Regexp
	// topLevel limits the guess to top-level properties. A nested one is usually sent with its whole block.
	topLevel bool
	rule     Rule
}

// guesses are tried in order. They are compiled on first use, since only new and third-party types need them.
var guesses = sync.OnceValue(func() []guess {
	pattern := regexp.MustCompile
	credential := pattern(`(?i)(password|passphrase|secret|secretstring|secretkey|privatekey|apikey|authtoken|credentials?)s?$`)
	return []guess{
		{
			name: pattern(`^Final.*Snapshot|On(\w+)?Delet(e|ion)$|^ForceDelete`), description: pattern(`(?i)\b(when|while|before|upon) (you )?delet(e|es|ing|ion)\b`),
			rule: Rule{Policy: SendEither},
		},
		{
			name:        pattern(`Snapshot(Name|Arn|Id|Identifier)s?$|^RecoveryPoint(Id|Arn)$|^Restore(From|Time|ToTime)|^CloneFrom|^(Source)?Backup(Id|Arn)$`),
			description: pattern(`(?i)\b(snapshot|backup|recovery point)\b[^.]*\b(to restore|restored? from)\b`),
			rule:        Rule{Policy: SendOnChange, Risk: Destroys, Effect: "may restore a backup over the current data"},
		},
		{name: pattern(`To(Delete|Remove)$`), rule: Rule{Policy: SendOnce, Risk: Destroys, Effect: "may delete what it names"}},
		{name: pattern(`ToAdd$|^(Rotate|Regenerate|Reenroll)[A-Z]|^ForceNew`), rule: Rule{Policy: SendOnce, Effect: "may carry out the order again"}},
		{
			name: pattern(`^(Force|Skip|Bypass|DryRun|WaitFor)($|[A-Z])|Immediately|^Allow\w*Upgrade$|^Validation(Mode|Strategy)$|^AutoPublish$`),
			rule: Rule{Policy: SendOption},
		},
		{name: credential, topLevel: true, rule: Rule{Policy: SendOnChange, Effect: "may reset the stored credential"}},
		{name: credential, rule: Rule{Policy: SendAlways, Effect: "may reset the stored credential"}},
		{name: pattern(`(S3(Key|Location|Uri)|ZipFile|ImageUri|Template(URL|Url))$`), rule: Rule{Policy: SendAlways, Effect: "may deploy the content again"}},
	}
})

// guessPolicy returns a send rule for a write-only property that no rule covers.
// Unless its name or description says otherwise, it is taken for state, which is lost if it is left out.
func (n *Node) guessPolicy(name string, topLevel bool) *Rule {
	rule := Rule{Policy: SendAlways}
	for _, g := range guesses() {
		if g.topLevel && !topLevel {
			continue
		}
		isDescribedSo := g.description != nil && g.description.MatchString(n.description())
		if isDescribedSo || g.name.MatchString(name) {
			rule = g.rule
			break
		}
	}
	rule.Kind, rule.Evidence, rule.Source = KindSend, Guessed, "The property's name and description."
	rule.trait = policyTraits[rule.Policy]
	return &rule
}
