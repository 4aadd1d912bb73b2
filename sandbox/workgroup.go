package sandbox

import "slices"

// updateWorkgroup follows AWS's published handler, which restores from any source that the model names.
func updateWorkgroup(u *serviceUpdate) error {
	for _, source := range []string{"SnapshotArn", "SnapshotName", "RecoveryPointId"} {
		if name := text(u.desired, source); name != "" {
			u.cause(Restored, "The namespace was restored from %s %q, which replaced all of its data.", source, name)
			break
		}
	}
	if u.sends("ConfigParameters") {
		u.desired["ConfigParameters"] = mergeParameters(u.stored, u.desired)
	}
	u.keepOmitted("ConfigParameters", "SecurityGroupIds", "SubnetIds")
	return nil
}

// mergeParameters sets the parameters that are sent. A workgroup's parameter cannot be removed.
func mergeParameters(stored, desired object) []any {
	parameters := pointer{"ConfigParameters", "*"}
	merged := parameters.objects(stored)
	for _, sent := range parameters.objects(desired) {
		sameKey := func(held object) bool { return text(held, "ParameterKey") == text(sent, "ParameterKey") }
		if i := slices.IndexFunc(merged, sameKey); i >= 0 {
			merged[i] = sent
		} else {
			merged = append(merged, sent)
		}
	}
	return mapSlice(merged, func(parameter object) any { return parameter })
}
