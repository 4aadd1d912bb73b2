package witness

import (
	"regexp"
	"slices"
	"strings"

	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/place"
	"github.com/ccpatch/ccpatch/internal/schema"
)

// This file has the probes in which one value is spelt in two ways.

const longestText = 200

// textSpellings is spellings for two texts, which stand for each string in the site's value.
func (s *site) textSpellings(name, read, declared string) []probe {
	return s.spellings(name, withText(s.value, read), withText(s.value, declared))
}

// withText returns the value with the text in place of each of its strings, or of itself if it is a scalar.
func withText(value document.Value, text string) document.Value {
	if !value.IsContainer() {
		return document.NewString(text)
	}
	return mapStrings(value, func(string) string { return text })
}

// withNumber returns the value with the number in place of each of its scalars.
func withNumber(value document.Value, number int64) document.Value {
	if !value.IsContainer() {
		return document.NewInt(number)
	}
	return value.Map(func(_ int, _ string, member document.Value) document.Value { return withNumber(member, number) })
}

func mapStrings(value document.Value, change func(string) string) document.Value {
	if value.Kind() == document.String {
		return document.NewString(change(value.Text()))
	}
	return value.Map(func(_ int, _ string, member document.Value) document.Value { return mapStrings(member, change) })
}

// fuller returns an object with every property that it lacks, or a map with one more entry.
func (s *site) fuller(p place.Place, object document.Value) document.Value {
	names := p.Node.Properties()
	if len(names) == 0 {
		names = []string{s.EntryKey(p)}
	}
	for _, name := range names {
		if value := s.Other(p.Member(name)); !object.Get(name).Exists() && !p.Member(name).Node.Is(schema.ReadOnly) {
			object = object.With(name, value)
		}
	}
	return object
}

// asTaken returns a JSON document as the site takes it: as text, unless it takes an object.
func (s *site) asTaken(value document.Value) document.Value {
	if s.place.Node.Allows(value.Kind()) {
		return value
	}
	return document.NewString(string(value.JSON()))
}

func (s *site) recased() []probe {
	return slices.Concat(
		s.spellings("lower-case", mapStrings(s.value, strings.ToLower), mapStrings(s.value, strings.ToUpper)),
		s.textSpellings("lower-case-word", "word", "Word"))
}

// plainWords tries spellings that mean the same unless they are the user's own words.
func (s *site) plainWords() []probe {
	return slices.Concat(
		s.textSpellings("respelt-instant", "2030-01-01T00:00:00Z", "2030-01-01T01:00:00+01:00"),
		s.spellings("quoted-number", s.asTaken(parseJSON(`{"a":["1"]}`)), s.asTaken(parseJSON(`{"a":[1]}`))))
}

func (s *site) namedByARN() (probes []probe) {
	service, resourceType, _ := strings.Cut(s.rule.Value.Text(), ":")
	for _, location := range []string{region + ":" + account, ":" + account, ":"} {
		for _, resource := range []string{resourceType + "/name", resourceType + ":name", "name"} {
			arn := "arn:aws:" + service + ":" + location + ":" + resource
			probes = append(probes, s.change("name-to-arn", withText(s.value, "name"), withText(s.value, arn)))
		}
	}
	return probes
}

// frames put a match of a respelt rule's pattern, which stands at the @, into a text or a JSON document.
var frames = []string{"@", "word@", "@word", "@ word", `{"A":1@}`, `{@"z":1}`, `{"A"@}`, `[{"A":1@}]`, `{"A":"@word"}`}

func (s *site) respelt() (probes []probe) {
	if s.rule.ReadAs != "" {
		read := s.with(absent).WithAt(s.path[:len(s.path)-1].Child(s.rule.ReadAs), s.value)
		return []probe{{name: "read-as", actual: read, prior: s.model, desired: s.model}}
	}
	replacement := strings.NewReplacer("${account}", account, "${region}", region).Replace(s.rule.Value.Text())
	for range 4 {
		match, _ := s.Matching(s.rule.Pattern.String(), 1, longestText)
		for _, frame := range frames {
			declared := strings.Replace(frame, "@", match, 1)
			read := s.rule.Pattern.ReplaceAllString(declared, replacement)
			if parseJSON(declared).IsContainer() && parseJSON(read).IsContainer() {
				probes = append(probes, s.spellings("respelt-document", s.asTaken(parseJSON(read)), s.asTaken(parseJSON(declared)))...)
			} else if read != declared && read != "" {
				probes = append(probes, s.textSpellings("respelt", read, declared)...)
			}
		}
	}
	return probes
}

var quotedText = regexp.MustCompile(`"([^"]*)"`)

// transformed reads back what each expression at the site makes of the declared value.
// The schema's own is among them, since a rule may be there to replace it.
func (s *site) transformed() (probes []probe) {
	for _, rule := range s.schema.For(s.model).At(s.path).Rules() {
		if rule.Kind != schema.KindTransform {
			continue
		}
		for _, declared := range s.inputsOf(rule) {
			model := s.with(declared)
			for _, read := range rule.Transform().Results(model, model.At(s.path[:len(s.path)-1])) {
				if text, found := s.Matching(read.Text(), 1, longestText); found && strings.HasPrefix(read.Text(), "^") {
					read = document.NewString(text)
				}
				probes = append(probes, s.spellings("transformed", read, declared)...)
			}
		}
	}
	return probes
}

// inputsOf returns the values that a transform may act on: the site's, and each text that its expression names,
// alone or as a unit.
func (s *site) inputsOf(transform *schema.Rule) []document.Value {
	inputs := []document.Value{s.value}
	for _, quoted := range quotedText.FindAllStringSubmatch(transform.Arguments.Get("expression").Text(), -1) {
		inputs = append(inputs, withText(s.value, quoted[1]), withText(s.value, "2"+quoted[1]))
	}
	if s.place.Kind() == document.Object {
		inputs = append(inputs, parseJSON(`{"lowerCaseKey":"word"}`))
	}
	return inputs
}

func (s *site) documents() []probe {
	small, large := parseJSON(`{"a":["b"]}`), parseJSON(`{"a":["b"],"c":["d"]}`)
	return slices.Concat(
		s.spellings("gained-member", s.asTaken(large), s.asTaken(small)),
		s.spellings("yaml", s.asTaken(small), document.NewString("a:\n  - b\n")),
		[]probe{s.change("add-object", absent, small), s.change("add-template", absent, parseJSON(`{"a":{"Ref":"b"}}`))})
}
