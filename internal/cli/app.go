package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/smithy-go/middleware"
	"github.com/spf13/cobra"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/fleet"
	"github.com/ccpatch/ccpatch/hydrators"
	"github.com/ccpatch/ccpatch/hydrators/all"
	"github.com/ccpatch/ccpatch/internal/awscall"
	"github.com/ccpatch/ccpatch/internal/input"
	"github.com/ccpatch/ccpatch/internal/pace"
	"github.com/ccpatch/ccpatch/internal/render"
	"github.com/ccpatch/ccpatch/internal/textfile"
	"github.com/ccpatch/ccpatch/launchtemplate"
	"github.com/ccpatch/ccpatch/launchtemplate/refs"
	"github.com/ccpatch/ccpatch/live"
	"github.com/ccpatch/ccpatch/registry"
)

// The environment variables that cc-patch adds to the SDK's.
const (
	cacheDirVariable = "CC_PATCH_CACHE_DIR"
)

// app is what all commands share: the streams, the global flags, and what is built from them on first use.
type app struct {
	// args are the command line's, as they were given.
	args           []string
	files          input.Files
	stdout, stderr io.Writer
	// out is for data, and log for everything else.
	out, log *render.Printer

	profile, region, endpointURL, roleArn string
	schemasPath                           string
	rulesPaths                            []string
	sandbox, verbose, debug               bool
	timeout                               time.Duration
	showSecrets                           bool
	// allowValues and showDiff are flags of the commands that plan.
	allowValues []string
	showDiff    bool

	// needsMFA is set when the AWS settings are loaded.
	needsMFA atomic.Bool

	config once[aws.Config]
	rules  once[[]*ccpatch.Rules]
	// registries and clients are by region.
	registries pace.Memo[string, *registry.Registry]
	clients    pace.Memo[string, *clients]
	closers    []func()
}

// clients are the ways to AWS.
type clients struct {
	config    aws.Config
	hydrators *hydrators.Set
	live      *live.Client
	templates *launchtemplate.Client
	fleet     *fleet.Client
}

// once holds a value that is built on first use.
type once[T any] struct {
	done  sync.Once
	value T
	err   error
}

func (o *once[T]) get(build func() (T, error)) (T, error) {
	o.done.Do(func() { o.value, o.err = build() })
	return o.value, o.err
}

func newApp(stdin io.Reader, stdout, stderr io.Writer) *app {
	return &app{files: input.Files{Stdin: stdin}, stdout: stdout, stderr: stderr, out: render.NewPrinter(stdout), log: render.NewPrinter(stderr)}
}

func (a *app) close() {
	for _, closer := range a.closers {
		closer()
	}
}

func (a *app) addFlags(root *cobra.Command) {
	flags := root.PersistentFlags()
	flags.StringVar(&a.profile, "profile", "", "use the AWS profile with this `NAME`")
	flags.StringVar(&a.region, "region", "", "use this AWS `REGION`")
	flags.StringVar(&a.endpointURL, "endpoint-url", "", "send every AWS call to this `URL`")
	flags.StringVar(&a.roleArn, "role-arn", "", "have Cloud Control assume the role with this `ARN`")
	flags.StringVar(&a.schemasPath, "schemas", "", "read resource schemas from the file, folder or zip at this `PATH` instead of asking AWS")
	flags.StringArrayVar(&a.rulesPaths, "rules", nil, "add the rules in this `FILE` to the built-in ones (repeatable)")
	flags.BoolVar(&a.sandbox, "sandbox", false, "work on a built-in example account instead of AWS; nothing is kept afterwards")
	flags.DurationVar(&a.timeout, "timeout", 0, "stop the command after this `DURATION`, such as 90s or 10m; an update that AWS has begun goes on")
	flags.BoolVar(&a.showSecrets, "show-secrets", false, "show real values in text output, in place of the masks; errors and logs stay masked")
	flags.BoolVar(&a.verbose, "verbose", false, "also show the details that a plan leaves out by default")
	flags.BoolVar(&a.debug, "debug", false, "list each AWS call with its result and time on standard error, without its contents")
	root.MarkFlagsMutuallyExclusive("sandbox", "endpoint-url")
	root.MarkFlagsMutuallyExclusive("sandbox", "profile")
}

// awsConfig returns the SDK's settings. Loading them makes no call.
func (a *app) awsConfig(ctx context.Context) (aws.Config, error) {
	return a.config.get(func() (aws.Config, error) { return a.loadConfig(ctx, a.profile) })
}

// loadConfig returns the settings of a profile, or the SDK's default ones, with what the flags say.
func (a *app) loadConfig(ctx context.Context, profile string) (aws.Config, error) {
	// The clients that fetch credentials get these options too.
	options := []func(*middleware.Stack) error{awscall.BoundAttempts}
	if a.debug {
		options = append(options, a.logCalls)
	}
	if a.sandbox {
		cfg, err := a.sandboxConfig(ctx)
		cfg.APIOptions = options
		return cfg, err
	}
	if a.endpointURL != "" && !hasHost(a.endpointURL) {
		return aws.Config{}, errors.New("--endpoint-url needs a URL such as http://127.0.0.1:4590")
	}
	cfg, err := config.LoadDefaultConfig(ctx,
		config.WithSharedConfigProfile(profile), config.WithRegion(a.region), config.WithBaseEndpoint(a.endpointURL), config.WithAPIOptions(options),
		config.WithAssumeRoleCredentialOptions(a.setUpRole), signInAt(cmp.Or(a.endpointURL, os.Getenv("AWS_ENDPOINT_URL"))))
	if err != nil {
		return cfg, fmt.Errorf("the AWS settings cannot be loaded: %w", err)
	}
	if cfg.BaseEndpoint != nil {
		// The SDK refuses a custom endpoint beside these settings. The aws CLI lets the endpoint win.
		plain := config.LoadOptions{UseFIPSEndpoint: aws.FIPSEndpointStateDisabled, UseDualStackEndpoint: aws.DualStackEndpointStateDisabled}
		cfg.ConfigSources = append([]any{plain}, cfg.ConfigSources...)
	}
	return live.WithRetries(cfg), nil
}

func hasHost(address string) bool {
	parsed, err := url.Parse(address)
	return err == nil && parsed.Host != ""
}

// configIn returns the SDK's settings for a region. The region "" is the command's own.
func (a *app) configIn(ctx context.Context, region string) (aws.Config, error) {
	if region != "" && !awscall.IsRegion(region) {
		return aws.Config{}, fmt.Errorf("%q is not the name of an AWS region", region)
	}
	cfg, err := a.awsConfig(ctx)
	cfg.Region = cmp.Or(region, cfg.Region)
	return cfg, err
}

// schemas returns the source of schemas for the command's region. With --schemas it reads no AWS setting.
func (a *app) schemas(ctx context.Context) (*registry.Registry, error) { return a.schemasIn(ctx, "") }

// hasLocalSchemas reports whether --schemas is the only source. The sandbox serves those itself, beside its own.
func (a *app) hasLocalSchemas() bool { return a.schemasPath != "" && !a.sandbox }

func (a *app) schemasIn(ctx context.Context, region string) (*registry.Registry, error) {
	if a.hasLocalSchemas() {
		return a.registries.Get(ctx, "", func() (*registry.Registry, error) {
			return a.newRegistry(aws.Config{}, registry.Options{Path: a.schemasPath})
		})
	}
	cfg, err := a.configIn(ctx, region)
	if err != nil {
		return nil, err
	}
	return a.registries.Get(ctx, cfg.Region, func() (*registry.Registry, error) { return a.newRegistry(cfg, registry.Options{}) })
}

// offlineSchemas returns a source of schemas that asks AWS nothing.
func (a *app) offlineSchemas(ctx context.Context) (*registry.Registry, error) {
	if a.hasLocalSchemas() || a.sandbox {
		return a.schemas(ctx)
	}
	cfg, err := a.awsConfig(ctx)
	if err != nil {
		return nil, err
	}
	return a.newRegistry(cfg, registry.Options{Offline: true})
}

// newRegistry adds the cache and the rules of --rules to the options.
func (a *app) newRegistry(cfg aws.Config, options registry.Options) (_ *registry.Registry, err error) {
	options.CacheDir = a.cacheDir()
	options.Rules, err = a.rules.get(a.readRules)
	return registry.New(cfg, options), err
}

func (a *app) readRules() (all []*ccpatch.Rules, _ error) {
	for _, name := range a.rulesPaths {
		file, err := a.files.Document(name, nil)
		if err != nil {
			return nil, err
		}
		rules, err := ccpatch.ParseRules(file.JSON())
		if err != nil {
			return nil, textfile.Named(input.Label(name), err)
		}
		all = append(all, rules)
	}
	return all, nil
}

func (a *app) schema(ctx context.Context, typeName string) (*ccpatch.Schema, error) {
	schemas, err := a.schemas(ctx)
	if err != nil {
		return nil, err
	}
	return schemas.Schema(ctx, typeName, "")
}

// cacheDir returns the folder for what may be kept between runs, or "" if nothing may.
func (a *app) cacheDir() string {
	if a.sandbox {
		return ""
	}
	if dir, set := os.LookupEnv(cacheDirVariable); set {
		return dir
	}
	if dir, err := os.UserCacheDir(); err == nil {
		return filepath.Join(dir, "cc-patch")
	}
	return ""
}

// aws returns the clients for the command's region, which report progress on standard error.
func (a *app) aws(ctx context.Context) (*clients, error) { return a.awsIn(ctx, "") }

func (a *app) awsIn(ctx context.Context, region string) (*clients, error) {
	cfg, err := a.configIn(ctx, region)
	if err != nil {
		return nil, err
	}
	if cfg.Region == "" {
		return nil, errors.New("no AWS region is set; give --region or set AWS_REGION, or try the command with --sandbox")
	}
	return a.clients.Get(ctx, cfg.Region, func() (*clients, error) {
		if err := a.signIn(ctx, cfg); err != nil {
			return nil, err
		}
		schemas, err := a.schemasIn(ctx, region)
		if err != nil {
			return nil, err
		}
		c := &clients{config: cfg, hydrators: all.New(cfg)}
		c.live = live.New(cfg, schemas, c.hydrators)
		c.live.Progress = func(message string) { a.log.Line(render.Faint, "%s", message) }
		c.templates = launchtemplate.Register(c.live, cfg)
		c.templates.ActBesideRole, c.templates.Searches = true, refs.Searches(cfg)
		c.templates.AllowValues = a.allowValues
		c.fleet = fleet.New(c.live, c.templates)
		return c, nil
	})
}

// resource names a resource, with the role that Cloud Control is to assume.
func (a *app) resource(typeName, identifier string) live.Resource {
	return live.Resource{Type: typeName, Identifier: identifier, RoleArn: a.roleArn}
}
