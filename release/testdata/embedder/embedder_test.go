package embedder

import (
	"testing"

	"github.com/ccpatch/ccpatch"
)

func TestPlan(t *testing.T) {
	schema, err := ccpatch.ParseSchema([]byte(`{"typeName":"My::Own::Thing","properties":{"Size":{"type":"integer"}}}`))
	if err != nil {
		t.Fatal(err)
	}
	plan, err := ccpatch.PlanUpdate(schema, ccpatch.Request{Live: []byte(`{"Size":1}`), Desired: []byte(`{"Size":"2"}`)})
	if err != nil || plan.Patch.Document() != `[{"op":"add","path":"/Size","value":2}]` {
		t.Fatal(plan, err)
	}
}
