package schema

// Trait is a set of facts about a place in a model, from the schema or from rules.
type Trait uint64

// These traits pass from a value to everything inside it.
const (
	WriteOnly Trait = 1 << iota
	CreateOnly
	ReadOnly
	ConditionallyCreateOnly
	// Secret values are masked.
	Secret
	// Harmless values are shown although they are write-only.
	Harmless
	// Directive values steer one call and are no part of the resource's state.
	Directive
	// Verbatim values read back exactly as written, so no difference is the service's doing.
	Verbatim
	// Caseless strings mean the same in any letter case.
	Caseless
	// Updatable values can always be updated, although the schema calls them conditionally create-only, or an earlier rule calls them fixed.
	Updatable
	// KeptIfOmitted values survive an update that leaves them out.
	KeptIfOmitted
	// FreeText values are the user's own words or map entries, which no service respells.
	FreeText
	// Template values are CloudFormation templates, in which Ref and the like belong.
	Template
	// Fixed values cannot be changed by an update, although the schema does not call them create-only.
	Fixed

	inherited = 1<<iota - 1
)

// These traits hold for one place only.
const (
	// HarmfulToOmit values do harm when an update leaves them out.
	HarmfulToOmit Trait = (inherited + 1) << iota
	// OutermostWriteOnly marks the write-only values that lie inside no other.
	OutermostWriteOnly
	// Entry marks a member whose key the user chose.
	Entry
	// SentIfChanged values are left out of an update that does not change them.
	SentIfChanged
	// Unread values are left out of reads although they are not write-only.
	Unread
	// Unordered lists mean the same in any order.
	Unordered
	// Ordered lists are known to mean something else in another order.
	Ordered
	// Unique lists hold each item once.
	Unique
	// Additive lists, maps and documents gain parts that the user did not declare, and that stay.
	Additive
	// Shared lists are Additive because other resources put items in them.
	Shared
	// Tags are a list or map of the resource's own tags, among which AWS keeps some of its own.
	Tags
	// VersionPrefix strings are met by any version that goes on from them: 8.0 by 8.0.45.
	VersionPrefix
	// BlankIsUnset values are unset by an empty string, which the service does not keep.
	BlankIsUnset
	// JSONText values are sent as a string although the schema also takes an object.
	JSONText
	// Whole values are JSON documents, compared and written as one piece.
	Whole
	// YAML documents may be declared in YAML, and read back as JSON.
	YAML
	// Base64 strings are text in base64.
	Base64
	// Resets marks a value whose removal the handler ignores or refuses.
	Resets
	// ResetsItems marks a list of attributes in which the handler keeps an item that is left out.
	ResetsItems
	// Deferred values change only later, such as in a maintenance window.
	Deferred
	// Removable values are removed as they are, and their default is not written in their place.
	Removable
	// Expendable values do not stop an update when reading them fails, since it destroys nothing by leaving them out.
	Expendable
)

// opposites maps a trait to those that a rule giving it takes away.
var opposites = map[Trait]Trait{
	Secret: Harmless, Harmless: Secret,
	Ordered: Unordered, Unordered: Ordered,
	Updatable: Fixed, Fixed: Updatable,
}
