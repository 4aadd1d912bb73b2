package cli

import (
	"strings"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/internal/dialect"
	"github.com/ccpatch/ccpatch/internal/drift"
	"github.com/ccpatch/ccpatch/internal/render"
	"github.com/ccpatch/ccpatch/internal/words"
)

// driftReport is what drift prints.
type driftReport struct {
	Resources []drift.Result       `json:"resources"`
	Summary   map[drift.Status]int `json:"summary"`
	// Skipped counts the resources in the files that Cloud Control does not manage.
	Skipped int `json:"skipped"`

	unfinished int
}

func newDriftReport(results []drift.Result, states []*dialect.State) *driftReport {
	report := &driftReport{Resources: results, Summary: map[drift.Status]int{drift.InSync: 0, drift.Drifted: 0, drift.Deleted: 0, drift.NotChecked: 0, drift.Failed: 0}}
	for i := range results {
		report.Summary[results[i].Status]++
		if results[i].Unfinished {
			report.unfinished++
		}
	}
	for _, state := range states {
		report.Skipped += state.Skipped
	}
	return report
}

// driftPrinter writes each result once. Some are written early, while others wait for AWS.
type driftPrinter struct {
	*render.Printer
	printed map[*drift.Result]bool
}

func (p driftPrinter) report(report *driftReport) {
	var unfinished []string
	for i := range report.Resources {
		if result := &report.Resources[i]; result.Unfinished {
			unfinished = append(unfinished, titleOf(result))
		} else {
			p.result(result)
		}
	}
	count := report.Summary
	p.Line(render.Bold, "%d in sync, %d drifted, %d deleted, %d not fully checked, %d failed",
		count[drift.InSync], count[drift.Drifted], count[drift.Deleted], count[drift.NotChecked], count[drift.Failed])
	if len(unfinished) > 0 {
		p.Line(render.Red, "The command ended before it had checked %s.", words.Some(unfinished))
	}
	if report.Skipped > 0 {
		p.Line(render.Plain, "Resources of other providers, which were not checked: %d", report.Skipped)
	}
}

func titleOf(result *drift.Result) string {
	title := strings.TrimSpace(result.Type + " " + result.Identifier)
	if result.Name == "" {
		return title
	}
	return strings.TrimSuffix(result.Name+" ("+title+")", " ()")
}

func (p driftPrinter) result(result *drift.Result) {
	if result.Status == drift.InSync || p.printed[result] {
		return
	}
	p.printed[result] = true
	verdicts := map[drift.Status]string{
		drift.Drifted: "drifted (- declared, + actual)", drift.Deleted: "deleted", drift.NotChecked: "not fully checked", drift.Failed: "failed",
	}
	p.Line(render.Bold, "%s: %s", titleOf(result), verdicts[result.Status])
	var unmasked, masked []ccpatch.Change
	for _, difference := range result.Differences {
		if difference.Unnamed {
			p.Changes([]ccpatch.Change{difference.Masked})
			p.Line(render.Green, "    + (set on AWS, but the schema has no property for it)")
			continue
		}
		unmasked, masked = append(unmasked, ccpatch.Change{Path: difference.Path, Before: difference.Declared, After: difference.Actual}), append(masked, difference.Masked)
	}
	p.Changes(p.Pick(unmasked, masked))
	p.causes(result.Differences)
	for _, gap := range result.Gaps {
		p.Line(render.Yellow, "  not checked: %s", strings.TrimPrefix(render.Dotted(gap.Path)+": "+gap.Reason, ": "))
	}
	if result.Err != nil {
		p.Error(render.Red, "  error: ", result.Err)
	}
	p.Line(render.Plain, "")
}

// causes says why plan may report no change for some of the differences.
func (p driftPrinter) causes(differences []drift.Difference) {
	for _, cause := range []struct {
		drift.Cause
		note string
	}{
		{drift.Undeclared, "Not declared: %s. plan and apply leave such values alone, so plan can say \"no change\". " +
			"Declare them, or remove them with apply --prune, which also removes undeclared write-only values such as a template's description."},
		{drift.SharedList, "Not declared: %s. Other resources can add items there, so plan and apply keep them, even with --prune. " +
			"If they belong there, use --ignore. Otherwise remove them with apply --unset."},
		{drift.ServiceManaged, "AWS changes these by itself, such as by scaling or an upgrade, so plan and apply may leave them alone: %s. To stop this report, use --ignore."},
	} {
		var paths []string
		for _, difference := range differences {
			if difference.Cause == cause.Cause {
				paths = append(paths, render.Dotted(difference.Masked.Path))
			}
		}
		if len(paths) > 0 {
			p.Line(render.Plain, "  note: "+cause.note, words.Some(paths))
		}
	}
}
