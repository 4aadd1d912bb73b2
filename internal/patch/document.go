package patch

import (
	"encoding/json"
	"fmt"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/ccpatch/ccpatch/codes"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/schema"
)

// isDocument reports whether a value is a JSON document, which is compared and written in one piece.
func isDocument(n *schema.Node, value document.Value) bool {
	if !value.IsContainer() {
		return false
	}
	isFreeFormPolicy := len(n.Properties()) == 0 && isPolicy(value)
	return isFreeFormPolicy || n.Is(schema.Whole)
}

// sameDocument reports whether the current JSON document can stay in place of the declared one. Either may be held in a string.
func (p *planner) sameDocument(n *schema.Node, current document.Value, v sides) bool {
	areBothText := current.IsScalar() && v.desired.IsScalar()
	isPlainText := p.literal(n) || n.Sensitive() || n.Is(schema.Verbatim)
	if areBothText && isPlainText {
		return false
	}
	want := readDocument(n, v.desired)
	if !want.IsContainer() {
		return false
	}
	have := readDocument(n, current)
	switch {
	case p.literal(n):
		return document.Equal(have, want)
	case sameMeaning(have, want):
		return true
	case n.Rule(schema.KindRespelt) != nil && sameMeaning(respellDocument(n, have), respellDocument(n, want)):
		return true
	case n.Is(schema.FreeText) || !p.isAsBefore(v):
		return false
	case n.Is(schema.Additive) && !n.Is(schema.Shared):
		return sameButForQuotes(have, want, true)
	case isPolicy(have) && isPolicy(want) && sameButForPrincipalIDs(have, want):
		p.reportUnproven("AWS returns a principal of this policy under an ID or a name of its own.", "If the role or user was deleted and created again, set the policy in an edit.")
		return true
	case sameButForQuotes(have, want, false):
		p.reportUnproven("AWS returns this JSON document with quotes around other numbers or booleans than the declaration has.", "")
		return true
	}
	return false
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
func respellDocument(n *schema.Node, value document.Value) document.Value {
	respelt, err := document.ParseString(respell(n, string(value.JSON())))
	if err != nil {
		return value
	}
	return respelt
}

func sameMeaning(have, want document.Value) bool {
	if document.Equal(have, want) {
		return true
	}
	return isPolicy(have) && isPolicy(want) && document.Equal(canonicalPolicy(have), canonicalPolicy(want))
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

// withOutsideEdits returns, for OnlyChanges, a declared document in which the members that the user has not changed are as the resource has them.
func (p *planner) withOutsideEdits(n *schema.Node, current document.Value, v sides) document.Value {
	isPlainText := n.Is(schema.WriteOnly|schema.Verbatim) || n.Sensitive()
	if !p.OnlyChanges || isPlainText || p.isTyped() {
		return v.desired
	}
	parsed := sides{schema.EmbeddedJSON(current), schema.EmbeddedJSON(v.prior), schema.EmbeddedJSON(v.desired)}
	if sameMeaning(parsed.current, parsed.prior) {
		// The service may refuse its own spelling of what was declared.
		return v.desired
	}
	return inFormOf(v.desired, parsed.desired, carryOverEdits(parsed))
}

// carryOverEdits makes in the current value the edits that lead from prior to desired. A list counts as one value.
func carryOverEdits(v sides) document.Value {
	if v.settled() {
		return v.current
	}
	if v.current.Kind() != document.Object || v.prior.Kind() != document.Object || v.desired.Kind() != document.Object {
		return v.desired
	}
	var members []document.Member
	for pair := range document.Zip(v.prior, v.desired) {
		members = append(members, document.Member{Key: pair.Key, Value: carryOverEdits(sides{v.current.Get(pair.Key), pair.Left, pair.Right})})
	}
	return v.current.WithAll(members)
}

// inFormOf returns an altered document in the form of the declared one, which is parsed: as text if that was text.
func inFormOf(declared, parsed, altered document.Value) document.Value {
	switch {
	case document.Equal(parsed, altered) || !altered.IsContainer():
		return declared
	case declared.Kind() == document.String:
		return document.NewString(string(altered.JSON()))
	}
	return altered
}

// withOthersStatements returns a declared policy together with the current statements that AWS or other resources own.
func (p *planner) withOthersStatements(n *schema.Node, current document.Value, v sides) document.Value {
	mayHaveOthers := n.Is(schema.Shared) || n.Rule(schema.KindAdditive) != nil
	if !mayHaveOthers || p.literal(n) {
		return v.desired
	}
	policy := schema.EmbeddedJSON(v.desired)
	declared := statements(policy)
	mine := slices.Concat(declared, statements(schema.EmbeddedJSON(v.prior)))
	all := slices.Clone(declared)
	for _, statement := range statements(schema.EmbeddedJSON(current)) {
		sid := statement.Get("Sid")
		isMine := slices.ContainsFunc(mine, func(own document.Value) bool {
			hasSameID := sid.Text() != "" && own.Get("Sid").Text() == sid.Text()
			return hasSameID || sameMeaning(statement.With("Sid", own.Get("Sid")), own)
		})
		// A resource that adds a statement always gives it an id.
		isShared := n.Is(schema.Shared) && sid.Text() != "" && !p.isTyped()
		isOthers := isShared || isAddedByService(n, statement)
		if isOthers && !isMine {
			all = append(all, statement)
		}
	}
	if len(declared) == 0 || len(all) == len(declared) {
		return v.desired
	}
	if n.Is(schema.Shared) {
		p.reportSharedItems(len(all) - len(declared))
	}
	return inFormOf(v.desired, policy, policy.With("Statement", document.NewArray(all...)))
}

func (p *planner) reportSharedItems(count int) {
	const fix = "To remove one, name it in an edit, or give a prior declaration that has it."
	// Without a prior, an item that the user has just taken out or changed looks like one of these.
	severity := Warning
	if p.hasPrior() {
		severity = Info
	}
	if count == 1 {
		p.report(severity, codes.SharedItems, p.path, "One item is not declared. Other resources can add items here, so it stays.", fix)
		return
	}
	p.report(severity, codes.SharedItems, p.path, fmt.Sprintf("%d items are not declared. Other resources can add items here, so they stay.", count), fix)
}
