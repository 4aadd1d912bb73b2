package codes

// These concern the values that an edit writes.
const (
	// NotReached means that a * in an edit's path passed over an item, or stood for none.
	NotReached = "not-reached"
	// BrokenTemplate means that no instance could be launched from the template's new data.
	BrokenTemplate = "broken-template"
	// UnlistedValue means that a value of a launch template is not among those that the AWS SDK lists.
	UnlistedValue = "unlisted-value"
)
