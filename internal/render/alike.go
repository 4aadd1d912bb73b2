package render

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/words"
)

// Names writes names on as few lines as they fit, up to as many as a person reads.
func (p *Printer) Names(names []string) {
	const width, most = 100, 100
	if len(names) > most && !p.Verbose {
		names = append(slices.Clone(names[:most]), fmt.Sprintf("and %d more", len(names)-most))
	}
	line := " "
	for i, name := range names {
		if i < len(names)-1 {
			name += ","
		}
		if line != " " && len(line)+len(name) >= width {
			p.Line(Plain, "%s", line)
			line = " "
		}
		line += " " + name
	}
	p.Line(Plain, "%s", line)
}

// AlikeChanges writes the changes that several resources share. masked[r] are those of names[r].
// Where the resources have different old values, each of those is followed by the names that have it.
func (p *Printer) AlikeChanges(names []string, unmasked, masked [][]ccpatch.Change) {
	changes, joined := make([][]ccpatch.Change, len(names)), make([][]ccpatch.Change, len(names))
	for r := range changes {
		changes[r] = p.Pick(unmasked[r], masked[r])
		joined[r] = withReplacements(changes[r])
	}
	// An item may take the index of a removed one in only some of the resources.
	if !slices.ContainsFunc(joined, func(own []ccpatch.Change) bool { return !slices.EqualFunc(own, joined[0], writeAlike) }) {
		changes = joined
	}
	if len(changes[0]) > 0 {
		p.Line(Plain, "")
	}
	for i, change := range changes[0] {
		var olds []string
		holders := map[string][]string{}
		for r, name := range names {
			own := changes[r][i]
			if own.Path != changes[0][i].Path {
				change.Path = document.ParsePointer(own.Path).Pattern().String()
			}
			old := oldValue(own)
			if holders[old] == nil {
				olds = append(olds, old)
			}
			holders[old] = append(holders[old], name)
		}
		if len(olds) == 1 {
			p.Changes([]ccpatch.Change{change})
			continue
		}
		slices.SortStableFunc(olds, func(a, b string) int { return cmp.Compare(len(holders[b]), len(holders[a])) })
		p.Changes([]ccpatch.Change{{Path: change.Path, Item: change.Item}})
		p.oldValues(olds, holders)
		if change.After != nil {
			p.Lines(Green, "    + ", readable(change.After))
		}
	}
}

func writeAlike(a, b ccpatch.Change) bool {
	return bytes.Equal(a.After, b.After) && slices.Equal(document.ParsePointer(a.Path).Pattern(), document.ParsePointer(b.Path).Pattern())
}

func oldValue(change ccpatch.Change) string {
	switch {
	case change.Unreadable:
		return "(write-only, and cannot be read)"
	case change.Before == nil:
		return "(not set)"
	}
	return strings.ReplaceAll(string(change.Before), strconv.Quote(ccpatch.Masked), ccpatch.Masked)
}

func (p *Printer) oldValues(olds []string, holders map[string][]string) {
	const most = 10
	for i, old := range olds {
		if i == most && !p.Verbose {
			p.Line(Red, "    - and %s", words.Count(len(olds)-most, "other value"))
			return
		}
		p.Line(Red, "    - %s in %s", old, words.Some(holders[old]))
	}
}
