package schema

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/ccpatch/ccpatch/internal/document"
)

// Rules is a parsed rules file.
type Rules struct {
	all    []*Rule
	byType map[string]*ruleSet
}

// All returns the rules in the order of the file.
func (r *Rules) All() []*Rule { return r.all }

// ParseRules reads a rules file of version 1 or 2, and reports all of its faults at once.
func ParseRules(data []byte) (*Rules, error) {
	rules := &Rules{}
	if err := rules.addFile(data, ""); err != nil {
		return nil, err
	}
	return rules, nil
}

// addFile compiles the rules of a file: all of them or, given onlyType, those that name that type.
func (r *Rules) addFile(data []byte, onlyType string) error {
	file, err := document.Parse(data)
	if err != nil {
		return err
	}
	parse, known := map[string]func(document.Value) (*Rule, error){"1": parseVersion1, "2": parseVersion2}[file.Get("version").Text()]
	if !known {
		return errors.New(`a rules file needs "version": 2, or 1 for the older format`)
	}
	if file.Get("rules").Kind() != document.Array || file.Len() != 2 {
		return errors.New(`a rules file holds "version" and a list named "rules", and nothing else`)
	}
	for i, item := range file.Get("rules").Items() {
		if onlyType != "" && !item.Get("at").Get(onlyType).Exists() {
			continue
		}
		rule, ruleErr := parse(item)
		if ruleErr != nil {
			err = errors.Join(err, fmt.Errorf("rule %d: %w", i+1, ruleErr))
			continue
		}
		r.add(rule)
	}
	return err
}

func (r *Rules) add(rule *Rule) {
	r.all = append(r.all, rule)
	if r.byType == nil {
		r.byType = map[string]*ruleSet{}
	}
	for typeName, paths := range rule.At {
		if r.byType[typeName] == nil {
			r.byType[typeName] = &ruleSet{}
		}
		r.byType[typeName].add(rule, paths)
	}
}

func parseVersion2(item document.Value) (*Rule, error) {
	rule, err := parseRule(item, false)
	if err != nil {
		return nil, err
	}
	if grades := []Evidence{Observed, FromHandler, Documented, Inferred}; !slices.Contains(grades, rule.Evidence) {
		return nil, fmt.Errorf(`a rule needs "evidence", which is one of %v`, grades)
	}
	return rule, nil
}

func parseRule(item document.Value, isVersion1 bool) (*Rule, error) {
	text := func(field string) string { return item.Get(field).Text() }
	paths := func(field string) []document.Path { return document.ParsePointers(item.Get(field).Texts()) }
	rule := &Rule{
		Kind: RuleKind(text("kind")), Evidence: Evidence(text("evidence")), Source: text("source"), Note: text("note"),
		Members: item.Get("members").Texts(), Value: item.Get("value"), Message: text("message"), ReadAs: text("readAs"),
		IfEmpty: item.Get("ifEmpty").IsTrue(), IfWritten: item.Get("ifWritten").IsTrue(), IfChanged: paths("ifChanged"),
		Shown: item.Get("shown").IsTrue(), OnlyUp: item.Get("onlyUp").IsTrue(), Own: item.Get("own").IsTrue(),
		Policy: Policy(text("policy")), Risk: Risk(text("risk")), Effect: text("effect"), Omitting: text("omitting"),
		Required: item.Get("required").IsTrue(), With: paths("with"), Needs: paths("needs"),
		Quiet: item.Get("quiet"), QuietFor: paths("quietFor"), From: document.ParsePointer(text("from")),
		OnlyIfDeclared: item.Get("onlyIfDeclared").IsTrue(), UnlessDeclared: item.Get("unlessDeclared").IsTrue(),
	}
	if err := checkFields(rule.Kind, item); err != nil {
		return nil, err
	}
	rule.Arguments = item.Map(func(_ int, field string, value document.Value) document.Value {
		if field != "when" && slices.Contains(commonFields, field) {
			return document.Value{}
		}
		return value
	})
	errs := []error{rule.readPlaces(item.Get("at")), rule.readTrait(item)}
	for _, member := range item.Get("when").Members() {
		condition, err := parseCondition(member.Key, member.Value)
		rule.When, errs = append(rule.When, condition), append(errs, err)
	}
	if item.Get("pattern").Exists() {
		pattern, err := regexp.Compile(text("pattern"))
		rule.Pattern, errs = pattern, append(errs, err)
	}
	if item.Get("expression").Exists() {
		rule.transform = newTransformOf(text("expression"), isVersion1)
		errs = append(errs, rule.transform.check())
	}
	return rule, errors.Join(errs...)
}

func (r *Rule) readPlaces(at document.Value) error {
	r.At = make(map[string][]document.Path, at.Len())
	refusesAfterChange := r.Kind == KindRefused && len(r.IfChanged) > 0
	mayFloat := !ruleKinds[r.Kind].anchored && !refusesAfterChange
	for _, target := range at.Members() {
		isType := target.Key == AnyType || strings.Count(target.Key, "::") == 2
		if !isType || target.Value.Kind() != document.Array {
			return fmt.Errorf(`"at" maps a type such as AWS::SQS::Queue, or *, to a list of paths; %q does not fit`, target.Key)
		}
		for _, pointer := range target.Value.Texts() {
			floats := mayFloat && strings.HasPrefix(pointer, AnyDepth)
			if !floats && pointer != "" && !isPointer(pointer) {
				return fmt.Errorf("path %q must be a pointer into the model, such as /Tags/*/Key", pointer)
			}
			r.At[target.Key] = append(r.At[target.Key], document.ParsePointer(pointer))
		}
	}
	return nil
}

func isPointer(text string) bool {
	return strings.HasPrefix(text, "/") && !strings.HasPrefix(text, "/properties/")
}

// readTrait sets the trait that the rule gives, which for some kinds depends on the arguments.
func (r *Rule) readTrait(item document.Value) error {
	r.trait = ruleKinds[r.Kind].trait
	var known bool
	switch r.Kind {
	case KindDocument:
		r.trait, known = documentTraits[item.Get("as").Text()]
		if !known {
			return errors.New(`"as" must be text, yaml or template`)
		}
	case KindSend:
		return r.readSendTrait()
	case KindFixed:
		if !r.OnlyUp {
			r.trait = Fixed
		}
	case KindAdditive:
		if !r.Value.Exists() {
			r.trait = Additive
		}
	case KindDefault:
		if r.Value.Kind() == document.String && r.Value.IsEmpty() && !r.Shown {
			r.trait = BlankIsUnset
		}
	case KindNames:
		if !strings.Contains(r.Value.Text(), ":") {
			return errors.New(`a rule of kind names needs a "value" of the form SERVICE:TYPE, such as iam:role`)
		}
	case KindResetItems:
		if r.Value.Kind() != document.Object || len(r.Members) != 0 && len(r.Members) != 2 {
			return errors.New(`a rule of kind resetItems needs a "value" that maps each key to its default, and any "members" must name an item's key and its value`)
		}
	case KindDerived:
		ways := slices.DeleteFunc([]string{"value", "from", "expression"}, func(field string) bool { return !item.Get(field).Exists() })
		if len(ways) != 1 || ways[0] == "from" && !isPointer(item.Get("from").Text()) {
			return errors.New(`a rule of kind derived needs exactly one of "value", "expression" and "from", which is a pointer into the model`)
		}
	case KindRespelt:
		rewrites := item.Get("pattern").Exists() && r.Value.IsScalar()
		if rewrites == (r.ReadAs != "") {
			return errors.New(`a rule of kind respelt needs either "pattern" and "value", or "readAs"`)
		}
	default:
	}
	return nil
}

func (r *Rule) readSendTrait() error {
	trait, known := policyTraits[r.Policy]
	if !known {
		return fmt.Errorf(`"policy" must be one of %v`, slices.Sorted(maps.Keys(policyTraits)))
	}
	if !slices.Contains([]Risk{"", Destroys, Fails, NoRisk}, r.Risk) {
		return fmt.Errorf(`"risk" must be %s, %s or %s`, Destroys, Fails, NoRisk)
	}
	if (r.Quiet.Exists() || len(r.QuietFor) > 0) && (r.Policy != SendOption || !r.Quiet.IsSet()) {
		return errors.New(`"quiet" and "quietFor" are for the policy option, and "quietFor" needs "quiet"`)
	}
	r.trait = trait
	omittingActs := r.Required || r.Omitting != ""
	if r.Policy == SendAlways && omittingActs {
		r.trait |= HarmfulToOmit
	}
	return nil
}

// commonFields are those that every kind of rule takes.
var commonFields = []string{"kind", "at", "source", "evidence", "note", "when"}

// fieldKinds gives the type of each field of a rule. A field that is not listed holds a string, but "value" and "quiet" take any type.
var fieldKinds = map[string]document.Kind{
	"at": document.Object, "when": document.Object,
	"members": document.Array, "ifChanged": document.Array, "with": document.Array, "needs": document.Array, "quietFor": document.Array,
	"onlyIfDeclared": document.Bool, "unlessDeclared": document.Bool,
	"ifEmpty": document.Bool, "ifWritten": document.Bool, "shown": document.Bool, "onlyUp": document.Bool, "own": document.Bool, "required": document.Bool,
}

func checkFields(name RuleKind, item document.Value) error {
	kind, known := ruleKinds[name]
	if !known {
		return fmt.Errorf("unknown kind %q; the kinds are %v", name, slices.Sorted(maps.Keys(ruleKinds)))
	}
	for _, field := range append([]string{"source", "at"}, kind.required...) {
		value := item.Get(field)
		isBlank := value.IsEmpty() && field != "value"
		if isBlank || !value.IsSet() {
			return fmt.Errorf("a rule of kind %s needs %q", name, field)
		}
	}
	allowed := slices.Concat(commonFields, kind.required, kind.optional)
	for _, field := range item.Members() {
		if !slices.Contains(allowed, field.Key) {
			return fmt.Errorf("a rule of kind %s takes no %q", name, field.Key)
		}
		want, listed := fieldKinds[field.Key]
		if !listed {
			want = document.String
		}
		if field.Key != "value" && field.Key != "quiet" && field.Value.Kind() != want {
			return fmt.Errorf("%q must be of type %s", field.Key, want)
		}
	}
	return nil
}
