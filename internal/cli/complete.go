package cli

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/schema"
	"github.com/ccpatch/ccpatch/internal/selector"
)

// completionTimeout is as long as a person waits at a prompt.
const completionTimeout = 2 * time.Second

// completeType offers resource types and, after one, the names of its resources.
func (a *app) completeType(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	if len(args) == 0 {
		names := slices.DeleteFunc(a.typeNames(cmd.Context()), func(name string) bool { return !hasPrefixFold(name, typed) })
		return names, cobra.ShellCompDirectiveNoFileComp
	}
	if !strings.Contains(cmd.Use, "ID") {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	return a.completeResource(cmd, args, typed)
}

// completePath offers the next part of a --set path and, after the =, the values that the schema lists.
func (a *app) completePath(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	const directive = cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveNoSpace
	if len(args) == 0 {
		return nil, directive
	}
	ctx, cancel := context.WithTimeout(cmd.Context(), completionTimeout)
	defer cancel()
	typeName, _ := a.fullTypeName(ctx, args[0]) // The schema's lookup then fails too.
	s, err := a.schema(ctx, typeName)
	if err != nil {
		return nil, directive
	}
	at := func(dotted string) *schema.Node {
		if resolved, err := selector.ResolveText(schema.Of(s), dotted, document.Value{}); err == nil {
			return resolved.Node
		} else if dotted != "" {
			return schema.Untyped()
		}
		return schema.Of(s).Root()
	}
	var offers []string
	if path, _, assigns := selector.CutAssignment(typed); assigns {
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
