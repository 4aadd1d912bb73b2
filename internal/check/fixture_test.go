package check

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/google/go-cmp/cmp"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/live"
	"github.com/ccpatch/ccpatch/registry"
	"github.com/ccpatch/ccpatch/sandbox"
)

// entry is one resource of a plan. Its fields are JSON, and all but address may be empty.
type entry struct {
	address, actions string
	before, after    string
	// more holds further members of the change, such as after_unknown.
	more string
	// recorded is the state before the refresh.
	recorded string
	// expressions is the block in the root module. Without it, the plan has none.
	expressions string
}

func or(text, fallback string) string {
	if text == "" {
		return fallback
	}
	return text
}

// planOf writes a plan as `show -json` would. The members of modules are added to the root module's.
func planOf(modules string, entries ...entry) string {
	var changes, drifts, blocks []string
	for _, e := range entries {
		parts := strings.Split(e.address, ".")
		head := fmt.Sprintf(`"address":%q,"mode":"managed","type":%q`, e.address, parts[len(parts)-2])
		changes = append(changes, fmt.Sprintf(`{%s,"change":{"actions":[%s],"before":%s,"after":%s%s}}`,
			head, or(e.actions, `"no-op"`), or(e.before, "null"), or(e.after, e.before), strings.TrimSuffix(","+e.more, ",")))
		if e.recorded != "" {
			drifts = append(drifts, fmt.Sprintf(`{%s,"change":{"actions":["update"],"before":%s,"after":%s}}`, head, e.recorded, e.before))
		}
		if block, _, _ := strings.Cut(e.address, "["); e.expressions != "" {
			blocks = append(blocks, fmt.Sprintf(`{"address":%q,"provider_config_key":"aws","expressions":%s}`, block, e.expressions))
		}
	}
	return fmt.Sprintf(`{"format_version":"1.2","planned_values":{},"resource_drift":[%s],"resource_changes":[%s],"configuration":{"root_module":{"resources":[%s]%s}}}`,
		strings.Join(drifts, ","), strings.Join(changes, ","), strings.Join(blocks, ","), strings.TrimSuffix(","+modules, ","))
}

const (
	updated  = `"update"`
	created  = `"create"`
	replaced = `"create","delete"`

	templateAddress = "awscc_ec2_launch_template.web"
	groupAddress    = "awscc_autoscaling_auto_scaling_group.web"
	templateID      = "lt-00000000000000001"
	micro           = `{"image_id":"ami-1","instance_type":"t3.micro","key_name":null}`
	large           = `{"image_id":"ami-1","instance_type":"t3.large","key_name":null}`
)

func templateValues(latest int, data string) string {
	return fmt.Sprintf(`{"id":%q,"launch_template_id":%[1]q,"launch_template_name":"web","latest_version_number":"%d","default_version_number":"1","launch_template_data":%s}`,
		templateID, latest, data)
}

// template is an awscc template whose configuration is what it will be.
func template(latest int, before, after string) entry {
	e := entry{address: templateAddress, before: templateValues(latest, before), after: templateValues(latest, after),
		expressions: `{"launch_template_data":{"constant_value":` + after + `}}`}
	if before != after {
		e.actions = updated
	}
	return e
}

func groupValues(reference string) string {
	return `{"id":"web","auto_scaling_group_name":"web","min_size":"0","max_size":"2","launch_template":` + reference + `}`
}

func onVersion(version int) string {
	return groupValues(fmt.Sprintf(`{"launch_template_id":%q,"launch_template_name":null,"version":"%d"}`, templateID, version))
}

// refers writes an expression as a plan does, in which each reference is followed by its prefixes.
func refers(references ...string) string {
	var all []string
	for _, reference := range references {
		for all = append(all, strconv.Quote(reference)); strings.Count(reference, ".") > 1; all = append(all, strconv.Quote(reference)) {
			reference = reference[:strings.LastIndexByte(reference, '.')]
		}
	}
	return `{"references":[` + strings.Join(all, ",") + `]}`
}

func group(before, after int, references ...string) entry {
	e := entry{address: groupAddress, before: onVersion(before), after: onVersion(after), expressions: `{"launch_template":` + refers(references...) + `}`}
	if before != after {
		e.actions = updated
	}
	return e
}

func follower(before, after int) entry {
	return group(before, after, templateAddress+".id", templateAddress+".latest_version_number")
}

// generic is an update of an aws_cloudcontrolapi_resource.
func generic(typeName, properties, before, after string) entry {
	values := func(desired string) string {
		return fmt.Sprintf(`{"id":%q,"type_name":%q,"desired_state":%q,"properties":%q}`, templateID, typeName, desired, properties)
	}
	return entry{address: "aws_cloudcontrolapi_resource.it", actions: updated, before: values(before), after: values(after)}
}

func (e entry) with(change func(*entry)) entry {
	change(&e)
	return e
}

func (e entry) plus(more string) entry { return e.with(func(e *entry) { e.more = more }) }

func offline() Options {
	box, _ := sandbox.New(sandbox.Options{})
	return Options{SchemasIn: everywhere(registry.New(aws.Config{}, registry.Options{Offline: true})), Fallback: registry.New(box.Config(), registry.Options{})}
}

func run(t testing.TB, text string, options Options) *Report {
	t.Helper()
	plan, err := Read(text)
	if err != nil {
		t.Fatal(err)
	}
	report, err := Plan(t.Context(), plan, options)
	if err != nil {
		t.Fatal(err)
	}
	return report
}

// expect compares the warnings and errors, each as "severity code address path", and looks for each of says in the report.
func expect(t *testing.T, report *Report, want []string, says ...string) {
	t.Helper()
	var got []string
	for _, f := range report.Findings {
		if f.Severity == ccpatch.SeverityInfo {
			continue
		}
		if got = append(got, strings.TrimSpace(fmt.Sprintf("%s %s %s %s", f.Severity, f.Code, f.Address, f.Path))); f.Fix == "" {
			t.Errorf("%s names no fix", f)
		}
	}
	all, err := json.MarshalIndent(report, "", " ")
	if diff := cmp.Diff(want, got); diff != "" || err != nil {
		t.Errorf("%v%s\n%s", err, diff, all)
	}
	for _, text := range says {
		if !strings.Contains(string(all), text) {
			t.Errorf("the report lacks %q:\n%s", text, all)
		}
	}
	if strings.Contains(string(all), "SENTINEL") {
		t.Errorf("the report holds a secret:\n%s", all)
	}
}

type scenario struct {
	modules string
	plan    []entry
	want    []string
	says    string
}

func runScenarios(t *testing.T, scenarios map[string]scenario) {
	t.Helper()
	for name, s := range scenarios {
		t.Run(name, func(t *testing.T) { expect(t, run(t, planOf(s.modules, s.plan...), offline()), s.want, s.says) })
	}
}

func everywhere(schemas live.Schemas) func(string) (live.Schemas, error) {
	return func(string) (live.Schemas, error) { return schemas, nil }
}
