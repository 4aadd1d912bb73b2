// Package registry finds CloudFormation resource schemas, and caches them.
//
// If local schemas are given, they are the only source. Otherwise a schema comes from DescribeType.
// When there are no credentials, or IAM denies that call, it comes from the zip of
// schemas that AWS publishes for each region.
package registry

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation"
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

var (
	// ErrUnknownType is in the error for a type that the source does not have.
	ErrUnknownType = errors.New("unknown resource type")
	// ErrNoSchema is in the error when no source could be reached, so that local schemas would help.
	ErrNoSchema = errors.New("the schema is not available")
	// ErrNoRegion is in the error when a schema has to come from AWS and no region is set.
	ErrNoRegion = errors.New("no AWS region is set, and schemas differ by region")
)

var typeNamePattern = regexp.MustCompile(`^[A-Za-z0-9]+::[A-Za-z0-9]+::[A-Za-z0-9]+$`)

// Options configures a Registry. The zero value asks AWS and caches in memory.
type Options struct {
	// Path is a schema file, or a folder or zip of them. If set, it is the only source.
	Path string
	// FS holds schema files, as an embed.FS or a *zip.Reader does. If set, it is the only source.
	FS fs.FS
	// DescribeType, if set, is the method of your own CloudFormation client. It is used in place
	// of a client made from the aws.Config, and its answers are not cached on disk.
	DescribeType func(context.Context, *cloudformation.DescribeTypeInput, ...func(*cloudformation.Options)) (*cloudformation.DescribeTypeOutput, error)
	// CacheDir is a folder for the disk cache. A cache that is corrupt or read-only does no harm.
	CacheDir string
	// MaxAge is how long a schema from AWS is used. The default is a day.
	MaxAge time.Duration
	// ZipURL replaces the address of AWS's public zip. The default is $CC_PATCH_SCHEMA_URL, if that is set.
	ZipURL string
	// Offline forbids the network, and with it credentials: only local schemas and a cached public zip are used.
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
	options.ZipURL = cmp.Or(options.ZipURL, os.Getenv("CC_PATCH_SCHEMA_URL"))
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
	if r.isLocal() {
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

func (r *Registry) isLocal() bool { return r.options.Path != "" || r.options.FS != nil }

func (r *Registry) fresh(loaded time.Time) bool {
	return r.isLocal() || time.Since(loaded) < r.options.MaxAge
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
	switch {
	case r.isLocal():
		return r.fromBundle(ctx, key.typeName)
	case r.options.Offline:
		return r.fromPublicZip(ctx, key, errors.New("AWS is not asked when offline"))
	}
	schema, err := r.describe(ctx, key)
	if errors.Is(err, errDenied) || errors.Is(err, errNoCredentials) {
		return r.fromPublicZip(ctx, key, err)
	}
	return schema, err
}

// fromPublicZip stands in for DescribeType, which could not be used for the given reason.
func (r *Registry) fromPublicZip(ctx context.Context, key typeVersion, reason error) (*ccpatch.Schema, error) {
	if key.versionID != "" {
		return nil, fmt.Errorf("only DescribeType has version %s of %s, and %w", key.versionID, key.typeName, reason)
	}
	schema, err := r.fromBundle(ctx, key.typeName)
	switch {
	case err == nil:
		return schema, nil
	case errors.Is(err, ErrUnknownType) && strings.HasPrefix(strings.ToUpper(key.typeName), "AWS::"):
		return nil, err
	case errors.Is(err, ErrUnknownType):
		return nil, fmt.Errorf("%s: %w: AWS publishes only its own types, and %w", key.typeName, ErrNoSchema, reason)
	case isExpired(reason):
		return nil, expiredError(key.typeName, reason)
	case r.options.Offline:
		return nil, err
	}
	return nil, fmt.Errorf("%s: %w. DescribeType could not be used either, because %w", key.typeName, err, reason)
}

func (r *Registry) fromBundle(ctx context.Context, typeName string) (*ccpatch.Schema, error) {
	data, err := r.Document(ctx, typeName)
	if err != nil {
		return nil, err
	}
	return r.compile(data, typeName)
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

// Document returns a type's schema as JSON, from the local schemas or else the public zip.
func (r *Registry) Document(ctx context.Context, typeName string) ([]byte, error) {
	source, err := r.openBundle(ctx)
	if err != nil {
		return nil, err
	}
	return source.document(typeName)
}

// TypeNames lists the types in the local schemas or else the public zip, sorted.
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
		switch {
		case r.options.Path != "" && r.options.FS != nil:
			err = errors.New("the registry was given both a Path and an FS, and can use only one")
		case r.options.Path != "":
			r.bundle, err = openLocal(r.options.Path)
		case r.options.FS != nil:
			r.bundle, err = openFS("the given schemas", r.options.FS, path.Clean)
		default:
			r.bundle, err = r.download(ctx)
		}
		r.bundleOpened = time.Now()
		return r.bundle, err
	})
	source, _ := opened.(bundle)
	return source, err
}
