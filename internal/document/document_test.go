package document

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math/big"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"
)

func parse(t *testing.T, text string) Value {
	t.Helper()
	value, err := ParseString(text)
	if err != nil {
		t.Fatal(err)
	}
	return value
}

func TestParseRefuses(t *testing.T) {
	var many []string
	for i := range 100 {
		many = append(many, fmt.Sprintf(`"key-number-%d":0`, i%99))
	}
	for text, want := range map[string]string{
		"":                                  "empty",
		"{\n  \"a\": 1,\n}":                 "line 3, column 1",
		`{"a":1} {}`:                        "line 1, column 9",
		`{"a":[0,{"b":1,"\u0062":2}]}`:      "duplicate key at /a/1/b",
		"{" + strings.Join(many, ",") + "}": "duplicate key at /key-number-0",
		"\"\xff\"":                          "UTF-8",
		strings.Repeat("[", MaxDepth+1):     "deeper",
		strings.Repeat(" ", MaxSize+1):      "larger",
	} {
		if _, err := ParseString(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %s", text, err, want)
		}
	}
	parse(t, strings.Repeat("[", MaxDepth)+`"[[\"[["`+strings.Repeat("]", MaxDepth))
}

// FuzzParse holds the parser to encoding/json.
func FuzzParse(f *testing.F) {
	f.Add(`{"b":[1,2.50,-0e3,true,null],"a\n":{"":"\\\"\u00e9<"},"longer than eight":{},"longer than 8":[]}`)
	f.Add(`"\u0000\u0001\u0002\u0003\u0004\u0005\u0006"`)
	f.Fuzz(func(t *testing.T, text string) {
		value, err := ParseString(text)
		if err != nil {
			if json.Valid([]byte(text)) && utf8.ValidString(text) && !strings.Contains(err.Error(), "duplicate") && !errors.Is(err, ErrTooDeep) {
				t.Fatal(err)
			}
			return
		}
		var want any
		decoder := json.NewDecoder(strings.NewReader(text))
		decoder.UseNumber()
		if err := decoder.Decode(&want); err != nil {
			t.Fatal(err)
		}
		// The two mend a lone surrogate differently.
		if got := Generic(value, func(digits string) json.Number { return json.Number(digits) }); !reflect.DeepEqual(got, want) && !bytes.ContainsRune(value.JSON(), utf8.RuneError) {
			t.Fatalf("got %#v, want %#v", got, want)
		}
		if again := parse(t, string(value.JSON())); !Equal(again, value) {
			t.Fatalf("%s does not read back", value.JSON())
		}
	})
}

// FuzzNumbers holds the comparison of numbers to exact arithmetic.
func FuzzNumbers(f *testing.F) {
	for _, pair := range [][2]string{
		{"5", "0.5e1"}, {"-0", "0.0"}, {"100", "1E+2"}, {"9007199254740993", "9007199254740992"}, {"0.10", "1e-1"},
		{"1" + strings.Repeat("0", 40), "1e40"}, {"1" + strings.Repeat("0", 40) + ".0", "1e40"},
	} {
		f.Add(pair[0], pair[1])
	}
	f.Fuzz(func(t *testing.T, a, b string) {
		var values [2]Value
		var exact [2]big.Rat
		for i, text := range []string{a, b} {
			var ok bool
			_, exponent, _ := strings.Cut(strings.ToLower(text), "e")
			if values[i], ok = ParseNumber(text); !ok || len(exponent) > 4 {
				return
			}
			exact[i].SetString(text)
		}
		if got, want := Equal(values[0], values[1]), exact[0].Cmp(&exact[1]) == 0; got != want {
			t.Fatalf("Equal(%s, %s) is %v", a, b, got)
		}
	})
}

func TestChangesLeaveTheOriginalAlone(t *testing.T) {
	const text = `{"a":[{"b":1},{"b":2}],"c":3}`
	original := parse(t, text)
	for want, got := range map[string]Value{
		`{"a":[{"b":1},{"b":9}],"c":3}`:             original.WithAt(Path{"a", "1", "b"}, NewInt(9)),
		`{"a":[{"b":2}],"c":3}`:                     original.WithAt(Path{"a", "0"}, Value{}),
		`{"a":[{"b":1},{"b":2},9],"c":3}`:           original.WithAt(Path{"a", "2"}, NewInt(9)),
		`{"a":[{"b":1},{"b":2}],"b":{"x":9},"c":3}`: original.WithAt(Path{"b", "x"}, NewInt(9)),
		`{"a":[{"b":1},{"b":2,"d":4}],"c":3}`:       Overlay(original, parse(t, `{"a":[null,{"d":4}]}`)),
		text:                                        original.WithAt(Path{"x", "y"}, Value{}),
	} {
		if string(got.JSON()) != want || string(original.JSON()) != text {
			t.Errorf("got %s, want %s; the original is %s", got.JSON(), want, original.JSON())
		}
	}
}
