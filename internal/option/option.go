// Package option holds the phrases by which findings and errors tell the user to use an option.
//
// The library has several kinds of caller, and knows none of their ways to set an option. So a text never spells one out:
// it is built from a phrase of this package, and package render shows the command line's flag in that phrase's place.
package option

// The options of a rollout, which only a Go program and the command line can set.
const (
	Follow             = "Options.Follow"
	Groups             = "Options.Groups"
	SetDefault         = "Options.SetDefault"
	From               = "Options.From"
	Refresh            = "Options.Refresh"
	RefreshPreferences = "Options.RefreshPreferences"
	RollbackOnFailure  = "Options.RollbackOnFailure"
	Rollback           = "Options.Rollback"
	// ExpectVersion is followed by a space and a number.
	ExpectVersion = "set Options.ExpectVersion to"
)

// What to do about the value at a finding's path.
const (
	Declare      = "Declare it"
	DeclareWhole = "Declare the whole value"
	DeclareOther = "Declare the value that you want"
	// Choose and DeclareAs are for an option that steers an update. DeclareAs is followed by the value, with no space.
	Choose       = "declare it yourself"
	DeclareAs    = "declare it as "
	Edit         = "set it in an edit"
	Unset        = "set it to null"
	UnsetInItem  = "set it to null in the item"
	RemoveEntry  = "set the entry to null"
	UnsetEmpty   = "unset it"
	EncodeFile   = "Encode it"
	AllowLoss    = "allow the loss of this path"
	AllowItsLoss = "Allow its loss"
	// AllowValue is for a value that a finding must not quote, since it could be a secret. AllowImage is followed by a space and the image's id.
	AllowValue = "allow the value"
	AllowImage = "allow the image"
	// SetAfterwards is for a rollback, which itself takes no edit.
	SetAfterwards = "Set the value that you want"
)

// The other options of a request.
const (
	Prior       = "give the prior declaration"
	PriorWith   = "give a prior declaration"
	WithEdit    = "with an edit"
	InEdit      = "in an edit"
	NameToUnset = "name it in an edit"
	NotIgnoring = "without ignoring that value"
	Unattended  = "have a person approve the plan"
)

// The options of a selection.
const (
	Condition = "a condition on the resources"
	// AddCondition is followed by a space and PATH=PATTERN.
	AddCondition = "add the condition"
	BadValue     = "a condition on the bad value"
	Canaries     = "the number of canaries"
)

// What an error starts with when an option's value is at fault. The path or the fault follows after a space.
const (
	BadLoss      = "cannot allow the loss of"
	BadIgnore    = "cannot ignore"
	BadCondition = "cannot select by"
)
