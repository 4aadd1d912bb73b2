package drift

import (
	"errors"
	"strings"
	"testing"
)

func TestTooManyDeclarationsAreRefused(t *testing.T) {
	first := declare("AWS::SQS::Queue", queueURL, "{}")
	for form, with := range map[string]func(others int) string{
		"lines": func(others int) string { return first + strings.Repeat("{}\n\n", others) },
		"list":  func(others int) string { return "[" + first + strings.Repeat(",{}", others) + "]" },
	} {
		if got := len(parse(t, with(maxDeclarations-1)).Resources); got != maxDeclarations {
			t.Errorf("%s: read %d", form, got)
		}
		if _, err := Parse("file", with(maxDeclarations)); !errors.Is(err, errTooMany) {
			t.Errorf("%s: %v", form, err)
		}
	}
}
