package witness

import (
	"slices"
	"strings"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/place"
	"github.com/ccpatch/ccpatch/internal/schema"
)

// kindProbes holds the probes that a kind needs beyond the generic ones, or that show it better.
var kindProbes = map[schema.RuleKind]func(*site) []probe{
	"caseless":           (*site).recased,
	"versionPrefix":      func(s *site) []probe { return s.textSpellings("completed", "8.0.45", "8.0") },
	"freeText":           (*site).plainWords,
	"secret":             (*site).secretValues,
	"verbatim":           (*site).gainedMember,
	schema.KindRespelt:   (*site).respelt,
	schema.KindTransform: (*site).transformed,
	schema.KindNames:     (*site).namedByARN,
	schema.KindDefault:   (*site).defaulted,
	schema.KindDocument:  (*site).documents,
	schema.KindMoves:     (*site).moved,

	"unordered":           (*site).reordered,
	"ordered":             (*site).reordered,
	"tags":                (*site).systemTag,
	"shared":              (*site).othersPart,
	schema.KindAdditive:   (*site).othersPart,
	schema.KindIdentity:   (*site).editedItems,
	schema.KindResetItems: (*site).removedAttribute,
	schema.KindOneAtATime: (*site).twoNewItems,
	schema.KindInitial:    (*site).newItemWithout,

	schema.KindReset:        (*site).removal,
	"removable":             (*site).removal,
	schema.KindFixed:        (*site).fixed,
	schema.KindRefused:      (*site).refused,
	schema.KindExclusive:    (*site).choices,
	schema.KindAlternatives: (*site).choices,
	schema.KindDisplaces:    (*site).choices,
	schema.KindForbidden:    (*site).forbidden,
	schema.KindSend:         (*site).sent,
	schema.KindDerived:      (*site).derived,
	schema.KindAlone:        (*site).changedWithOthers,
}

func (s *site) defaulted() []probe {
	value := s.rule.Value
	return []probe{
		s.change("declare-default", absent, value),
		s.probe("remove-while-default", value, s.value, absent),
		s.change("change-to-default", s.value, value),
		s.change("remove-default", value, absent),
		s.probe("declare-empty-while-default", value, absent, s.empty()),
		s.probe("declare-null-while-default", value, absent, document.NewNull()),
	}
}

// sent tries an option that nobody declares beside a change that it is quiet for, and else a value that reads respell.
func (s *site) sent() []probe {
	if !s.rule.Quiet.Exists() {
		return s.beside(s.transformed()...)
	}
	path := s.concrete(s.schema.TagPlaces()[0])
	untagged := s.with(absent).WithAt(path, absent)
	tagged := untagged.WithAt(path, s.Value(s.Root.At(path)))
	return []probe{{name: "undeclared-beside-a-tag", actual: untagged, prior: untagged, desired: tagged}}
}

// derived tries what an unknown value would block, and then a declaration that only the read can confirm or refute.
func (s *site) derived() []probe {
	probes := s.beside(s.probe("undeclared", absent, absent, absent))
	for i := range probes {
		probes[i].name, probes[i].prior = probes[i].name+",no-prior", absent
	}
	if source := s.model.At(s.concrete(s.rule.From)); len(s.rule.From) > 0 {
		probes = append(probes, s.probe("declare-what-is-read", absent, absent, source))
	}
	return probes
}

func (s *site) moved() []probe {
	high, low := s.place.Node.Coerce(withNumber(s.value, 9)), s.place.Node.Coerce(withNumber(s.value, 5))
	return []probe{s.probe("moved-up", high, low, low)}
}

func (s *site) removal() []probe {
	return []probe{s.change("remove", s.value, absent), s.change("remove-other", s.other, absent)}
}

func (s *site) fixed() []probe {
	high, low := s.place.Node.Coerce(withNumber(s.value, 900)), s.place.Node.Coerce(withNumber(s.value, 500))
	return []probe{s.change("change", s.other, s.value), s.change("lower", high, low)}
}

// secretValues tries values that a name alone does not hide, and those that only a secret compares as plain text.
func (s *site) secretValues() []probe {
	return slices.Concat(
		[]probe{s.change("change", s.other, s.value), s.change("change-to-number", s.value, withText(s.value, "1"))},
		s.plainWords(),
		s.textSpellings("spaced-json", `{"a":1}`, `{ "a": 1 }`))
}

// empty returns the value of the site's kind that holds nothing, or Absent for a number or a boolean.
func (s *site) empty() document.Value {
	return map[document.Kind]document.Value{
		document.Array: document.NewArray(), document.Object: document.NewObject(), document.String: document.NewString(""),
	}[s.place.Kind()]
}

func (s *site) gainedMember() []probe {
	return s.spellings("gained-member", s.fuller(s.place, s.value), s.value)
}

func (s *site) refused() []probe {
	value := s.value
	switch {
	case s.rule.IfEmpty:
		value = s.empty()
	case s.rule.Value.Exists():
		value = s.fitting(s.place, s.rule.Value)
	}
	probes := s.beside(s.probe("undeclared", value, absent, absent), s.probe("unchanged", value, value, value), s.change("add", absent, value))
	return append(probes, s.change("change-to-refused", s.value, value))
}

// changedWithOthers changes the site beside each neighbour: as a whole or, since that may force a replacement, in one value.
func (s *site) changedWithOthers() []probe {
	probes := []probe{s.change("change", s.other, s.value)}
	for _, p := range place.All(s.schema) {
		if len(p.Path) > len(s.path) && s.place.Path.Covers(p.Path) && isPlainSetting(p) {
			path, old := s.concrete(p.Path), s.Value(p)
			before := s.Put(s.model, path, old)
			probes = slices.Insert(probes, 0, s.change("change-"+path[len(path)-1], before.At(s.path), before.WithAt(path, s.Other(p, old)).At(s.path)))
			break
		}
	}
	return s.beside(probes...)
}

func (s *site) forbidden() []probe {
	if s.rule.Pattern == nil {
		return nil
	}
	text, _ := s.Matching(s.rule.Pattern.String(), 1, longestText)
	return []probe{s.change("write-match", s.value, withText(s.value, text))}
}

// choices tries each pair of the members of which an object should hold one.
func (s *site) choices() (probes []probe) {
	neither := s.value
	for _, name := range s.rule.Members {
		neither = neither.With(name, absent)
	}
	// Only an item with its key keeps the member that it does not declare.
	if identity := s.schema.At(s.path[:max(len(s.path)-1, 0)]).Rule(schema.KindIdentity); identity != nil && len(s.path) > 0 {
		neither = neither.With(identity.Members[0], s.Value(s.place.Member(identity.Members[0])))
	}
	for _, kept := range s.rule.Members {
		for _, rival := range s.rule.Members {
			if kept == rival || !s.place.Node.HasProperty(kept) || !s.place.Node.HasProperty(rival) {
				continue
			}
			old := firstOf(s.Other(s.place.Member(kept)), s.Value(s.place.Member(kept)))
			before, after := neither.With(kept, old), neither.With(kept, s.Other(s.place.Member(kept), old))
			rivalValue := firstOf(s.Other(s.place.Member(rival)), s.Value(s.place.Member(rival)))
			probes = append(probes,
				s.probe("change-"+kept+"-with-"+rival, before.With(rival, rivalValue), before, after),
				s.probe("add-"+kept+"-to-"+rival, neither.With(rival, rivalValue), neither, before),
				// A declaration that was made from a read still has the rival.
				s.probe("add-"+kept+"-beside-"+rival, neither.With(rival, rivalValue), neither.With(rival, rivalValue), before.With(rival, rivalValue)))
		}
	}
	return probes
}

// twoItems returns two items for the list at the site that differ if they can.
func (s *site) twoItems() (first, second document.Value) {
	first = firstOf(s.value.Index(0), s.Value(s.place.Item()))
	if second = s.Other(s.place.Item(), first); !second.Exists() && first.Kind() == document.Object {
		second = s.fuller(s.place.Item(), first)
	}
	return first, second
}

func (s *site) reordered() []probe {
	if s.place.Kind() != document.Array {
		return nil
	}
	first, second := s.twoItems()
	return s.spellings("reordered", document.NewArray(second, first), document.NewArray(first, second))
}

func (s *site) twoNewItems() []probe {
	first, second := s.twoItems()
	return []probe{s.change("add-two-items", s.value, s.value.Append(second, s.Other(s.place.Item(), first, second)))}
}

// newItemWithout adds an item that lacks the site's member.
func (s *site) newItemWithout() []probe {
	list, item := s.path[:len(s.path)-2], s.model.WithAt(s.path, absent).At(s.path[:len(s.path)-1])
	add := ccpatch.Edit{Path: list.String(), Value: string(item.JSON()), Add: true}
	return []probe{{name: "add-item-without", actual: s.model.WithAt(list, absent), edits: []ccpatch.Edit{add}}}
}

func (s *site) systemTag() []probe {
	key, text := "aws:cloudformation:stack-name", document.NewString("stack")
	tagged := s.value.With(key, text)
	if s.place.Kind() == document.Array {
		item := s.value.Index(0)
		for _, name := range s.place.Item().Node.Properties() {
			if strings.HasSuffix(strings.ToLower(name), "key") {
				item = item.With(name, document.NewString(key))
			}
		}
		tagged = s.value.Append(item)
	}
	return slices.Concat(s.spellings("system-tag", tagged, s.value), []probe{s.probe("remove-beside-system-tag", tagged, s.value, absent)}, s.reordered())
}

// othersPart gives the resource an item, an entry or a statement that the user never declared.
func (s *site) othersPart() []probe {
	declared, described := s.value, s.rule.Value
	var grown document.Value
	switch {
	case s.place.Kind() == document.Array && described.Exists():
		grown = declared.Append(s.fitting(s.place.Item(), described))
	case s.place.Kind() == document.Array:
		_, second := s.twoItems()
		grown = declared.Append(second)
	case described.Kind() == document.Object, !described.Exists() && strings.Contains(s.path.String(), "Policy") && s.place.Node.Is(schema.Whole):
		described = firstOf(described, parseJSON(`{"Sid":"Other","Effect":"Deny","Action":"s3:PutObject"}`))
		declared = parseJSON(`{"Version":"2012-10-17","Statement":[{"Effect":"Allow","Principal":"*","Action":"s3:GetObject","Resource":"*"}]}`)
		grown = declared.With("Statement", declared.Get("Statement").Append(s.fitting(s.place.Member("Statement"), described)))
		declared, grown = s.asTaken(declared), s.asTaken(grown)
	case !described.Exists() && schema.EmbeddedJSON(declared).Kind() == document.Object && declared.Kind() == document.String:
		grown = document.NewString(string(schema.EmbeddedJSON(declared).With("added", document.NewInt(1)).JSON()))
	case described.Exists():
		key := strings.ReplaceAll(firstOf(described.Index(0), described).Text(), document.Wildcard, "x")
		grown = declared.With(key, s.Value(s.place.Member(key)))
	default:
		grown = s.fuller(s.place, declared)
	}
	return []probe{s.probe("others-part", grown, declared, declared), s.probe("remove-beside-others-part", grown, declared, absent)}
}

// editedItems changes the members of an item that has undeclared ones too: all but its identity, or one of its identity.
func (s *site) editedItems() (probes []probe) {
	item := s.place.Item()
	actual := s.fuller(item, s.value.Index(0))
	declared, edited := document.NewObject(), document.NewObject()
	undeclared := ""
	for _, member := range actual.Members() {
		switch p := item.Member(member.Key); {
		case slices.Contains(s.rule.Members, member.Key):
			declared, edited = declared.With(member.Key, member.Value), edited.With(member.Key, member.Value)
		case undeclared == "" && !item.Node.Requires(member.Key) && !p.Node.Is(schema.WriteOnly):
			undeclared = member.Key
		default:
			declared, edited = declared.With(member.Key, member.Value), edited.With(member.Key, firstOf(s.Other(p, member.Value), member.Value))
		}
	}
	list := document.NewArray
	probes = append(probes, s.probe("edit-item", list(actual), list(declared), list(edited)))
	for _, name := range s.rule.Members {
		rekeyed := declared.With(name, s.Other(item.Member(name), declared.Get(name)))
		twin := document.Overlay(s.fuller(item, document.NewObject()), rekeyed)
		probes = append(probes,
			s.probe("change-"+name, list(actual), list(declared), list(rekeyed)),
			s.probe("edit-item-beside-another-"+name, list(twin, actual), list(declared, rekeyed), list(edited, rekeyed)))
	}
	return probes
}

func (s *site) removedAttribute() []probe {
	key, value := s.rule.AttributeMembers()
	attribute := s.rule.Value.Members()[0]
	item := s.Value(s.place.Item()).With(key, document.NewString(attribute.Key))
	item = item.With(value, s.Other(s.place.Item().Member(value), attribute.Value))
	kept := document.NewArray(item.With(key, document.NewString("kept")))
	return []probe{s.change("remove-"+attribute.Key, kept.Append(item), kept)}
}
