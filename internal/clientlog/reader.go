package clientlog

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// name is one of the ways in which a log points to an update. Only one kind of field is set.
type name struct {
	call, request        string
	typeName, identifier string
	address              string
}

// reader gives each reply to the entry that it belongs to. Replies must come in the order of the log.
type reader struct {
	// entries starts with the updates, of which the first sent precede the reply in hand.
	entries       []*Entry
	updates, sent int
	// latest holds the entry that each name last pointed to.
	latest map[name]*Entry
	// byErrors holds the entries that have had each set of errors.
	byErrors map[string][]*Entry
}

// names returns the ways in which a reply points to its update, the surest first.
func (p *reply) names() []name {
	all := []name{{call: p.call}}
	if p.identifier != "" {
		all = append(all, name{typeName: p.typeName, identifier: p.identifier})
	}
	if p.requestID != "" {
		// A mock server may give every reply one id, so the errors must agree too.
		all = append(all, name{request: p.requestID + p.errorsKey()})
	}
	return slices.DeleteFunc(append(all, name{address: p.address}), func(n name) bool { return n == name{} })
}

func (r *reader) add(p reply) {
	if p.outcome == NotShown {
		return
	}
	for ; r.sent < p.sent; r.sent++ {
		update := r.entries[r.sent]
		call, _ := captured(callID, update.Record)
		r.remember(update, &reply{call: call, typeName: update.TypeName, identifier: update.Identifier})
	}
	owners := r.owners(&p)
	switch {
	case len(owners) > 1:
		// The reply repeats an error that each of these has already.
		return
	case len(owners) == 0 && p.outcome == Succeeded:
		return
	case len(owners) == 0:
		owners = []*Entry{{Request: Request{Line: p.line}}}
		r.entries = append(r.entries, owners[0])
	}
	entry := owners[0]
	r.remember(entry, &p)
	entry.Outcome, entry.Address = p.outcome, cmp.Or(entry.Address, p.address)
	entry.TypeName, entry.Identifier = cmp.Or(entry.TypeName, p.typeName), cmp.Or(entry.Identifier, p.identifier)
	if p.outcome == Succeeded {
		// Whatever went wrong before, a retry got past it.
		entry.known, entry.message = nil, ""
		return
	}
	// The first record of an error may be the reply alone, and a later one the tool's own report with the code.
	if len(entry.message) < longestReply {
		entry.message = strings.TrimSpace(entry.message + " " + p.text)
	}
	for _, m := range p.known {
		if !slices.Contains(entry.known, m) {
			entry.known = append(entry.known, m)
		}
	}
	key := p.errorsKey()
	if !slices.Contains(r.byErrors[key], entry) {
		r.byErrors[key] = append(r.byErrors[key], entry)
	}
}

func (r *reader) remember(entry *Entry, p *reply) {
	for _, n := range p.names() {
		r.latest[n] = entry
	}
}

// errorsKey is the same for two copies of one error.
func (p *reply) errorsKey() string {
	if len(p.known) == 0 && p.outcome == Failed {
		if class := classOf(errorClasses, p.text); class != nil {
			return class.code
		}
	}
	return fmt.Sprint(p.known)
}

// owners returns the entry that a reply belongs to, or none if it is the first of its resource.
// It returns several only for a reply that repeats an error of one of them.
func (r *reader) owners(p *reply) []*Entry {
	for _, n := range p.names() {
		if entry := r.latest[n]; entry != nil {
			return []*Entry{entry}
		}
	}
	sent := r.entries[:r.sent]
	// The aws CLI makes one call at a time.
	isFromCLI := len(sent) > 0 && sent[len(sent)-1].isFromCLI()
	answersLastRequest := p.followsRequest || isFromCLI
	if p.identifier == "" && answersLastRequest {
		return sent[len(sent)-1:]
	}
	if p.identifier != "" || p.call != "" || p.outcome == Succeeded {
		return nil
	}
	if repeated := p.fitting(r.byErrors[p.errorsKey()]); len(repeated) > 0 {
		return repeated
	}
	candidates := slices.DeleteFunc(p.fitting(sent), func(e *Entry) bool { return e.Outcome == Succeeded })
	if !ofOneResource(candidates) {
		candidates = slices.DeleteFunc(candidates, func(e *Entry) bool { return !slices.ContainsFunc(p.known, e.patches) })
	}
	if len(candidates) == 0 || !ofOneResource(candidates) {
		return nil
	}
	return candidates[len(candidates)-1:]
}

// fitting returns the entries that nothing in the reply rules out.
func (p *reply) fitting(entries []*Entry) []*Entry {
	differ := func(a, b string) bool { return a != "" && b != "" && !strings.EqualFold(a, b) }
	return slices.DeleteFunc(slices.Clone(entries), func(e *Entry) bool {
		return differ(p.typeName, e.TypeName) || differ(p.address, e.Address)
	})
}

func ofOneResource(entries []*Entry) bool {
	return !slices.ContainsFunc(entries, func(e *Entry) bool {
		return e.TypeName != entries[0].TypeName || e.Identifier != entries[0].Identifier
	})
}

func (e *Entry) isFromCLI() bool { return strings.Contains(e.Record, " - botocore.") }

// patches reports whether the update's patch holds the path that an error names.
func (e *Entry) patches(m mention) bool {
	return m.pointer != "" && strings.Contains(e.PatchDocument, `"`+m.pointer)
}
