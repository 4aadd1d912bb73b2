package sandbox_test

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudcontrol"
	"github.com/aws/aws-sdk-go-v2/service/cloudcontrol/types"

	"github.com/ccpatch/ccpatch/sandbox"
)

const (
	widget       = "Test::Shop::Widget"
	widgetSchema = `{
		"typeName": "Test::Shop::Widget", "additionalProperties": false,
		"handlers": {"create": {}, "read": {}, "update": {}, "delete": {}, "list": {}},
		"primaryIdentifier": ["/properties/Shop", "/properties/Name"],
		"readOnlyProperties": ["/properties/Arn", "/properties/Spec/Hash", "/properties/Parts/*/Id"],
		"createOnlyProperties": ["/properties/Shop", "/properties/Name", "/properties/Spec/Kind", "/properties/Seed"],
		"writeOnlyProperties": ["/properties/Secret", "/properties/Spec/Key", "/properties/Parts/*/Pin", "/properties/Seed"],
		"definitions": {"Text": {"type": "string"}},
		"properties": {
			"Shop": {"$ref": "#/definitions/Text"}, "Name": {"type": "string"}, "Arn": {"type": "string"}, "Seed": {"type": "string"},
			"Secret": {"type": "object"}, "Spec": {"type": "object"}, "Labels": {"type": "object"}, "Size": {"type": "integer"},
			"Parts": {"type": "array", "minItems": 1, "items": {"type": "object"}},
			"Code": {"type": "string", "pattern": "^[a-z]+$"}, "Java": {"type": "string", "pattern": "^(?!aws:).*$"}
		}
	}`
	widgetModel = `{"Shop":"s","Name":"w","Arn":"arn","Seed":"x","Secret":{"A":"1"},"Size":9007199254740993,"Labels":{"a/b":"1","n":null},
		"Spec":{"Hash":"h","Kind":"k","Key":"hidden"},"Parts":[{"Id":"1","N":"a","Pin":"hidden"},{"Id":"2","N":"b"}]}`
	widgetRead = `{"Shop":"s","Name":"w","Arn":"arn","Size":9007199254740993,"Labels":{"a/b":"1","n":null},
		"Spec":{"Hash":"h","Kind":"k"},"Parts":[{"Id":"1","N":"a"},{"Id":"2","N":"b"}]}`
)

func widgetSource(typeName string) ([]byte, error) {
	if typeName != widget {
		return nil, fs.ErrNotExist
	}
	return []byte(widgetSchema), nil
}

func TestPatchChecks(t *testing.T) {
	const (
		invalid    = "ValidationException: "
		writeOnly  = invalid + "Invalid patch update: writeOnlyProperties [%s] can only be updated using 'add' operation"
		readOnly   = invalid + "Invalid patch update: readOnlyProperties [/properties/%s] cannot be updated"
		createOnly = "NotUpdatableException: Invalid patch update: createOnlyProperties [%s] cannot be updated"
	)
	a := serve(t, sandbox.Options{Schemas: widgetSource})
	for _, c := range [][2]string{
		{`{"op":"replace","path":"/Code","value":"a"}`, invalid + "[REPLACE Operation] noSuchPath in source, path provided : //Code"},
		{`{"op":"replace","path":"/Secret/A","value":"2"}`, invalid + "[REPLACE Operation] noSuchPath in source, path provided: //Secret/A"},
		{`{"op":"add","path":"/X/Y","value":1}`, invalid + "[ADD Operation] noSuchPath in source, path provided: //X/Y"},
		{`{"op":"remove","path":"/X/Y"}`, invalid + "[REMOVE Operation] noSuchPath in source, path provided: //X/Y"},
		{`{"op":"add","path":"/Labels/n/x","value":1}`, invalid + "[ADD Operation] noSuchPath"},
		{`{"op":"move","from":"/Code","path":"/Java"}`, invalid + "[MOVE Operation] noSuchPath"},
		{`{"op":"remove","path":"/Code"},{"op":"add","path":"/Size","value":1},{"op":"remove","path":"/Java"}`, ""},
		{`{"op":"remove","path":"/Code"},{"op":"remove","path":"/Size"},{"op":"replace","path":"/Size","value":1}`, invalid + "[REPLACE"},
		{`{"op":"remove","path":"/Labels/7"},{"op":"remove","path":"/Parts/1"},{"op":"test","path":"/Parts/0/Id","value":"1"}`, ""},
		{`{"op":"add","path":"/Parts/3","value":{}}`, invalid + "[ADD Operation] index Out of bound, index is greater than 2"},
		{`{"op":"remove","path":"/Parts/-1"}`, invalid + "[REMOVE Operation] index Out of bound"},
		{`{"op":"test","path":"/Size","value":9007199254740993},{"op":"test","path":"/Labels/n","value":null}`, ""},
		{`{"op":"test","path":"/Size","value":9007199254740992}`, invalid + "[TEST Operation] value mismatch"},
		{`{"op":"test","path":"/Code","value":null}`, invalid + "[TEST Operation] value mismatch"},
		{`{"op":"test","path":"/Parts","value":[null,null]}`, invalid + "[TEST Operation] value mismatch"},
		{`{"op":"test","path":"/Arn","value":"arn"}`, ""},
		{`{"op":"replace","path":"Size","value":1},{"op":"replace","path":"skipped/Size","value":2}`, ""},
		{`{"op":"replace","path":"/Labels/a~1b","value":"2"}`, ""},
		{`{"op":"replace","path":"","value":[]}`, invalid},
		{`{"op":"add","path":"/Size"}`, invalid + "Invalid JSON Patch payload (missing 'value' field)"},
		{`{"op":"add","path":null,"value":1}`, invalid + "Invalid JSON Patch payload (missing 'path' field)"},
		{`{"op":"merge","path":"/Size","value":1}`, invalid + "unknown / unsupported operation merge"},
		{`{"op":`, invalid + "Invalid PatchDocument"},

		{`{"op":"add","path":"/Secret","value":{}},{"op":"add","path":"/Spec/Key","value":"k"},{"op":"add","path":"/Parts/0/Pin","value":"p"}`, ""},
		{`{"op":"replace","path":"/Secret","value":{}}`, fmt.Sprintf(writeOnly, "/Secret")},
		{`{"op":"remove","path":"/Parts/0/Pin"}`, fmt.Sprintf(writeOnly, "/Parts/*/Pin")},
		{`{"op":"add","path":"/Secret","value":{}},{"op":"add","path":"/Secret/A","value":"2"}`, fmt.Sprintf(writeOnly, "/Secret")},

		{`{"op":"add","path":"/Arn","value":"arn"}`, fmt.Sprintf(readOnly, "Arn")},
		{`{"op":"add","path":"/Spec","value":{"Kind":"k"}}`, fmt.Sprintf(readOnly, "Spec/Hash")},
		{`{"op":"add","path":"/Spec","value":{"Kind":"k","Hash":"h","New":1}}`, ""},
		{`{"op":"add","path":"/Parts","value":[{"N":"a"},{"Id":"2","N":"b"}]}`, fmt.Sprintf(readOnly, "Parts/*/Id")},
		{`{"op":"add","path":"/Parts","value":[{"Id":"3"}]}`, fmt.Sprintf(readOnly, "Parts/*/Id")},
		{`{"op":"add","path":"/Parts","value":[{"N":"c"},{"Id":"2","N":"b"}]}`, ""},

		{`{"op":"add","path":"/Spec","value":{"Hash":"h"}},{"op":"add","path":"/Name","value":"v"}`, fmt.Sprintf(createOnly, "/properties/Name, /properties/Spec/Kind")},
		{`{"op":"add","path":"/Seed","value":"x"}`, fmt.Sprintf(createOnly, "/properties/Seed")},
		{`{"op":"replace","path":"/Name","value":"w"}`, ""},

		{`{"op":"add","path":"/Size","value":"300"}`, invalid + "Model validation failed (#/Size: expected type: Integer, found: String)"},
		{`{"op":"add","path":"/X","value":1},{"op":"add","path":"/Parts","value":[]}`,
			invalid + "Model validation failed (#/Parts: expected minimum item count: 1, found: 0\n#: extraneous key [X] is not permitted)"},
		{`{"op":"add","path":"/Code","value":"A"}`, invalid + "Model validation failed (#/Code: failed validation constraint for keyword [pattern])"},
		{`{"op":"add","path":"/Java","value":"aws:x"}`, ""},
		{`{"op":"add","path":"/Java","value":"` + strings.Repeat("x", 262144) + `"}`, invalid + "1 validation error detected: Value at 'patchDocument'"},
	} {
		t.Run(fmt.Sprintf("%.80s", c[0]), func(t *testing.T) {
			id := must(a.Put(widget, widgetModel))
			expect(t, a.update(widget, id, "["+c[0]+"]"), c[1])
			if c[1] != "" {
				equalJSON(t, must(a.Model(widget, id)), widgetModel)
			}
		})
	}
	expect(t, a.update(widget, "s|w", `{}`), invalid+"Invalid PatchDocument: A JSONArray text must start with '['")
}

func TestKeysThatAWSMisreads(t *testing.T) {
	a := serve(t, sandbox.Options{Schemas: widgetSource})
	id := must(a.Put(widget, `{"Shop":"s","Name":"w","Labels":{}}`))
	expect(t, a.update(widget, id, `[{"op":"add","path":"/Labels/a~01","value":1},{"op":"add","path":"/Labels/b\"","value":2},
		{"op":"add","path":"/Labels/c\\","value":3},{"op":"add","path":"/Labels/<é~0>","value":4}]`), "")
	equalJSON(t, a.property(widget, id, "Labels"), `{"a/":1,"b\\":2,"c\\\\":3,"<é~>":4}`)
}

func TestWriteOnlyValuesAreHiddenAndLostIfOmitted(t *testing.T) {
	a := serve(t, sandbox.Options{Schemas: widgetSource})
	id := must(a.Put(widget, widgetModel))
	equalJSON(t, a.get(widget, `{"Name":"w","Shop":"s"}`), widgetRead)
	_, updated := a.LastDesired(widget, id)
	equal(t, updated, false)

	expect(t, a.update(widget, id, `[{"op":"add","path":"/Secret","value":{"A":"2"}}]`), "")
	desired, _ := a.LastDesired(widget, id)
	equalJSON(t, desired, `{"Secret":{"A":"2"},`+widgetRead[1:])
	equalJSON(t, must(a.Model(widget, id)), `{"Seed":"x","Secret":{"A":"2"},`+widgetRead[1:])
	equalJSON(t, a.get(widget, id), widgetRead)
}

func TestFaultsThatTheReadHad(t *testing.T) {
	const unrelated = `[{"op":"add","path":"/Size","value":1}]`
	for _, tolerant := range []bool{false, true} {
		a := serve(t, sandbox.Options{Schemas: widgetSource, TolerateReadFaults: tolerant})
		expect(t, a.update(widget, must(a.Put(widget, `{"Undeclared":1,"Arn":5}`)), unrelated), "")
		equal(t, a.update(widget, must(a.Put(widget, `{"Parts":[]}`)), unrelated) == "", tolerant)

		user := a.create("AWS::IAM::User", `{"LoginProfile":{"Password":"p"}}`)
		expect(t, a.update("AWS::IAM::User", user, `[{"op":"add","path":"/Path","value":"/a/"}]`),
			"ValidationException: Model validation failed (#/LoginProfile: required key [Password] not found)")
	}
}

func TestOtherReadingsOfTheChecks(t *testing.T) {
	a := serve(t, sandbox.Options{Example: true, RefuseReadOnlyTest: true, WriteOnlyCheckFirst: true})
	expect(t, a.update(sandbox.TemplateType, web, `[{"op":"test","path":"/LatestVersionNumber","value":"3"},`+wholeData[1:]),
		"ValidationException: Invalid patch update: readOnlyProperties [/properties/LatestVersionNumber]")
	expect(t, a.update(sandbox.TemplateType, web, `[{"op":"replace","path":"/LaunchTemplateData/InstanceType","value":"x"}]`),
		"ValidationException: Invalid patch update: writeOnlyProperties [/LaunchTemplateData]")
}

func TestCreateListDelete(t *testing.T) {
	a := serve(t, sandbox.Options{})
	equal(t, a.create(queue, `{"QueueName":"jobs"}`), queueURL)
	equal(t, a.property(queue, queueURL, "Arn"), `"arn:aws:sqs:us-east-1:123456789012:jobs"`)
	for model, want := range map[string]string{
		`{"QueueName":"jobs"}`: "FAILED AlreadyExists", `{"Arn":"a"}`: "ValidationException", `{"DelaySeconds":"1"}`: "ValidationException", `[`: "ValidationException",
	} {
		_, result := a.tryCreate(queue, model)
		expect(t, result, want)
	}
	for range 4 {
		a.create(queue, `{}`)
	}
	var sizes []int
	for pages := cloudcontrol.NewListResourcesPaginator(a.cc, &cloudcontrol.ListResourcesInput{TypeName: aws.String(queue), MaxResults: aws.Int32(2)}); pages.HasMorePages(); {
		sizes = append(sizes, len(must(pages.NextPage(t.Context())).ResourceDescriptions))
	}
	equal(t, sizes, []int{2, 2, 1})

	expect(t, a.delete(queue, queueURL), "")
	var gone *types.ResourceNotFoundException
	equal(t, errors.As(errorOf(a.startUpdate(queue, queueURL, "[]")), &gone), true)
	expect(t, outcome(errorOf(a.tryGet("AWS::No::Such", "x"))), "TypeNotFoundException")
	expect(t, outcome(errorOf(a.tryGet("aws::sqs::queue", "x"))), "TypeNotFoundException")
	expect(t, a.update("AWS::AutoScaling::LaunchConfiguration", "x", "[]"),
		"UnsupportedActionException: Resource type AWS::AutoScaling::LaunchConfiguration does not support UPDATE action")
}

func TestClientTokens(t *testing.T) {
	a := serve(t, sandbox.Options{Example: true})
	send := func(token, patch string) (*cloudcontrol.UpdateResourceOutput, error) {
		return a.cc.UpdateResource(t.Context(), &cloudcontrol.UpdateResourceInput{
			TypeName: aws.String(sandbox.TemplateType), Identifier: aws.String(web), PatchDocument: &patch, ClientToken: &token,
		})
	}
	first, again := must(send("t", wholeData)), must(send("t", wholeData))
	equal(t, first.ProgressEvent.OperationStatus, types.OperationStatusInProgress)
	equal(t, again.ProgressEvent.RequestToken, first.ProgressEvent.RequestToken)
	equal(t, a.latest("web").Number, 4)
	expect(t, outcome(errorOf(send("t", wholeData+" "))), "ClientTokenConflictException: ClientToken t is already associated")
	expect(t, outcome(errorOf(send("a_b", wholeData))), "ValidationException")
	expect(t, outcome(errorOf(a.cc.GetResourceRequestStatus(t.Context(), &cloudcontrol.GetResourceRequestStatusInput{RequestToken: aws.String("x")}))),
		"RequestTokenNotFoundException")
}

func TestEmptyPatchStaysPending(t *testing.T) {
	a := serve(t, sandbox.Options{Example: true})
	expect(t, a.update(sandbox.TemplateType, web, "[]"), "PENDING")
	expect(t, a.update(sandbox.TemplateType, web, wholeData), "ConcurrentOperationException")
	expect(t, a.update(queue, queueURL, `[{"op":"remove","path":"/Tags"}]`), "")

	pending := must(a.cc.ListResourceRequests(t.Context(), &cloudcontrol.ListResourceRequestsInput{
		ResourceRequestStatusFilter: &types.ResourceRequestStatusFilter{OperationStatuses: []types.OperationStatus{types.OperationStatusPending}},
	})).ResourceRequestStatusSummaries
	equal(t, len(pending), 1)
	must(a.cc.CancelResourceRequest(t.Context(), &cloudcontrol.CancelResourceRequestInput{RequestToken: pending[0].RequestToken}))
	expect(t, a.result(&pending[0]), "CANCEL_COMPLETE")
	expect(t, a.update(sandbox.TemplateType, web, wholeData), "")
}

func TestSlowOperations(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a := inProcess(t, sandbox.Options{Example: true, Duration: time.Minute, RetryAfter: 5 * time.Second, Latency: time.Second})
		start := time.Now()
		event := must(a.startUpdate(sandbox.TemplateType, web, wholeData)).ProgressEvent
		equal(t, event.RetryAfter.Sub(start), 6*time.Second)
		expect(t, a.result(event), "IN_PROGRESS")
		expect(t, a.update(sandbox.TemplateType, web, wholeData), "ConcurrentOperationException: Concurrent operation found for resource "+web)
		equal(t, a.latest("web").Number, 3)

		time.Sleep(time.Minute)
		equal(t, *a.version(web, "$Latest").VersionNumber, 4) // It finishes even if nobody polls.
		expect(t, a.result(event), "")
	})
}
