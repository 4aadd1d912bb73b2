package launchtemplate

// review checks and mends what a template's plan writes, with no call. Every plan that changes
// a template passes through it: online and offline, requests, repairs and rollbacks.
func (d *draft) review() {
	d.reviewTags()
}
