package all_test

import (
	"strings"
	"testing"

	"github.com/ccpatch/ccpatch"
)

func TestAPlansRotationsStayUntilStagesReplaceThem(t *testing.T) {
	c := caseNamed(t, "ssmcontacts-plan")
	w := newWorld(t, c, schemasAt(t, outlinesDir), newFixture(t, c).cfg)
	for edit, stay := range map[ccpatch.Edit]bool{
		{Path: "RotationIds.2", Value: "arn:aws:ssm-contacts:us-east-1:123456789012:rotation/weekend"}: true,
		{Path: "Stages", Value: `[{"DurationInMinutes": 5}]`}:                                          false,
	} {
		patch := w.plan(ccpatch.Request{Edits: []ccpatch.Edit{edit}}, ccpatch.ActionUpdate).Patch.Document()
		if strings.Contains(patch, "rotation/night") != stay {
			t.Errorf("setting %s: got %s", edit.Path, patch)
		}
	}
}
