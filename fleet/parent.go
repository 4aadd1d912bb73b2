package fleet

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws/arn"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/option"
	"github.com/ccpatch/ccpatch/internal/schema"
	paths "github.com/ccpatch/ccpatch/internal/selector"
)

// parent is what a listing is limited to, such as the cluster whose node groups it gives.
type parent struct {
	// model is the listing's ResourceModel.
	model document.Value
	// required is the part of the model that the schema requires, so that the handler is known to go by it.
	required document.Value
	// ruled is the place in the model that only a listing rule asks for, or nil.
	ruled document.Path
	// isDefault says that no parent was named, so that the handler lists the rule's default one.
	isDefault bool
}

// findParent takes the values that the type's list handler wants from the conditions that give one exact value.
func (s *selector) findParent() (p parent, err error) {
	handlers := schema.Of(s.schema).Source().Get("handlers")
	if handlers.Len() > 0 && !handlers.Get("list").Exists() {
		return p, fmt.Errorf("%s cannot be listed, because Cloud Control has no list handler for it; name the resources by their identifiers", s.Type)
	}
	takes := handlers.Get("list").Get("handlerSchema")
	isTested := false
	for _, condition := range s.Where {
		path := literalPath(condition)
		isRuled := slices.Contains(s.rule.parents, path.String())
		isTested = isTested || isRuled
		if condition.Negated || strings.ContainsAny(condition.Pattern, "*?") {
			continue
		}
		value := document.NewString(condition.Pattern)
		if isRuled {
			p.model, p.ruled = p.model.WithAt(path, value), path
		} else if len(path) == 1 && takes.Get("properties").Get(path[0]).Exists() {
			p.model = p.model.With(path[0], schema.Of(s.schema).Root().Member(path[0]).Coerce(value))
		}
	}
	for _, name := range takes.Get("required").Texts() {
		if !p.model.Get(name).Exists() {
			return p, s.askForParent(name)
		}
		p.required = p.required.With(name, p.model.Get(name))
	}
	// A pattern for the parent asks about more than the default one.
	p.isDefault = s.rule.defaultParent != "" && !isTested
	if len(s.rule.parents) == 0 || p.ruled != nil || p.isDefault {
		return p, nil
	}
	return p, s.askForParent(s.rule.parentNames()...)
}

// askForParent returns the error for a listing that needs any one of the named values.
func (s *selector) askForParent(names ...string) error {
	return fmt.Errorf("%s can be listed only for one %s at a time; "+option.AddCondition+" %s=VALUE, with no * or ?",
		s.Type, strings.Join(names, " or "), strings.Join(names, "=VALUE or "))
}

// withParent returns what was read with the parent as the conditions spell it, since a read may lack it or give an ARN for a name.
// A handler may ignore a parent that its schema does not declare, so there a read that shows another parent is believed.
func (s *selector) withParent(read document.Value) document.Value {
	read = document.Overlay(read, s.parent.required)
	path := s.parent.ruled
	if path == nil {
		return read
	}
	given := s.parent.model.At(path)
	shown := cmp.Or(read.At(path).Text(), s.rule.defaultParent, given.Text())
	if shown == given.Text() || isARNOf(shown, given.Text()) || isARNOf(given.Text(), shown) {
		return read.WithAt(path, given)
	}
	return read
}

func isARNOf(text, name string) bool {
	parsed, err := arn.Parse(text)
	_, named, _ := strings.Cut(parsed.Resource, "/")
	return err == nil && named == name
}

// literalPath returns a condition's path, or nil if that is more than a row of names.
func literalPath(condition ccpatch.Condition) document.Path {
	path, err := paths.Parse(condition.Path)
	if err != nil {
		return nil
	}
	return path.Literal()
}

// parentNames returns the rule's parents as a condition spells them.
func (r *listingRule) parentNames() (names []string) {
	for _, path := range document.ParsePointers(r.parents) {
		names = append(names, strings.Join(path, "."))
	}
	return names
}
