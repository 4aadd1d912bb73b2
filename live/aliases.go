package live

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws/arn"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/internal/hydrate"
)

// AliasResolver is a [Hydrator] that can also look KMS aliases up. A *hydrators.Set is
// one, and does so if it includes the set of package hydrators/kms.
type AliasResolver interface {
	// ResolveAlias returns the ARN of the key that an alias name or alias ARN stands for, or "" if
	// there is no such alias. If it cannot look aliases up, the error is errors.ErrUnsupported.
	ResolveAlias(ctx context.Context, alias string) (string, error)
}

// resolveAliases looks up the KMS aliases that a plan could not compare with a key, and adds them to
// the state's Hydration. It reports whether it added any, so that planning again may prove more.
// An alias that cannot be read stays unproven, and the state keeps the error.
func (c *Client) resolveAliases(ctx context.Context, state *State, unproven []ccpatch.Unproven) bool {
	if c.Hydrator == nil || state.Offline {
		return false
	}
	resolved := map[string]string{}
	for _, alias := range c.aliasesIn(unproven) {
		if slices.Contains(state.asked, alias) {
			continue
		}
		state.asked = append(state.asked, alias)
		key, err := c.resolveAlias(ctx, state, alias)
		switch {
		case err == nil:
			resolved[alias] = key
		case !errors.Is(err, errors.ErrUnsupported):
			state.aliasErr = fmt.Errorf("the KMS alias %s could not be looked up, so it cannot be compared with the resource's key: %w", alias, err)
		}
	}
	if len(resolved) == 0 {
		return false
	}
	maps.Copy(resolved, state.Hydration.Aliases)
	state.Hydration.Aliases = resolved
	return true
}

// aliasesIn returns the aliases that a look-up can settle. An alias name means another key in
// each region, so one that stands against another region's key, as in a replica, is left out.
func (c *Client) aliasesIn(unproven []ccpatch.Unproven) (aliases []string) {
	isElsewhere := func(name string) bool {
		parsed, err := arn.Parse(name)
		return err == nil && parsed.Region != c.CloudControl.Options().Region
	}
	for _, value := range unproven {
		for name, other := range map[string]string{value.Declared: value.Live, value.Live: value.Declared} {
			isLocalAlias := strings.HasPrefix(name, "alias/") && !isElsewhere(other)
			if isLocalAlias || strings.Contains(name, ":alias/") {
				aliases = append(aliases, name)
			}
		}
	}
	slices.Sort(aliases)
	return aliases
}

func (c *Client) resolveAlias(ctx context.Context, state *State, alias string) (string, error) {
	if resolver, canResolve := c.Hydrator.(AliasResolver); canResolve {
		return resolver.ResolveAlias(ctx, alias)
	}
	// The hydrator may wrap one that can.
	answer, err := c.Hydrator.Hydrate(hydrate.WithAlias(ctx, alias), state.Schema, state.Identifier, state.Live, nil)
	key, isAnswered := answer.Aliases[alias]
	if err == nil && !isAnswered {
		err = errors.ErrUnsupported
	}
	return key, err
}
