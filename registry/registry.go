// Package registry finds CloudFormation resource schemas, and caches them.
//
// A schema comes from a local file, folder or zip if one is given; else from
// DescribeType; else, when there are no credentials, from AWS's public zip for the region.
package registry

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"golang.org/x/sync/singleflight"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/internal/store"
)

const (
	defaultMaxAge = 24 * time.Hour
	// lookupTimeout bounds a look-up, which outlives a caller that gives up so that others can share it.
	lookupTimeout = 2 * time.Minute
	// cacheFormat is the version of the cache's layout.
	cacheFormat = "schemas-v1"
)

// ErrUnknownType is in the error for a type that the source does not have.
var ErrUnknownType = errors.New("unknown resource type")

var typeNamePattern = regexp.MustCompile(`^[A-Za-z0-9]+::[A-Za-z0-9]+::[A-Za-z0-9]+$`)

// Options configures a Registry. The zero value asks AWS and caches in memory.
type Options struct {
	// Path is a schema file, or a folder or zip of them. If set, it is the only source.
	Path string
	// CacheDir is a folder for the disk cache. A cache that is corrupt or read-only does no harm.
	CacheDir string
	// MaxAge is how long a schema from AWS is used. The default is a day.
	MaxAge time.Duration
	// ZipURL replaces the address of AWS's public zip.
	ZipURL string
	// Offline forbids the network, and with it credentials: only Path and a cached public zip are used.
	Offline bool
	// Rules are added to the built-in rules of every schema.
	Rules []*ccpatch.Rules
}

// Registry looks schemas up. It is safe for concurrent use: look-ups of one type
// share one call, and a failure is never cached.
type Registry struct {
	config  aws.Config
	options Options
	cache   store.Store

	flights singleflight.Group
	mu      sync.RWMutex
	schemas map[typeVersion]entry
	// bundle is the local source or the public zip, once it is open.
	bundle       bundle
	bundleOpened time.Time
}

type typeVersion struct{ typeName, versionID string }

type entry struct {
	schema *ccpatch.Schema
	loaded time.Time
}

// New returns a registry. It does no I/O until the first look-up.
func New(cfg aws.Config, options Options) *Registry {
	options.MaxAge = cmp.Or(options.MaxAge, defaultMaxAge)
	r := &Registry{config: cfg, options: options, schemas: map[typeVersion]entry{}}
	if options.CacheDir != "" {
		r.cache = store.Store{Dir: filepath.Join(options.CacheDir, cacheFormat), MaxAge: options.MaxAge}
	}
	return r
}

// Schema returns the compiled schema of a type. The version is that of a private type, or empty.
func (r *Registry) Schema(ctx context.Context, typeName, versionID string) (*ccpatch.Schema, error) {
	key := typeVersion{typeName, versionID}
	if schema := r.remembered(key); schema != nil {
		return schema, nil
	}
	if r.options.Path != "" {
		return r.load(ctx, key)
	}
	flight := r.flights.DoChan(typeName+" "+versionID, func() (any, error) {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), lookupTimeout)
		defer cancel()
		return r.load(ctx, key)
	})
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case result := <-flight:
		schema, _ := result.Val.(*ccpatch.Schema)
		return schema, result.Err
	}
}

func (r *Registry) remembered(key typeVersion) *ccpatch.Schema {
	r.mu.RLock()
	defer r.mu.RUnlock()
	if found := r.schemas[key]; r.fresh(found.loaded) {
		return found.schema
	}
	return nil
}

func (r *Registry) fresh(loaded time.Time) bool {
	return r.options.Path != "" || time.Since(loaded) < r.options.MaxAge
}

func (r *Registry) load(ctx context.Context, key typeVersion) (*ccpatch.Schema, error) {
	if schema := r.remembered(key); schema != nil {
		return schema, nil
	}
	if !typeNamePattern.MatchString(key.typeName) {
		return nil, fmt.Errorf("%w %q: a type is written like AWS::SQS::Queue", ErrUnknownType, key.typeName)
	}
	schema, err := r.find(ctx, key)
	if err != nil {
		return nil, err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.schemas[key] = entry{schema, time.Now()}
	return schema, nil
}

func (r *Registry) find(ctx context.Context, key typeVersion) (*ccpatch.Schema, error) {
	if r.options.Path == "" && !r.options.Offline && r.config.Credentials != nil {
		if credentials, err := r.config.Credentials.Retrieve(ctx); err == nil {
			return r.describe(ctx, credentials, key)
		}
	}
	if r.options.Path == "" && key.versionID != "" {
		return nil, fmt.Errorf("version %s of %s can only be looked up with AWS credentials", key.versionID, key.typeName)
	}
	data, err := r.Document(ctx, key.typeName)
	if err != nil {
		return nil, err
	}
	return r.compile(data, key.typeName)
}

func (r *Registry) compile(data []byte, typeName string) (*ccpatch.Schema, error) {
	schema, err := ccpatch.ParseSchema(data, r.options.Rules...)
	switch {
	case err != nil:
		return nil, fmt.Errorf("%s: %w", typeName, err)
	case schema.TypeName() != typeName:
		return nil, fmt.Errorf("%w %s; did you mean %s?", ErrUnknownType, typeName, schema.TypeName())
	}
	return schema, nil
}

// Document returns a type's schema as JSON, from Options.Path or else the public zip.
func (r *Registry) Document(ctx context.Context, typeName string) ([]byte, error) {
	source, err := r.openBundle(ctx)
	if err != nil {
		return nil, err
	}
	return source.document(typeName)
}

// TypeNames lists the types in Options.Path or else the public zip, sorted.
func (r *Registry) TypeNames(ctx context.Context) ([]string, error) {
	source, err := r.openBundle(ctx)
	if err != nil {
		return nil, err
	}
	return source.typeNames(), nil
}

func (r *Registry) openBundle(ctx context.Context) (bundle, error) {
	opened, err, _ := r.flights.Do("", func() (any, error) {
		if r.bundle.files != nil && r.fresh(r.bundleOpened) {
			return r.bundle, nil
		}
		var err error
		if r.options.Path != "" {
			r.bundle, err = openLocal(r.options.Path)
		} else {
			r.bundle, err = r.download(ctx)
		}
		r.bundleOpened = time.Now()
		return r.bundle, err
	})
	source, _ := opened.(bundle)
	return source, err
}
