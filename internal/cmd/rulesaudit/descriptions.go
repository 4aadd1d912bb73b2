package main

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/place"
	"github.com/ccpatch/ccpatch/internal/schema"
)

// cue is wording in a property's description that calls for a kind of rule.
type cue struct {
	title   string
	wording *regexp.Regexp
	// needsRule reports whether the wording matters at the place, and no rule answers it yet.
	needsRule func(s *schema.Schema, p place.Place) bool
}

var cues = []cue{
	{
		"Described as unchangeable, with no rule of kind fixed",
		regexp.MustCompile(`\b(cannot|can't|can not) (be (changed|modified|updated)|(change|modify|update) (this|it)\b)|\bis immutable\b`),
		func(s *schema.Schema, p place.Place) bool {
			return canBeUpdated(s, p) && !p.Node.Is(schema.Fixed|schema.ConditionallyCreateOnly) && p.Node.Sending().Policy != schema.SendIgnored
		},
	},
	{
		"Described as removed by an empty value, with no rule of kind reset",
		regexp.MustCompile(`\bto (remove|clear|delete|unset)\b.*\b(empty|blank) (string|list|array|value|map|object)|\bempty (string|list|array|value|map|object)\b.* to (remove|clear|delete|unset)\b`),
		func(s *schema.Schema, p place.Place) bool {
			return canBeUpdated(s, p) && !hasRule(s, p.Path, schema.KindReset, schema.KindResetItems)
		},
	},
	{
		"Create-only and described as a name or an ARN, with no rule of kind names",
		regexp.MustCompile(`\b(name|id) or (the |full |its )*(arn|amazon resource name)\b|\barn\)? or (the |short |its )*(name|id)\b`),
		func(s *schema.Schema, p place.Place) bool {
			return p.Node.Is(schema.CreateOnly) && !p.Node.Is(schema.WriteOnly|schema.ReadOnly) &&
				!hasRule(s, p.Path, schema.KindNames) && !hasRule(s, p.Path.Child(document.Wildcard), schema.KindNames)
		},
	},
	{
		"Described as excluding another property, with no rule of kind alternatives, exclusive or displaces",
		regexp.MustCompile(`\bmutually exclusive\b|\b(cannot|can't) (specify|use|set|provide) both\b|\bbut not both\b`),
		func(s *schema.Schema, p place.Place) bool { return canBeUpdated(s, p) && !isInChoice(s, p) },
	},
	{
		"Described as changed one at a time, with no rule of kind oneAtATime or alone",
		regexp.MustCompile(`\b(add|creat|delet|remov|updat|chang|modif)\w*\b.*\b(one|single)\b.*\b(at a time|per (update|operation))\b`),
		func(s *schema.Schema, p place.Place) bool {
			return canBeUpdated(s, p) && !hasRule(s, p.Path, schema.KindOneAtATime, schema.KindAlone)
		},
	},
	{
		"Described as stored in lower case, with no rule of kind caseless",
		regexp.MustCompile(`\b(stored?|stores|saved|converted|converts)\b.*\b(as|in|to) (a |all )?lower[ -]?case\b`),
		func(s *schema.Schema, p place.Place) bool {
			return !p.Node.Is(schema.Caseless|schema.ReadOnly|schema.WriteOnly) && !hasRule(s, p.Path, schema.KindTransform)
		},
	},
}

var sentenceEnd = regexp.MustCompile(`\.\s+|\n`)

// unheededDescriptions returns a section for each cue, which quotes the sentences that have it.
func unheededDescriptions(schemas []*schema.Schema) []section {
	sections := make([]section, len(cues))
	for i, c := range cues {
		sections[i].title = c.title
	}
	for _, s := range schemas {
		for _, p := range place.All(s) {
			if p.Path[len(p.Path)-1] == document.Wildcard {
				continue
			}
			sentences := sentenceEnd.Split(p.Keyword("description").Text(), -1)
			for i, c := range cues {
				found := slices.IndexFunc(sentences, func(sentence string) bool { return c.wording.MatchString(strings.ToLower(sentence)) })
				if found >= 0 && c.needsRule(s, p) {
					sections[i].lines = append(sections[i].lines, fmt.Sprintf("%s %s: %s", s.TypeName(), p.Path, strings.TrimSpace(sentences[found])))
				}
			}
		}
	}
	return sections
}

func canBeUpdated(s *schema.Schema, p place.Place) bool {
	return !s.Immutable() && !p.Node.Is(schema.CreateOnly|schema.ReadOnly)
}

// rulesAt returns the rules with arguments at a place, with those that hold only under a condition.
func rulesAt(s *schema.Schema, path document.Path) []*schema.Rule {
	rules := slices.Clone(s.At(path).Rules())
	for _, placed := range s.Rules() {
		if slices.Equal(placed.Path, path) {
			rules = append(rules, placed.Rule)
		}
	}
	return rules
}

func hasRule(s *schema.Schema, path document.Path, kinds ...schema.RuleKind) bool {
	return slices.ContainsFunc(rulesAt(s, path), func(rule *schema.Rule) bool { return slices.Contains(kinds, rule.Kind) })
}

// isInChoice reports whether a rule settles a conflict between the property and others, or among its own members.
func isInChoice(s *schema.Schema, p place.Place) bool {
	parent, name := p.Path[:len(p.Path)-1], p.Path[len(p.Path)-1]
	offers := func(rule *schema.Rule) bool { return rule.IsChoice() && slices.Contains(rule.Members, name) }
	return slices.ContainsFunc(rulesAt(s, parent), offers) || slices.ContainsFunc(rulesAt(s, p.Path), (*schema.Rule).IsChoice) ||
		hasRule(s, p.Path, schema.KindRefused)
}
