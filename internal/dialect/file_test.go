package dialect

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ccpatch/ccpatch/internal/input"
)

func TestReadFileDecodesWhatPowerShellSaves(t *testing.T) {
	text, err := ReadFile(&input.Files{Stdin: strings.NewReader("\xff\xfe{\x00}\x00")}, input.Stdin)
	if text != "{}" || err != nil {
		t.Errorf("got %q, %v", text, err)
	}
}

func TestReadFileRefusesAFilePastTheLimit(t *testing.T) {
	name := filepath.Join(t.TempDir(), "plan.json")
	if os.WriteFile(name, nil, 0o600) != nil || os.Truncate(name, MaxFileSize+1) != nil {
		t.Skip("cannot make a sparse file")
	}
	if _, err := ReadFile(&input.Files{}, name); err == nil || !strings.Contains(err.Error(), "plan.json: larger than the limit of 1024 MiB") {
		t.Error(err)
	}
}
