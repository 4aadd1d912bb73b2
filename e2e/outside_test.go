package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ccpatch/ccpatch/sandbox"
)

func TestExecWarnsOfAMoveToAVersionMadeOutside(t *testing.T) {
	for instanceType, warns := range map[string]bool{"t3.large": false, "t3.nano": true} {
		w, _ := newAccount(t, sandbox.Options{Example: true})
		if _, err := w.box.AddVersion("web", sandbox.Version{Data: fmt.Sprintf(`{"InstanceType": %q}`, instanceType)}); err != nil {
			t.Fatal(err)
		}
		state := w.writeState(edit{typeName: sandbox.TemplateType, id: sandbox.ExampleWebID, prior: webData}, edit{typeName: sandbox.GroupType, id: "web", prior: webGroup})
		output := w.run(0, "cc-patch", "exec", "--state", state, "--", w.self(), asClient, sandbox.GroupType, "web", fmt.Sprintf(setsVersion, 4))
		if strings.Contains(output, "differs from the template's declaration in InstanceType") != warns {
			t.Errorf("with %s in the new version:\n%s", instanceType, output)
		}
	}
}
