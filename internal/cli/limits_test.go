package cli

import (
	"bytes"
	"io"
	"strings"
	"testing"

	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/testenv"
)

// endless repeats a text for ever.
type endless struct{ text string }

func (e *endless) Read(buffer []byte) (int, error) {
	return copy(buffer, strings.Repeat(e.text, len(buffer)/len(e.text)+1)), nil
}

func TestAnInputPastItsLimitIsRefused(t *testing.T) {
	testenv.Isolate(t, "http://127.0.0.1:9")
	const plan = "plan AWS::SQS::Queue orders "
	dense := `{"format":"cc-patch plan","format_version":"1.2","a":[` + strings.Repeat("0,", 2*document.MaxValues) + "0]}"
	for _, c := range []struct {
		command string
		input   io.Reader
		want    string
	}{
		{plan + "--desired -", &endless{text: "\x00"}, "limit of 16 MiB"},
		{plan + "--set-file QueueName=-", &endless{text: "y\n"}, "limit of 16 MiB"},
		{"apply -", &endless{text: "y\n"}, "limit of 16 MiB for an input that is not a JSON object"},
		{"check -", &endless{text: "\x00"}, "limit of 16 MiB for an input that is not a JSON object"},
		{"drift -", &endless{text: "{}\n"}, "limit of 256 MiB for a pipe; a file may have 1024 MiB"},
		{"explain --log -", &endless{text: "\x00"}, "limit of 16 MiB for an input that is not text"},
		{"plan --batch -", &endless{text: "\x00"}, "a line has not ended after 256 MiB"},
		{"apply AWS::EC2::LaunchTemplate web --set LaunchTemplateData.KeyName=other", &endless{text: "\x00"}, "not confirmed"},
		{plan + "--desired -", strings.NewReader(dense), "limit of 500000 values"},
		{plan + "--desired -", strings.NewReader(strings.Repeat("- 0\n", document.MaxValues)), "limit of 250000 values in YAML"},
		{"apply -", strings.NewReader(dense), "values for a file of its size"},
		{"check -", strings.NewReader(dense), "values for a file of its size"},
		{"plan --batch -", strings.NewReader(""), "standard input: is empty"},
		{"plan --batch -", strings.NewReader("\n \r\n"), "standard input: is empty"},
	} {
		var stderr bytes.Buffer
		status := Run(t.Context(), append(strings.Fields(c.command), "--sandbox"), c.input, io.Discard, &stderr)
		if status != 1 || !strings.Contains(stderr.String(), c.want) {
			t.Errorf("%s: status %d: %s", c.command, status, &stderr)
		}
	}
}
