package launchtemplate

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/ccpatch/ccpatch/hydrators/ec2"
	"github.com/ccpatch/ccpatch/live"
)

const dataProperty = "LaunchTemplateData"

// Resolve returns the number of a version that is given as a number, as $Latest or as $Default.
// The dollar sign may be left out, since shells take it for a variable.
func Resolve(template ec2.Template, version string) (int64, error) {
	switch name := strings.TrimPrefix(strings.TrimSpace(version), "$"); {
	case strings.EqualFold(name, "latest"):
		return template.Latest, nil
	case strings.EqualFold(name, "default"):
		return template.Default, nil
	}
	number, err := strconv.ParseInt(strings.TrimSpace(version), 10, 64)
	if err != nil || number < 1 {
		return 0, fmt.Errorf("%q is not a version: give a number from 1, '$Latest' or '$Default'", version)
	}
	return number, nil
}

// history is a template's versions, each of which it reads once.
type history struct {
	client *Client
	// state and template are the template as it was read. The state may hold its latest version.
	state    *live.State
	template ec2.Template
	// versions has the zero Version for one that has been deleted. It has all that exist from listedFrom to the latest.
	versions   map[int64]ec2.Version
	listedFrom int64
}

func newHistory(client *Client, state *live.State) *history {
	template := templateOf(state)
	return &history{client: client, state: state, template: template, versions: map[int64]ec2.Version{}, listedFrom: template.Latest}
}

// read returns a version that exists or has existed. For one that has been deleted, it returns the zero Version.
func (h *history) read(ctx context.Context, number int64) (version ec2.Version, err error) {
	version, isKnown := h.versions[number]
	switch {
	case isKnown, number < 1, number >= h.listedFrom && number < h.template.Latest:
		return version, nil
	case number < h.template.Latest:
		version, err = h.client.templates().Version(ctx, h.state.Schema, h.template.ID, number)
	case number == h.template.Latest && knows(h.state, ec2.DataPath):
		version = latestOf(h.state)
	default:
		version, err = h.client.templates().AwaitVersion(ctx, h.state.Schema, h.template.ID, number)
	}
	isDeleted := errors.Is(err, ec2.ErrVersionNotFound) && number != h.template.Latest
	if err != nil && !isDeleted {
		return version, err
	}
	h.versions[number] = version
	return version, nil
}

// readGiven returns a version that the user has named, which must exist.
func (h *history) readGiven(ctx context.Context, text string) (ec2.Version, error) {
	number, err := Resolve(h.template, text)
	if err != nil {
		return ec2.Version{}, err
	}
	if number == h.template.Latest {
		return h.read(ctx, number)
	}
	version, err := h.client.templates().Version(ctx, h.state.Schema, h.template.ID, number)
	h.versions[number] = version
	return version, err
}

// readAhead reads several earlier versions in one call.
func (h *history) readAhead(ctx context.Context, numbers []int64) error {
	numbers = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(numbers))), func(number int64) bool {
		_, isKnown := h.versions[number]
		return isKnown || number < 1 || number >= h.listedFrom
	})
	found, err := h.client.templates().VersionsAmong(ctx, h.state.Schema, h.template.ID, numbers)
	for _, version := range found {
		h.versions[version.Number] = version
	}
	return err
}

// after returns the versions from start+1 to the latest, oldest first.
func (h *history) after(ctx context.Context, start int64) (later []ec2.Version, err error) {
	if _, err := h.read(ctx, h.template.Latest); err != nil {
		return nil, err
	}
	if start+1 < h.listedFrom {
		listed, err := h.client.templates().VersionsAfter(ctx, h.state.Schema, h.template.ID, start)
		if err != nil {
			return nil, err
		}
		for _, version := range listed {
			h.versions[version.Number] = version
		}
		h.listedFrom = start + 1
	}
	for _, number := range slices.Sorted(maps.Keys(h.versions)) {
		if version := h.versions[number]; number > start && number <= h.template.Latest && version.Number != 0 {
			later = append(later, version)
		}
	}
	return later, nil
}

// origin is the one search of a history. From a version that has some quality, it goes back to the first of those that
// had it without a break, and returns that and the version that it was built on. The second is zero if no earlier one is left.
func (h *history) origin(ctx context.Context, start int64, has func(ec2.Version) bool) (first, former ec2.Version, err error) {
	if first, err = h.read(ctx, start); err != nil {
		return first, former, err
	}
	for number := parentOf(first); number >= 1; {
		// Most searches end at the first step. A longer one reads four times as far back with each call.
		if _, isKnown := h.versions[number]; !isKnown && number < h.listedFrom && number < start-1 {
			if _, err := h.after(ctx, max(number-4*(start-number), 0)); err != nil {
				return first, former, err
			}
		}
		switch former, err = h.read(ctx, number); {
		case err != nil:
			return first, former, err
		case former.Number == 0:
			number--
		case has(former):
			first, number = former, min(parentOf(former), number-1)
		default:
			return first, former, nil
		}
	}
	return first, ec2.Version{}, nil
}

// stateAt returns the template as it would read if a version were its latest.
func (h *history) stateAt(version ec2.Version) (*live.State, error) {
	return stateAt(h.state.Resource, h.state.Schema, h.template, version)
}
