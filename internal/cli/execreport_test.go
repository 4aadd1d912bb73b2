package cli

import (
	"strings"
	"testing"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/codes"
	"github.com/ccpatch/ccpatch/internal/render"
	"github.com/ccpatch/ccpatch/launchtemplate"
	"github.com/ccpatch/ccpatch/live"
)

func TestExecNamesTheAPIThatWritesTags(t *testing.T) {
	for kind, want := range map[live.StepKind]string{live.StepTagging: "through the Resource Groups Tagging API", launchtemplate.StepTags: "through EC2"} {
		var log strings.Builder
		e := execution{app: &app{log: render.NewPrinter(&log)}}
		plan := ccpatch.Plan{Action: ccpatch.ActionUpdate, Findings: []ccpatch.Finding{{Code: codes.TagsOnly, Severity: ccpatch.SeverityInfo}}}
		e.report("", &live.Planned{State: &live.State{}, Repaired: &ccpatch.Repaired{Plan: plan}, Steps: []live.Step{{Kind: kind}}}, nil)
		if !strings.Contains(log.String(), want) {
			t.Errorf("%s: got %q", kind, log.String())
		}
	}
}
