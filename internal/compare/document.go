package compare

import (
	"encoding/json"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/policy"
	"github.com/ccpatch/ccpatch/internal/schema"
)

// compareWhole compares two values in one piece. Either may be a JSON document, even one that is held in a string.
func (p *Place) compareWhole(current document.Value) Reason {
	areBothText := current.IsScalar() && p.Desired.IsScalar()
	isPlainText := areBothText && (p.Node.Sensitive() || p.Node.Is(schema.Verbatim))
	if isPlainText && !p.HoldsIgnored() {
		return p.compareScalars(current)
	}
	declared := readDocument(p.Node, p.Desired)
	if !declared.IsContainer() {
		return p.compareScalars(current)
	}
	have := readDocument(p.Node, current)
	want := p.withOthersStatements(have, withIgnoredParts(have, declared, p.marks))
	p.Desired = InFormOf(p.Desired, declared, want)
	reason := p.compareDocuments(have, want)
	switch {
	case reason == Equal && areBothText && current.Text() != p.Desired.Text():
		return Respelt
	case reason == NoReason:
		return p.compareScalars(current)
	}
	return reason
}

func (p *Place) compareDocuments(have, want document.Value) Reason {
	n := p.Node
	switch {
	case document.Equal(have, want):
		return Equal
	case policy.Same(have, want), n.Rule(schema.KindRespelt) != nil && policy.Same(p.respellDocument(have), p.respellDocument(want)):
		return Respelt
	case n.Is(schema.FreeText):
		return NoReason
	case n.Is(schema.Additive) && !n.Is(schema.Shared) && sameButForQuotes(have, want, true):
		return Extended
	case policy.Is(have) && policy.Is(want) && policy.SameButForPrincipalIDs(have, want):
		return Principal
	case sameButForQuotes(have, want, false):
		return Quotes
	}
	return NoReason
}

// readDocument returns the document that a string spells, or else the value itself.
func readDocument(n *schema.Node, value document.Value) document.Value {
	parsed := schema.EmbeddedJSON(value)
	if parsed.Kind() != document.String || !n.Is(schema.YAML) {
		return parsed
	}
	var decoded any // The YAML library's own form of a document of any shape.
	if yaml.Unmarshal([]byte(value.Text()), &decoded) != nil {
		return value
	}
	// YAML that JSON cannot hold gives no value, and so counts as different.
	encoded, _ := json.Marshal(decoded)
	parsed, _ = document.Parse(encoded)
	return parsed
}

// respellDocument applies the place's respelt rules to a document's compact JSON, whose keys are sorted.
func (p *Place) respellDocument(value document.Value) document.Value {
	respelt, err := document.ParseString(respell(p.Node, string(value.JSON()), p.comparer.Resource))
	if err != nil {
		return value
	}
	return respelt
}

// sameButForQuotes reports whether have is want with scalars quoted or unquoted and, if the service may add any, with more members.
func sameButForQuotes(have, want document.Value, mayHaveMore bool) bool {
	if want.IsScalar() && have.IsScalar() {
		return have.Text() == want.Text() || document.Equal(have, want)
	}
	if !want.IsContainer() || have.Kind() != want.Kind() {
		return document.Equal(have, want)
	}
	for i, member := range want.Members() {
		if !sameButForQuotes(have.Child(want.Segment(i)), member.Value, mayHaveMore) {
			return false
		}
	}
	mayHaveMoreMembers := mayHaveMore && want.Kind() == document.Object
	return have.Len() == want.Len() || mayHaveMoreMembers
}

// InFormOf returns an altered document in the form of the declared one, which is parsed: as text if that was text.
func InFormOf(declared, parsed, altered document.Value) document.Value {
	switch {
	case document.Equal(parsed, altered) || !altered.IsContainer():
		return declared
	case declared.Kind() == document.String:
		return document.NewString(string(altered.JSON()))
	}
	return altered
}

// withOthersStatements returns a declared policy together with the current statements that AWS or other resources own.
func (p *Place) withOthersStatements(have, want document.Value) document.Value {
	n, declared := p.Node, policy.Statements(want)
	mayHaveOthers := n.Is(schema.Shared) || n.Rule(schema.KindAdditive) != nil
	if !mayHaveOthers || len(declared) == 0 {
		return want
	}
	mine := slices.Concat(declared, policy.Statements(schema.EmbeddedJSON(p.Prior)))
	all := slices.Clone(declared)
	for _, statement := range policy.Statements(have) {
		sid := statement.Get("Sid")
		isMine := slices.ContainsFunc(mine, func(own document.Value) bool {
			hasSameID := sid.Text() != "" && own.Get("Sid").Text() == sid.Text()
			return hasSameID || policy.Same(statement.With("Sid", own.Get("Sid")), own)
		})
		// A resource that adds a statement always gives it an id.
		isShared := n.Is(schema.Shared) && sid.Text() != "" && p.Intent != Typed
		if !isMine && (isShared || n.IsAddedByService(statement)) {
			all = append(all, statement)
		}
	}
	if p.OthersStatements = len(all) - len(declared); p.OthersStatements == 0 {
		return want
	}
	return want.With("Statement", document.NewArray(all...))
}

// withIgnoredParts returns a declared JSON document with its ignored parts as the current one has them.
func withIgnoredParts(have, want document.Value, m marks) document.Value {
	if m.isIgnored() {
		return have
	}
	if m.ignoredCurrent == nil && m.ignoredDesired == nil || !have.Exists() || !want.Exists() {
		return want
	}
	// A path into a policy counts a single value as a list of one.
	namesLoneItem := m.item(0, 0) != marks{typed: m.typed.Item(0)} && !have.Get("0").Exists() && !want.Get("0").Exists()
	if have.Kind() == document.Array || want.Kind() == document.Array || namesLoneItem && !m.ignoredDesired.IsAll() {
		return withIgnoredItems(policy.AsList(have), policy.AsList(want), m)
	}
	if have.Kind() != document.Object || want.Kind() != document.Object {
		return want
	}
	var members []document.Member
	for pair := range document.Zip(have, want) {
		members = append(members, document.Member{Key: pair.Key, Value: withIgnoredParts(pair.Left, pair.Right, m.member(pair.Key))})
	}
	return document.NewObject(members...)
}

func withIgnoredItems(have, want document.Value, m marks) document.Value {
	var items []document.Value
	isPaired := make([]bool, have.Len())
	for i, j := range Pair(schema.Untyped(), want, have) {
		if m.item(j, NoIndex).isIgnored() != m.item(NoIndex, i).isIgnored() {
			j = NoIndex
		}
		if j != NoIndex {
			isPaired[j] = true
		}
		items = append(items, withIgnoredParts(have.Index(j), want.Index(i), m.item(j, i)))
	}
	for j, item := range have.Items() {
		if !isPaired[j] && m.item(j, NoIndex).isIgnored() {
			items = append(items, item)
		}
	}
	return document.NewArray(items...)
}
