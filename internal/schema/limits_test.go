package schema

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	jsonata "github.com/blues/jsonata-go"

	"github.com/ccpatch/ccpatch/internal/document"
)

func TestEndlessAndHugeTransformsHaveNoResult(t *testing.T) {
	parent := must(document.ParseString(`{"Name":"aaaaaaaa"}`))
	for _, expression := range []string{
		`($f := function($x){ $f($x) }; $f(Name))`,
		`($f := function(){ $f() }; $f())`,
		`($f := function($x){ $x ~> $f }; Name ~> $f)`,
		`(function($f){ $f($f) })(function($f){ $f($f) })`,
		`($f := function($n){ $n = 0 ? 1 : $f($n-1) + $f($n-1) }; $f(60))`,
		`($a := Name;` + strings.Repeat(`$a := $a & $a;`, 60) + `$a)`,
		`($a := [Name];` + strings.Repeat(`$a := [$a, $a];`, 60) + `$a)`,
		`($a := Name;` + strings.Repeat(`$a := {"l": $a, "r": $a};`, 60) + `$a)`,
		`($f := $base64encode;` + strings.Repeat(`$f := $f ~> $f;`, 60) + `$f(Name))`,
		`($meter_result := function($x){ $x }; $meter_variable := $meter_result; $f := function(){ $f() }; $f())`,
		`Name` + strings.Repeat(` ~> $replace("a", "aaaaaaaaaa")`, 30),
		`[1,2]` + strings.Repeat(`.([1,2])`, 60),
		`[1..100]` + strings.Repeat(`.([1..100])`, 10),
		`$count([1..9999999])`, `$pad(Name, 1e12)`, `Name.$pad(1e12)`, `($p := $pad; $p(Name, 1e12))`, `$formatNumber(0, "0e0")`,
		`$reduce([1..60], function($a, $b){ $a & $a }, Name)`,
		strings.Repeat("(", 1<<20) + "Name" + strings.Repeat(")", 1<<20),
	} {
		if results := newTransform(expression).Results(parent, parent); len(results) > 0 {
			t.Errorf("%.80s gives %.80s", expression, results[0].JSON())
		}
	}
}

// checkMetered holds a metered expression to the library's own result.
func checkMetered(t *testing.T, expression string, scope map[string]any) (hasResult bool) {
	t.Helper()
	plain, err := jsonata.Compile(expression)
	if err != nil {
		return false
	}
	metered, err := compileMetered(expression, false)
	if err != nil {
		t.Errorf("%s: %v", expression, err)
		return false
	}
	result := func(eval func() (any, error)) (text string) {
		defer func() { _ = recover() }()
		if value, err := eval(); err == nil {
			return string(must(json.Marshal(value)))
		}
		return ""
	}
	want := result(func() (any, error) { return plain.Eval(scope) })
	if got := result(func() (any, error) { return metered.eval(scope) }); got != want {
		t.Errorf("%s on %v gives %s, and %s without the meter", expression, scope, got, want)
	}
	if metered.budget < evaluationBudget*3/4 {
		t.Errorf("%s spends %d", expression, evaluationBudget-metered.budget)
	}
	return want != ""
}

func TestTheMeterChangesNoResult(t *testing.T) {
	scope := map[string]any{"Name": "Web/Blue", "Size": 2.0, "Items": []any{map[string]any{"K": "a", "N": 2.0}, map[string]any{"K": "b", "N": 1.0}}}
	for _, expression := range []string{
		`$lowercase(Name)`, `$split(Name, "/")[-1]`, `Name ~> $replace(/\/B/i, "-")`, `$exists(Gone) ? Gone : -Size`, `$join(["a\"\\", Name], "/")`,
		`Items[K = "b"].N`, `Items.K`, `Items^(N).K`, `Items{K: N}`, `[[1, 2], [0..Size]]`, `$map(Items, function($i){ $i.N * 2 })`, `Name.$pad(-12, "0")`,
		`($f := function($n){ $n = 0 ? 1 : $n * $f($n - 1) }; $f(5))`, `$ ~> | Items | {"N": 0} |`, `{"a": null, "b": true}`, `**.K`, `$merge([{"a": 1}, Items[0]])`,
	} {
		if !checkMetered(t, expression, scope) {
			t.Errorf("%s has no result", expression)
		}
	}
}

func TestTheMeterChangesNoResultInTheRegistry(t *testing.T) {
	withResults := 0
	for _, s := range loadRegistry(t) {
		for _, member := range s.source.Get("propertyTransform").Members() {
			path := document.ParsePointer(member.Key)
			for _, sample := range []string{"Mixed-Case:1.2.3", "10.1.2.3/16", "2001:db8:0:0:0:0:0:1/56", "6"} {
				for alternative := range strings.SplitSeq(member.Value.Text(), "$OR") {
					if checkMetered(t, alternative, map[string]any{path[len(path)-1]: sample}) {
						withResults++
					}
				}
			}
		}
	}
	if withResults < 300 {
		t.Errorf("only %d evaluations had a result", withResults)
	}
}

func TestNestedAlternativesAreRefusedBeforeTheyMultiply(t *testing.T) {
	const levels = 30
	var chain strings.Builder
	for i := range levels {
		fmt.Fprintf(&chain, `"D%d":{"anyOf":[{"$ref":"#/definitions/D%[2]d"},{"$ref":"#/definitions/D%[2]d"}]},`, i, i+1)
	}
	const inA = `{"properties":{"A":{"$ref":"#/definitions/D0"}},"type":"object"}`
	for definitions, value := range map[string]string{
		chain.String() + `"D30":{"type":"string"}`:     `1`,
		`"D0":{"oneOf":[` + inA + `,` + inA + `]}`:     strings.Repeat(`{"A":`, levels) + `1` + strings.Repeat(`}`, levels),
		`"D0":{"allOf":[{"$ref":"#/definitions/D0"}]}`: `1`,
	} {
		s := must(Parse([]byte(`{"typeName":"A::B::C","definitions":{` + definitions + `},"properties":{"It":{"$ref":"#/definitions/D0"},"Name":{"maxLength":1}}}`)))
		violations, err := s.Validate(must(document.ParseString(`{"It":` + value + `,"Name":"long"}`)))
		if !errors.Is(err, errTooManyAlternatives) || len(violations) != 1 {
			t.Errorf("%.60s gives %v and the error %v", definitions, violations, err)
		}
	}
	// Choices that are written inside each other do not multiply, and are validated.
	nested := strings.Repeat(`{"anyOf":[{"type":"null"},`, levels) + `{"type":"string"}` + strings.Repeat(`]}`, levels)
	s := must(Parse([]byte(`{"typeName":"A::B::C","properties":{"It":` + nested + `}}`)))
	if violations := must(s.Validate(must(document.ParseString(`{"It":1}`)))); len(violations) != 1 {
		t.Errorf("got %v", violations)
	}
}

func TestSchemasThatGoOnAndOnAreLoaded(t *testing.T) {
	var chain strings.Builder
	for i := range 100_000 {
		fmt.Fprintf(&chain, `"D%d":{"$ref":"#/definitions/D%d"},`, i, i+1)
	}
	rules := must(ParseRules([]byte(`{"version":1,"rules":[{"kind":"tags","source":"None.","at":{"*":["**"]}}]}`)))
	s := must(Parse([]byte(`{"typeName":"A::B::C","definitions":{`+chain.String()+`"List":{"type":"array","items":{"$ref":"#/definitions/List"}}},
		"properties":{"Chain":{"$ref":"#/definitions/D0"},"List":{"$ref":"#/definitions/List"}}}`), rules))
	if _, err := s.Validate(must(document.ParseString(`{"Chain":1,"List":[[]]}`))); !errors.Is(err, errTooManyAlternatives) {
		t.Errorf("got %v", err)
	}
}
