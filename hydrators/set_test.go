package hydrators_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/smithy-go"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/hydrators"
)

const thing = "Test::Hydrate::Thing"

func hydrate(t *testing.T, set *hydrators.Set, identifier, live string, paths ...string) (ccpatch.Hydration, error) {
	t.Helper()
	schema, err := ccpatch.ParseSchema([]byte(`{
	  "typeName": "Test::Hydrate::Thing",
	  "properties": {"Group": {}, "Name": {}, "A": {}, "B": {}, "Readable": {}, "C": {"properties": {"D": {}, "E": {}}}},
	  "primaryIdentifier": ["/properties/Group", "/properties/Name"],
	  "writeOnlyProperties": ["/properties/A", "/properties/B", "/properties/C/D"]
	}`))
	if err != nil {
		t.Fatal(err)
	}
	return set.Hydrate(t.Context(), schema, identifier, []byte(live), paths)
}

func returning(output any, err error, paths ...string) hydrators.Read {
	return hydrators.Read{
		Type: thing, Paths: paths, Actions: []string{"test:GetOne", "test:GetTwo"},
		Fetch: func(context.Context, *hydrators.Resource) (any, error) { return output, err },
	}
}

func TestHydrateReadsWhatIsAsked(t *testing.T) {
	everything := hydrators.Object{"A": 1, "B": 2, "Readable": 3, "C": hydrators.Object{"D": 4, "E": 5}}
	unasked := returning(nil, errors.New("was called"), "/B")
	otherType := unasked
	otherType.Type, otherType.Paths = "Test::Hydrate::Other", []string{"/A"}
	for name, c := range map[string]struct {
		set                *hydrators.Set
		ask, values, known string
	}{
		"no call for another path or type": {hydrators.New(returning(everything, nil, "/A"), unasked, otherType), "/A", `{"A":1}`, "/A"},
		"the rest of the same call":        {hydrators.New(returning(everything, nil, "/A", "/B")), "/A", `{"A":1,"B":2}`, "/A /B"},
		"only what the schema hides":       {hydrators.New(returning(everything, nil, "/C", "/Readable")), "/C/D", `{"C":{"D":4}}`, "/C/D"},
		"the later read":                   {hydrators.Join(hydrators.New(unasked), nil, hydrators.New(returning(everything, nil, "/B"))), "/B", `{"B":2}`, "/B"},
		"a path that nothing rebuilds":     {hydrators.New(unasked), "/A", "", ""},
		"no set":                           {nil, "/A", "", ""},
	} {
		got, err := hydrate(t, c.set, "g|n", `{}`, c.ask)
		if err != nil || string(got.Values) != c.values || strings.Join(got.Known, " ") != c.known {
			t.Errorf("%s: got %s, %v, %v", name, got.Values, got.Known, err)
		}
	}
}

func TestReadsRunTogether(t *testing.T) {
	var started sync.WaitGroup
	started.Add(2)
	meet := func(context.Context, *hydrators.Resource) (any, error) {
		started.Done()
		started.Wait()
		return hydrators.Object{"A": 1, "B": 2}, nil
	}
	set := hydrators.New(hydrators.Read{Type: thing, Paths: []string{"/A"}, Fetch: meet}, hydrators.Read{Type: thing, Paths: []string{"/B"}, Fetch: meet})
	if got, err := hydrate(t, set, "g|n", `{}`, "/A", "/B"); err != nil || string(got.Values) != `{"A":1,"B":2}` {
		t.Errorf("got %s, %v", got.Values, err)
	}
}

func TestAFailedReadIsAnError(t *testing.T) {
	call := func(operation, code string) error {
		return &smithy.OperationError{OperationName: operation, Err: &smithy.GenericAPIError{Code: code}}
	}
	for _, c := range []struct {
		cause  error
		denied []string
	}{
		{call("GetTwo", "AccessDeniedException"), []string{"test:GetTwo"}},
		{call("Other", "UnauthorizedOperation"), []string{"test:GetOne", "test:GetTwo"}},
		{call("GetTwo", "ExpiredToken"), nil},
		{hydrators.ErrNotFound, nil},
	} {
		set := hydrators.New(returning(hydrators.Object{"A": 1}, nil, "/A"), returning(hydrators.Object{}, c.cause, "/B"))
		got, err := hydrate(t, set, "g|n", `{}`, "/A", "/B")
		denied := &hydrators.DeniedError{}
		errors.As(err, &denied)
		if !errors.Is(err, c.cause) || !strings.Contains(err.Error(), "/B") || !slices.Equal(denied.Actions, c.denied) || got.Known != nil {
			t.Errorf("for %v, got %v and %v", c.cause, got.Known, err)
		}
	}
}

func TestIdentifierParts(t *testing.T) {
	for _, c := range []struct{ identifier, live, want string }{
		{"g|n", `{}`, "g n"},
		{"g|n|with|bars", ``, "g n|with|bars"},
		{`{"Name": "n", "Group": "g"}`, `{}`, "g n"},
		{"an-alias", `{"Group": "g", "Name": "n"}`, "g n"},
		{"too-few", `{}`, " "},
	} {
		var got string
		set := hydrators.New(hydrators.Read{Type: thing, Paths: []string{"/A"}, Fetch: func(_ context.Context, r *hydrators.Resource) (any, error) {
			got = aws.ToString(r.ID("Group")) + " " + aws.ToString(r.ID("Name"))
			return hydrators.Object{}, nil
		}})
		if _, err := hydrate(t, set, c.identifier, c.live, "/A"); err != nil || got != c.want {
			t.Errorf("%s: got %q, %v, want %q", c.identifier, got, err, c.want)
		}
	}
}

func TestActions(t *testing.T) {
	read := returning(nil, nil, "/A", "/B")
	read.Hidden = []string{"/A/Password", "/B"}
	for path, want := range map[string][]string{"/A": read.Actions, "/A/Name": read.Actions, "/A/Password": nil, "/B": nil, "/C/D": nil} {
		if got := hydrators.New(read).Actions(thing, path); !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", path, got, want)
		}
	}
}

func TestPages(t *testing.T) {
	read := func(next map[string]string) ([]string, error) {
		return hydrators.Pages(func(token *string) ([]string, *string, error) {
			page := aws.ToString(token)
			return strings.Fields(page), aws.String(next[page]), nil
		})
	}
	if got, err := read(map[string]string{"": "a", "a": " ", " ": "b c"}); err != nil || !slices.Equal(got, []string{"a", "b", "c"}) {
		t.Errorf("got %v, %v", got, err)
	}
	if got, err := read(map[string]string{"": "a", "a": "b", "b": "a"}); err == nil {
		t.Errorf("pages in a circle gave %v", got)
	}
}
