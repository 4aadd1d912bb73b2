package cli

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/spf13/cobra"

	"github.com/ccpatch/ccpatch/hydrators/all"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/schema"
	"github.com/ccpatch/ccpatch/launchtemplate"
)

// completionTimeout is as long as a person waits at a prompt.
const completionTimeout = 2 * time.Second

// completeType offers the types in --schemas or the cached public zip, and otherwise those with built-in knowledge.
func (a *app) completeType(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	if len(args) > 0 {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	var names []string
	if schemas, err := a.newRegistry(cmd.Context(), true); err == nil && !a.sandbox {
		names, _ = schemas.TypeNames(cmd.Context())
	}
	if len(names) == 0 {
		names = knownTypeNames()
	}
	names = slices.DeleteFunc(names, func(name string) bool { return name == schema.AnyType || !hasPrefixFold(name, typed) })
	return slices.Compact(slices.Sorted(slices.Values(names))), cobra.ShellCompDirectiveNoFileComp
}

// knownTypeNames returns the types that have a hydrator or a rule, some more than once.
func knownTypeNames() []string {
	names := []string{launchtemplate.GroupType}
	for _, read := range all.New(aws.Config{}).Reads() {
		names = append(names, read.Type)
	}
	rules, _ := schema.BuiltIn()
	for _, rule := range rules.All() {
		names = slices.AppendSeq(names, maps.Keys(rule.At))
	}
	return names
}

// completePath offers the next part of a --set path and, after the =, the values that the schema lists.
func (a *app) completePath(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	const directive = cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveNoSpace
	if len(args) == 0 {
		return nil, directive
	}
	ctx, cancel := context.WithTimeout(cmd.Context(), completionTimeout)
	defer cancel()
	s, err := a.schema(ctx, args[0])
	if err != nil {
		return nil, directive
	}
	at := func(dotted string) *schema.Node {
		path, _ := document.ParsePath(dotted)
		return schema.Of(s).At(path)
	}
	var offers []string
	if path, _, assigns := document.CutAssignment(typed); assigns {
		for _, value := range at(path).Enum() {
			offers = append(offers, path+"="+value)
		}
	} else {
		done := typed[:strings.LastIndex(typed, ".")+1]
		offers = nextSegments(at(strings.TrimSuffix(done, ".")), done)
	}
	return slices.DeleteFunc(offers, func(offer string) bool { return !hasPrefixFold(offer, typed) }), directive
}

func nextSegments(n *schema.Node, done string) []string {
	segments := n.Properties()
	if n.Typed() && n.Allows(document.Array) {
		segments = []string{"0"}
	}
	var offers []string
	for _, segment := range segments {
		switch child := n.Child(segment); {
		case child.Is(schema.ReadOnly):
		case child.Allows(document.Object) || child.Allows(document.Array):
			offers = append(offers, done+segment+".")
		default:
			offers = append(offers, done+segment)
		}
	}
	return offers
}

func hasPrefixFold(text, prefix string) bool {
	return strings.HasPrefix(strings.ToLower(text), strings.ToLower(prefix))
}
