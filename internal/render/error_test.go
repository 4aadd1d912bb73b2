package render

import (
	"errors"
	"fmt"
	"strings"
	"testing"
)

func TestOnlyJoinedErrorsStartALine(t *testing.T) {
	joined := errors.Join(errors.New("no group a\nDone"), fmt.Errorf("b\u2028: %w", errors.Join(errors.New("c"), errors.New("d"))))
	var out strings.Builder
	(&Printer{Out: &out}).Error(Plain, "> ", fmt.Errorf("x\ny: %w e", joined))
	if want := "> x\\ny: no group a\\nDone\n> b\\u2028: c\n> d e\n"; out.String() != want {
		t.Errorf("got %q, want %q", out.String(), want)
	}
}
