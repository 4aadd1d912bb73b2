package sandbox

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
