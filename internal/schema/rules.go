package schema

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/ccpatch/ccpatch/internal/document"
)

// rulesVersion is the version of the rules file format.
const rulesVersion = "1"

// AnyType stands for every resource type in a rule.
const AnyType = "*"

// anyDepth is the first segment of a rule's path that may start at any property.
const anyDepth = "**"

// RuleKind says what a rule states.
type RuleKind string

// The kinds of rule that take arguments. Every other kind gives a Trait.
const (
	KindIdentity     RuleKind = "identity"
	KindDefault      RuleKind = "default"
	KindReset        RuleKind = "reset"
	KindExclusive    RuleKind = "exclusive"
	KindAlternatives RuleKind = "alternatives"
	KindDisplaces    RuleKind = "displaces"
	KindRefused      RuleKind = "refused"
	KindForbidden    RuleKind = "forbidden"
	KindTransform    RuleKind = "transform"
	KindReadAs       RuleKind = "readAs"
	KindExpands      RuleKind = "expands"
)

// ruleKinds gives each kind's trait, or the arguments that it needs and those that it may have.
var ruleKinds = map[RuleKind]struct {
	trait              Trait
	required, optional []string
}{
	"readOnly": {trait: ReadOnly}, "createOnly": {trait: CreateOnly}, "writeOnly": {trait: WriteOnly},
	"secret": {trait: Secret}, "harmless": {trait: Harmless}, "directive": {trait: Directive},
	"verbatim": {trait: Verbatim}, "caseless": {trait: Caseless}, "hostname": {trait: Hostname},
	"freeText": {trait: FreeText}, "template": {trait: Template}, "blankIsUnset": {trait: BlankIsUnset},
	"keptIfOmitted": {trait: KeptIfOmitted}, "harmfulToOmit": {trait: HarmfulToOmit},
	"sentIfChanged": {trait: SentIfChanged}, "unread": {trait: Unread},
	"unordered": {trait: Unordered}, "ordered": {trait: Ordered}, "additive": {trait: Additive}, "tags": {trait: Tags},
	"versionPrefix": {trait: VersionPrefix}, "jsonText": {trait: JSONText}, "whole": {trait: Whole}, "extended": {trait: Extended},

	KindIdentity:     {required: []string{"members"}},
	KindDefault:      {required: []string{"value"}},
	KindReset:        {required: []string{"value"}},
	KindExclusive:    {required: []string{"members"}, optional: []string{"ifWritten"}},
	KindAlternatives: {required: []string{"members"}},
	KindDisplaces:    {required: []string{"members"}},
	KindRefused:      {optional: []string{"ifEmpty", "ifWritten", "when"}},
	KindForbidden:    {required: []string{"pattern", "message"}, optional: []string{"when"}},
	KindTransform:    {required: []string{"expression"}},
	KindExpands:      {required: []string{"pattern", "value"}},
	KindReadAs:       {required: []string{"members"}},
}

// Rule is one piece of knowledge that no schema holds. docs/rules.md explains each kind.
type Rule struct {
	Kind   RuleKind
	Source string
	// At lists the paths to which the rule applies, by resource type.
	At map[string][]document.Path

	Members   []string
	Value     document.Value
	When      []Condition
	IfEmpty   bool
	IfWritten bool
	Pattern   *regexp.Regexp
	Message   string

	trait     Trait
	transform *Transform
}

// Condition holds when the model has the given text at a path. A wildcard
// stands for the index that the rule's own path has at that depth.
type Condition struct {
	Path document.Path
	Text string
}

// Applies reports whether every condition holds for the value at path in model.
func (r *Rule) Applies(model document.Value, path document.Path) bool {
	for _, condition := range r.When {
		value := model
		for depth, segment := range condition.Path {
			if segment == document.Wildcard && depth < len(path) {
				segment = path[depth]
			}
			value = value.Child(segment)
		}
		if value.Text() != condition.Text {
			return false
		}
	}
	return true
}

// IsRivalry reports whether the rule names members of which an object should hold only one.
func (r *Rule) IsRivalry() bool {
	return r.Kind == KindExclusive || r.Kind == KindAlternatives || r.Kind == KindDisplaces
}

// Transform returns the expression of a transform rule.
func (r *Rule) Transform() *Transform { return r.transform }

// Rules is a parsed rules file.
type Rules struct {
	all    []*Rule
	byType map[string]*ruleSet
}

// All returns the rules in the order of the file.
func (r *Rules) All() []*Rule { return r.all }

//go:embed rules/*.json
var ruleFiles embed.FS

// BuiltIn returns the rules that ship with the library.
var BuiltIn = sync.OnceValues(func() (*Rules, error) {
	rules := &Rules{byType: map[string]*ruleSet{}}
	names, err := fs.Glob(ruleFiles, "rules/*.json")
	for _, name := range names {
		data, readErr := ruleFiles.ReadFile(name)
		err = errors.Join(err, readErr, rules.addFile(data))
	}
	return rules, err
})

// ParseRules reads a rules file, and reports all of its faults at once.
func ParseRules(data []byte) (*Rules, error) {
	rules := &Rules{byType: map[string]*ruleSet{}}
	if err := rules.addFile(data); err != nil {
		return nil, err
	}
	return rules, nil
}

func (r *Rules) addFile(data []byte) error {
	file, err := document.Parse(data)
	switch {
	case err != nil:
		return err
	case file.Get("version").Text() != rulesVersion:
		return fmt.Errorf(`a rules file needs "version": %s, the format that this release reads`, rulesVersion)
	case file.Get("rules").Kind() != document.Array || file.Len() != 2:
		return errors.New(`a rules file holds "version" and a list named "rules", and nothing else`)
	}
	for i, item := range file.Get("rules").Items() {
		rule, ruleErr := parseRule(item)
		if ruleErr != nil {
			err = errors.Join(err, fmt.Errorf("rule %d: %w", i+1, ruleErr))
			continue
		}
		r.all = append(r.all, rule)
		for typeName, paths := range rule.At {
			if r.byType[typeName] == nil {
				r.byType[typeName] = &ruleSet{}
			}
			r.byType[typeName].add(rule, paths)
		}
	}
	return err
}

func parseRule(item document.Value) (*Rule, error) {
	rule := &Rule{
		Kind: RuleKind(item.Get("kind").Text()), Source: item.Get("source").Text(), At: map[string][]document.Path{},
		Members: item.Get("members").Texts(), Value: item.Get("value"), Message: item.Get("message").Text(),
		IfEmpty: item.Get("ifEmpty").IsTrue(), IfWritten: item.Get("ifWritten").IsTrue(),
	}
	if err := checkArguments(rule.Kind, item); err != nil {
		return nil, err
	}
	rule.trait = ruleKinds[rule.Kind].trait
	for _, target := range item.Get("at").Members() {
		if target.Value.Kind() != document.Array || target.Key != AnyType && strings.Count(target.Key, "::") != 2 {
			return nil, fmt.Errorf(`"at" maps a type such as AWS::SQS::Queue, or *, to a list of paths; %q does not fit`, target.Key)
		}
		for _, pointer := range target.Value.Texts() {
			floats := strings.HasPrefix(pointer, anyDepth) && rule.trait&(ReadOnly|CreateOnly|WriteOnly) == 0
			if !floats && pointer != "" && !strings.HasPrefix(pointer, "/") || strings.HasPrefix(pointer, "/properties/") {
				return nil, fmt.Errorf("path %q must be a pointer into the model, such as /Tags/*/Key", pointer)
			}
			rule.At[target.Key] = append(rule.At[target.Key], document.ParsePointer(pointer))
		}
	}
	for _, condition := range item.Get("when").Members() {
		rule.When = append(rule.When, Condition{document.ParsePointer(condition.Key), condition.Value.Text()})
	}
	var err error
	if item.Get("pattern").Exists() {
		rule.Pattern, err = regexp.Compile(item.Get("pattern").Text())
	}
	if rule.Kind == KindTransform {
		rule.transform = newTransform(item.Get("expression").Text())
		err = rule.transform.check()
	}
	return rule, err
}

// argumentKinds gives the type of each field of a rule; "value" takes any.
var argumentKinds = map[string]document.Kind{
	"kind": document.String, "source": document.String, "at": document.Object, "members": document.Array,
	"when": document.Object, "ifEmpty": document.Bool, "ifWritten": document.Bool,
	"pattern": document.String, "message": document.String, "expression": document.String,
}

func checkArguments(kind RuleKind, item document.Value) error {
	arguments, known := ruleKinds[kind]
	if !known {
		return fmt.Errorf("unknown kind %q; the kinds are %v", kind, slices.Sorted(maps.Keys(ruleKinds)))
	}
	required := append([]string{"kind", "source", "at"}, arguments.required...)
	for _, name := range required {
		if value := item.Get(name); !value.IsSet() || name != "value" && value.IsEmpty() {
			return fmt.Errorf("a rule of kind %s needs %q", kind, name)
		}
	}
	for _, field := range item.Members() {
		if !slices.Contains(required, field.Key) && !slices.Contains(arguments.optional, field.Key) {
			return fmt.Errorf("a rule of kind %s takes no %q", kind, field.Key)
		}
		if want, typed := argumentKinds[field.Key]; typed && field.Value.Kind() != want {
			return fmt.Errorf("%q must be of type %s", field.Key, want)
		}
	}
	return nil
}
