package ccpatch_test

import (
	"encoding/json"
	"fmt"
	"log"

	"github.com/ccpatch/ccpatch"
)

// exampleSchema stands in for what DescribeType returns.
func exampleSchema() *ccpatch.Schema {
	schema, err := ccpatch.ParseSchema([]byte(`{
		"typeName": "Example::Fleet::Template",
		"createOnlyProperties": ["/properties/Name"],
		"writeOnlyProperties": ["/properties/Data"],
		"properties": {"Name": {"type": "string"}, "Size": {"type": "integer"}, "Data": {"type": "object"}}
	}`))
	if err != nil {
		log.Fatal(err)
	}
	return schema
}

func ExamplePlanUpdate() {
	plan, err := ccpatch.PlanUpdate(exampleSchema(), ccpatch.Request{
		Live:    json.RawMessage(`{"Name": "web", "Size": 1}`),
		Prior:   json.RawMessage(`{"Name": "web", "Size": 1, "Data": {"Type": "small"}}`),
		Desired: json.RawMessage(`{"Name": "web", "Size": 2, "Data": {"Type": "small"}}`),
	})
	if err != nil {
		log.Fatal(err)
	}
	// Data has not changed, but it is write-only: an update without it would drop it.
	fmt.Println(plan.Action, plan.Patch.Document())
	// Output: update [{"op":"add","path":"/Data","value":{"Type":"small"}},{"op":"add","path":"/Size","value":2}]
}

// At plan time, a value that another resource has yet to produce counts as changed.
func ExamplePlanUpdate_unknown() {
	state := json.RawMessage(`{"Name": "web", "Size": 1}`)
	plan, err := ccpatch.PlanUpdate(exampleSchema(), ccpatch.Request{Live: state, Prior: state, Desired: state, Unknown: []string{"Name"}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(plan.Action, plan.ReplacePaths())
	// Output: replace [/Name]
}

func ExampleRepair() {
	schema := exampleSchema()
	request := ccpatch.RepairRequest{
		Live:  json.RawMessage(`{"Name": "web"}`),
		Patch: `[{"op": "replace", "path": "/Data/Type", "value": "large"}]`,
	}
	needed, err := ccpatch.RepairNeeds(schema, request)
	if err != nil {
		log.Fatal(err)
	}
	// Package hydrators reads these from the service that owns them.
	request.Hydration = ccpatch.Hydration{Known: needed, Values: json.RawMessage(`{"Data": {"Image": "base", "Type": "small"}}`)}

	repaired, err := ccpatch.Repair(schema, request)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(repaired.Verdicts[0].Error)
	fmt.Println(repaired.Patch.Document())
	// Output:
	// ValidationException: [REPLACE Operation] noSuchPath in source, path provided: //Data/Type
	// [{"op":"add","path":"/Data","value":{"Image":"base","Type":"large"}}]
}
