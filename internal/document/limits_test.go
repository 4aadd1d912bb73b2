package document

import (
	"errors"
	"strings"
	"testing"
)

func TestTheLimitOnValues(t *testing.T) {
	list := func(item string, count int) string { return "[" + strings.Repeat(item+",", count-1) + item + "]" }
	for name, c := range map[string]struct {
		text string
		want error
	}{
		"at the limit":     {list("0", MaxValues), nil},
		"empty containers": {list("{}", MaxValues), nil},
		"past the limit":   {list("0", MaxValues+1), ErrTooMany},
		"commas in text":   {`"\"` + strings.Repeat(",", 2*MaxValues) + `"`, nil},
		"JSON in strings":  {list(`" \n`+list("0", MaxValues/2)+`"`, 3), ErrTooMany},
	} {
		if _, err := ParseString(c.text); !errors.Is(err, c.want) {
			t.Errorf("%s: got %v", name, err)
		}
	}
	if err := CheckDensity(list(`{"name":null,"arn":"unknown"}`, MaxValues)); err != nil {
		t.Errorf("a large state is refused: %v", err)
	}
}
