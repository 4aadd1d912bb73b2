package bench

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/ccpatch/ccpatch/sandbox"
)

const queueType = "AWS::SQS::Queue"

// BenchmarkCommands is a whole run of each command at 50 ms a call, so that its time shows how many calls wait for each other.
// Each action has a bucket of 100 calls that is refilled at 20 a second.
// The account has n templates with a group each, n queues, and a template with n versions. Each file holds n resources.
func BenchmarkCommands(b *testing.B) {
	for _, n := range []int{2, 1000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			box := serve(b, sandbox.Options{Latency: 50 * time.Millisecond, Bucket: 100, Refill: 20})
			files := fillAccount(b, box, n)
			for _, command := range []struct {
				name, line string
				status     int
			}{
				{"schema", "schema TEMPLATE", 0},
				{"get", "get TEMPLATE old", 0},
				{"list-templates", "list TEMPLATE --where LaunchTemplateData.KeyName=rare", 0},
				{"list-queues", "list QUEUE --where DelaySeconds=0", 0},
				{"refs", "refs old", 0},
				{"versions", "versions old", 0},
				{"plan", "plan TEMPLATE app-1 --set LaunchTemplateData.KeyName=RUN --follow", 0},
				{"apply", "apply TEMPLATE app-1 --set LaunchTemplateData.KeyName=RUN --follow --yes", 0},
				{"rollback", "rollback old --to 1 --out DIR/rollback.json", 0},
				{"drift-templates", "drift DIR/templates.jsonl", 2},
				{"drift-queues", "drift DIR/queues.jsonl", 0},
				{"check-templates", "check DIR/templates.json", 2},
				{"check-queues", "check DIR/queues.json", 0},
				{"explain-patch", "explain TEMPLATE old --patch DIR/patch.json", 2},
				{"explain-error", "explain TEMPLATE --error unknown", 2},
				{"exec", "exec --state DIR/queues.json -- " + binary + " apply QUEUE queue-1 --set Tags.run=RUN --yes", 0},
			} {
				runs := 0
				b.Run(command.name, func(b *testing.B) {
					if n > 100 {
						time.Sleep(5 * time.Second) // The buckets fill again.
					}
					box.ResetCalls()
					for b.Loop() {
						runs++
						words := strings.NewReplacer("TEMPLATE", sandbox.TemplateType, "QUEUE", queueType, "DIR", files, "RUN", fmt.Sprint(command.name, runs))
						cmd := exec.Command(binary, strings.Fields(words.Replace(command.line))...)
						if output, err := cmd.CombinedOutput(); cmd.ProcessState.ExitCode() != command.status {
							b.Fatalf("%v\n%.2000s", err, output)
						}
					}
					b.ReportMetric(float64(box.Count("", ""))/float64(b.N), "calls/op")
					reportRefused(b, box, b.N)
				})
			}
		})
	}
}

// fillAccount adds the resources of BenchmarkCommands, and returns the folder with its files.
func fillAccount(b *testing.B, box *sandbox.Sandbox, n int) (dir string) {
	b.Helper()
	addApps(b, box, n)
	old := sandbox.Template{Name: "old"}
	var templates, queues, templateChanges, queueChanges []string
	const change = `{"address":"%[1]s.a[%[2]d]","mode":"managed","type":%[1]q,"change":{"actions":["update"],"before":{"id":%[3]q,%[4]s},"after":{"id":%[3]q,%[5]s}}}`
	for i := range n {
		old.Versions = append(old.Versions, sandbox.Version{Data: fmt.Sprintf(`{"InstanceType":"t3.large","KeyName":"key-%d"}`, i)})
		url, putErr := box.Put(queueType, fmt.Sprintf(`{"QueueName":"queue-%d","DelaySeconds":0}`, i))
		template, err := box.Template(appName(i))
		if putErr != nil || err != nil {
			b.Fatal(putErr, err)
		}
		templates = append(templates, fmt.Sprintf(`{"type":%q,"identifier":%q,"desired":{"LaunchTemplateData":{"KeyName":"usual"}}}`, sandbox.TemplateType, template.ID))
		queues = append(queues, fmt.Sprintf(`{"type":%q,"identifier":%q,"desired":{"DelaySeconds":0}}`, queueType, url))
		templateChanges = append(templateChanges, fmt.Sprintf(change, "awscc_ec2_launch_template", i, template.ID,
			`"launch_template_data":{"key_name":"usual"}`, `"launch_template_data":{"key_name":"new"}`))
		queueChanges = append(queueChanges, fmt.Sprintf(change, "awscc_sqs_queue", i, url, `"delay_seconds":0`, `"delay_seconds":5`))
	}
	if _, err := box.AddTemplate(old); err != nil {
		b.Fatal(err)
	}
	planOf := func(changes []string) string {
		return `{"format_version":"1.2","planned_values":{},"resource_changes":[` + strings.Join(changes, ",") + `]}`
	}
	dir = b.TempDir()
	for name, text := range map[string]string{
		"templates.jsonl": strings.Join(templates, "\n"), "queues.jsonl": strings.Join(queues, "\n"),
		"templates.json": planOf(templateChanges), "queues.json": planOf(queueChanges),
		"patch.json": `[{"op":"replace","path":"/LaunchTemplateData/InstanceType","value":"m7i.large"}]`,
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			b.Fatal(err)
		}
	}
	return dir
}
