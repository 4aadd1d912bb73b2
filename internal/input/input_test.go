package input

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/render"
)

func widget(t testing.TB) *ccpatch.Schema {
	t.Helper()
	data, err := os.ReadFile("../../testdata/schemas/test-shop-widget.json")
	if err != nil {
		t.Fatal(err)
	}
	s, err := ccpatch.ParseSchema(data)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func read(s *ccpatch.Schema, text string) (string, error) {
	model, err := (&Files{Stdin: strings.NewReader(text)}).Model(Stdin, s)
	return string(model), err
}

func TestEveryFormGivesTheSameModel(t *testing.T) {
	const want = `{"Count":5,"Description":"café"}`
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("{\r\n\"Count\": 5, \"Description\": \"café\"}\r\n")
	if err != nil {
		t.Fatal(err)
	}
	const block = "  Type: Test::Shop::Widget\n  DependsOn: Other\n  Properties:\n    Count: 5\n    Description: café\n"
	for name, text := range map[string]string{
		"JSON":          want,
		"BOM":           "\ufeff" + want,
		"UTF-16":        utf16,
		"YAML":          "# note\r\n---\r\nCount: 5\r\nDescription: café\r\n---\r\n",
		"merge key":     "<<: {Count: 5, Description: other}\nDescription: café\n",
		"get-resource":  fmt.Sprintf(`{"TypeName":"Test::Shop::Widget","ResourceDescription":{"Identifier":"w","Properties":%q}}`, want),
		"its YAML form": fmt.Sprintf("ResourceDescription:\n  Identifier: w\n  Properties: '%s'\nTypeName: Test::Shop::Widget\n", want),
		"its --query":   fmt.Sprintf("%q\n", want),
		"block":         block,
		"named block":   "Mine:\n" + block,
		"template":      "Resources:\n Other:\n  Type: A::B::C\n  Properties: {X: !Ref Y}\n Mine:\n" + block,
	} {
		if got, err := read(widget(t), text); got != want || err != nil {
			t.Errorf("%s: got %s, %v", name, got, err)
		}
	}
}

func TestYAMLScalarsStayAsTyped(t *testing.T) {
	for text, want := range map[string]string{
		"Description: 8.10":                  `{"Description":"8.10"}`,
		"Description: 2012-10-17":            `{"Description":"2012-10-17"}`,
		"Bag: [012345678901, True, no, 1e3]": `{"Bag":["012345678901","True","no","1e3"]}`,
		"Free: {a: 012345678901, b: True, c: no, d: 2012-10-17, e: 9007199254740993}": `{"Free":{"a":"012345678901","b":true,"c":"no","d":"2012-10-17","e":9007199254740993}}`,
		"Enabled: yes\nCount: 1_000\nRole: null":                                      `{"Count":1000,"Enabled":true,"Role":null}`,
		"Role: !Sub '${A}'\nCode: !Ref B":                                             `{"Code":{"Ref":"B"},"Role":{"Fn::Sub":"${A}"}}`,
		"Outputs:\nResources: {A: {Type: Test::Shop::Widget, Properties: {Role: ~}}}": `{"Role":null}`,
		"Type: Test::Shop::Widget\nProperties: {Description: True}":                   `{"Description":"True"}`,
	} {
		if got, err := read(widget(t), text); got != want || err != nil {
			t.Errorf("%s: got %s, %v", text, got, err)
		}
	}
}

func TestBadFilesAreRefusedWithTheirCause(t *testing.T) {
	bomb := "a0: &a0 [x, x, x, x, x, x, x, x, x, x]\n"
	for i := 1; i < 12; i++ {
		bomb += fmt.Sprintf("a%d: &a%[1]d [%s]\n", i, strings.Repeat(fmt.Sprintf("*a%d, ", i-1), 10))
	}
	for text, want := range map[string]string{
		" \n":                                   "standard input: is empty",
		"# only a comment\n":                    "is empty",
		"{\"Count\": 1,\n}":                     "line 2",
		"Count: 1\nRole: a\nCount: 2":           `line 3: duplicate key "Count", first given on line 1`,
		"Count: 1\nRole:":                       "/Role is blank; write null",
		"Bag:\n- a\n-":                          "/Bag/1 is blank",
		"Login: {Password:SENTINEL}":            "line 1, column 9: a key has no value",
		"Labels: {secret: ab,SENTINEL}":         "line 1, column 21: a key has no value",
		"Count: 1\n---\nCount: 2":               "second YAML document",
		"Role: {{resolve:ssm:a}}":               "line 1: a key must be plain text",
		"Count: 1\n\tRole: a":                   "line 2",
		"Role: !SENTINEL":                       "line 1: a value that starts with ! needs quotes",
		"Role: *SENTINEL":                       "unknown anchor; quote",
		"[1]":                                   "must hold an object",
		"{\x00\"\x00":                           "not text in UTF-8",
		"Type: A::B::C\nProperties: {}":         "describes A::B::C, not Test::Shop::Widget",
		"Resources: {A: {Type: A::B::C}}":       "holds 0 resources",
		"a: &a [*a]":                            "deeper",
		bomb:                                    "aliases repeat more than the limit of 4 MiB",
		strings.Repeat("#", document.MaxSize+1): "larger than the limit of 16 MiB",
	} {
		if _, err := read(widget(t), text); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "SENTINEL") {
			t.Errorf("%.40q: got %v, want %s", text, err, want)
		}
	}
}

func TestAnAliasBombIsRefusedInLittleMemory(t *testing.T) {
	for _, level := range []string{"[*a%[1]d, *a%[1]d, *a%[1]d]", "{x: *a%[1]d, y: *a%[1]d, z: *a%[1]d}", "{<<: [*a%[1]d, *a%[1]d, *a%[1]d]}"} {
		bomb := "a0: &a0 {k: []}\n"
		for i := 1; i < 25; i++ {
			bomb += fmt.Sprintf("a%d: &a%[1]d %s\n", i, fmt.Sprintf(level, i-1))
		}
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := Parse("bomb.yaml", []byte(bomb), nil)
		runtime.ReadMemStats(&after)
		if allocated := after.TotalAlloc - before.TotalAlloc; err == nil || allocated > 16<<20 {
			t.Errorf("%s took %d bytes, and gave the error %v", level, allocated, err)
		}
	}
}

func TestAWaitForInputEndsWithTheContext(t *testing.T) {
	silent, writer := io.Pipe()
	defer writer.Close()
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		_, _ = writer.Write([]byte("Count: 1"))
		cancel()
	}()
	if _, err := (&Files{Stdin: silent, Context: ctx}).Model(Stdin, widget(t)); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

// FuzzYAML checks that whatever is read can be written by get -o yaml and read back the same.
func FuzzYAML(f *testing.F) {
	f.Add("a: [yes, '1', 1.50, ~, '', \"x\\n y \\n\", {'<<': 'null', '2012-10-17': !Ref b}, 'a: #b']\nb: {}\n")
	f.Fuzz(func(t *testing.T, text string) {
		value, err := Parse("a.yaml", []byte(text), nil)
		if err != nil {
			return
		}
		var written bytes.Buffer
		if err := render.YAML(&written, value); err != nil {
			t.Fatal(err)
		}
		if again, err := Parse("a.yaml", written.Bytes(), nil); err != nil || !document.Equal(again, value) {
			t.Fatalf("%s was written as %s and read as %s, %v", value.JSON(), &written, again.JSON(), err)
		}
	})
}
