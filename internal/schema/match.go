package schema

import (
	"cmp"
	"strings"

	"github.com/ccpatch/ccpatch/internal/document"
)

// anyEntry is the segment of a rule's path that stands for every entry of a map, and for no described member.
const anyEntry = "{}"

// match is a rule on its way down the tree of nodes.
type match struct {
	rule *Rule
	// rest is what is left of the rule's path; the rule applies where it is empty.
	rest document.Path
	// rank orders rules that disagree: the higher wins.
	rank int
}

// ruleSet indexes the rules of one file for one type.
type ruleSet struct {
	rules    []*Rule
	anchored []match
	// everywhere, byName and byGlob hold the paths that start with "**", by the segment after it.
	everywhere []match
	byName     map[string][]match
	byGlob     []match
}

func (s *ruleSet) add(rule *Rule, paths []document.Path) {
	s.rules = append(s.rules, rule)
	for _, path := range paths {
		switch {
		case len(path) == 0 || path[0] != AnyDepth:
			s.anchored = append(s.anchored, match{rule: rule, rest: path})
		case len(path) == 1:
			s.everywhere = append(s.everywhere, match{rule: rule})
		case strings.Contains(path[1], document.Wildcard):
			s.byGlob = append(s.byGlob, match{rule: rule, rest: path[1:]})
		default:
			if s.byName == nil {
				s.byName = map[string][]match{}
			}
			s.byName[path[1]] = append(s.byName[path[1]], match{rule: rule, rest: path[2:]})
		}
	}
}

// appendFloating appends the rules that start at a property of this name, at any depth.
func (s *ruleSet) appendFloating(matches []match, name string, rank int) []match {
	matches = appendRanked(matches, s.everywhere, rank)
	if name == "" || name == itemName {
		return matches
	}
	for _, m := range s.byGlob {
		if segmentMatches(m.rest[0], name) {
			matches = append(matches, match{m.rule, m.rest[1:], rank})
		}
	}
	return appendRanked(matches, s.byName[name], rank)
}

func appendRanked(matches, more []match, rank int) []match {
	for _, m := range more {
		matches = append(matches, match{m.rule, m.rest, rank})
	}
	return matches
}

// segmentMatches reports whether name fits a segment, in which a leading * stands
// for any text.
func segmentMatches(segment, name string) bool {
	if suffix, isGlob := strings.CutPrefix(segment, document.Wildcard); isGlob {
		return strings.HasSuffix(name, suffix)
	}
	return segment == cmp.Or(name, anyEntry)
}
