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

// getWorkgroup answers Redshift Serverless's GetWorkgroup with the values that Cloud Control hides.
func (c *control) getWorkgroup(r *request) (object, error) {
	var in struct{ WorkgroupName string }
	if err := decodeJSON(r.body, &in); err != nil {
		return nil, refuse("ValidationException", "The request body is not valid: %v", err)
	}
	model := c.storedModel(workgroupType, in.WorkgroupName)
	if model == nil {
		return nil, refuse("ResourceNotFoundException", "Workgroup %s not found.", in.WorkgroupName)
	}
	parameters := mapSlice(pointer{"ConfigParameters", "*"}.objects(model), func(parameter object) object {
		return object{"parameterKey": parameter["ParameterKey"], "parameterValue": parameter["ParameterValue"]}
	})
	workgroup := object{"workgroupName": in.WorkgroupName, "status": "AVAILABLE"}
	if len(parameters) > 0 {
		workgroup["configParameters"] = parameters
	}
	copyPresent(workgroup, "securityGroupIds", model["SecurityGroupIds"])
	copyPresent(workgroup, "subnetIds", model["SubnetIds"])
	return object{"workgroup": workgroup}, nil
}
