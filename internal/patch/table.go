package patch

import (
	"slices"
	"strconv"
	"strings"

	"github.com/ccpatch/ccpatch/internal/compare"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/schema"
)

// Mode says what the desired document is, and so which table decides.
type Mode uint8

// The modes.
const (
	// Declaring brings the resource to what is declared.
	Declaring Mode = iota
	// OnlyChanges makes the changes from prior to desired, and leaves drift alone.
	OnlyChanges
	// Repairing takes desired for an order: prior is the resource itself, and even another spelling is sent.
	Repairing
)

// outcome is what happens to one declared or removed value.
type outcome uint8

const (
	leave outcome = iota
	// send writes the declared value, or removes the value.
	send
	// Each of these comes with a finding that says why.
	leaveUnproven
	leaveImmutable
	leaveMoved
	sendOverMoved
)

// row gives the outcome for each verdict.
type row struct{ same, unproven, different outcome }

// table gives a row for each thing that the user can have done. Edited also stands for removed and typed.
type table struct{ asBefore, stated, added, edited row }

// The tables are those of docs/developers/planner.md.
var (
	// sendUnlessSame is the row for what the user has just changed.
	sendUnlessSame = row{leave, send, send}
	sendAlways     = row{send, send, send}

	modeTables = [...]table{
		Declaring:   {asBefore: row{leave, leaveUnproven, send}, stated: sendUnlessSame, added: sendUnlessSame, edited: sendUnlessSame},
		OnlyChanges: {asBefore: row{leave, leave, leave}, stated: sendUnlessSame, added: sendUnlessSame, edited: sendUnlessSame},
		Repairing:   {asBefore: row{leave, leaveUnproven, send}, stated: sendAlways, added: sendAlways, edited: sendAlways},
	}

	// immutableTable is for a value that no update can change. It cannot have drifted, and a needless replacement does great harm.
	immutableTable = table{
		asBefore: row{leave, leaveUnproven, leaveImmutable}, stated: row{leave, leaveUnproven, send},
		added: row{leave, leaveUnproven, send}, edited: sendUnlessSame,
	}
	// movingTable is for a value that the service moves both ways, as by scaling.
	movingTable = table{asBefore: row{leave, leaveUnproven, leaveMoved}, stated: row{leave, send, sendOverMoved}, added: sendUnlessSame, edited: sendUnlessSame}
	// risenTable is for a value that the service only ever raises, and that is higher than declared.
	risenTable = table{asBefore: row{leave, leaveUnproven, leaveMoved}, stated: row{leave, send, leaveMoved}, added: sendUnlessSame, edited: sendUnlessSame}
)

// immutable are the traits of a value that no update can change.
const immutable = schema.CreateOnly | schema.Fixed

// outcomeAt looks a place up in its table.
func (f *facts) outcomeAt(p *compare.Place) outcome {
	if p.Reason == compare.Equal || p.Reason == compare.Empty || p.Reason == compare.OtherSpelling {
		return leave
	}
	intent := p.Intent
	// A name and its ARN are the same wherever the account is known, so not knowing it is no ground for a replacement.
	if p.Reason == compare.UnknownAccount && intent != compare.AsBefore {
		intent = compare.Added
	}
	t := f.tableAt(p)
	var r row
	switch intent {
	case compare.AsBefore:
		r = t.asBefore
	case compare.Stated:
		r = t.stated
	case compare.Added:
		r = t.added
	default:
		r = t.edited
	}
	return [...]outcome{compare.Same: r.same, compare.Unproven: r.unproven, compare.Different: r.different}[p.Verdict]
}

func (f *facts) tableAt(p *compare.Place) *table {
	mode, moves := f.modeAt(p.Node), p.Node.Rule(schema.KindMoves)
	switch {
	case mode == OnlyChanges && p.Intent == compare.AsBefore:
	case p.Node.Is(immutable):
		return &immutableTable
	case mode == Repairing || moves == nil || !p.Current.IsSet() || !p.Desired.IsSet():
	case !moves.OnlyUp:
		return &movingTable
	case hasOnlyRisen(p):
		return &risenTable
	}
	return &modeTables[mode]
}

// modeAt returns the mode that holds at a place. Write-only values are brought to what is declared
// even with OnlyChanges, and a repair does not send another spelling of one that acts when it is sent.
func (f *facts) modeAt(n *schema.Node) Mode {
	if f.Mode == OnlyChanges && n.Is(schema.WriteOnly) || f.Mode == Repairing && n.Is(schema.SentIfChanged) {
		return Declaring
	}
	return f.Mode
}

// hasOnlyRisen reports whether every value that differs at or under a place is higher than declared.
func hasOnlyRisen(p *compare.Place) bool {
	if p.Reason != compare.ByParts {
		return p.Verdict != compare.Different || isHigher(p.Current, p.Desired)
	}
	return !slices.ContainsFunc(p.Parts, func(part *compare.Place) bool { return !hasOnlyRisen(part) })
}

// isHigher reports whether a is a greater number, or a later version, than b. Runs of digits are compared in turn.
func isHigher(a, b document.Value) bool {
	numbers := func(value document.Value) (parsed []int) {
		for digits := range strings.FieldsFuncSeq(value.Text(), func(r rune) bool { return r < '0' || r > '9' }) {
			number, _ := strconv.Atoi(digits)
			parsed = append(parsed, number)
		}
		return parsed
	}
	first, second := numbers(a), numbers(b)
	return len(second) > 0 && slices.Compare(first, second) > 0
}
