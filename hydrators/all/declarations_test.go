package all_test

import (
	"slices"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/ccpatch/ccpatch/hydrators"
	"github.com/ccpatch/ccpatch/hydrators/all"
	"github.com/ccpatch/ccpatch/hydrators/ec2"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/schema"
)

// rebuilt returns the paths whose values a read returns.
func rebuilt(read hydrators.Read) []string {
	return slices.DeleteFunc(slices.Clone(read.Paths), func(path string) bool { return slices.Contains(read.Hidden, path) })
}

func TestDeclaredPointersAreInTheRegistry(t *testing.T) {
	schemas := snapshot(t)
	for _, read := range all.New(aws.Config{}).Reads() {
		parsed, err := schemas.Schema(t.Context(), read.Type, "")
		must(t, err)
		compiled := schema.Of(parsed)
		for _, pointer := range read.Paths {
			if !compiled.At(document.ParsePointer(pointer)).Is(schema.OutermostWriteOnly) || !slices.Contains(parsed.WriteOnly(), pointer) {
				t.Errorf("%s: %s is not an outermost write-only pointer", read.Type, pointer)
			}
		}
		for _, pointer := range rebuilt(read) {
			if compiled.At(document.ParsePointer(pointer)).Is(schema.Directive | schema.CreateOnly) {
				t.Errorf("%s: %s must not be sent from hydration", read.Type, pointer)
			}
		}
		for _, pointer := range read.Hidden {
			path := document.ParsePointer(pointer)
			hasReason := compiled.At(path).Sensitive() || slices.Contains(read.Paths, pointer)
			if !compiled.Defines(path) || !hasReason {
				t.Errorf("%s: the hidden %s is not a secret in the schema", read.Type, pointer)
			}
		}
	}
}

func TestEveryRebuiltPathHasACase(t *testing.T) {
	cases := loadCases(t)
	for _, read := range all.New(aws.Config{}).Reads() {
		for _, pointer := range rebuilt(read) {
			sets := func(c *testCase) bool {
				models := []document.Value{parse(t, c.model)}
				if whole, ok := c.Respelt[""]; ok {
					models = append(models, parse(t, string(whole)))
				}
				return c.Type == read.Type && slices.ContainsFunc(models, func(m document.Value) bool { return m.Has(document.ParsePointer(pointer)) })
			}
			// Launch templates have their tests in package ec2.
			if read.Type != ec2.LaunchTemplateType && !slices.ContainsFunc(cases, sets) {
				t.Errorf("%s: no case sets %s", read.Type, pointer)
			}
		}
	}
}

func BenchmarkNew(b *testing.B) {
	for b.Loop() {
		all.New(aws.Config{})
	}
}
