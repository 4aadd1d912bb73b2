// Package codes lists the code of every finding that cc-patch reports.
//
// Codes are stable, so a program can compare a finding's Code with them. The words of a
// finding's message may change between releases.
package codes

// make golden writes docs/reference/findings.md from the comments of this package, so they speak to a user.
// The first paragraph above a group is its heading on that page, and groups with one heading are joined.

// The change cannot be made.
const (
	// CreateOnly means that the property can be set only when the resource is created. Replace the resource, or declare the
	// value that it has.
	// Severity: error.
	CreateOnly = "create-only"
	// CannotChange means that AWS refuses to change this property, or to lower it, although the schema does not call it
	// create-only. Declare the value that the resource has, or create a new resource and move to it.
	// Severity: error.
	CannotChange = "cannot-change"
	// Invalid means that the patch breaks the schema, for example with a number that is too large. Correct the value.
	// Severity: error.
	Invalid = "invalid"
	// Forbidden means that the schema allows the value but the service refuses it, as it does a change to an `aws:` tag. The
	// message says what it accepts.
	// Severity: error, warning.
	Forbidden = "forbidden"
	// RequiredWriteOnly means that the update must send a value that cannot be read, as a function's new `Code.S3Key` needs
	// `Code.S3Bucket`. Declare that value too.
	// Severity: error.
	RequiredWriteOnly = "required-write-only"
	// RequiredCreateOnly means that a property is required, write-only and create-only all at once, so Cloud Control refuses
	// every patch. Make the change through the service's own API.
	// Severity: error.
	RequiredCreateOnly = "required-create-only"
	// SeparateUpdates means that AWS takes these changes only one at a time, such as two new DynamoDB indexes. Make them in
	// the order that the fix gives.
	// Severity: error.
	SeparateUpdates = "separate-updates"
	// PatchTooLarge means that the patch is longer than Cloud Control's limit of 262,144 characters. Make the change in
	// smaller steps, or through the service's own API.
	// Severity: error.
	PatchTooLarge = "patch-too-large"
	// NothingToSend means that the only change is to leave a write-only value out, and a patch cannot say that alone. Make
	// it together with another change.
	// Severity: error.
	NothingToSend = "nothing-to-send"
)

// Something could be lost.
//
// `--allow-loss PATH` turns each of the first three into a warning, and lets the update go ahead.
const (
	// WouldLose means that a write-only value cannot be read, and an update without it could reset it. Declare the whole
	// value, give `--prior`, or give `--unset PATH` if the resource has none.
	// Severity: error.
	WouldLose = "would-lose"
	// Lossy means that the resource has a setting that the schema or the AWS SDK has no property for, so an update would
	// drop it. Make the change through the service's own API.
	// Severity: error.
	Lossy = "lossy-setting"
	// MayDestroy means that sending the value destroys data, as a snapshot's name does by restoring it, and nothing shows
	// whether you changed it. Give `--prior`, or name the value with `--set` if you mean to send it.
	// Severity: error.
	MayDestroy = "may-destroy"
	// NotRead means that a read of write-only values or of a KMS alias failed or was denied, so a change that someone else
	// made cannot be seen. Allow the IAM action that the fix names, or try again.
	// Severity: warning.
	NotRead = "not-read"
	// NotSent means that a write-only value is left out of the update, because it cannot be read or because AWS may refuse
	// it a second time. Declare it if the resource has one, or name it with `--set` if you have changed it.
	// Severity: warning, info.
	NotSent = "not-sent"
)

// What the update will do.
const (
	// Effect means that the update does more than change values: it resets a password, say, or deploys the code again. Where
	// an option avoids that, the fix names it, such as `--set ApplyImmediately=false`.
	// Severity: warning, info.
	Effect = "effect"
	// Caution means that changing this property has a known risk. Read the message before you go on.
	// Severity: warning.
	Caution = "caution"
	// ChangeIgnored means that the handler ignores this property, so changing it does nothing.
	// Severity: warning.
	ChangeIgnored = "change-ignored"
	// NotRemovable means that you removed a value, but the service keeps it. Declare the value that you want in its place.
	// Severity: warning, info.
	NotRemovable = "not-removable"
	// Conditional means that AWS can change this property only in some cases, and in the others the update fails. Look the
	// property up in AWS's documentation.
	// Severity: warning.
	Conditional = "conditionally-create-only"
	// GuessedPolicy means that no rule says what the handler does with this write-only value, so cc-patch guessed from its
	// name and description whether to send it. If the guess is wrong, give a rule with `--rules`.
	// Severity: warning, info.
	GuessedPolicy = "guessed-policy"
	// MaybeInvalid means that the value breaks a pattern or a format that AWS may read differently, or a policy is left with
	// no statement, action or resource. Check the value, because AWS may refuse it.
	// Severity: warning.
	MaybeInvalid = "maybe-invalid"
	// LiveInvalid means that the resource already breaks its schema, so AWS may refuse any update. If it does, correct that
	// value in the same update.
	// Severity: warning, info.
	LiveInvalid = "live-invalid"
	// NotValidated means that a part of the schema is not valid JSON Schema, so the values there were not checked.
	// Severity: warning.
	NotValidated = "not-validated"
	// NotReached means that an edit changed nothing or passed over an item, as when `--remove` matches no item. Compare the
	// path with what `cc-patch get` shows.
	// Severity: warning, info.
	NotReached = "not-reached"
	// UnknownValue means that some declared values are not known yet, as at plan time in Terraform, so there is no patch.
	// Plan again once they are known.
	// Severity: info.
	UnknownValue = "unknown-value"
)

// What stays as it is.
const (
	// Kept means that these parts of a write-only value are not declared, so they stay. `--prune` removes them.
	// Severity: info.
	Kept = "kept"
	// UndeclaredEntry means that a map that you declare has an entry that you do not, such as an added environment variable.
	// It stays unless you give `--prune`.
	// Severity: info.
	UndeclaredEntry = "undeclared-entry"
	// SharedItems means that a list keeps items that you do not declare, because AWS or other resources add to it, as with a
	// security group's rules. To remove one, give `--prior` or name it with `--remove`.
	// Severity: warning, info.
	SharedItems = "shared-items"
	// ItemNotFound means that you changed or removed a list item that has no key, and the resource no longer has it as you
	// had declared it. A similar item stays, since it may be someone else's. If it is yours, remove it with an edit, or
	// refresh the tool's state.
	// Severity: error, warning.
	ItemNotFound = "item-not-found"
	// CarriedOver means that a list item that you changed keeps values that you did not declare in it. Set any that you do
	// not want to `null`.
	// Severity: warning, info.
	CarriedOver = "carried-over"
	// ServiceManaged means that AWS changes this value by itself, as with a group's desired capacity. It stays if you have
	// not changed it. Give `--prior` to show that, or the declared value is sent.
	// Severity: warning, info.
	ServiceManaged = "service-managed"
	// Unproven means that your value and AWS's may be two spellings of one thing, such as a name and an ARN, and cc-patch
	// could not tell. Declare the value as AWS returns it.
	// Severity: warning, info.
	Unproven = "unproven"
	// CreateOnlyDiffers means that you declare a create-only value as you did before, and AWS returns another. The resource
	// is not replaced. Declare the value that it has.
	// Severity: warning.
	CreateOnlyDiffers = "create-only-differs"
	// CreateOnlyUnread means that the value can be neither read nor changed, so it is assumed to be as you declare it. After
	// an import, make sure that it is.
	// Severity: warning, info.
	CreateOnlyUnread = "create-only-unreadable"
	// Default means that you now declare a create-only value, but only with its default, so nothing needs replacing.
	// Severity: info.
	Default = "default-value"
	// ReadOnlyIgnored means that you declare a value that only AWS can set, so yours is ignored. You can take it out of the
	// declaration.
	// Severity: info.
	ReadOnlyIgnored = "read-only-ignored"
)

// After the update.
//
// cc-patch reads the resource again after each update, and compares it with the plan.
const (
	// NotApplied means that AWS reported a success, but the resource does not have the value. Look at the resource, and plan
	// again.
	// Severity: error, warning.
	NotApplied = "not-applied"
	// Pending means that AWS has accepted the change, and will make it in the next maintenance window.
	// Severity: warning.
	Pending = "pending"
	// Unchecked means that something could not be read, and so was not checked: a password that was just sent, say, or a
	// template's groups or image. If a read was denied, allow it. It is an error if a rollback depends on the value.
	// Severity: error, warning, info.
	Unchecked = "unchecked"
)

// Launch templates and their groups.
const (
	// BrokenTemplate means that no instance could launch from the new version, for example because its user data is not
	// base64, a disk has no device name, or it has lost its image. Correct the value.
	// Severity: error, warning.
	BrokenTemplate = "broken-template"
	// UnlistedValue means that the AWS SDK does not list this value for the setting, so it may be a typo. If AWS has added
	// it lately, give `--allow-value VALUE`.
	// Severity: error, warning.
	UnlistedValue = "unlisted-value"
	// UnusableImage means that the image does not exist, is not available, or has another architecture than an instance type
	// that would launch it. Choose another, or skip the check with `--allow-value IMAGE`.
	// Severity: error, warning.
	UnusableImage = "unusable-image"
	// MetadataTags means that the template puts tags in the instance metadata, and a tag key is not allowed there, so every
	// launch would fail. Rename the tag, or disable `InstanceMetadataTags`.
	// Severity: error.
	MetadataTags = "metadata-tags"
	// TemplateTags means that the tags of the template itself are under another resource type than `launch-template`, or
	// have a key twice. Tags for instances belong in `LaunchTemplateData.TagSpecifications`.
	// Severity: error.
	TemplateTags = "template-tags"
	// MissingVersion means that a group would refer to a version that does not exist. `cc-patch versions` lists those that
	// do.
	// Severity: error.
	MissingVersion = "missing-version"
	// WrongVersion means that the latest version is not the one that `--expect-version` gives. Compare the two versions, and
	// then expect the latest.
	// Severity: error.
	WrongVersion = "unexpected-version"
	// Managed means that an AWS service, such as EKS, manages the template or a group that you named. Make the change
	// through that service.
	// Severity: error.
	Managed = "managed"
	// NoGroupReached means that you asked to move or refresh groups, but none would get the version, or one that you named
	// would not. The fix gives the flags that reach them.
	// Severity: error.
	NoGroupReached = "no-group-reached"
	// NoHandler means that a Go program changes a template's own tags or a group's template, and has not called
	// `launchtemplate.Register`. Call it on the client.
	// Severity: error.
	NoHandler = "no-handler"
	// CarriesChanges means that a group runs another version than the one that your change builds on, so it also gets
	// changes that you did not make. It is an error under `--yes`. Review the plan, or name the group with `--follow=NAME`.
	// Severity: error, warning.
	CarriesChanges = "carries-changes"
	// StaysBehind means that these groups do not get the version. The fix gives the flags that reach them.
	// Severity: warning.
	StaysBehind = "stays-behind"
	// VersionsSkipped means that the new version builds on an older one, so it lacks what the later versions changed. Set
	// any of those values that you want to keep.
	// Severity: warning.
	VersionsSkipped = "versions-skipped"
	// ForeignVersion means that someone else made a version after yours, or a group moves to a version that was made outside
	// your configuration. See what it changed with `cc-patch versions`.
	// Severity: error, warning.
	ForeignVersion = "foreign-version"
	// ImageOverridden means that a group's mixed instances policy has an override with its own `ImageId`, which wins over
	// the new image. Change or remove that `ImageId`.
	// Severity: warning.
	ImageOverridden = "image-overridden"
	// RefreshStalls means that an instance refresh would wait an hour for protected or standby instances and then fail, or
	// it asks for `SkipMatching` with a `resolve:ssm:` image, which Auto Scaling refuses. Release the instances, or change
	// the refresh's preferences.
	// Severity: error, warning.
	RefreshStalls = "refresh-stalls"
	// PicksUp means that these groups get the version through `$Latest` or `$Default`, with no update of their own.
	// Severity: info.
	PicksUp = "picks-up"
	// TagsOnly means that only tags change, so they are written through EC2 or the Tagging API. No patch is sent, and a
	// template gets no new version.
	// Severity: info.
	TagsOnly = "tags-only"
)

// Runs and rollbacks.
const (
	// RemovedByIndex means that an edit under `--yes` removes a list item by its index, so a second run would remove the
	// item that takes its place. Name the item by its key or its value.
	// Severity: error.
	RemovedByIndex = "removed-by-index"
	// RollbackUnnamed means that nothing says which change a rollback under `--yes` is to undo. Give a saved plan,
	// `--to VERSION`, `--expect-version`, or a `--where` condition on the bad value.
	// Severity: error.
	RollbackUnnamed = "rollback-unnamed"
	// ChangedSince means that a rollback cannot undo a change, because a later one touched the same value or moved the same
	// group. Set the value that you want with `apply`.
	// Severity: error.
	ChangedSince = "changed-since"
	// NotRolledBack means that a rollback cannot put something back, or leaves it as it is, such as a group, the default
	// version or a value that was never read. The fix says how to reach it.
	// Severity: error, warning.
	NotRolledBack = "not-rolled-back"
	// InStack means that `--where` selected a resource that belongs to a CloudFormation stack, whose next update can undo
	// the change. Make the change in the stack's template too.
	// Severity: warning.
	InStack = "in-stack"
	// LeftOut means that a selection does not cover some resources, such as those that AWS owns, that are in another region,
	// or that were listed and then not found. If it is a warning, the answer may be incomplete.
	// Severity: warning, info.
	LeftOut = "left-out"
)

// Repairing another tool's patch.
//
// `exec`, `explain` and the middleware report these. Whatever blocks a plan refuses a repair too.
const (
	// AmbiguousIndex means that the patch picks a list item by its index, and the tool may have meant another item. Apply a
	// saved plan, or give the tool's state with `--state`.
	// Severity: error.
	AmbiguousIndex = "ambiguous-index"
	// IndexMeant means that an index in the patch was taken to mean the item that the message names. Check that it is the
	// one that you changed.
	// Severity: info.
	IndexMeant = "index-meant"
	// PriorMismatch means that the patch was not made from the prior declaration, so it is repaired without one. Check that
	// the state is current.
	// Severity: warning.
	PriorMismatch = "prior-mismatch"
	// Unreadable means that the patch edits a part of, tests or copies a value that cannot be read, or copies a secret to a
	// property that is not kept secret. Send the whole value with one `add` operation.
	// Severity: error.
	Unreadable = "unreadable"
	// NoSuchPath means that the resource has nothing at a path of the patch. Check the path against the resource, which may
	// have changed since the patch was made.
	// Severity: error.
	NoSuchPath = "no-such-path"
	// TestFailed means that a `test` operation does not hold. Read the resource again, and make a new patch.
	// Severity: error.
	TestFailed = "test-failed"
	// ReadOnly means that the patch sets a read-only value. Take that operation out.
	// Severity: error.
	ReadOnly = "read-only"
	// Dropped means that the patch replaces a write-only value, and so removes a setting that the value has now. Declare the
	// setting, or accept its loss with `--allow-loss PATH`.
	// Severity: error, warning.
	Dropped = "dropped"
	// TagsLeft means that a template's own tags go through Cloud Control, which makes a version for them. That happens when
	// the update names a role.
	// Severity: info.
	TagsLeft = "tags-left-to-handler"
)

// Faults in a patch.
//
// `explain` and `check` report these about a patch as the tool sends it. The fix says whether running the tool under
// `cc-patch exec` cures the fault.
const (
	// PatchFails means that Cloud Control refuses the request, for example because the patch reaches inside a write-only
	// value. It is a warning if AWS's answer is not known.
	// Severity: error, warning.
	PatchFails = "patch-fails"
	// WrongItem means that the patch picks a list item by its index, and AWS holds another item there. Changing your first
	// tag would change some other tag.
	// Severity: error, warning.
	WrongItem = "wrong-item"
	// SentAgain means that the patch repeats an unchanged write-only value, and the service acts on it. It is an error in
	// `check` if that destroys data, as restoring a snapshot does.
	// Severity: error, warning, info.
	SentAgain = "sent-again"
	// Omitted means that the patch leaves out a write-only value that is set, or one of AWS's own `aws:` tags. The update
	// may remove the value, or fail.
	// Severity: warning.
	Omitted = "omitted"
	// Exclusive means that the patch keeps two properties of which an update accepts only one, such as a template's ID and
	// its name in a group.
	// Severity: warning.
	Exclusive = "exclusive"
	// EmptyPatch means that the patch is `[]`, as when only the formatting of `desired_state` changes. Users report that
	// such a request stays `PENDING`.
	// Severity: warning.
	EmptyPatch = "empty-patch"
	// ExecRefuses means that no repair of the patch is safe, so `cc-patch exec` would refuse the update. The message gives
	// the reason, and the fix says what to change.
	// Severity: warning.
	ExecRefuses = "exec-refuses"
)

// Checking a Terraform plan.
//
// `check` reports these about the configuration and the plan. Its paths use the names in your configuration.
const (
	// ImportWipes means that an import could not read the write-only values, so awscc's first update drops those that you
	// did not declare. Start from the configuration that `cc-patch get -o hcl` prints.
	// Severity: error, warning.
	ImportWipes = "import-wipes"
	// GroupLags means that a group takes its template's latest version number, but the plan holds the old number, so the
	// group stays one version behind. Take the number from a data source that has `depends_on` the template.
	// Severity: warning.
	GroupLags = "group-lags"
	// OutsideChange means that a template was changed outside Terraform, and the update undoes or keeps that change without
	// showing it. Declare what you want to keep, and plan again.
	// Severity: warning.
	OutsideChange = "outside-change"
	// RemovalIgnored means that you removed a value from the configuration, but the resource will keep it. Either awscc goes
	// on sending a write-only value from its state, or the handler ignores the removal. Declare the value that you want.
	// Severity: warning.
	RemovalIgnored = "removal-ignored"
	// ConfigurationReplaced means that a launch configuration is replaced. If you mean that, refresh the instances of its
	// groups afterwards.
	// Severity: warning.
	ConfigurationReplaced = "configuration-replaced"
	// DefaultsReplace means that a resource is replaced only because the configuration now writes out values that were the
	// defaults anyway. Leave them out, or name them in `ignore_changes`.
	// Severity: warning.
	DefaultsReplace = "defaults-force-replacement"
	// ConfigurationInUse means that a launch configuration is deleted before its replacement is made, while a group still
	// uses it. Set `create_before_destroy`, and let the name be generated.
	// Severity: error.
	ConfigurationInUse = "configuration-in-use"
	// MetadataIgnored means that `metadata_options` has no `http_endpoint`, and old versions of the aws provider then send
	// none of the options. Set `http_endpoint`, or require version 5 or later.
	// Severity: warning.
	MetadataIgnored = "metadata-options-ignored"
	// DefaultVersion means that `default_version` is 0, or only tags change while `update_default_version` is set, which is
	// reported to fail with some versions of the aws provider. Give a version that exists, or change the description too.
	// Severity: error, warning.
	DefaultVersion = "default-version-fails"
	// Incomplete means that Terraform did not finish the plan, or deferred some changes. Make a complete plan, and check
	// that one.
	// Severity: warning.
	Incomplete = "incomplete-plan"
	// NotChecked means that something could not be checked. The message says why.
	// Severity: info.
	NotChecked = "not-checked"
)
