package cli

import (
	"encoding/json"
	"io"
	"net/http/httptest"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/ccpatch/ccpatch/internal/testenv"
	"github.com/ccpatch/ccpatch/registry"
	"github.com/ccpatch/ccpatch/sandbox"
)

// iamPage is what docs/reference/iam.md says.
type iamPage struct {
	// actions has the actions of each statement.
	actions map[string][]string
	// tasks are the rows of the table: each a command and the names of its statements.
	tasks [][]string
	// leftOut are patterns for the handlers' permissions that the policy does without.
	leftOut []string
}

func readIAMPage(t *testing.T) iamPage {
	t.Helper()
	text, err := os.ReadFile("../../docs/reference/iam.md")
	if err != nil {
		t.Fatal(err)
	}
	block := func(language string) []byte {
		return regexp.MustCompile("(?s)```" + language + "\n(.*?)```").FindSubmatch(text)[1]
	}
	var policy struct {
		Statement []struct {
			Sid    string
			Action []string
		}
	}
	if err := json.Unmarshal(block("json"), &policy); err != nil {
		t.Fatal(err)
	}
	page := iamPage{actions: map[string][]string{}, leftOut: strings.Fields(string(block("text")))}
	for _, statement := range policy.Statement {
		page.actions[statement.Sid] = statement.Action
	}
	for _, row := range regexp.MustCompile("(?m)^\\| [^|`]+ \\| `([^`]+)` \\| ([\\w, ]+) \\|$").FindAllStringSubmatch(string(text), -1) {
		page.tasks = append(page.tasks, append([]string{row[1]}, strings.Split(row[2], ", ")...))
	}
	return page
}

func allows(patterns []string, action string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		matches, _ := path.Match(pattern, action)
		return matches
	})
}

// handlerStatements names, for each type, the statements that its read and its update handler need.
var handlerStatements = map[string]map[string][]string{
	sandbox.TemplateType:  {"read": {"TemplateHandler"}, "update": {"TemplateHandler"}},
	sandbox.GroupType:     {"read": {"GroupReadHandler"}, "update": {"GroupReadHandler", "GroupUpdateHandler"}},
	sandbox.NodegroupType: {"read": {"NodeGroupHandler"}, "update": {"NodeGroupHandler"}},
}

// callsOf runs a command of the table on a fresh example account.
func callsOf(t *testing.T, command string) []sandbox.Call {
	t.Helper()
	box, err := sandbox.New(sandbox.Options{Example: true})
	if err == nil {
		err = box.AddWarmPool("web", 1)
	}
	if err != nil {
		t.Fatal(err)
	}
	server := httptest.NewServer(box)
	defer server.Close()
	testenv.Isolate(t, server.URL)
	t.Setenv(cacheDirVariable, "")
	args := strings.Fields(strings.NewReplacer("TEMPLATE", sandbox.TemplateType, "GROUP", sandbox.GroupType, "CHANGE", "--set LaunchTemplateData.KeyName=ops").Replace(command))
	var stderr strings.Builder
	status := Run(t.Context(), args, strings.NewReader("y\n"), io.Discard, &stderr)
	// The example database has another key than AWS's own, so that plan ends in a replacement.
	isReplacement := status == int(exitBlocked) && strings.Contains(command, "alias/aws/")
	if status != 0 && status != int(exitFound) && !isReplacement {
		t.Fatalf("exit status %d: %s", status, &stderr)
	}
	return box.Calls()
}

func TestIAMPageAllowsTheCallsMadeAndNoOthers(t *testing.T) {
	page := readIAMPage(t)
	statementOf := map[string]string{}
	for statement, actions := range page.actions {
		for _, action := range actions {
			// Auto Scaling asks for the actions of LaunchFromTemplate, which no command calls.
			if !strings.HasSuffix(statement, "Handler") && statement != "LaunchFromTemplate" {
				statementOf[action] = statement
			}
		}
	}
	called := map[string]bool{}
	for _, task := range page.tasks {
		t.Run(task[0], func(t *testing.T) {
			var needed []string
			for _, call := range callsOf(t, task[0]) {
				called[call.Action()] = true
				handler := map[string]string{"GetResource": "read", "UpdateResource": "update"}[call.Operation]
				needed = append(needed, handlerStatements[call.TypeName][handler]...)
				switch statement := statementOf[call.Action()]; statement {
				case "":
					t.Errorf("no statement allows %s", call.Action())
				case "Schemas":
				default:
					needed = append(needed, statement)
				}
			}
			needed = slices.Compact(slices.Sorted(slices.Values(needed)))
			if listed := slices.Sorted(slices.Values(task[1:])); !slices.Equal(listed, needed) {
				t.Errorf("the page lists %s\nand the command needs %s", listed, needed)
			}
		})
	}
	for action := range statementOf {
		if !called[action] {
			t.Errorf("no command calls %s", action)
		}
	}
}

func TestIAMPageAgreesWithTheHandlersSchemas(t *testing.T) {
	page := readIAMPage(t)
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
		for handler, statements := range byHandler {
			var granted []string
			for _, statement := range statements {
				granted = append(granted, page.actions[statement]...)
			}
			for _, permission := range schema.Handlers[handler].Permissions {
				if !slices.Contains(granted, permission) && !allows(page.leftOut, permission) {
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
