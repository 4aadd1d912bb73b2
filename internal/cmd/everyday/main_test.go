package main

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/codes"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/testenv"
	"github.com/ccpatch/ccpatch/registry"
)

func TestEverydayEditsMeetTheirTargets(t *testing.T) {
	var report strings.Builder
	if err := measure(t.Context(), &report, registry.New(aws.Config{}, registry.Options{Path: testenv.Schemas(t)}), false); err != nil {
		t.Fatal(err)
	}
	for title, mostPercent := range map[string]float64{"A tag edit is blocked or fails": 1, "A tag edit warns": 1, "on the common types": 0} {
		match := regexp.MustCompile(title + `: \d+ of \d\d+ \((.*)%\)(\n  .*)*`).FindStringSubmatch(report.String())
		if match == nil {
			t.Fatalf("the report has no figure for %q", title)
		}
		if percent, _ := strconv.ParseFloat(match[1], 64); percent > mostPercent {
			t.Error(match[0])
		}
	}
}

// TestEveryFixGetsPastItsBlock blocks an edit on every type that it can, and does what each finding says.
func TestEveryFixGetsPastItsBlock(t *testing.T) {
	source := registry.New(aws.Config{}, registry.Options{Path: testenv.Schemas(t)})
	names, err := source.TypeNames(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	followed := 0
	for _, name := range names {
		for _, prefersLoss := range []bool{true, false} {
			trial, err := newTrial(t.Context(), source, name, true)
			if err != nil {
				t.Fatal(err)
			}
			if trial != nil {
				followed += followFixes(t, trial, prefersLoss)
			}
		}
	}
	if followed < 100 {
		t.Errorf("only %d fixes were followed", followed)
	}
}

// followFixes returns how many fixes it followed. It fails if a value is still blocked after its fix.
func followFixes(t *testing.T, trial *trial, prefersLoss bool) int {
	t.Helper()
	edit, isFound := trial.otherEdit(t.Context())
	request, fixed := ccpatch.Request{Edits: []ccpatch.Edit{edit}}, map[string]string{}
	for isFound {
		planned, err := trial.client.Plan(t.Context(), trial.resource, request)
		if err != nil {
			t.Errorf("%s, after %v: %v", trial.resource.Type, fixed, err)
			break
		}
		i := slices.IndexFunc(planned.Findings, func(f ccpatch.Finding) bool {
			return f.Severity == ccpatch.SeverityError && (f.Code == codes.WouldLose || f.Code == codes.RequiredWriteOnly)
		})
		if i < 0 {
			break
		}
		finding := planned.Findings[i]
		if fix, wasFixed := fixed[finding.Path]; wasFixed {
			t.Errorf("%s: after %q, the plan still has: %s", trial.resource.Type, fix, finding)
			break
		}
		switch fixed[finding.Path] = finding.Fix; {
		case strings.Contains(finding.Fix, "allow the loss") && (prefersLoss || strings.Contains(finding.Path, "*")):
			request.AllowLoss = append(request.AllowLoss, finding.Path)
		case strings.Contains(finding.Fix, "Declare"):
			value := trial.generator.Value(trial.generator.Root.At(document.ParsePointer(finding.Path)))
			text := string(value.JSON())
			if value.IsScalar() {
				text = value.Text()
			}
			request.Edits = append(request.Edits, ccpatch.Edit{Path: finding.Path, Value: text})
		default:
			t.Errorf("%s: the fix names no way on: %s", trial.resource.Type, finding)
			return len(fixed)
		}
	}
	return len(fixed)
}
