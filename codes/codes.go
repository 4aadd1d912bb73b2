// Package codes lists the code of every finding that cc-patch reports.
//
// Codes are stable, so a program can compare a finding's Code with them. The words of a
// finding's message may change between releases. docs/reference/findings.md gives each code's severity.
package codes

// The planner reports these. An error among them blocks the plan or forces a replacement.
const (
	// CreateOnly means that only a replacement can make the change.
	CreateOnly = "create-only"
	// CannotChange means that the handler refuses any change of the value, although the schema does not call it create-only.
	CannotChange = "cannot-change"
	// Conditional means that the property can be updated only in some cases.
	Conditional = "conditionally-create-only"
	// CreateOnlyDiffers means that a create-only value is declared as before, and AWS returns another.
	CreateOnlyDiffers = "create-only-differs"
	// CreateOnlyUnread means that a value can be neither read nor changed.
	CreateOnlyUnread = "create-only-unreadable"
	// Default means that a create-only value is declared with its default.
	Default = "default-value"
	// Unproven means that a difference may be only one of spelling or order, and that this could not be told.
	Unproven = "unproven"
	// ServiceManaged means that AWS changes the value by itself, such as by scaling.
	ServiceManaged = "service-managed"
	// SharedItems means that a list keeps undeclared items, which other resources may have added.
	SharedItems = "shared-items"
	// UndeclaredEntry means that a declared map has an entry that is not declared.
	UndeclaredEntry = "undeclared-entry"
	// Effect names what the update does besides changing values, such as resetting a password.
	Effect = "effect"
	// MayDestroy means that sending a value destroys data, and that it is not known whether the user changed it.
	MayDestroy = "may-destroy"
	// ChangeIgnored means that the update handler ignores the changed property.
	ChangeIgnored = "change-ignored"
	// GuessedPolicy means that no rule covers a write-only value, so whether to send it is a guess.
	GuessedPolicy = "guessed-policy"
	// Caution is a known risk of changing a property.
	Caution = "caution"
	// SeparateUpdates means that AWS does not accept two of the changes in one update.
	SeparateUpdates = "separate-updates"
	// Pending means that AWS has accepted a change and will make it later.
	Pending = "pending"
	// ReadOnlyIgnored means that a read-only value is declared, and is ignored.
	ReadOnlyIgnored = "read-only-ignored"
	// Kept means that an undeclared part of a write-only value stays as it is.
	Kept = "kept"
	// ItemNotFound means that a list item with no key, which was changed or removed, is not in the resource as it was declared.
	ItemNotFound = "item-not-found"
	// CarriedOver means that a changed list item with no key keeps values that were never declared.
	CarriedOver = "carried-over"
	// NotRemovable means that the service keeps a value although it is removed from the declaration.
	NotRemovable = "not-removable"
	// NotSent means that a write-only value that cannot be read is left out of the update.
	NotSent = "not-sent"
	// WouldLose means that the update could reset a value that cannot be read.
	WouldLose = "would-lose"
	// Lossy means that the service has a setting that the schema or the SDK cannot hold.
	Lossy = "lossy-setting"
	// RequiredWriteOnly means that the update must send a value that cannot be read.
	RequiredWriteOnly = "required-write-only"
	// RequiredCreateOnly means that a property is required, write-only and create-only, so no patch can pass.
	RequiredCreateOnly = "required-create-only"
	// Invalid means that the patch breaks the schema.
	Invalid = "invalid"
	// MaybeInvalid means that the patch breaks a pattern or format that AWS may read differently.
	MaybeInvalid = "maybe-invalid"
	// LiveInvalid means that the resource already breaks its schema.
	LiveInvalid = "live-invalid"
	// NotValidated means that a part of the schema is not valid JSON Schema.
	NotValidated = "not-validated"
	// Forbidden means that the service cannot take the value.
	Forbidden = "forbidden"
	// PatchTooLarge means that the patch is longer than Cloud Control allows.
	PatchTooLarge = "patch-too-large"
	// NothingToSend means that no patch can express the change.
	NothingToSend = "nothing-to-send"
	// UnknownValue means that some desired values are not known yet, so there is no patch.
	UnknownValue = "unknown-value"
	// NotApplied means that a value does not read back after the update.
	NotApplied = "not-applied"
	// LeftOut means that a selection does not cover some resources of its type.
	LeftOut = "left-out"
)

// A repair of another tool's patch reports these too.
const (
	// AmbiguousIndex means that an index in the patch could mean another item.
	AmbiguousIndex = "ambiguous-index"
	// IndexMeant says which item an index in the patch was taken to mean.
	IndexMeant = "index-meant"
	// WrongItem means that AWS would apply an index in the patch to another item than the declared one.
	WrongItem = "wrong-item"
	// PriorMismatch means that the patch was not made from the given prior, which is then not used.
	PriorMismatch = "prior-mismatch"
	// Unreadable means that the patch goes inside, tests or copies a value that cannot be read.
	Unreadable = "unreadable"
	// NoSuchPath means that a path of the patch leads nowhere.
	NoSuchPath = "no-such-path"
	// TestFailed means that a test operation of the patch does not hold.
	TestFailed = "test-failed"
	// ReadOnly means that the patch sets a read-only value.
	ReadOnly = "read-only"
	// Dropped means that the patch sends a write-only value without a part that it has now.
	Dropped = "dropped"
	// Omitted means that the patch leaves out a value that the update may then drop.
	Omitted = "omitted"
	// EmptyPatch means that the patch has no operation.
	EmptyPatch = "empty-patch"
	// Exclusive means that the patch keeps two properties of which an update accepts only one.
	Exclusive = "exclusive"
	// NotRead means that a read failed, so write-only values are sent with no comparison.
	NotRead = "not-read"
	// TagsLeft means that a launch template's tags go through Cloud Control, which makes a version.
	TagsLeft = "tags-left-to-handler"
)

// These concern launch templates and their groups.
const (
	// StaysBehind means that a group does not get the new version.
	StaysBehind = "stays-behind"
	// PicksUp means that a group gets the new version through $Latest or $Default.
	PicksUp = "picks-up"
	// Managed means that an AWS service manages the template or the group.
	Managed = "managed"
	// Unchecked means that the groups could not be read, or a setting could not be compared.
	Unchecked = "unchecked"
	// TagsOnly means that only the template's own tags change, so no version is made.
	TagsOnly = "tags-only"
	// TemplateTags means that the template's own tags are malformed.
	TemplateTags = "template-tags"
	// MetadataTags means that a tag key would fail every launch while tags are in the instance metadata.
	MetadataTags = "metadata-tags"
	// WrongVersion means that the latest version is not the expected one.
	WrongVersion = "unexpected-version"
	// MissingVersion means that a group would refer to a version that does not exist.
	MissingVersion = "missing-version"
	// ForeignVersion means that someone else made the version.
	ForeignVersion = "foreign-version"
	// NoHandler means that a change needs package launchtemplate, which the program has not registered.
	NoHandler = "no-handler"
	// CarriesChanges means that a group gets other changes with this one, because it is on an older version.
	CarriesChanges = "carries-changes"
	// ImageOverridden means that a group's override has its own ImageId, which wins over the template's.
	ImageOverridden = "image-overridden"
	// NoGroupReached means that groups were to move or be refreshed, and none of the template's would be.
	NoGroupReached = "no-group-reached"
	// NotRolledBack means that a rollback would leave a group on the version that it undoes.
	NotRolledBack = "not-rolled-back"
	// RefreshStalls means that a group has instances that an instance refresh waits for.
	RefreshStalls = "refresh-stalls"
	// RemovedByIndex means that an item is removed by its index with nobody to look at the plan, and a rerun would remove another.
	RemovedByIndex = "removed-by-index"
	// VersionsSkipped means that the new version builds on an older one, and lacks what later ones changed.
	VersionsSkipped = "versions-skipped"
	// RollbackUnnamed means that nothing says which change a rollback is to undo, and nobody is to look at the plan.
	RollbackUnnamed = "rollback-unnamed"
	// ChangedSince means that a value which a rollback would revert has been changed again.
	ChangedSince = "changed-since"
	// InStack means that a CloudFormation stack holds the resource, and does not know of the change.
	InStack = "in-stack"
	// UnusableImage means that a template's image does not exist, or does not suit an instance type that would launch it.
	UnusableImage = "unusable-image"
)

// The check of a Terraform plan reports these too.
const (
	// PatchFails means that Cloud Control refuses the request that the provider will send.
	PatchFails = "patch-fails"
	// ImportWipes means that the update after an import drops values that the plan does not show.
	ImportWipes = "import-wipes"
	// GroupLags means that a group is left one launch template version behind.
	GroupLags = "group-lags"
	// OutsideChange means that a launch template holds a change that the plan does not show.
	OutsideChange = "outside-change"
	// RemovalIgnored means that awscc keeps a value that is gone from the configuration.
	RemovalIgnored = "removal-ignored"
	// ConfigurationReplaced means that a launch configuration is replaced.
	ConfigurationReplaced = "configuration-replaced"
	// DefaultsReplace means that only values declared with their defaults force a replacement.
	DefaultsReplace = "defaults-force-replacement"
	// ConfigurationInUse means that a launch configuration is deleted while a group uses it.
	ConfigurationInUse = "configuration-in-use"
	// MetadataIgnored means that the provider may not send the metadata options.
	MetadataIgnored = "metadata-options-ignored"
	// DefaultVersion means that setting the default version may fail.
	DefaultVersion = "default-version-fails"
	// Incomplete means that the Terraform plan is incomplete.
	Incomplete = "incomplete-plan"
	// SentAgain means that the provider sends an unchanged write-only value, and the service acts on it.
	SentAgain = "sent-again"
	// ExecRefuses means that cc-patch exec would refuse the provider's patch, since no repair of it is safe.
	ExecRefuses = "exec-refuses"
	// NotChecked means that something could not be checked.
	NotChecked = "not-checked"
)

// The explanation of an error message or a log reports these too.
const (
	// TokenConflict means that the client token was used before, for another request.
	TokenConflict = "token-conflict"
	// Busy means that another operation is running on the resource.
	Busy = "busy"
	// PassRole means that the caller may not pass an IAM role, or launch from a template, as the update needs.
	PassRole = "pass-role"
	// CannotLaunch means that Auto Scaling cannot launch an instance from the template version.
	CannotLaunch = "cannot-launch"
)

// These concern the values that an edit writes.
const (
	// NotReached means that an edit changed nothing, or passed over an item.
	NotReached = "not-reached"
	// BrokenTemplate means that no instance could be launched from the template's new data.
	BrokenTemplate = "broken-template"
	// UnlistedValue means that a value of a launch template is not among those that the AWS SDK lists.
	UnlistedValue = "unlisted-value"
)
