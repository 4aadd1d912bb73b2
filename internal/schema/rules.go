package schema

import (
	"regexp"

	"github.com/ccpatch/ccpatch/internal/document"
)

// AnyType stands for every resource type in a rule.
const AnyType = "*"

// AnyDepth is the first segment of a rule's path that may start at any depth. In a condition's path it stands for any item.
const AnyDepth = "**"

// RuleKind says what a rule states.
type RuleKind string

// The kinds of rule that the planner looks up. Every other kind only gives a Trait.
const (
	KindIdentity     RuleKind = "identity"
	KindAdditive     RuleKind = "additive"
	KindDefault      RuleKind = "default"
	KindDocument     RuleKind = "document"
	KindRespelt      RuleKind = "respelt"
	KindTransform    RuleKind = "transform"
	KindMoves        RuleKind = "moves"
	KindReset        RuleKind = "reset"
	KindExclusive    RuleKind = "exclusive"
	KindAlternatives RuleKind = "alternatives"
	KindDisplaces    RuleKind = "displaces"
	KindRefused      RuleKind = "refused"
	KindForbidden    RuleKind = "forbidden"
	KindCaution      RuleKind = "caution"
	KindRecomputed   RuleKind = "recomputed"
	KindSend         RuleKind = "send"
	KindNames        RuleKind = "names"
	KindResetItems   RuleKind = "resetItems"
	KindAlone        RuleKind = "alone"
	KindFixed        RuleKind = "fixed"
	KindOneAtATime   RuleKind = "oneAtATime"
	KindDerived      RuleKind = "derived"
	KindInitial      RuleKind = "initial"
)

// ruleKind describes one kind: the trait that it gives, the arguments that it needs, and those that it may have.
type ruleKind struct {
	trait              Trait
	required, optional []string
	// anchored says that the kind's paths cannot start at any depth.
	anchored bool
}

var ruleKinds = map[RuleKind]ruleKind{
	"readOnly": {trait: ReadOnly, anchored: true}, "createOnly": {trait: CreateOnly, anchored: true}, "writeOnly": {trait: WriteOnly, anchored: true},
	"secret": {trait: Secret}, "harmless": {trait: Harmless}, "base64": {trait: Base64},
	"verbatim": {trait: Verbatim}, "caseless": {trait: Caseless}, "freeText": {trait: FreeText}, "versionPrefix": {trait: VersionPrefix},
	"unread": {trait: Unread}, "updatable": {trait: Updatable}, "deferred": {trait: Deferred},
	"unordered": {trait: Unordered}, "ordered": {trait: Ordered}, "tags": {trait: Tags, optional: []string{"own"}}, "shared": {trait: Shared | Additive},
	"expendable": {trait: Expendable}, "removable": {trait: Removable}, KindFixed: {optional: []string{"onlyUp"}, anchored: true},

	KindIdentity:     {required: []string{"members"}},
	KindAdditive:     {optional: []string{"value"}},
	KindDefault:      {required: []string{"value"}, optional: []string{"shown"}},
	KindDocument:     {optional: []string{"as"}},
	KindRespelt:      {optional: []string{"pattern", "value", "readAs"}},
	KindTransform:    {required: []string{"expression"}},
	KindMoves:        {optional: []string{"onlyUp"}},
	KindReset:        {trait: Resets, optional: []string{"value", "message"}},
	KindExclusive:    {required: []string{"members"}, optional: []string{"ifWritten", "ifChanged"}},
	KindAlternatives: {required: []string{"members"}},
	KindDisplaces:    {required: []string{"members"}},
	KindRefused:      {optional: []string{"value", "ifEmpty", "ifWritten", "ifChanged"}},
	KindForbidden:    {required: []string{"message"}, optional: []string{"pattern"}},
	KindCaution:      {required: []string{"message"}, anchored: true},
	KindRecomputed:   {required: []string{"ifChanged"}, anchored: true},
	KindNames:        {required: []string{"value"}},
	KindResetItems:   {trait: ResetsItems | Additive, required: []string{"value"}, optional: []string{"members"}},
	KindAlone:        {optional: []string{"ifChanged", "message"}, anchored: true},
	KindOneAtATime:   {optional: []string{"message"}, anchored: true},
	KindSend:         {required: []string{"policy"}, optional: []string{"effect", "risk", "omitting", "required", "value", "quiet", "quietFor", "with", "needs", "ifChanged"}},
	KindDerived:      {optional: []string{"value", "from", "expression", "onlyIfDeclared", "unlessDeclared"}, anchored: true},
	KindInitial:      {required: []string{"value"}},
}

// documentTraits gives the traits of a document rule, by its "as".
var documentTraits = map[string]Trait{"": Whole, "text": JSONText, "yaml": Whole | YAML, "template": Template}

// Evidence grades what a rule rests on.
type Evidence string

// The grades, strongest first. A rule from a version 1 file has none.
const (
	// Observed facts were seen on AWS by the authors of the rule's source.
	Observed Evidence = "observed"
	// FromHandler facts are read from the source code of AWS's handler.
	FromHandler Evidence = "handler"
	// Documented facts are stated by AWS.
	Documented Evidence = "documented"
	// Inferred facts are reasoned from the source, which does not state them.
	Inferred Evidence = "inferred"
	// Guessed marks a policy that cc-patch chose by a property's name and description.
	Guessed Evidence = "guessed"
)

// Policy says when a write-only value is sent.
type Policy string

// The policies.
const (
	// SendAlways is for state that an update without it may lose.
	SendAlways Policy = "always"
	// SendOnChange is for a value that the service keeps, or that only says where content came from.
	SendOnChange Policy = "onChange"
	// SendOnce is for a one-off order, which is carried out each time that it is sent.
	SendOnce Policy = "once"
	// SendOption is for an option that steers the call, and whose absence acts too.
	SendOption Policy = "option"
	// SendEither is for a value that has no effect on an update.
	SendEither Policy = "either"
	// SendIgnored is for a setting that the update handler never reads.
	SendIgnored Policy = "ignored"
)

// sendTraits are the traits that a send rule decides.
const sendTraits = Directive | SentIfChanged | KeptIfOmitted | HarmfulToOmit

var policyTraits = map[Policy]Trait{
	SendAlways: 0, SendOnChange: SentIfChanged | KeptIfOmitted, SendOnce: SentIfChanged | KeptIfOmitted | Directive,
	SendOption: Directive, SendEither: Directive, SendIgnored: Directive,
}

// Risk is the worst that sending a write-only value can do.
type Risk string

// The risks. A value with an Effect and no Risk does what the effect says each time that it is sent.
const (
	// Destroys means that data is overwritten or deleted.
	Destroys Risk = "destroys"
	// Fails means that the handler refuses an update that repeats the value.
	Fails Risk = "fails"
	// NoRisk means that sending the same value again leaves the resource as it was, although it has an effect.
	NoRisk Risk = "none"
)

// Rule is one piece of knowledge that no schema holds. docs/developers/rules.md explains each kind and its arguments.
type Rule struct {
	Kind         RuleKind
	Evidence     Evidence
	Source, Note string
	// At lists the paths to which the rule applies, by resource type.
	At   map[string][]document.Path
	When []Condition

	Members                                []string
	Value                                  document.Value
	Pattern                                *regexp.Regexp
	Message, ReadAs                        string
	IfEmpty, IfWritten, Shown, OnlyUp, Own bool
	IfChanged                              []document.Path

	Policy Policy
	Risk   Risk
	// Effect says what sending the value does, and Omitting what leaving it out does. Each completes "This ...".
	Effect, Omitting string
	Required         bool
	With, Needs      []document.Path
	// Quiet is the value of an option with which an update does nothing that it need not. It is
	// sent if nobody has chosen one, and only tags and values under QuietFor change.
	Quiet    document.Value
	QuietFor []document.Path

	// From is the readable value that a derived one equals. OnlyIfDeclared says that it is another spelling, which is compared and never filled in.
	// UnlessDeclared says that the read cannot refute a declared value, which may be another name for the same thing.
	From                           document.Path
	OnlyIfDeclared, UnlessDeclared bool

	// Arguments holds the rule's condition and arguments as they were written.
	Arguments document.Value

	trait     Trait
	transform *Transform
}

// IsChoice reports whether the rule names members of which an object should hold only one.
func (r *Rule) IsChoice() bool {
	return r.Kind == KindExclusive || r.Kind == KindAlternatives || r.Kind == KindDisplaces
}

// AttributeMembers returns the names of the key and the value in an item that a resetItems rule is about.
func (r *Rule) AttributeMembers() (key, value string) {
	if len(r.Members) == 0 {
		return "Key", "Value"
	}
	return r.Members[0], r.Members[1]
}

// Transform returns the expression of a transform or a derived rule.
func (r *Rule) Transform() *Transform { return r.transform }

// judgesResult reports whether the rule's conditions are about the model that an update sends or, for a derived rule, about the read.
// The planner tests those at each place. All other conditions are settled once, by Schema.For.
func (r *Rule) judgesResult() bool {
	return r.Kind == KindRefused || r.Kind == KindForbidden || r.Kind == KindCaution || r.Kind == KindDerived
}
