package compare

// Verdict says whether the resource has what is declared. A worse verdict is greater.
type Verdict uint8

// The verdicts.
const (
	// Same needs a reason that holds at the place.
	Same Verdict = iota
	// Unproven is for what cannot be told from the documents at hand.
	Unproven
	// Different is the default.
	Different
)

// Reason is why a place has its verdict.
type Reason uint8

// The reasons. The table below gives the verdict that each leads to.
const (
	NoReason Reason = iota
	// ByParts is for a container that is compared member by member, or item by item.
	ByParts

	// Equal values are one JSON value, once they have the schema's type.
	Equal
	// Empty is for an empty list or map, or a removal, where the resource has nothing.
	Empty
	// Default is for a default against no value.
	Default
	// Respelt is for two spellings of one value, by a rule, the schema or the definition of a format.
	Respelt
	// OtherSpelling is for a removed member whose value is now declared under another of its names.
	OtherSpelling
	// Skipped is for a value that is ignored or read-only.
	Skipped

	LeftOut
	Blurred
	Extended

	Unreadable
	Alias
	NameOrARN
	UnknownAccount
	LowerCase
	Principal
	Quotes
	Reordered
)

// reasons gives the verdict for each reason. Some differences are what the service makes of a value that it was
// given: they prove nothing about a new value, but are no difference once the value has been applied.
var reasons = [...]struct {
	ifNew, onceApplied Verdict
	doubt, fix         string
}{
	NoReason: {ifNew: Different, onceApplied: Different},

	LeftOut:  {Unproven, Same, "The declared value is empty or false, and AWS returns none, as it often does for such values.", ""},
	Blurred:  {Unproven, Same, "AWS returns this value in a form that it also gives to other values.", ""},
	Extended: {Unproven, Same, "AWS returns this JSON document with more members than are declared, and is known to add some.", ""},

	Unreadable: {Unproven, Unproven, "This value is write-only or is not returned, and could not be read.", ""},
	Alias: {
		Unproven, Unproven, "One of the declared value and the resource's is a KMS alias, and the other is a key.",
		"Plan with permission to call kms:DescribeKey and kms:ListAliases, which settle it.",
	},
	NameOrARN: {
		Unproven, Unproven, "One of the declared value and the resource's is a name, and the other is an ARN with that name. No rule says what kind of resource a name stands for here.",
		"Declare the value as AWS returns it, or add a rule of kind names.",
	},
	UnknownAccount: {Unproven, Unproven, "One of the declared value and the resource's is a name, and the other is an ARN with that name. The resource's own account is not known.", ""},
	LowerCase:      {Unproven, Unproven, "AWS returns this create-only value in lower case, and there is no prior declaration.", "If you are renaming the resource, replace it."},
	Principal: {
		Unproven, Unproven, "AWS returns a principal of this policy under an ID or a name of its own.",
		"If the role or user was deleted and created again, set the policy in an edit.",
	},
	Quotes: {Unproven, Unproven, "AWS returns this JSON document with quotes around other numbers or booleans than the declaration has.", ""},
	Reordered: {
		Unproven, Unproven, "AWS returns this list in another order than the declared one, and the schema does not say whether the order matters.",
		"A rule of kind ordered or unordered settles it.",
	},
}

// OnceApplied returns the verdict for a value that the service is known to have been given.
func (r Reason) OnceApplied() Verdict { return reasons[r].onceApplied }

// Doubt says, for people, why a value is unproven, and what would settle it.
func (r Reason) Doubt() (doubt, fix string) { return reasons[r].doubt, reasons[r].fix }

// judge records a reason, and the verdict that it leads to.
func (p *Place) judge(reason Reason) {
	p.Reason, p.Verdict = reason, reasons[reason].ifNew
	if p.Intent == AsBefore {
		p.Verdict = reason.OnceApplied()
	}
}
