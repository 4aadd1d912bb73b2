package cli

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/cloudcontrol"

	"github.com/ccpatch/ccpatch/hydrators/all"
	"github.com/ccpatch/ccpatch/internal/golden"
	"github.com/ccpatch/ccpatch/internal/testenv"
	"github.com/ccpatch/ccpatch/registry"
	"github.com/ccpatch/ccpatch/sandbox"
)

const iamPage = "../../docs/reference/iam.md"

// statement is a statement of a policy on that page. Spaces separate its actions.
type statement struct{ sid, actions string }

// ownStatements allow the calls that cc-patch makes. No action is in two of them.
var ownStatements = []statement{
	{"Schemas", "cloudformation:DescribeType"},
	{"List", "cloudformation:ListResources"},
	{"Read", "cloudformation:GetResource"},
	{"ReadKeyAliases", "kms:DescribeKey kms:ListAliases"},
	{"ReadTemplates", "ec2:DescribeLaunchTemplates ec2:DescribeLaunchTemplateVersions"},
	{"ReadGroups", "autoscaling:DescribeAutoScalingGroups"},
	{"ReadRefreshes", "autoscaling:DescribeInstanceRefreshes autoscaling:DescribeWarmPool"},
	{"CheckImages", "ec2:DescribeImages ec2:DescribeInstanceTypes"},
	{"ReadNodeGroups", "eks:ListClusters eks:ListNodegroups eks:DescribeNodegroup"},
	{"ReadOtherUsers", "ec2:DescribeFleets ec2:DescribeSpotFleetRequests batch:DescribeComputeEnvironments"},
	{"ReadUpdate", "cloudformation:GetResourceRequestStatus"},
	{"ListUpdates", "cloudformation:ListResourceRequests"},
	{"Update", "cloudformation:UpdateResource"},
	{"Tag", "tag:TagResources tag:UntagResources"},
	{"TagTemplates", "ec2:CreateTags ec2:DeleteTags"},
	{"SetDefault", "ec2:ModifyLaunchTemplate"},
	{"MoveGroupDirectly", "autoscaling:UpdateAutoScalingGroup"},
	{"StartRefresh", "autoscaling:StartInstanceRefresh"},
}

// indirectStatements allow what AWS does, or checks, on the caller's behalf.
var indirectStatements = []statement{
	{"LaunchFromTemplate", "ec2:RunInstances iam:PassRole ec2:CreateTags ssm:GetParameters"},
	{"TemplateHandler", "ec2:DescribeLaunchTemplates ec2:CreateLaunchTemplateVersion ec2:CreateTags ec2:DeleteTags"},
	{"GroupReadHandler", "autoscaling:Describe* managed-fleets:Get*"},
	{"GroupUpdateHandler", "autoscaling:UpdateAutoScalingGroup ec2:Describe* ec2:Get* ec2:RunInstances elasticloadbalancing:Describe* iam:PassRole ssm:Get*"},
	{"NodeGroupHandler", "eks:DescribeNodegroup eks:DescribeUpdate eks:ListUpdates eks:UpdateNodegroupVersion ec2:DescribeLaunchTemplateVersions ec2:RunInstances iam:GetRole iam:PassRole"},
}

// handlerStatements names, for each type, the statements that its read and its update handler need.
var handlerStatements = map[string]map[string][]string{
	sandbox.TemplateType:  {"read": {"TemplateHandler"}, "update": {"TemplateHandler"}},
	sandbox.GroupType:     {"read": {"GroupReadHandler"}, "update": {"GroupReadHandler", "GroupUpdateHandler"}},
	sandbox.NodegroupType: {"read": {"NodeGroupHandler"}, "update": {"NodeGroupHandler"}},
}

// otherHandlerActions are patterns for the handlers' permissions that the policy does without.
const otherHandlerActions = `autoscaling:Attach* autoscaling:Detach* autoscaling:*Tags autoscaling:*MetricsCollection autoscaling:*NotificationConfiguration autoscaling:*LifecycleHook
autoscaling:*InstanceRefresh cloudwatch:PutMetricAlarm iam:CreateServiceLinkedRole managed-fleets:*AutoScalingGroup vpc-lattice:*
eks:TagResource eks:UntagResource eks:UpdateNodegroupConfig`

// iamTask is a row of the page's table.
type iamTask struct {
	name, command string
	// file is what FILE holds in the command. For exec, it is the patch that the tool sends for the resource.
	file, typeName, identifier string
	status                     int
}

const (
	templatePatch = `[{"op":"replace","path":"/LaunchTemplateData/InstanceType","value":"t3.small"}]`
	queuePatch    = `[{"op":"add","path":"/DelaySeconds","value":5}]`
	queueURL      = "https://sqs.us-east-1.amazonaws.com/123456789012/jobs"
)

// planOf returns a Terraform plan that gives a resource's attribute another value.
func planOf(resourceType, id, attribute, before, after string) string {
	return fmt.Sprintf(`{"format_version":"1.2","resource_changes":[{"address":"%[1]s.a","mode":"managed","type":%[1]q,
		"change":{"actions":["update"],"before":{"id":%[2]q,%[3]q:%[4]s},"after":{"id":%[2]q,%[3]q:%[5]s}}}]}`, resourceType, id, attribute, before, after)
}

var iamTasks = []iamTask{
	{name: "Read a template", command: "get TEMPLATE web"},
	{name: "List templates", command: "list TEMPLATE --where LaunchTemplateData.InstanceType=t*"},
	{name: "List a template's versions", command: "versions web"},
	{name: "Find who uses a template", command: "refs web"},
	{name: "Audit the versions in use", command: "list TEMPLATE --in-use"},
	{name: "Plan a change, and the groups' moves", command: "plan TEMPLATE web CHANGE --follow --set-default"},
	{name: "Plan a node group's move", command: "plan TEMPLATE nodes CHANGE --follow=workers"},
	{name: "Plan an instance refresh", command: "plan TEMPLATE web --refresh"},
	{name: "Plan a new image or instance type", command: "plan TEMPLATE web --set LaunchTemplateData.ImageId=ami-0fedcba9876543210"},
	{name: "Make a version", command: "apply TEMPLATE web CHANGE"},
	{name: "Tag the template itself", command: "apply TEMPLATE web --set TagSpecifications.0.Tags.team=core --unset TagSpecifications.0.Tags.env"},
	{name: "Set the default version", command: "apply TEMPLATE web --set-default"},
	{name: "Move groups", command: "apply TEMPLATE web --follow=web-pinned"},
	{name: "Move a node group", command: "apply TEMPLATE nodes CHANGE --follow=workers"},
	{name: "Replace instances", command: "apply TEMPLATE web --set-default --refresh"},
	{name: "Roll a change out to many templates", command: "apply TEMPLATE web legacy CHANGE --follow --set-default --refresh"},
	{name: "Roll back", command: "rollback web --follow"},
	{name: "Change the version that a group uses", command: "apply GROUP legacy --set LaunchTemplate.LaunchTemplateName=nodes"},
	{name: "List any other type", command: "list AWS::SQS::Queue --where DelaySeconds=0"},
	{name: "Plan any other type", command: "plan AWS::RDS::DBInstance orders --set KmsKeyId=alias/orders"},
	// The example database has another key than AWS's own, so this plan ends in a replacement.
	{name: "The same, with one of AWS's own aliases", command: "plan AWS::RDS::DBInstance orders --set KmsKeyId=alias/aws/rds", status: int(exitBlocked)},
	{name: "Update any other type", command: "apply AWS::SQS::Queue --where QueueName=jobs --set DelaySeconds=5"},
	{name: "Change tags through the Tagging API", command: "apply AWS::IAM::User ann --set Tags.team=core --unset Tags.env"},
	{name: "Find drift in a template", command: "drift TEMPLATE web --desired FILE", file: `{"LaunchTemplateData":{"InstanceType":"t3.large"}}`},
	{name: "Find drift in any other type", command: "drift AWS::RDS::DBInstance orders --desired FILE", file: `{"KmsKeyId":"alias/orders"}`},
	{name: "Check a plan that changes a template", command: "check FILE", file: planOf("awscc_ec2_launch_template", sandbox.ExampleWebID, "launch_template_data", `{"instance_type":"t3.large"}`, `{"instance_type":"t3.small"}`)},
	{name: "Check a plan that changes any other type", command: "check FILE", file: planOf("awscc_sqs_queue", queueURL, "delay_seconds", "0", "5")},
	{name: "Explain a template's patch", command: "explain TEMPLATE web --patch FILE", file: templatePatch},
	{name: "Explain any other patch", command: "explain AWS::RDS::DBInstance orders --patch FILE", file: `[{"op":"add","path":"/BackupRetentionPeriod","value":9}]`},
	{name: "Repair a template's patch", command: "exec -- TOOL", file: templatePatch, typeName: sandbox.TemplateType, identifier: sandbox.ExampleWebID},
	{
		name: "Repair a change to its own tags", command: "exec -- TOOL", typeName: sandbox.TemplateType, identifier: sandbox.ExampleWebID,
		file: `[{"op":"add","path":"/TagSpecifications/0/Tags/-","value":{"Key":"owner","Value":"ops"}}]`,
	},
	{
		name: "Repair a group's move", command: "exec -- TOOL", typeName: sandbox.GroupType, identifier: "legacy",
		file: `[{"op":"replace","path":"/LaunchTemplate","value":{"LaunchTemplateName":"nodes","Version":"1"}}]`,
	},
	{name: "Repair any other patch", command: "exec -- TOOL", file: queuePatch, typeName: "AWS::SQS::Queue", identifier: queueURL},
}

// calls runs the task on a fresh example account.
func (task iamTask) calls(t *testing.T) []sandbox.Call {
	box, _ := serveAccount(t, sandbox.Options{Example: true})
	_, err := box.Put("AWS::IAM::User", `{"UserName":"ann","Arn":"arn:aws:iam::123456789012:user/ann","LoginProfile":{"Password":"p"},"Tags":[{"Key":"env","Value":"prod"}]}`)
	if err == nil {
		err = box.AddWarmPool("web", 1)
	}
	file := filepath.Join(t.TempDir(), "input.json")
	if err == nil {
		err = os.WriteFile(file, []byte(task.file), 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
	if task.identifier != "" {
		task.sendUnderExec(t)
		return box.Calls()
	}
	args := strings.Fields(strings.NewReplacer("TEMPLATE", sandbox.TemplateType, "GROUP", sandbox.GroupType, "CHANGE", "--set LaunchTemplateData.KeyName=ops").Replace(task.command))
	if i := slices.Index(args, "FILE"); i >= 0 {
		args[i] = file
	}
	var stderr strings.Builder
	if status := Run(t.Context(), args, strings.NewReader("y\n"), io.Discard, &stderr); status != task.status && status != int(exitFound) {
		t.Fatalf("exit status %d: %s", status, &stderr)
	}
	return box.Calls()
}

// sendUnderExec plays the tool. The command of exec only tells where the proxy is, and lasts until the update has ended.
func (task iamTask) sendUnderExec(t *testing.T) {
	stdin, held := io.Pipe()
	told, stdout := io.Pipe()
	ended := make(chan int)
	go func() {
		status := Run(t.Context(), []string{"exec", "--", "sh", "-c", "echo $AWS_ENDPOINT_URL_CLOUDCONTROL $AWS_ACCESS_KEY_ID $AWS_SECRET_ACCESS_KEY; cat"}, stdin, stdout, io.Discard)
		stdout.Close()
		ended <- status
	}()
	defer func() {
		held.Close()
		if status := <-ended; status != 0 {
			t.Errorf("exit status %d", status)
		}
	}()
	var proxy, key, secret string
	if _, err := fmt.Fscanln(bufio.NewReader(told), &proxy, &key, &secret); err != nil {
		t.Fatal(err)
	}
	client := cloudcontrol.New(cloudcontrol.Options{Region: "us-east-1", BaseEndpoint: &proxy, Credentials: credentials.NewStaticCredentialsProvider(key, secret, "")})
	started, err := client.UpdateResource(t.Context(), &cloudcontrol.UpdateResourceInput{TypeName: &task.typeName, Identifier: &task.identifier, PatchDocument: &task.file})
	if err != nil {
		t.Fatal(err)
	}
	polled, err := client.GetResourceRequestStatus(t.Context(), &cloudcontrol.GetResourceRequestStatusInput{RequestToken: started.ProgressEvent.RequestToken})
	if err != nil {
		t.Fatal(err)
	}
	if event := polled.ProgressEvent; event.OperationStatus != "SUCCESS" {
		t.Fatalf("the update is %s: %s", event.OperationStatus, aws.ToString(event.StatusMessage))
	}
}

// statementsFor returns the statements that a call needs, the first being the one that allows the call itself.
func statementsFor(t *testing.T, call sandbox.Call) []string {
	i := slices.IndexFunc(ownStatements, func(s statement) bool { return slices.Contains(strings.Fields(s.actions), call.Action()) })
	if i < 0 {
		t.Fatalf("no statement allows %s", call.Action())
	}
	handler := map[string]string{"GetResource": "read", "UpdateResource": "update"}[call.Operation]
	needed := append([]string{ownStatements[i].sid}, handlerStatements[call.TypeName][handler]...)
	// Every update of a group in the table is a move to a template's version.
	if handler == "update" && (call.TypeName == sandbox.GroupType || call.TypeName == sandbox.NodegroupType) {
		needed = append(needed, "LaunchFromTemplate")
	}
	return needed
}

func TestIAMPageListsTheStatementsThatEachTaskUses(t *testing.T) {
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip("the tasks of exec need a shell")
	}
	called := map[string]bool{}
	table := "| Task | Command | Statements |\n|---|---|---|\n"
	for _, task := range iamTasks {
		t.Run(task.name, func(t *testing.T) {
			var needed, listed []string
			for _, call := range task.calls(t) {
				// IAM needs no permission for this call.
				if call.Action() != "sts:GetCallerIdentity" {
					called[call.Action()] = true
					needed = append(needed, statementsFor(t, call)...)
				}
			}
			for _, s := range slices.Concat(ownStatements, indirectStatements) {
				if s.sid != "Schemas" && slices.Contains(needed, s.sid) {
					listed = append(listed, s.sid)
				}
			}
			table += fmt.Sprintf("| %s | `%s` | %s |\n", task.name, task.command, strings.Join(listed, ", "))
		})
	}
	for _, s := range ownStatements {
		for action := range strings.FieldsSeq(s.actions) {
			if !called[action] {
				t.Errorf("no task calls %s", action)
			}
		}
	}
	if !t.Failed() {
		golden.CheckSection(t, iamPage, "table of tasks", table)
	}
}

// policyBlock returns a policy as the page shows it, and fails unless IAM would take it as one managed policy.
func policyBlock(t *testing.T, statements []statement) string {
	const managedPolicyLimit = 6144
	var lines []string
	for _, s := range statements {
		lines = append(lines, fmt.Sprintf(`    {"Sid": %q, "Effect": "Allow", "Resource": "*", "Action": ["%s"]}`, s.sid, strings.ReplaceAll(s.actions, " ", `", "`)))
	}
	policy := "{\n  \"Version\": \"2012-10-17\",\n  \"Statement\": [\n" + strings.Join(lines, ",\n") + "\n  ]\n}\n"
	if size := len(strings.Join(strings.Fields(policy), "")); size > managedPolicyLimit || !json.Valid([]byte(policy)) {
		t.Errorf("this is not JSON of at most %d characters, apart from white space. It has %d:\n%s", managedPolicyLimit, size, policy)
	}
	return "```json\n" + policy + "```"
}

// hydratorStatements returns a statement for each service in the names of the types that have a hydrator.
func hydratorStatements() (statements []statement) {
	actions := map[string][]string{}
	for _, read := range all.New(aws.Config{}).Reads() {
		service := strings.Split(read.Type, "::")[1]
		actions[service] = append(actions[service], read.Actions...)
	}
	for _, service := range slices.Sorted(maps.Keys(actions)) {
		statements = append(statements, statement{service, strings.Join(slices.Compact(slices.Sorted(slices.Values(actions[service]))), " ")})
	}
	return statements
}

func TestIAMPagePolicies(t *testing.T) {
	golden.CheckSection(t, iamPage, "policy", policyBlock(t, slices.Concat(ownStatements, indirectStatements)))
	golden.CheckSection(t, iamPage, "handlers' other actions", "```text\n"+otherHandlerActions+"\n```")
	golden.CheckSection(t, iamPage, "hydrators' policy", policyBlock(t, hydratorStatements()))
}

func allows(patterns []string, action string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		matches, _ := path.Match(pattern, action)
		return matches
	})
}

func TestIAMPageAgreesWithTheHandlersSchemas(t *testing.T) {
	schemas := registry.New(aws.Config{}, registry.Options{Path: testenv.Schemas(t)})
	for typeName, byHandler := range handlerStatements {
		source, err := schemas.Document(t.Context(), typeName)
		if err != nil {
			t.Fatal(err)
		}
		var schema struct {
			Handlers map[string]struct{ Permissions []string }
		}
		if err := json.Unmarshal(source, &schema); err != nil {
			t.Fatal(err)
		}
		inSchema := slices.Concat(schema.Handlers["read"].Permissions, schema.Handlers["update"].Permissions)
		for handler, sids := range byHandler {
			var granted []string
			for _, s := range indirectStatements {
				if slices.Contains(sids, s.sid) {
					granted = append(granted, strings.Fields(s.actions)...)
				}
			}
			for _, permission := range schema.Handlers[handler].Permissions {
				if !slices.Contains(granted, permission) && !allows(strings.Fields(otherHandlerActions), permission) {
					t.Errorf("the %s handler of %s needs %s", handler, typeName, permission)
				}
			}
			for _, action := range granted {
				if !slices.Contains(inSchema, action) {
					t.Errorf("no handler of %s asks for %s", typeName, action)
				}
			}
		}
	}
}
