package sandbox

import "net/http"

// updateFunction deploys any code that the model names, and leaves the running code if it names none.
func updateFunction(u *serviceUpdate) error {
	code, _ := u.desired["Code"].(object)
	hasBucket, hasKey := code["S3Bucket"] != nil, code["S3Key"] != nil
	hasSource := hasBucket || code["ZipFile"] != nil || code["ImageUri"] != nil
	needsSource := len(code) > 0 || u.changes("Architectures")
	switch {
	case hasBucket != hasKey:
		return invalidRequest("Lambda", "S3 Bucket and Key are required for uploading with S3 parameters.")
	case hasSource:
		u.cause(Redeployed, "The code was deployed, and replaced any that was deployed since.")
	case needsSource:
		return invalidRequest("Lambda", "Please provide a source for function code.")
	default:
		copyPresent(u.desired, "Code", cloneTree(u.stored["Code"]))
	}
	u.keepOmitted("DurableConfig")
	return nil
}

// getFunction answers Lambda's GetFunction, which does not say where zipped code came from.
func (c *control) getFunction(r *request) (object, error) {
	model := c.storedModel(functionType, r.Resource)
	if model == nil {
		name := arn("lambda", c.sandbox.opts.Region, "function:"+r.Resource)
		return nil, &apiError{http.StatusNotFound, "ResourceNotFoundException", "Function not found: " + name}
	}
	stored, _ := model["Code"].(object)
	code := object{"RepositoryType": "S3"}
	if image := text(stored, "ImageUri"); image != "" {
		code = object{"RepositoryType": "ECR", "ImageUri": image}
	}
	copyPresent(code, "SourceKMSKeyArn", stored["SourceKMSKeyArn"])
	configuration := object{"FunctionName": r.Resource, "SnapStart": object{"ApplyOn": "None"}}
	copyPresent(configuration, "SnapStart", model["SnapStart"])
	return object{"Configuration": configuration, "Code": code}, nil
}
