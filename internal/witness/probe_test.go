package witness

import (
	"slices"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/sample"
	"github.com/ccpatch/ccpatch/internal/schema"
)

const account, region = "111122223333", "us-east-1"

// probe is a request, as three whole models. The resource's still has its write-only values.
type probe struct {
	name                   string
	actual, prior, desired document.Value
	edits                  []ccpatch.Edit
	// hydrated says that the write-only values were read, and denied that reading them failed.
	hydrated, denied bool
	// leaked says that GetResource returned the write-only values, as it does for some types.
	leaked      bool
	onlyChanges bool
}

func (p probe) request(s *ccpatch.Schema) ccpatch.Request {
	request := ccpatch.Request{
		Live: sample.Live(schema.Of(s), p.actual).JSON(), Prior: p.prior.JSON(), Desired: p.desired.JSON(),
		Edits: p.edits, Account: account, Region: region, OnlyChanges: p.onlyChanges,
	}
	if p.hydrated {
		request.Hydration = ccpatch.Hydration{Values: p.actual.JSON(), Known: s.WriteOnly()}
	}
	if p.leaked {
		request.Live = p.actual.JSON()
	}
	if p.denied {
		request.Hydration.Failed = s.WriteOnly()
	}
	return request
}

// probes returns what is worth trying at the site, the most telling first.
func (s *site) probes() []probe {
	var probes []probe
	if ofKind := kindProbes[s.rule.Kind]; ofKind != nil {
		probes = ofKind(s)
	}
	probes = append(probes, s.genericProbes()...)
	variants := slices.Clone(probes)
	add := func(suffix string, vary func(*probe)) {
		for _, p := range probes {
			p.name += suffix
			vary(&p)
			variants = append(variants, p)
		}
	}
	add(",no-prior", func(p *probe) { p.prior = absent })
	add(",only-changes", func(p *probe) { p.onlyChanges = true })
	if len(s.schema.WriteOnly()) > 0 {
		add(",hydrated", func(p *probe) { p.hydrated = true })
		add(",no-prior,denied", func(p *probe) { p.prior, p.denied = absent, true })
		add(",leaked", func(p *probe) { p.leaked = true })
	}
	return variants
}

func (s *site) genericProbes() []probe {
	unchanged := s.probe("unchanged", s.value, s.value, s.value)
	if len(s.path) == 0 {
		return s.beside(unchanged)
	}
	return slices.Concat(
		[]probe{s.change("change", s.other, s.value), s.change("add", absent, s.value), s.change("remove", s.value, absent)},
		s.beside(unchanged, s.probe("undeclared", s.value, absent, absent)),
		[]probe{s.probe("drifted", s.other, s.value, s.value), s.probe("not-read", absent, s.value, s.value)},
	)
}

// probe returns a probe whose models differ only at the site.
func (s *site) probe(name string, actual, prior, desired document.Value) probe {
	return probe{name: name, actual: s.with(actual), prior: s.with(prior), desired: s.with(desired)}
}

// change returns a probe in which the user changes the value at the site.
func (s *site) change(name string, from, to document.Value) probe {
	return s.probe(name, from, from, to)
}

// spellings returns probes in which the resource has one value and the user declares another, as before or anew,
// and one in which the two have changed places.
func (s *site) spellings(name string, read, declared document.Value) []probe {
	return []probe{s.probe(name, read, declared, declared), s.change(name+",edited", read, declared), s.probe(name+",reversed", declared, read, read)}
}

// beside returns each probe with a change of each of the site's neighbours as well.
func (s *site) beside(probes ...probe) (combined []probe) {
	for _, path := range s.neighbours() {
		p := s.Root.At(path)
		// The value that meets the rule's conditions, if it has any, is the new one.
		to := firstOf(s.model.At(path), s.Other(p), s.Value(p))
		from := s.Other(p, to)
		for _, alone := range probes {
			// Putting into the site's model once gives all three the same required members on the way.
			frame := s.Put(s.model, path, to)
			with := func(model, value document.Value) document.Value {
				if len(s.path) == 0 {
					return frame.WithAt(path, value)
				}
				return frame.WithAt(path, value).WithAt(s.path, model.At(s.path))
			}
			combined = append(combined, probe{
				name:   alone.name + "-beside-" + path[len(path)-1],
				actual: with(alone.actual, from), prior: with(alone.prior, from), desired: with(alone.desired, to),
			})
		}
	}
	return combined
}
