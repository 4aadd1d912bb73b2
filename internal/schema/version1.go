package schema

import (
	"strings"

	"github.com/ccpatch/ccpatch/internal/document"
)

// version1Kinds gives, for each kind that only version 1 has, the fields that say the same in version 2.
var version1Kinds = map[string]string{
	"hostname":      `{"kind":"respelt","pattern":"\\.$","value":""}`,
	"expands":       `{"kind":"respelt"}`,
	"readAs":        `{"kind":"respelt"}`,
	"extended":      `{"kind":"additive"}`,
	"blankIsUnset":  `{"kind":"default","value":""}`,
	"whole":         `{"kind":"document"}`,
	"jsonText":      `{"kind":"document","as":"text"}`,
	"template":      `{"kind":"document","as":"template"}`,
	"directive":     `{"kind":"send","policy":"option"}`,
	"keptIfOmitted": `{"kind":"send","policy":"onChange"}`,
	"sentIfChanged": `{"kind":"send","policy":"onChange","risk":"fails"}`,
	"harmfulToOmit": `{"kind":"send","policy":"always","required":true}`,
}

// parseVersion1 reads a rule of a version 1 file by rewriting it in the terms of version 2.
func parseVersion1(item document.Value) (*Rule, error) {
	kind := item.Get("kind").Text()
	renamed, _ := document.ParseString(version1Kinds[kind])
	item = item.WithAll(renamed.Members())
	// Version 1 compares a condition's text exactly, and takes a replacement as it stands.
	item = item.With("when", item.Get("when").Map(func(_ int, _ string, text document.Value) document.Value {
		return document.NewObject().With("is", text)
	}))
	switch kind {
	case "readAs":
		item = item.With("readAs", item.Get("members").Index(0)).With("members", document.Value{})
	case "expands":
		if replacement := item.Get("value"); replacement.IsSet() {
			item = item.With("value", document.NewString(strings.ReplaceAll(replacement.Text(), "$", "$$")))
		}
	}
	rule, err := parseRule(item, true)
	if err != nil {
		return nil, err
	}
	if kind == "hostname" {
		rule.trait |= Caseless
	}
	return rule, nil
}
