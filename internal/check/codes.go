package check

import "github.com/ccpatch/ccpatch/codes"

// Rule is a kind of finding.
type Rule struct{ Code, Summary string }

// Rules returns every kind of finding.
func Rules() []Rule {
	return []Rule{
		{codes.PatchFails, "Cloud Control refuses the request that the provider will send"},
		{codes.EmptyPatch, "The provider will send an empty patch"},
		{codes.Omitted, "The patch leaves out a value that the update may then drop"},
		{codes.Exclusive, "The patch keeps two properties of which an update accepts only one"},
		{codes.WrongItem, "The patch uses a list index at which AWS holds another item"},
		{codes.Dropped, "The patch removes a setting that was never declared"},
		{codes.SentAgain, "The provider sends an unchanged write-only value again, and the service acts on it"},
		{codes.Effect, "The update does more than change values"},
		{codes.ExecRefuses, "cc-patch exec would refuse the update"},
		{codes.Forbidden, "The service cannot take a value"},
		{codes.BrokenTemplate, "No instance could be launched from the template"},
		{codes.ImportWipes, "The update after an import drops values that the plan does not show"},
		{codes.GroupLags, "A group is left one launch template version behind"},
		{codes.ForeignVersion, "A group is moved to a version made outside the configuration"},
		{codes.OutsideChange, "A launch template holds a change that the plan does not show"},
		{codes.RemovalIgnored, "awscc or the service keeps a value that the configuration no longer has"},
		{codes.ConfigurationReplaced, "A launch configuration is replaced"},
		{codes.DefaultsReplace, "A resource is replaced only because default values are written out"},
		{codes.ConfigurationInUse, "A launch configuration is deleted while a group uses it"},
		{codes.MetadataIgnored, "The provider may not send the metadata options"},
		{codes.DefaultVersion, "Setting the default version may fail"},
		{codes.Incomplete, "The plan is incomplete"},
		{codes.NotChecked, "Something could not be checked"},
	}
}
