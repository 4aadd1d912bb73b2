// Package sandbox is a local stand-in for AWS Cloud Control and the services around launch templates.
//
// It refuses what AWS is reported to refuse, in AWS's words, so a patch that fails there fails here.
// It shares no code with the planner, which makes it an independent check. It is a model built from
// documentation and public reports: passing here is not a result on AWS.
//
// A [Sandbox] is an http.Handler that serves every service on one endpoint. [Sandbox.Config] wires
// SDK clients to it with no socket. It checks no signature, so serve it on loopback only.
package sandbox

import (
	"cmp"
	"fmt"
	"math"
	"net/url"
	"time"
)

// AccountID is the account that owns the sandbox's resources.
const AccountID = "123456789012"

const callerARN = "arn:aws:iam::" + AccountID + ":user/sandbox"

// The resource types whose handlers call EC2, Auto Scaling and EKS. The model of any other type is stored.
const (
	TemplateType  = "AWS::EC2::LaunchTemplate"
	GroupType     = "AWS::AutoScaling::AutoScalingGroup"
	NodegroupType = "AWS::EKS::Nodegroup"
)

// Options configure a Sandbox. The zero value is an empty account that answers at once.
type Options struct {
	// Example fills the account with the template "web", its groups, and a few other resources.
	Example bool
	// Region defaults to us-east-1. It appears in ARNs; requests signed for any region are served.
	Region string
	// Account is the account that GetCallerIdentity reports. It defaults to AccountID, which the ARNs
	// of resources hold in any case.
	Account string
	// Schemas returns a type's CloudFormation schema, or an error matching fs.ErrNotExist when it has
	// none. It is asked before the built-in schemas, and may be called concurrently.
	Schemas func(typeName string) ([]byte, error)
	// Backend is the URL of a server, such as moto, that replaces the built-in EC2 and Auto Scaling.
	Backend string

	// Duration is how long a Cloud Control operation runs. It takes effect at the end. With zero, it
	// takes effect at once and is reported as done at the first poll.
	Duration time.Duration
	// RetryAfter, if set, is how long running operations ask callers to wait before the next poll.
	RetryAfter time.Duration
	// Latency is added to every call.
	Latency time.Duration
	// Bucket is how many tokens each action's bucket holds. A call takes one, or is throttled. The EC2
	// Describe calls of the template and group handlers take them too. Zero means no limit.
	Bucket int
	// Refill is how many tokens a second each bucket regains. With zero, an empty bucket stays empty.
	Refill float64
	// OnEffect, if set, is told of each [Effect] as it happens. It must not use the sandbox.
	OnEffect func(Effect)

	// The rest choose between readings of AWS behaviour that is not publicly known.

	// TemplateTags is what a template update does with the template's own tags.
	TemplateTags TagHandling
	// InheritVersions bases each template update on the latest version, so omitted settings stay.
	InheritVersions bool
	// RefuseReadOnlyTest counts a test operation on a read-only path as a change to it.
	RefuseReadOnlyTest bool
	// WriteOnlyCheckFirst answers a path below a write-only property with the write-only error, as in
	// recent reports, in place of noSuchPath.
	WriteOnlyCheckFirst bool
	// TolerateReadFaults accepts any schema violation that the read already had, except a missing
	// required key. By default only undeclared keys, read-only values and identifiers are excused.
	TolerateReadFaults bool
	// RefuseReferenceChanges fails every group update that changes a launch template reference,
	// whatever the shape of the patch. [RefuseReferenceChangesTag] does the same for one group.
	RefuseReferenceChanges bool
}

// TagHandling is what the template handler does with top-level TagSpecifications in an update.
type TagHandling int

const (
	// TagsReplaced makes the template's tags exactly those sent, so omitted tags are lost.
	TagsReplaced TagHandling = iota
	// TagsAdded sets the tags sent and removes none.
	TagsAdded
	// TagsIgnored leaves the template's tags as they are.
	TagsIgnored
)

// Tags that change how the sandbox treats the Auto Scaling group that carries them.
const (
	// RefuseReferenceChangesTag, with any value, is Options.RefuseReferenceChanges for one group.
	RefuseReferenceChangesTag = "sandbox:refuse-reference-changes"
	// FailRefreshTag makes the group's instance refreshes fail halfway, with its value as the reason.
	FailRefreshTag = "sandbox:fail-refresh"
)

// Sandbox is one account in one region. It is safe for concurrent use, starts no goroutine and needs
// no closing.
type Sandbox struct {
	opts    Options
	backend *url.URL
	schemas schemaCache
	traffic traffic
	limits  rateLimits
	images  imageCatalog
	// Handlers call compute while control is locked, so compute must never call control.
	control *control
	compute *compute
}

// New returns a sandbox. It can fail only because of Options.Backend, Bucket or Refill.
func New(opts Options) (*Sandbox, error) {
	opts.Region = cmp.Or(opts.Region, "us-east-1")
	opts.Account = cmp.Or(opts.Account, AccountID)
	if opts.Bucket < 0 || opts.Refill < 0 || math.IsNaN(opts.Refill) {
		return nil, fmt.Errorf("sandbox: the bucket (%d) and its refill (%v) must be zero or more", opts.Bucket, opts.Refill)
	}
	s := &Sandbox{opts: opts, compute: newCompute(opts.Region)}
	s.limits.capacity, s.limits.refill = float64(opts.Bucket), opts.Refill
	s.schemas.source = opts.Schemas
	s.control = newControl(s)
	if opts.Backend != "" {
		backend, err := url.Parse(opts.Backend)
		if err != nil || backend.Host == "" {
			return nil, fmt.Errorf("sandbox: backend %q is not a URL such as http://127.0.0.1:5000", opts.Backend)
		}
		s.backend = backend
	}
	if opts.Example {
		if err := s.addExample(); err != nil {
			return nil, fmt.Errorf("sandbox: example account: %w", err)
		}
	}
	return s, nil
}

func arn(service, region, resource string) string {
	return "arn:aws:" + service + ":" + region + ":" + AccountID + ":" + resource
}

// uuid makes identifiers that look like AWS's and are the same in every run.
func uuid(serial int) string {
	return fmt.Sprintf("00000000-0000-4000-8000-%012d", serial)
}
