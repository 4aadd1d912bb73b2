package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math/big"
	"slices"
	"strconv"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

var (
	// errInconsistent is in the error for a reply that Terraform would refuse as a bug in the provider.
	errInconsistent = errors.New("inconsistent")
	// errPlan is in the error for a plan that fails before anyone has approved it.
	errPlan = errors.New("refused")
)

// core stands in for Terraform. It manages one resource through a provider's server.
type core struct {
	server tfprotov6.ProviderServer
	kind   *resourceType

	state   tftypes.Value
	private []byte
	// warnings are those of the last plan.
	warnings []string
}

// change is a planned one.
type change struct {
	config, planned tftypes.Value
	private         []byte
	replaces        []*tftypes.AttributePath
}

func (c *core) typeName() string { return "example_" + c.kind.name }

func (c *core) send(value tftypes.Value) *tfprotov6.DynamicValue {
	sent := must(tfprotov6.NewDynamicValue(c.kind.root.rawType, value))
	return &sent
}

func (c *core) receive(value *tfprotov6.DynamicValue) tftypes.Value {
	return must(value.Unmarshal(c.kind.root.rawType))
}

func messages(diagnostics []*tfprotov6.Diagnostic, severity tfprotov6.DiagnosticSeverity) (texts []string) {
	for _, d := range diagnostics {
		if d.Severity == severity {
			texts = append(texts, d.Summary+": "+d.Detail)
		}
	}
	return texts
}

func errorIn(step string, diagnostics []*tfprotov6.Diagnostic) error {
	if texts := messages(diagnostics, tfprotov6.DiagnosticSeverityError); texts != nil {
		return fmt.Errorf("%s: %q", step, texts)
	}
	return nil
}

func (c *core) importResource(ctx context.Context, id string) error {
	reply := must(c.server.ImportResourceState(ctx, &tfprotov6.ImportResourceStateRequest{TypeName: c.typeName(), ID: id}))
	if err := errorIn("import", reply.Diagnostics); err != nil {
		return err
	}
	c.state, c.private = c.receive(reply.ImportedResources[0].State), reply.ImportedResources[0].Private
	return nil
}

func (c *core) refresh(ctx context.Context) error {
	reply := must(c.server.ReadResource(ctx, &tfprotov6.ReadResourceRequest{TypeName: c.typeName(), CurrentState: c.send(c.state), Private: c.private}))
	if err := errorIn("refresh", reply.Diagnostics); err != nil {
		return err
	}
	c.state, c.private = c.receive(reply.NewState), reply.Private
	if c.state.IsNull() || !c.state.IsFullyKnown() {
		return fmt.Errorf("%w: the refreshed state is null or has unknown values", errInconsistent)
	}
	return nil
}

func (c *core) plan(ctx context.Context, config tftypes.Value) (change, error) {
	reply := must(c.server.PlanResourceChange(ctx, &tfprotov6.PlanResourceChangeRequest{
		TypeName: c.typeName(), Config: c.send(config), PriorState: c.send(c.state), PriorPrivate: c.private,
		ProposedNewState: c.send(propose(c.kind.root, c.state, config)),
	}))
	if err := errorIn("plan", reply.Diagnostics); err != nil {
		return change{}, fmt.Errorf("%w: %w", errPlan, err)
	}
	c.warnings = messages(reply.Diagnostics, tfprotov6.DiagnosticSeverityWarning)
	planned := change{config: config, planned: c.receive(reply.PlannedState), private: reply.PlannedPrivate}
	if where := invalidPlan(c.kind.root, c.state, config, planned.planned); where != nil {
		return change{}, fmt.Errorf("%w: the plan does not follow the configuration at %v", errInconsistent, where)
	}
	for _, path := range reply.RequiresReplace {
		before, wasThere := valueAt(c.state, path)
		after, isThere := valueAt(planned.planned, path)
		switch {
		case c.state.IsNull():
		case !wasThere && !isThere:
			return change{}, fmt.Errorf("%w: %v forces a replacement, and does not exist", errInconsistent, path)
		case departure(before, after) != nil:
			planned.replaces = append(planned.replaces, path)
		}
	}
	return planned, nil
}

// apply plans again, as Terraform does once the plan is approved, and applies the second plan.
func (c *core) apply(ctx context.Context, approved change) error {
	final, err := c.plan(ctx, approved.config)
	if err != nil {
		return fmt.Errorf("%w: the approved plan failed the second time: %s", errInconsistent, err.Error())
	}
	if where := departure(approved.planned, final.planned); where != nil || len(final.replaces) > 0 {
		return fmt.Errorf("%w: the final plan is not the approved one at %v %v", errInconsistent, where, final.replaces)
	}
	return c.applyFinal(ctx, final)
}

func (c *core) applyFinal(ctx context.Context, final change) error {
	reply := must(c.server.ApplyResourceChange(ctx, &tfprotov6.ApplyResourceChangeRequest{
		TypeName: c.typeName(), Config: c.send(final.config), PriorState: c.send(c.state), PlannedState: c.send(final.planned), PlannedPrivate: final.private,
	}))
	if err := errorIn("apply", reply.Diagnostics); err != nil {
		return err
	}
	c.state, c.private = c.receive(reply.NewState), reply.Private
	if where := departure(final.planned, c.state); where != nil || !c.state.IsFullyKnown() {
		return fmt.Errorf("%w: the result is unknown, or is not the planned one at %v", errInconsistent, where)
	}
	return nil
}

func valueAt(value tftypes.Value, path *tftypes.AttributePath) (tftypes.Value, bool) {
	found, _, err := tftypes.WalkAttributePath(value, path)
	if err != nil {
		return tftypes.NewValue(tftypes.DynamicPseudoType, nil), false
	}
	return found.(tftypes.Value), true
}

// isNested reports whether the attribute has attributes of its own.
func isNested(a *attribute) bool {
	return a.members != nil || a.element != nil && a.element.members != nil
}

// propose returns the proposed new state: the configuration, with the state's values for the computed attributes that it leaves out.
func propose(a *attribute, state, config tftypes.Value) tftypes.Value {
	switch {
	case config.IsNull() && !a.required:
		return state
	case config.IsNull() || !isNested(a):
		return config
	case a.members != nil || a.isMap():
		members := map[string]tftypes.Value{}
		for name, member := range membersOf(config) {
			members[name] = propose(a.child(name), a.member(state, name), member)
		}
		return tftypes.NewValue(a.rawType, members)
	}
	items, unused := []tftypes.Value{}, slices.Clone(itemsOf(state))
	for i, item := range itemsOf(config) {
		held := a.item(state, i)
		if a.isSet() {
			held = a.element.null()
			if j := slices.IndexFunc(unused, func(other tftypes.Value) bool { return couldComeFrom(a.element, other, item) }); j >= 0 {
				held = unused[j]
				unused = slices.Delete(unused, j, j+1)
			}
		}
		items = append(items, propose(a.element, held, item))
	}
	return tftypes.NewValue(a.rawType, items)
}

// couldComeFrom reports whether a value in the state is the configured one but for computed attributes. Terraform does not look into sets for that.
func couldComeFrom(a *attribute, state, config tftypes.Value) bool {
	if config.IsNull() && !a.required || departure(config, state) == nil {
		return true
	}
	if config.IsNull() || state.IsNull() || !isNested(a) || a.isSet() || size(config) != size(state) {
		return false
	}
	for name, member := range membersOf(config) {
		if !couldComeFrom(a.child(name), a.member(state, name), member) {
			return false
		}
	}
	for i, item := range itemsOf(config) {
		if !couldComeFrom(a.element, a.item(state, i), item) {
			return false
		}
	}
	return true
}

// invalidPlan returns the first place where a plan has neither what is configured nor what the state holds, or nil.
func invalidPlan(a *attribute, state, config, planned tftypes.Value) []string {
	switch {
	case config.IsNull() && !a.required, departure(config, planned) == nil:
		return nil
	case !config.IsNull() && !state.IsNull() && departure(state, planned) == nil:
		return nil
	case !isNested(a) || config.IsNull() || planned.IsNull() || !planned.IsKnown() || size(config) != size(planned):
		return []string{}
	case a.isSet():
		return nil
	}
	for name, member := range membersOf(config) {
		if where := invalidPlan(a.child(name), a.member(state, name), member, a.member(planned, name)); where != nil {
			return append([]string{name}, where...)
		}
	}
	for i, item := range itemsOf(config) {
		if where := invalidPlan(a.element, a.item(state, i), item, a.item(planned, i)); where != nil {
			return append([]string{strconv.Itoa(i)}, where...)
		}
	}
	return nil
}

// departure returns the first place where actual is not what was promised, or nil. An unknown value promises nothing.
func departure(promised, actual tftypes.Value) []string {
	here := func(differs bool) []string {
		if differs {
			return []string{}
		}
		return nil
	}
	switch {
	case !promised.IsKnown():
		return nil
	case !actual.IsKnown() || promised.IsNull() || actual.IsNull():
		return here(!promised.IsNull() || !actual.IsNull())
	}
	switch promised.Type().(type) {
	case tftypes.Set:
		return here(!setsMatch(itemsOf(promised), itemsOf(actual)))
	case tftypes.List:
		for i, item := range itemsOf(promised)[:min(size(promised), size(actual))] {
			if where := departure(item, itemsOf(actual)[i]); where != nil {
				return append([]string{strconv.Itoa(i)}, where...)
			}
		}
	case tftypes.Object, tftypes.Map:
		members, others := membersOf(promised), membersOf(actual)
		for _, name := range slices.Sorted(maps.Keys(members)) {
			other, exists := others[name]
			if where := departure(members[name], other); where != nil || !exists {
				return append([]string{name}, where...)
			}
		}
	default:
		if promised.Type().Is(tftypes.Number) {
			return here(as[*big.Float](promised).Text('f', -1) != as[*big.Float](actual).Text('f', -1))
		}
		return here(!promised.Equal(actual))
	}
	return here(size(promised) != size(actual))
}

// setsMatch allows a set to shrink, since unknown items may turn out to be equal.
func setsMatch(promised, actual []tftypes.Value) bool {
	kept, explained := make([]bool, len(promised)), make([]bool, len(actual))
	for i := range promised {
		for j := range actual {
			if departure(promised[i], actual[j]) == nil {
				kept[i], explained[j] = true, true
			}
		}
	}
	return len(actual) <= len(promised) && !slices.Contains(kept, false) && !slices.Contains(explained, false)
}

func size(value tftypes.Value) int {
	switch value.Type().(type) {
	case tftypes.List, tftypes.Set:
		return len(itemsOf(value))
	case tftypes.Object, tftypes.Map:
		return len(membersOf(value))
	}
	return 0
}

// configuration returns what a user would write for a declaration, with HCL's conversions between strings,
// numbers and booleans. It is false if the provider's schema would refuse it.
func configuration(a *attribute, declared any) (_ tftypes.Value, valid bool) {
	valid = true
	convert := func(child *attribute, declared any) tftypes.Value {
		value, ok := configuration(child, declared)
		valid = valid && ok
		return value
	}
	values, isObject := declared.(document)
	items, isList := declared.([]any)
	text := fmt.Sprint(declared)
	var value any
	var err error
	switch {
	case declared == nil || a.readOnly:
		return a.null(), !a.required
	case a.isJSON():
		value = jsonText(declared)
	case isObject && a.members != nil:
		members, unused := map[string]tftypes.Value{}, maps.Clone(values)
		for name, member := range a.members {
			members[name] = convert(member, values[member.property])
			delete(unused, member.property)
		}
		value, valid = members, valid && len(unused) == 0
	case isObject && a.isMap():
		members := map[string]tftypes.Value{}
		for key, member := range values {
			members[key] = convert(a.element, member)
		}
		value = members
	case isList && a.element != nil && !a.isMap():
		value = mapItems(items, func(item any) tftypes.Value { return convert(a.element, item) })
	case isObject || isList || a.members != nil || a.element != nil:
		return a.null(), false
	case a.rawType.Is(tftypes.Number):
		value, _, err = big.ParseFloat(text, 10, 512, big.ToNearestEven)
	case a.rawType.Is(tftypes.Bool):
		value, err = strconv.ParseBool(text)
	default:
		value = text
	}
	if err != nil || !valid {
		return a.null(), false
	}
	return tftypes.NewValue(a.rawType, value), true
}

// jsonText leaves text that is already a JSON object as it is, and encodes anything else.
func jsonText(declared any) string {
	if text, isText := declared.(string); isText {
		if _, err := decode([]byte(text)); err == nil {
			return text
		}
	}
	return encode(declared)
}
