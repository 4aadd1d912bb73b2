package proxy

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/priors"
	"github.com/ccpatch/ccpatch/internal/testenv"
	"github.com/ccpatch/ccpatch/registry"
	"github.com/ccpatch/ccpatch/sandbox"
)

// recorded is one request of an unmodified provider.
type recorded struct{ Step, Op, UserAgent, Body, Response string }

// statesBefore lists, for each recording and step, the files that exec could be given for it.
var statesBefore = map[string]map[string][]string{
	"awscc-capacity":  {"1": {"1.tfstate", "2-scaled-between.plan.json"}, "3-ignore": {"1.tfstate", "3-ignore.plan.json"}},
	"awscc-tag-order": {"2": {"1.tfstate", "2.plan.json"}},
	"awscc-tags": {
		"2-add": {"1.tfstate", "2-add.plan.json"}, "3-remove": {"2-add.tfstate", "3-remove.plan.json"}, "4-value": {"3-remove.tfstate", "4-value.plan.json"},
	},
	"awscc-template": {
		"2-type": {"1-create.tfstate", "2-type.plan.json"}, "3-tags": {"2-type.tfstate", "3-tags.plan.json"},
		"4-remove": {"3-tags.tfstate", "4-remove.plan.json"}, "6-drift": {"4-remove.tfstate", "6-drift.plan.json"},
		"7-edit-after-drift": {"6-drift.tfstate", "6-state.show.json", "7-edit-after-drift.plan.json"},
		// An import block brings in a resource that the state does not have yet.
		"5-import": {"4-remove.tfstate", "5-import.plan.json"},
	},
	"awscc-types": {"2-update": {"1-create.tfstate", "2-update.plan.json"}},
	"aws-native-template": {
		"2-type": {"1-create.stack.json", "1-create.stack-encrypted.json"}, "3-tags": {"2-type.stack.json"}, "4-remove": {"3-tags.stack.json"},
		"6-drift": {"4-remove.stack.json"}, "7-edit-after-drift": {"6-drift.stack.json"}, "5-import": {"5-imported.stack.json"},
	},
	"aws-native-types": {"2-update": {"1-create.stack.json"}},
}

// Each recorded update is sent through the proxy, with its state, to an account that all earlier requests
// have shaped. It must leave what the provider alone leaves, except where that is wrong, and do no more.
func TestReplaysTheProvidersWithTheirStates(t *testing.T) {
	folder := testenv.Shared(t, "data", "clients", "providers")
	schemas := registry.New(aws.Config{}, registry.Options{Path: testenv.Schemas(t)})
	files, _ := filepath.Glob(filepath.Join(folder, "*", "requests.jsonl"))
	if len(files) == 0 {
		t.Fatal("there are no recordings")
	}
	for _, file := range files {
		name, requests := filepath.Base(filepath.Dir(file)), readRecording(t, file)
		for i, request := range requests {
			if request.Op != "UpdateResource" {
				continue
			}
			if len(statesBefore[name][request.Step]) == 0 {
				t.Errorf("no state is listed for %s/%s", name, request.Step)
			}
			for _, state := range statesBefore[name][request.Step] {
				t.Run(fmt.Sprintf("%s/%s/%d/%s", name, request.Step, i, state), func(t *testing.T) {
					alone := newReplay(t, schemas, name, requests[:i+1])
					before := alone.resource(request)
					alone.sendAlone(request)
					want := corrected(name+"/"+request.Step, before, alone.resource(request))

					repaired := newReplay(t, schemas, name, requests[:i+1])
					repaired.useState(filepath.Join(folder, name, state))
					repaired.send(repaired.URL(), request)
					if got := repaired.resource(request); testenv.Unordered(got) != testenv.Unordered(want) {
						t.Errorf("got  %s\nwant %s", got.JSON(), want.JSON())
					}
					if effects := slices.DeleteFunc(repaired.box.Effects(), isUnavoidable); len(effects) > 0 {
						t.Errorf("a value that did not change took effect again: %v", effects)
					}
					for _, later := range requests[i+1:] {
						if later.Op != "GetResource" || later.Step != request.Step {
							break
						}
						repaired.send(repaired.URL(), later)
					}
				})
			}
		}
	}
}

// isUnavoidable reports whether no patch can make the recorded change without the effect: a new instance
// class reboots a database, and the schema of an IAM user requires the password in its login profile.
func isUnavoidable(effect sandbox.Effect) bool {
	return effect.Kind == sandbox.Rebooted || effect.TypeName == "AWS::IAM::User"
}

// corrected returns the right result of an update, given the resource before it and what the provider alone leaves.
func corrected(step string, before, alone document.Value) document.Value {
	set := func(model document.Value, pointer, text string) document.Value {
		return model.WithAt(document.ParsePointer(pointer), document.NewString(text))
	}
	switch {
	case step == "awscc-tag-order/2":
		// The configuration changes the tag z, which the group holds second.
		return set(before, "/Tags/1/Value", "2")
	case strings.HasSuffix(step, "/5-import"):
		return set(before, "/Data/InstanceType", "m7i.large").With("Versions", alone.Get("Versions"))
	case strings.HasSuffix(step, "/3-tags") && alone.Get("Versions").Exists():
		return alone.With("Versions", before.Get("Versions"))
	}
	return alone
}

func readRecording(t *testing.T, file string) (requests []recorded) {
	t.Helper()
	data, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	for line := range bytes.Lines(data) {
		var request recorded
		if err := json.Unmarshal(line, &request); err != nil {
			t.Fatal(err)
		}
		requests = append(requests, request)
	}
	return requests
}

// replay is an account that is ready for the last of some recorded requests.
type replay struct {
	*rig
	direct string
	// renames pairs each identifier in the recording with the one that this sandbox gave out instead.
	renames []string
}

func newReplay(t *testing.T, schemas *registry.Registry, name string, requests []recorded) *replay {
	t.Helper()
	r := &replay{rig: newRig(t, sandbox.Options{Schemas: func(name string) ([]byte, error) { return schemas.Document(t.Context(), name) }})}
	r.direct = *r.config.BaseEndpoint
	for i, request := range requests {
		startsStep := i > 0 && requests[i-1].Step != request.Step
		if startsStep && request.Step == "6-drift" {
			if _, err := r.box.AddVersion("app", sandbox.Version{Data: `{"ImageId":"ami-99999999","InstanceType":"t3.nano"}`}); err != nil {
				t.Fatal(err)
			}
		}
		if name == "awscc-capacity" && request.Op == "UpdateResource" {
			const scale = `[{\"op\":\"add\",\"path\":\"/DesiredCapacity\",\"value\":\"%d\"},{\"op\":\"remove\",\"path\":\"/LaunchTemplate/LaunchTemplateName\"}]`
			r.send(r.direct, recorded{Op: request.Op, Body: fmt.Sprintf(`{"TypeName":%q,"Identifier":"g","PatchDocument":"`+scale+`"}`, sandbox.GroupType, i%8)})
		}
		switch {
		case i == len(requests)-1:
		case request.Op == "UpdateResource":
			r.sendAlone(request)
		case request.Op == "CreateResource":
			r.noteIdentifier(request, r.send(r.URL(), request), requests)
		default:
			r.send(r.URL(), request)
		}
	}
	r.box.ResetEffects()
	return r
}

func (r *replay) renamed(text string) string { return strings.NewReplacer(r.renames...).Replace(text) }

// noteIdentifier learns what the recording calls a resource that has just been created.
func (r *replay) noteIdentifier(create recorded, event document.Value, requests []recorded) {
	typeName := r.parse(create.Body).Get("TypeName").Text()
	for _, request := range requests {
		if body := r.parse(request.Body); request.Op == "GetResource" && body.Get("TypeName").Text() == typeName {
			r.renames = append(r.renames, `"`+body.Get("Identifier").Text()+`"`, `"`+event.Get("Identifier").Text()+`"`)
			return
		}
	}
}

func (r *replay) useState(file string) {
	r.Helper()
	text, err := os.ReadFile(file)
	if err != nil {
		r.Fatal(err)
	}
	set, err := priors.Parse(r.renamed(string(text)))
	if err != nil {
		r.Fatal(err)
	}
	r.UsePriors(set)
}

// send makes a request, which must succeed, and returns its last progress event.
func (r *replay) send(url string, request recorded) document.Value {
	r.Helper()
	status, body := r.post(draft{url: url, target: targetPrefix + request.Op, body: r.renamed(request.Body), userAgent: request.UserAgent})
	if status != http.StatusOK {
		r.Fatalf("%s: %d %s", request.Body, status, body)
	}
	event := r.parse(body).Get("ProgressEvent")
	switch event.Get("OperationStatus").Text() {
	case "IN_PROGRESS":
		return r.send(url, recorded{Op: "GetResourceRequestStatus", Body: fmt.Sprintf(`{"RequestToken":%s}`, event.Get("RequestToken").JSON())})
	case "FAILED":
		r.Fatalf("%s: %s", request.Body, body)
	}
	return event
}

// sendAlone makes an update without the proxy. The sandbox refuses a group's reference that
// keeps both the id and the name, as AWS is reported to, so the name is taken out.
func (r *replay) sendAlone(request recorded) {
	r.Helper()
	body := r.parse(request.Body)
	if patch := body.Get("PatchDocument").Text(); strings.Contains(patch, "/LaunchTemplate/Version") {
		patch = strings.Replace(patch, "[", `[{"op":"remove","path":"/LaunchTemplate/LaunchTemplateName"},`, 1)
		request.Body = string(body.With("PatchDocument", document.NewString(patch)).JSON())
	}
	r.send(r.direct, request)
}

// resource returns all that the sandbox holds of the resource that a request names.
func (r *replay) resource(request recorded) document.Value {
	r.Helper()
	body := r.parse(r.renamed(request.Body))
	typeName, id := body.Get("TypeName").Text(), body.Get("Identifier").Text()
	if typeName != sandbox.TemplateType {
		model, err := r.box.Model(typeName, id)
		if err != nil {
			r.Fatal(err)
		}
		return r.parse(model)
	}
	template, err := r.box.Template(id)
	tags, tagsErr := json.Marshal(template.Tags)
	if err = cmp.Or(err, tagsErr); err != nil {
		r.Fatal(err)
	}
	latest := template.Versions[len(template.Versions)-1]
	return r.parse(fmt.Sprintf(`{"Versions":%d,"Tags":%s,"Data":%s,"Description":%q}`, len(template.Versions), tags, latest.Data, latest.Description))
}

func (r *replay) parse(text string) document.Value {
	r.Helper()
	value, err := document.ParseString(text)
	if err != nil {
		r.Fatalf("%v: %s", err, text)
	}
	return value
}
