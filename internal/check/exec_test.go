package check

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/ccpatch/ccpatch/internal/testenv"
	"github.com/ccpatch/ccpatch/registry"
)

const (
	queueType    = "AWS::SQS::Queue"
	queueAddress = "awscc_sqs_queue.a"
)

// retagged is an awscc queue whose first tag, z, gets a new value.
func retagged(id string) entry {
	const values = `{"id":%q,"queue_name":"q","tags":[{"key":"z","value":%q},{"key":"a","value":"keep"}]}`
	return entry{address: queueAddress, actions: updated, before: fmt.Sprintf(values, id, "1"), after: fmt.Sprintf(values, id, "2")}
}

func TestAnIndexIsTriedOnWhatAWSHolds(t *testing.T) {
	const z, a = `{"Key":"z","Value":"1"}`, `{"Key":"a","Value":"keep"}`
	for name, c := range map[string]struct {
		tags, says string
		want       []string
	}{
		"the declared order": {tags: z + "," + a},
		"another order":      {tags: a + "," + z, want: []string{"error wrong-item " + queueAddress + " /tags"}, says: "which repairs the patch"},
	} {
		t.Run(name, func(t *testing.T) {
			options, box := online(t, `{"ImageId":"ami-1"}`)
			id, err := box.Put(queueType, `{"QueueName":"q","Tags":[`+c.tags+`]}`)
			if err != nil {
				t.Fatal(err)
			}
			expect(t, run(t, planOf("", retagged(id)), options), c.want, c.says)
			expect(t, run(t, planOf("", retagged(id)), offline()), nil, "picks an item of this list by its index")
			underExec := options
			underExec.UnderExec = true
			expect(t, run(t, planOf("", retagged(id)), underExec), nil)

			box.Deny("cloudformation:GetResource")
			report := run(t, planOf("", retagged(id)), options)
			expect(t, report, nil, "cloudformation:GetResource")
			if len(report.Failures) != 1 {
				t.Errorf("the denied read is not a failure: %v", report.Failures)
			}
		})
	}
}

func TestAnIndexIsTriedOnTheRecordedRead(t *testing.T) {
	const address = " aws_cloudcontrolapi_resource.it"
	tags := func(pairs ...string) string {
		for i, pair := range pairs {
			pairs[i] = fmt.Sprintf(`{"Key":%q,"Value":%q}`, pair[:1], pair[1:])
		}
		return `{"Tags":[` + strings.Join(pairs, ",") + `]}`
	}
	runScenarios(t, map[string]scenario{
		"another item": {
			plan: []entry{generic(queueType, tags("a1", "z1"), tags("z1", "a1"), tags("z2", "a1"))}, want: []string{"error wrong-item" + address + " /Tags"},
		},
		"past the end": {
			plan: []entry{generic(queueType, tags("a1"), tags("a1", "b1", "c1"), tags("a1", "b1"))},
			want: []string{"error patch-fails" + address + " /Tags/2"}, says: "which repairs the patch",
		},
	})
}

func TestExecIsOfferedOnlyWhereItHelps(t *testing.T) {
	const withKey = `{"ImageId":"ami-1","InstanceType":"t3.micro","KeyName":"ops"}`
	options, _ := online(t, withKey)
	expect(t, run(t, planOf("", template(1, "null", large)), options),
		[]string{"error import-wipes " + templateAddress + " /launch_template_data"}, "which keeps what is not declared")

	options, _ = online(t, withKey, strings.Replace(withKey, "ami-1", "ami-2", 1))
	expect(t, run(t, planOf("", template(2, micro, large)), options),
		[]string{"warning outside-change " + templateAddress}, "keeps launch_template_data.key_name, and has the rest as declared")

	options, _ = online(t, `{"ImageId":"ami-1","Placement":{"AvailabilityZoneId":"use1-az1"}}`)
	report := run(t, planOf("", template(1, "null", large)), options)
	if text := fmt.Sprint(report.Findings); strings.Contains(text, "apply with `cc-patch exec") || !strings.Contains(text, "would refuse") {
		t.Error(text)
	}
}

func TestAnOrdinaryUpdateOfManyTypesPasses(t *testing.T) {
	data, err := os.ReadFile(testenv.Shared(t, "data", "clients", "providers", "awscc-types", "2-update.plan.json"))
	if err != nil {
		t.Fatal(err)
	}
	options := Options{SchemasIn: everywhere(registry.New(aws.Config{}, registry.Options{Path: testenv.Schemas(t)}))}
	expect(t, run(t, strings.ReplaceAll(string(data), "Hunter2", "SENTINEL"), options), nil)
}

func TestRepeatedValuesAreNamedWithTheirEffects(t *testing.T) {
	edited := func(address, values string) entry {
		return entry{address: address, actions: updated, before: fmt.Sprintf(values, 1), after: fmt.Sprintf(values, 2)}
	}
	const workgroup, database = "awscc_redshiftserverless_workgroup.a", "awscc_rds_db_instance.a"
	runScenarios(t, map[string]scenario{
		"a restore": {
			plan: []entry{edited(workgroup, `{"id":"w","workgroup_name":"w","snapshot_name":"may","base_capacity":%d}`)},
			want: []string{"error sent-again " + workgroup + " /snapshot_name"}, says: "restores the snapshot",
		},
		"a restore that is asked for": {
			plan: []entry{edited(workgroup, `{"id":"w","workgroup_name":"w","snapshot_name":"day-%d"}`)},
			want: []string{"warning effect " + workgroup + " /snapshot_name"}, says: "restores the snapshot",
		},
		"a password": {
			plan: []entry{edited(database, `{"id":"d","master_user_password":"SENTINEL","backup_retention_period":%d}`)},
			want: []string{"warning sent-again " + database + " /master_user_password"}, says: "resets the password",
		},
		"a new password": {plan: []entry{edited(database, `{"id":"d","master_user_password":"SENTINEL%d"}`)}, says: "resets the password"},
		"a password that every update needs": {
			plan: []entry{edited("awscc_iam_user.a", `{"id":"u","login_profile":{"password":"SENTINEL"},"path":"/%d/"}`)}, says: "resets the password",
		},
		"the same code": {
			plan: []entry{edited("awscc_lambda_function.a", `{"id":"f","role":"arn:aws:iam::123456789012:role/f","code":{"zip_file":"SENTINEL"},"timeout":%d}`)},
			says: "deploys the code again",
		},
	})
}
