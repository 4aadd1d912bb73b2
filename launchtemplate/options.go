package launchtemplate

// Options say what a rollout does beyond changing the template.
type Options struct {
	// Follow moves the groups that name the version that the change starts from. One that names an older version stays.
	Follow bool
	// Groups moves these Auto Scaling groups, or EKS node groups (name or cluster/name), from whichever number they are on.
	Groups []string
	// SetDefault makes the version the template's default.
	SetDefault bool
	// Refresh replaces the instances of the groups that use the version, and waits for that.
	Refresh bool
	// ExpectVersion, if not 0, blocks the rollout unless it is the latest version.
	ExpectVersion int64
	// Rollback, if set, is a version to go back to. The new version gets exactly its data, so that groups on $Latest
	// go back too. Of the request, only AllowLoss is then used.
	Rollback string
}

// IsZero reports whether the options ask for nothing.
func (o *Options) IsZero() bool {
	return !o.concernsGroups() && !o.SetDefault && o.ExpectVersion == 0 && o.Rollback == ""
}

// ApplyTo reports whether the options mean anything for a resource type.
func (o *Options) ApplyTo(typeName string) bool { return typeName == TemplateType || o.IsZero() }

func (o *Options) concernsGroups() bool { return o.Follow || len(o.Groups) > 0 || o.Refresh }
