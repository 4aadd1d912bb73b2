package fleet

import (
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/codes"
	"github.com/ccpatch/ccpatch/internal/option"
	"github.com/ccpatch/ccpatch/internal/words"
	"github.com/ccpatch/ccpatch/live"
)

// omission is why a listed resource is not tested against the conditions.
type omission int

const (
	kept omission = iota
	notFound
	inOtherRegion
	ownedByAWS
)

// omissions records the listed resources that were left out. Several goroutines may add at once.
type omissions struct {
	mu          sync.Mutex
	identifiers map[omission][]string
}

func (o *omissions) add(identifier string, why omission) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.identifiers == nil {
		o.identifiers = map[omission][]string{}
	}
	o.identifiers[why] = append(o.identifiers[why], identifier)
}

// reasonToOmit judges the result of a read. A resource that was given by its identifier is always kept.
func (s *selector) reasonToOmit(state *live.State, readErr error) omission {
	switch {
	case len(s.Identifiers) > 0:
		return kept
	case errors.Is(readErr, live.ErrNoResource):
		return notFound
	case s.rule.showsOtherRegion(readErr):
		return inOtherRegion
	case readErr == nil && s.rule.showsAWSOwns(state.Identifier, state.Live):
		return ownedByAWS
	}
	return kept
}

// leftOut returns the sorted identifiers of the listed resources that were not tested, and a finding for each reason.
// A finding is a warning if the selection may lack a resource that it was meant to have. Call it once every read has ended.
func (s *selector) leftOut() (names []string, findings []ccpatch.Finding) {
	report := func(severity ccpatch.Severity, message, fix string) {
		findings = append(findings, ccpatch.Finding{Code: codes.LeftOut, Severity: severity, Message: message, Fix: fix})
	}
	reportEach := func(why omission, severity ccpatch.Severity, which, fix string) {
		if some := slices.Sorted(slices.Values(s.omitted.identifiers[why])); len(some) > 0 {
			names = append(names, some...)
			report(severity, fmt.Sprintf("This leaves out %s %s: %s.", words.Count(len(some), "resource"), which, words.Some(some)), fix)
		}
	}
	region := s.client.region()
	reportEach(notFound, ccpatch.SeverityWarning, "that Cloud Control listed and then did not find in "+region,
		"Nothing needs doing for one that was deleted meanwhile. Check any other in its own service.")
	reportEach(inOtherRegion, ccpatch.SeverityInfo, "outside "+region, "To include one, run the command in its own region.")
	reportEach(ownedByAWS, ccpatch.SeverityInfo, "that AWS owns", "To include one, give its identifier.")
	if s.parent.isDefault {
		name := s.rule.parentNames()[0]
		report(ccpatch.SeverityWarning, fmt.Sprintf("Only the resources whose %s is %q were listed.", name, s.rule.defaultParent),
			fmt.Sprintf("If you mean those, "+option.AddCondition+" %s=%s. Otherwise name another in its place.", name, s.rule.defaultParent))
	}
	slices.Sort(names)
	return names, findings
}
