package repair_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/schema"
	"github.com/ccpatch/ccpatch/internal/testenv"
	"github.com/ccpatch/ccpatch/registry"
)

// providerPatch is the difference between two declarations, followed by every write-only value of the second.
func providerPatch(s *ccpatch.Schema, prior, desired document.Value) string {
	operations := testenv.PatchByPosition(prior, desired)
	for _, pattern := range document.ParsePointers(s.WriteOnly()) {
		for path, value := range desired.Select(pattern) {
			if n := schema.Of(s).At(path); n.Is(schema.OutermostWriteOnly) && !n.Is(schema.CreateOnly) && !slices.Contains(pattern, document.Wildcard) {
				operations = append(operations, fmt.Sprintf(`{"op":"add","path":%q,"value":%s}`, path.String(), value.JSON()))
			}
		}
	}
	return "[" + strings.Join(operations, ",") + "]"
}

// A provider's patch and its prior give the plan that the two declarations give. Without
// the prior, a value that destroys data is never sent, since nothing shows that it changed.
func TestRepairsFollowThePlannersPolicy(t *testing.T) {
	schemas := registry.New(aws.Config{}, registry.Options{Path: testenv.Schemas(t)})
	for _, set := range []string{"effects", "recorded", "registry"} {
		compared := 0
		for _, c := range testenv.Cases(t, set) {
			s, err := schemas.Schema(t.Context(), c.Type, "")
			prior, _ := document.Parse(c.Prior)
			desired, _ := document.Parse(c.Desired)
			if err != nil || !prior.IsSet() {
				continue
			}
			want, err := ccpatch.PlanUpdate(s, ccpatch.Request{Live: c.Live, Prior: c.Prior, Desired: c.Desired, OnlyChanges: true})
			if err != nil {
				continue
			}
			request := ccpatch.RepairRequest{Live: c.Live, Prior: c.Prior, Patch: providerPatch(s, prior, desired), ResendsWriteOnly: true}
			got, err := ccpatch.Repair(s, request)
			if err != nil {
				t.Fatal(err)
			}
			compared++
			if got.Action != want.Action || got.Patch.Document() != want.Patch.Document() {
				t.Errorf("%s %s: %.300s\nis repaired to %v\nwant %v", set, c.Type, request.Patch, got, want)
			}
			request.Prior = nil
			if got, err = ccpatch.Repair(s, request); err != nil {
				t.Fatal(err)
			}
			for _, op := range got.Patch {
				value, _ := document.Parse(op.Value)
				asksForSomething := value.IsSet() && !value.IsFalse() && !value.IsEmpty()
				if asksForSomething && schema.Of(s).At(document.ParsePointer(op.Path)).Sending().Risk == schema.Destroys {
					t.Errorf("%s %s: with no prior, %s is sent", set, c.Type, op.Path)
				}
			}
		}
		t.Logf("compared %d of the %s cases", compared, set)
		if compared == 0 {
			t.Errorf("no case of %s has a prior", set)
		}
	}
}
