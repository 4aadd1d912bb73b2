package live

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/aws/aws-sdk-go-v2/aws/arn"
	"github.com/aws/smithy-go"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/schema"
)

// ErrNotIdentifier is in the error for a resource that was given by an ARN or a name where Cloud Control
// wants something else, and that was not found. The resource may exist all the same,
// although the error also wraps that of the first read.
var ErrNotIdentifier = errors.New("is not the identifier that Cloud Control uses")

// mostCandidates bounds the reads that are made to find one resource.
const mostCandidates = 8

// generatedID matches what an ID that AWS makes up has, and a name seldom does.
var generatedID = regexp.MustCompile(`[0-9a-f]{8}|^[A-Z0-9]{10,}$|^[a-z0-9]{10}$|\d{6}`)

// search looks for a resource that was given by its ARN or its name.
type search struct {
	client *Client
	Resource
	schema *schema.Schema
	// primary names the properties of the primary identifier.
	primary []string
	// unconfirmed is the identifier of a resource that looks like the one sought, but could not be shown to be.
	unconfirmed string
}

// identify reads a resource that a read by the given identifier has failed to find. It takes another
// identifier for it only if that resource's own properties hold the given ARN or name.
func (c *Client) identify(ctx context.Context, resource Resource, s *ccpatch.Schema, failure error) (*State, error) {
	f := search{client: c, Resource: resource, schema: schema.Of(s)}
	for _, path := range f.schema.PrimaryIdentifier() {
		f.primary = append(f.primary, strings.Join(path, "."))
	}
	if !isMiss(failure) || !f.isOtherForm() {
		return nil, failure
	}
	found, err := f.find(ctx)
	if len(found) == 1 {
		return found[0], nil
	}
	why := "no resource was found with that ARN or name"
	switch {
	case err != nil:
		why = "the search for that ARN or name failed: " + err.Error()
	case len(found) > 1:
		why = "several resources have that name, such as " + found[0].Identifier
	case f.unconfirmed != "":
		why += ". There is one with the identifier " + f.unconfirmed + "; give that if you mean it"
	}
	return nil, fmt.Errorf("%w. But that %w for this type, which is its %s, and %s", failure, ErrNotIdentifier, strings.Join(f.primary, "|"), why)
}

// isMiss reports whether a read failed for its identifier. Handlers refuse one of the wrong form in several ways.
func isMiss(err error) bool {
	var refusal smithy.APIError
	if errors.As(err, &refusal) {
		code := refusal.ErrorCode()
		return slices.Contains([]string{"ValidationException", "InvalidRequestException", "GeneralServiceException"}, code) || strings.Contains(code, "Malformed")
	}
	return errors.Is(err, ErrNoResource)
}

// isOtherForm reports whether the given identifier has another form than the type's primary identifier.
func (f *search) isOtherForm() bool {
	switch {
	case len(f.primary) == 0 || strings.HasPrefix(f.Identifier, "{"):
		return false
	case len(f.primary) > 1:
		return strings.Count(f.Identifier, "|") < len(f.primary)-1
	}
	primary := strings.ToLower(f.primary[0])
	switch {
	case strings.HasSuffix(primary, "arn"):
		return !arn.IsARN(f.Identifier)
	case strings.HasSuffix(primary, "url"):
		return !strings.Contains(f.Identifier, "://")
	case arn.IsARN(f.Identifier):
		return true
	}
	// A type's own reader has tried the identifier as a name already.
	_, hasReader := f.client.handlers[f.Type].(Reader)
	return f.isGenerated() && !hasReader && len(f.nameProperties()) > 0 && !generatedID.MatchString(f.Identifier)
}

// isGenerated reports whether AWS makes the primary identifier up.
func (f *search) isGenerated() bool {
	return len(f.primary) == 1 && f.schema.Root().Member(f.primary[0]).Is(schema.ReadOnly)
}

// nameProperties returns the properties that can hold the resource's own name: QueueName for a queue, GroupName for a security group.
func (f *search) nameProperties() []string {
	return slices.DeleteFunc(slices.Clone(f.schema.Root().Properties()), func(property string) bool {
		stem, isName := strings.CutSuffix(property, "Name")
		return !isName || !strings.HasSuffix(f.Type, stem)
	})
}

// find returns the resources that have the ARN or the name. An ARN usually holds the identifier, which saves a listing.
func (f *search) find(ctx context.Context) ([]*State, error) {
	if parsed, err := arn.Parse(f.Identifier); err == nil && len(f.primary) == 1 {
		found, err := f.confirm(ctx, identifiersIn(parsed))
		if len(found) > 0 || err != nil {
			return found, err
		}
	}
	listed, err := f.listLikely(ctx)
	if err != nil {
		return nil, err
	}
	if len(listed) > mostCandidates {
		return nil, fmt.Errorf("%d resources have that text in their identifiers", len(listed))
	}
	return f.confirm(ctx, listed)
}

// identifiersIn returns the parts of an ARN that may be an identifier: its last, and all that follows the kind of resource.
func identifiersIn(parsed arn.ARN) []string {
	text := strings.TrimSuffix(parsed.Resource, ":*")
	rest := text[strings.IndexAny(text, ":/")+1:]
	identifiers := []string{text[strings.LastIndexAny(text, ":/")+1:], rest, "/" + rest}
	return slices.DeleteFunc(slices.Compact(identifiers), func(identifier string) bool { return identifier == "" })
}

// listLikely returns the identifiers of the listed resources that have the name, or the end of the ARN, in their identifier or their properties.
func (f *search) listLikely(ctx context.Context) (identifiers []string, err error) {
	name := f.Identifier
	if parsed, err := arn.Parse(name); err == nil {
		name = append(identifiersIn(parsed), name)[0]
	}
	isSeparator := func(r rune) bool { return strings.ContainsRune(":/|", r) }
	all, err := f.client.listOnce(ctx, f.Resource)
	for _, listed := range all {
		properties, _ := document.Parse(listed.Properties)
		if slices.Contains(strings.FieldsFunc(listed.Identifier, isSeparator), name) || f.isNamedBy(properties) {
			identifiers = append(identifiers, listed.Identifier)
		}
	}
	return identifiers, err
}

// confirm reads each candidate, and returns those that are the resource.
func (f *search) confirm(ctx context.Context, identifiers []string) (found []*State, err error) {
	for _, identifier := range identifiers {
		candidate := f.Resource
		candidate.Identifier = identifier
		state, err := f.client.read(ctx, candidate)
		if isMiss(err) {
			continue
		}
		if err != nil {
			return nil, err
		}
		properties, _ := document.Parse(state.Live)
		// An ID that AWS made up, such as lt-0a1b2c3d, is the same resource in no other account or region.
		isSameID := f.isGenerated() && generatedID.MatchString(identifier) && strings.HasSuffix(f.Identifier, "/"+state.Identifier)
		if f.isNamedBy(properties) || isSameID {
			found = append(found, state)
		} else {
			f.unconfirmed = state.Identifier
		}
		// Only one resource can have an ARN.
		if len(found) > 0 && arn.IsARN(f.Identifier) {
			break
		}
	}
	return found, nil
}

// isNamedBy reports whether a resource's properties give it the ARN or the name.
func (f *search) isNamedBy(properties document.Value) bool {
	if !arn.IsARN(f.Identifier) {
		return slices.ContainsFunc(f.nameProperties(), func(property string) bool { return properties.Get(property).Text() == f.Identifier })
	}
	// An ARN in a property that the user sets is another resource's. A log group's ends in :* or not.
	return slices.ContainsFunc(properties.Members(), func(m document.Member) bool {
		return f.schema.Root().Member(m.Key).Is(schema.ReadOnly) && strings.TrimSuffix(m.Value.Text(), ":*") == strings.TrimSuffix(f.Identifier, ":*")
	})
}

// listingCache holds one listing for each type, version and role.
type listingCache struct {
	mu     sync.Mutex
	byKind map[Resource]func() ([]Listed, error)
}

// SharingListings returns a copy of the client for one run over many resources. The copy lists
// a type at most once to find resources by name or ARN, so it misses any that is created later.
func (c *Client) SharingListings() *Client {
	sharing := *c
	sharing.listings = &listingCache{byKind: map[Resource]func() ([]Listed, error){}}
	return &sharing
}

func (c *Client) listOnce(ctx context.Context, kind Resource) ([]Listed, error) {
	kind.Identifier = ""
	list := func() ([]Listed, error) { return c.List(ctx, kind, nil) }
	if c.listings == nil {
		return list()
	}
	c.listings.mu.Lock()
	if c.listings.byKind[kind] == nil {
		c.listings.byKind[kind] = sync.OnceValues(list)
	}
	list = c.listings.byKind[kind]
	c.listings.mu.Unlock()
	return list()
}
