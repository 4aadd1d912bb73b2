package check

import (
	"github.com/ccpatch/ccpatch/internal/patch"
	"github.com/ccpatch/ccpatch/internal/repair"
)

// The codes of the findings. They are a contract: docs/check.md lists them.
const (
	CodePatchFails            = "patch-fails"
	CodeEmptyPatch            = repair.CodeEmptyPatch
	CodeOmitted               = repair.CodeOmitted
	CodeExclusive             = repair.CodeExclusive
	CodeForbidden             = patch.CodeForbidden
	CodeImportWipes           = "import-wipes"
	CodeGroupLags             = "group-lags"
	CodeForeignVersion        = "foreign-version"
	CodeOutsideChange         = "outside-change"
	CodeRemovalIgnored        = "removal-ignored"
	CodeConfigurationReplaced = "configuration-replaced"
	CodeDefaultsReplace       = "defaults-force-replacement"
	CodeConfigurationInUse    = "configuration-in-use"
	CodeMetadataIgnored       = "metadata-options-ignored"
	CodeDefaultVersion        = "default-version-fails"
	CodeIncomplete            = "incomplete-plan"
	CodeNotChecked            = "not-checked"
)

// Rule is a kind of finding.
type Rule struct{ Code, Summary string }

// Rules returns every kind of finding.
func Rules() []Rule {
	return []Rule{
		{CodePatchFails, "Cloud Control refuses the request that the provider will send"},
		{CodeEmptyPatch, "The provider will send an empty patch"},
		{CodeOmitted, "The patch leaves out a value that the update may then drop"},
		{CodeExclusive, "The update keeps both of two members of which it takes one"},
		{CodeForbidden, "The service cannot take a value"},
		{CodeImportWipes, "The update after an import drops values that the plan does not show"},
		{CodeGroupLags, "A group is left one launch template version behind"},
		{CodeForeignVersion, "A group is moved to a version made outside the configuration"},
		{CodeOutsideChange, "A launch template holds a change that the plan does not show"},
		{CodeRemovalIgnored, "awscc keeps a value that the configuration no longer has"},
		{CodeConfigurationReplaced, "A launch configuration is replaced"},
		{CodeDefaultsReplace, "Only spelt-out defaults force a replacement"},
		{CodeConfigurationInUse, "A launch configuration is deleted while a group uses it"},
		{CodeMetadataIgnored, "The provider may not send the metadata options"},
		{CodeDefaultVersion, "Setting the default version may fail"},
		{CodeIncomplete, "The plan is incomplete"},
		{CodeNotChecked, "Something could not be checked"},
	}
}
