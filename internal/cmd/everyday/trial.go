package main

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/codes"
	"github.com/ccpatch/ccpatch/hydrators/all"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/sample"
	"github.com/ccpatch/ccpatch/internal/schema"
	"github.com/ccpatch/ccpatch/launchtemplate"
	"github.com/ccpatch/ccpatch/live"
	"github.com/ccpatch/ccpatch/registry"
	"github.com/ccpatch/ccpatch/sandbox"
)

// trial is one made-up resource in a sandbox of its own.
type trial struct {
	schema    *schema.Schema
	generator *sample.Generator
	client    *live.Client
	resource  live.Resource
}

// exampleResources stand in for the types whose resources need others, and so cannot be made up alone.
var exampleResources = map[string]string{sandbox.TemplateType: "web", sandbox.GroupType: "web", sandbox.NodegroupType: "demo/workers"}

// newTrial returns nil for a type that Cloud Control cannot update.
func newTrial(ctx context.Context, source *registry.Registry, typeName string, isFull bool) (*trial, error) {
	public, err := source.Schema(ctx, typeName, "")
	if err != nil {
		return nil, err
	}
	s := schema.Of(public)
	if handlers := s.Source().Get("handlers"); !handlers.Get("update").Exists() || !handlers.Get("read").Exists() {
		return nil, nil
	}
	box, err := sandbox.New(sandbox.Options{
		Example: exampleResources[typeName] != "", Schemas: func(name string) ([]byte, error) { return source.Document(ctx, name) },
	})
	if err != nil {
		return nil, err
	}
	t := &trial{schema: s, generator: sample.New(s, "everyday"), resource: live.Resource{Type: typeName, Identifier: exampleResources[typeName]}}
	t.client = live.New(box.Config(), source, all.New(box.Config()))
	launchtemplate.Register(t.client, box.Config())
	if t.resource.Identifier == "" {
		t.resource.Identifier, err = box.Put(typeName, string(t.model(isFull).JSON()))
	}
	return t, err
}

// model returns a model with at least its required values, its identifier, every read-only value, its typical values and two tags.
func (t *trial) model(isFull bool) document.Value {
	g := t.generator
	model := g.Value(g.Root)
	if isFull {
		model = g.Model()
	}
	if place := t.schema.OwnTags(); len(place) == 1 {
		tags := document.NewObject().With("env", document.NewString("prod")).With("aws:cloudformation:stack-name", document.NewString("shop"))
		model = model.WithAt(place, t.schema.At(place).Coerce(tags))
	}
	for _, path := range slices.Concat(t.schema.PrimaryIdentifier(), t.schema.ReadOnly()) {
		if len(path) != 1 || model.Has(path) && !t.schema.At(path).Is(schema.ReadOnly) {
			continue
		}
		value := g.Value(g.Root.Member(path[0]))
		// Few schemas give a pattern for an ARN.
		if strings.HasSuffix(strings.ToLower(path[0]), "arn") && value.Kind() == document.String {
			value = document.NewString("arn:aws:service:us-east-1:123456789012:" + path[0] + "/example")
		}
		model = model.WithAt(path, value)
	}
	return g.WithTypical(model)
}

// isTaggable reports whether the schema says that the type has tags, and that an update can change them.
func (t *trial) isTaggable() bool {
	tagging, places := t.schema.Source().Get("tagging"), t.schema.TagPlaces()
	return len(places) > 0 && !tagging.Get("taggable").IsFalse() && !tagging.Get("tagUpdatable").IsFalse() && !t.schema.At(places[0]).Is(schema.CreateOnly|schema.ReadOnly)
}

func (t *trial) editTag(ctx context.Context) (obstacles, warnings []string) {
	return t.judge(ctx, ccpatch.Edit{Path: "Tags.team", Value: "core"})
}

func (t *trial) editOther(ctx context.Context) (obstacles []string, isTried bool) {
	edit, isFound := t.otherEdit(ctx)
	if isFound {
		obstacles, _ = t.judge(ctx, edit)
	}
	return obstacles, isFound
}

// otherEdit returns an edit of the first readable single value whose change the schema and the rules
// take, so that whatever stands in its way is about other values. It reports false if there is none.
func (t *trial) otherEdit(ctx context.Context) (ccpatch.Edit, bool) {
	var read document.Value
	if state, err := t.client.Read(ctx, t.resource); err == nil {
		read, _ = document.Parse(state.Live)
	}
	for _, name := range t.schema.Root().Properties() {
		n := t.schema.Root().Member(name)
		if !n.IsPlain() || n.Is(schema.ReadOnly|schema.CreateOnly|schema.WriteOnly|schema.ConditionallyCreateOnly|schema.Fixed) {
			continue
		}
		value := t.generator.Other(t.generator.Root.Member(name), read.Get(name))
		edit := ccpatch.Edit{Path: name, Value: value.Text()}
		obstacles, _ := t.judge(ctx, edit)
		isOwnFault := func(obstacle string) bool {
			return strings.HasSuffix(obstacle, " /"+name) || strings.HasPrefix(obstacle, codes.Invalid)
		}
		if value.IsScalar() && !slices.ContainsFunc(obstacles, isOwnFault) {
			return edit, true
		}
	}
	return ccpatch.Edit{}, false
}

// judge plans an edit, and returns the code and the path of each error and each warning.
func (t *trial) judge(ctx context.Context, edit ccpatch.Edit) (obstacles, warnings []string) {
	planned, err := t.client.Plan(ctx, t.resource, ccpatch.Request{Edits: []ccpatch.Edit{edit}})
	if err != nil {
		return []string{err.Error()}, nil
	}
	for _, finding := range planned.Findings {
		switch text := fmt.Sprint(finding.Code, " ", finding.Path); finding.Severity {
		case ccpatch.SeverityError:
			obstacles = append(obstacles, text)
		case ccpatch.SeverityWarning:
			warnings = append(warnings, text)
		default:
		}
	}
	return obstacles, warnings
}
