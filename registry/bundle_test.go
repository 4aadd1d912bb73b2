package registry

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
)

func TestAZipThatIsADeviceIsReadOnlyToTheLimit(t *testing.T) {
	const endless = "/dev/zero"
	name := filepath.Join(t.TempDir(), "schemas.zip")
	if _, err := os.Stat(endless); err != nil || os.Symlink(endless, name) != nil {
		t.Skip("this system cannot link to " + endless)
	}
	if _, err := New(aws.Config{}, Options{Path: name}).Schema(t.Context(), queue, ""); !errors.Is(err, errZipTooLarge) {
		t.Error(err)
	}
}
