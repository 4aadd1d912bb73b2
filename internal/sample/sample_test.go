package sample

import (
	"regexp"
	"testing"

	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/schema"
	"github.com/ccpatch/ccpatch/internal/testenv"
)

func parseAll(t *testing.T, path string) (schemas []*schema.Schema) {
	t.Helper()
	for _, file := range SchemaFiles(t, path) {
		s, err := schema.Parse(file)
		if err != nil {
			t.Fatal(err)
		}
		schemas = append(schemas, s)
	}
	return schemas
}

func TestNearlyEveryTypeOfTheRegistryGetsAValidModel(t *testing.T) {
	schemas := parseAll(t, testenv.Schemas(t))
	var invalid []string
	for _, s := range schemas {
		g := New(s, "")
		if faults := g.faults(g.Model()); len(faults) > 0 {
			invalid = append(invalid, s.TypeName()+" "+faults[0].String())
		}
	}
	if len(invalid) > len(schemas)/100 {
		t.Errorf("%d of %d models are invalid: %q", len(invalid), len(schemas), invalid)
	}
}

func TestModelsAreValidAndDependOnlyOnTheSeed(t *testing.T) {
	for _, s := range parseAll(t, "../../testdata/schemas") {
		model := New(s, "a").Model()
		if violations, err := s.Validate(model); len(violations) > 0 || err != nil {
			t.Errorf("%s: %v %v", s.TypeName(), violations, err)
		}
		if !document.Equal(model, New(s, "a").Model()) || document.Equal(model, New(s, "b").Model()) {
			t.Errorf("the model of %s does not follow the seed", s.TypeName())
		}
	}
}

func TestMatchingTextsMatch(t *testing.T) {
	g := New(parseAll(t, "../../testdata/schemas")[0], "")
	for _, pattern := range []string{`^arn:aws(-cn)?:iam::\d{12}:role/.+$`, `^[A-F]{2,2000}$`, `^(a|bb)+[^a-z0-9]?\w*$`} {
		text, found := g.Matching(pattern, 8, 60)
		if !found || len(text) < 8 || !regexp.MustCompile(hugeRepetition.ReplaceAllString(pattern, ",}")).MatchString(text) {
			t.Errorf("%s gives %q", pattern, text)
		}
	}
}
