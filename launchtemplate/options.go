package launchtemplate

import scalingtypes "github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

// Previous is the value of [Options.Rollback] that reverts one change and keeps the later ones. The change is
// the one that made a [Planner]'s conditions on the data true or, without such conditions, the last one.
const Previous = "$Previous"

// Options say what a rollout does beyond changing the template. Findings and errors name them as Options.Follow.
// Where a version is given as text, it is a number, [Latest] or [Default].
type Options struct {
	// Follow moves the groups that name the version that the change starts from, or
	// another version with the same data. A group on any other version stays there.
	Follow bool
	// Groups moves these Auto Scaling groups, or EKS node groups (name or cluster/name), from whichever number they are on.
	Groups []string
	// SetDefault makes the version the template's default.
	SetDefault bool
	// Refresh replaces the instances of the groups that use the version, and waits for that.
	Refresh bool
	// RefreshPreferences are laid over the defaults, which are to skip the instances that are up to date
	// and, unless the group has an instance maintenance policy, to launch before terminating.
	RefreshPreferences *scalingtypes.RefreshPreferences
	// RollbackOnFailure reverts the rollout if a step fails, or if the context's deadline passes.
	RollbackOnFailure bool
	// From is the version that the change builds on. It is the latest if empty.
	From string
	// ExpectVersion, if not 0, blocks the rollout unless it is the latest version.
	ExpectVersion int64
	// Rollback, if set, is a version whose whole data is restored, or [Previous]. A rollback makes a new
	// version, so that groups on $Latest go back too. Of the request, only AllowLoss is then used.
	Rollback string
}

// IsZero reports whether the options ask for nothing.
func (o *Options) IsZero() bool {
	choosesVersion := o.From != "" || o.ExpectVersion != 0 || o.Rollback != ""
	return !o.concernsGroups() && !choosesVersion && !o.SetDefault && !o.RollbackOnFailure && o.RefreshPreferences == nil
}

// ApplyTo reports whether the options mean anything for a resource type.
func (o *Options) ApplyTo(typeName string) bool { return typeName == TemplateType || o.IsZero() }

func (o *Options) concernsGroups() bool {
	return o.Follow || len(o.Groups) > 0 || o.Refresh || o.Rollback != ""
}
