package provider

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/internal/schema"
	"github.com/ccpatch/ccpatch/live"
	"github.com/ccpatch/ccpatch/registry"
)

// hydrator gives EC2's types to one hydrator, and all else to another, which may be nil.
type hydrator struct{ ofEC2, other live.Hydrator }

func (h hydrator) Hydrate(ctx context.Context, s *ccpatch.Schema, identifier string, read json.RawMessage, paths []string) (ccpatch.Hydration, error) {
	isEC2 := strings.HasPrefix(schema.Of(s).TypeName(), "AWS::EC2::") && len(paths) > 0
	if isEC2 || h.other == nil {
		return h.ofEC2.Hydrate(ctx, s, identifier, read, paths)
	}
	return h.other.Hydrate(ctx, s, identifier, read, paths)
}

// schemas asks each source in turn.
type schemas struct {
	sources []*registry.Registry
	// failures holds the error of each type that no source has. A type is then left to the provider
	// for the whole run, so that its plan and its update agree and no resource waits for the network again.
	failures sync.Map
}

func newSchemas(cfg aws.Config, options Options) *schemas {
	s := &schemas{}
	if options.Schemas != nil {
		s.sources = append(s.sources, registry.New(cfg, registry.Options{FS: options.Schemas}))
	}
	if options.SchemasFromAWS {
		s.sources = append(s.sources, registry.New(cfg, registry.Options{}))
	}
	return s
}

func (s *schemas) Schema(ctx context.Context, typeName, versionID string) (*ccpatch.Schema, error) {
	if failure, hasFailed := s.failures.Load(typeName); hasFailed {
		err, _ := failure.(error)
		return nil, err
	}
	err := errors.New("the provider was given no source of schemas")
	for _, source := range s.sources {
		var found *ccpatch.Schema
		if found, err = source.Schema(ctx, typeName, versionID); err == nil || ctx.Err() != nil {
			return found, err
		}
	}
	err = fmt.Errorf("%w: %w", ErrNoSchema, err)
	s.failures.Store(typeName, err)
	return nil, err
}
