package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/rogpeppe/go-internal/testscript"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/internal/testenv"
	"github.com/ccpatch/ccpatch/live"
	"github.com/ccpatch/ccpatch/registry"
	"github.com/ccpatch/ccpatch/sandbox"
)

const schemasVariable = "CC_PATCH_TEST_SCHEMAS"

// account is the sandbox behind a script's endpoint.
type account struct {
	backend string
	current atomic.Pointer[sandbox.Sandbox]
}

type accountKey struct{}

func setUpAccount(env *testscript.Env, backend string) error {
	a := &account{backend: backend}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { a.current.Load().ServeHTTP(w, r) }))
	env.Defer(server.Close)
	env.Values[accountKey{}] = a
	env.Vars = append(env.Vars, testenv.Safe(server.URL)...)
	env.Setenv(cacheDirVariable, filepath.Join(env.WorkDir, ".cache"))
	env.Setenv("SCHEMAS", os.Getenv(schemasVariable))
	return a.restart(sandbox.Options{Example: true})
}

func (a *account) restart(options sandbox.Options) error {
	options.Backend = a.backend
	box, err := sandbox.New(options)
	a.current.Store(box)
	return err
}

// scriptCommands are what scripts use to set the account up and to look into it.
// A script also has $SCHEMAS, the registry's zip, if the condition [registry] holds.
func scriptCommands() map[string]func(*testscript.TestScript, bool, []string) {
	commands := map[string]func(ts *testscript.TestScript, a *account, box *sandbox.Sandbox, args []string) error{
		// account OPTIONS [SCHEMAS]: start afresh with sandbox.Options in JSON, and the schemas at a path.
		"account": func(ts *testscript.TestScript, a *account, _ *sandbox.Sandbox, args []string) error {
			options := sandbox.Options{Example: true}
			if len(args) > 1 {
				local := registry.New(aws.Config{}, registry.Options{Path: ts.MkAbs(args[1])})
				options.Schemas = func(typeName string) ([]byte, error) {
					data, err := local.Document(context.Background(), typeName)
					return data, errors.Join(err, map[bool]error{true: fs.ErrNotExist}[err != nil])
				}
			}
			return errors.Join(json.Unmarshal([]byte(args[0]), &options), a.restart(options))
		},
		// put TYPE MODEL: add a resource, and set $ID.
		"put": func(ts *testscript.TestScript, _ *account, box *sandbox.Sandbox, args []string) error {
			id, err := box.Put(args[0], args[1])
			ts.Setenv("ID", id)
			return err
		},
		// unfindable TYPE ID: keep a resource in its listing, and let no read find it.
		"unfindable": func(_ *testscript.TestScript, _ *account, box *sandbox.Sandbox, args []string) error {
			return box.MakeUnfindable(args[0], args[1])
		},
		// addtemplate TEMPLATE: add a sandbox.Template given in JSON, and set $ID.
		"addtemplate": func(ts *testscript.TestScript, _ *account, box *sandbox.Sandbox, args []string) error {
			var template sandbox.Template
			ts.Check(json.Unmarshal([]byte(args[0]), &template))
			id, err := box.AddTemplate(template)
			ts.Setenv("ID", id)
			return err
		},
		// addversion TEMPLATE DATA: add a version as someone else would.
		"addversion": func(_ *testscript.TestScript, _ *account, box *sandbox.Sandbox, args []string) error {
			_, err := box.AddVersion(args[0], sandbox.Version{Data: args[1]})
			return err
		},
		// model TYPE ID: print what the handler holds, write-only values included.
		"model": func(ts *testscript.TestScript, _ *account, box *sandbox.Sandbox, args []string) error {
			model, err := box.Model(args[0], args[1])
			fmt.Fprintln(ts.Stdout(), model)
			return err
		},
		// send TYPE ID PATCH: send a patch as another tool would, wait, and print any error.
		"send": func(ts *testscript.TestScript, _ *account, box *sandbox.Sandbox, args []string) error {
			var patch ccpatch.Patch
			ts.Check(json.Unmarshal([]byte(args[2]), &patch))
			_, err := live.New(box.Config(), nil, nil).Send(context.Background(), live.Resource{Type: args[0], Identifier: args[1]}, patch, strings.Clone)
			fmt.Fprintln(ts.Stderr(), err)
			return err
		},
		// setdefault ID VERSION: set a template's default as another tool would, and print any error.
		"setdefault": func(ts *testscript.TestScript, _ *account, box *sandbox.Sandbox, args []string) error {
			_, err := ec2.NewFromConfig(box.Config()).ModifyLaunchTemplate(context.Background(), &ec2.ModifyLaunchTemplateInput{LaunchTemplateId: &args[0], DefaultVersion: &args[1]})
			fmt.Fprintln(ts.Stderr(), err)
			return err
		},
		// await OPERATION: wait until a command in the background has made that call.
		"await": func(_ *testscript.TestScript, _ *account, box *sandbox.Sandbox, args []string) error {
			for deadline := time.Now().Add(time.Minute); box.Count("", args[0]) == 0; time.Sleep(5 * time.Millisecond) {
				if time.Now().After(deadline) {
					return errors.New("no such call came")
				}
			}
			return nil
		},
		// deny ACTION...: take IAM actions away; with none, allow all again.
		"deny": func(_ *testscript.TestScript, _ *account, box *sandbox.Sandbox, args []string) error {
			box.Deny(args...)
			return nil
		},
		// calls: print the calls since the last time, one a line, each with its patch if it has one.
		"calls": func(ts *testscript.TestScript, _ *account, box *sandbox.Sandbox, _ []string) error {
			out := ts.Stdout()
			for _, call := range box.Calls() {
				fmt.Fprintln(out, strings.TrimSpace(call.Action()+" "+call.Patch))
			}
			box.ResetCalls()
			return nil
		},
		// effects: print what updates did since the last time that no read shows, one a line, each after its kind.
		"effects": func(ts *testscript.TestScript, _ *account, box *sandbox.Sandbox, _ []string) error {
			out := ts.Stdout()
			for _, effect := range box.Effects() {
				fmt.Fprintln(out, effect.Kind, effect)
			}
			box.ResetEffects()
			return nil
		},
		// status N COMMAND...: run a command, which must exit with status N.
		"status": func(ts *testscript.TestScript, _ *account, _ *sandbox.Sandbox, args []string) error {
			status, exit := 0, (*exec.ExitError)(nil)
			if err := ts.Exec(args[1], args[2:]...); errors.As(err, &exit) {
				status = exit.ExitCode()
			} else if err != nil {
				return err
			}
			if strconv.Itoa(status) != args[0] {
				return fmt.Errorf("exit status %d, want %s", status, args[0])
			}
			return nil
		},
	}
	wrapped := map[string]func(*testscript.TestScript, bool, []string){}
	for name, command := range commands {
		wrapped[name] = func(ts *testscript.TestScript, negated bool, args []string) {
			a, _ := ts.Value(accountKey{}).(*account)
			if err := command(ts, a, a.current.Load(), args); (err != nil) != negated {
				ts.Fatalf("%s: unexpected result: %v", name, err)
			}
		}
	}
	return wrapped
}
