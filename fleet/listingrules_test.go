package fleet

import (
	"regexp"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/internal/testenv"
	"github.com/ccpatch/ccpatch/registry"
)

func TestListingRulesAreWellFormed(t *testing.T) {
	seen := map[string]bool{}
	for _, rule := range listingRules {
		if rule.evidence == "" || rule.source == "" {
			t.Errorf("%s: the rule has no evidence or no source", rule.types)
		}
		patterns := []string{rule.otherRegion}
		if rule.awsOwn != nil {
			patterns = append(patterns, rule.awsOwn.pattern)
		}
		for _, pattern := range patterns {
			if _, err := regexp.Compile(pattern); err != nil {
				t.Errorf("%s: %v", rule.types, err)
			}
		}
		for _, typeName := range rule.types {
			if seen[typeName] {
				t.Errorf("%s has two rules", typeName)
			}
			seen[typeName] = true
		}
	}
}

func TestListingRulesNameWhatTheRegistryHas(t *testing.T) {
	schemas := registry.New(aws.Config{}, registry.Options{Path: testenv.Schemas(t)})
	for _, rule := range listingRules {
		paths := rule.parentNames()
		if rule.awsOwn != nil && rule.awsOwn.property != "" {
			paths = append(paths, rule.awsOwn.property)
		}
		for _, typeName := range rule.types {
			schema, err := schemas.Schema(t.Context(), typeName, "")
			for i := 0; err == nil && i < len(paths); i++ {
				_, err = ccpatch.NewFilter(schema, ccpatch.Condition{Path: paths[i], Pattern: "*"})
			}
			if err != nil {
				t.Errorf("%s: %v", typeName, err)
			}
		}
	}
}
