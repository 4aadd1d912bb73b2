package clientlog

import (
	"github.com/ccpatch/ccpatch/codes"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/schema"
)

// Phrases are in lower case, and are kept short because AWS rewords its errors. Cloud Control's own texts come
// from public reports. The other services' are model-labelled, and have not been checked against AWS.

const (
	orRepair  = "run the tool under `cc-patch exec`, which repairs the patch."
	useRepair = "Run the tool under `cc-patch exec`, which repairs the patch."

	writeOnlyCause = "This value is write-only, or inside a write-only value. Cloud Control applies a patch to what GetResource returns, " +
		"which lacks such values, so the patch must add the whole value."
)

// cloudControlErrors are the errors that Cloud Control gives before any handler runs.
func cloudControlErrors() []knownError {
	const (
		pointerList = ` \[(/[^\]"]*)\]`
		modelPlace  = `#((?:/[^:\s]*)?): `
	)
	return []knownError{
		{
			pattern: `noSuchPath in source, path provided ?: /?(/[^\s"'\\,\])]*[^\s"'\\,\]):.])`, code: codes.NoSuchPath, fix: useRepair,
			cause: "This value is not in the document that Cloud Control patches. That document is what GetResource returns, " +
				"which has no write-only values and often no empty ones.",
		},
		{pattern: `writeOnlyProperties` + pointerList, code: codes.NoSuchPath, cause: writeOnlyCause, fix: useRepair},
		{
			pattern: `createOnlyProperties` + pointerList, code: codes.CreateOnly,
			cause: "This value can be set only when the resource is created. The patch changes it, rewrites its parent without it, or sends it again although it is write-only.",
			fixAt: createOnlyFix,
		},
		{
			pattern: `readOnlyProperties` + pointerList, code: codes.ReadOnly, fixAt: readOnlyFix,
			cause: "This value is read-only. The patch sets it, or rewrites its parent without it.",
		},
		{
			pattern: modelPlace + `required key \[([^\]\s]+)\]`, code: codes.Invalid, fixAt: requiredFix,
			cause: "This value is required, and is missing once the patch is applied. If it is write-only, every patch must send it again.",
		},
		{
			pattern: modelPlace + `extraneous key \[([^\]\s]+)\]`, code: codes.Invalid, fix: "If you set it, correct its name or take it out. Otherwise " + orRepair,
			cause: "This value is not in the schema. Either the patch adds it, or GetResource returns it although an update refuses it.",
		},
		{
			pattern: modelPlace + `expected type`, code: codes.Invalid, fix: "Correct the value. If it is only a number or a boolean in quotes, you can instead " + orRepair,
			cause: `This value has the wrong JSON type. Unlike CloudFormation, Cloud Control does not turn "300" into 300.`,
		},
		{
			pattern: modelPlace + `expected minimum item count`, code: codes.Invalid, fix: "If you set the list, add an item or remove the list. Otherwise " + orRepair,
			cause: "This list has too few items. GetResource can return an empty list that fails every update until a patch removes it.",
		},
		{
			pattern: modelPlace + `(?:failed validation constraint for keyword|string \[\] does not match pattern|expected minLength)`, code: codes.Invalid,
			cause: "This value breaks a constraint of the schema. If the patch does not set it, GetResource returned a value that updates refuse, such as an empty string.",
			fix:   "Correct the value if you set it. Otherwise " + orRepair,
		},
		{
			pattern: modelPlace + `(?:expected max|[^#]{0,200}? is not (?:a valid enum value|(?:less|greater) or equal to))`, code: codes.Invalid,
			cause: "This value is not one that the schema allows. If the patch does not set it, GetResource returned a value that updates refuse.",
			fix:   "Correct the value if you set it. Otherwise remove it in the same patch, or " + orRepair,
		},
		{
			phrases: []string{"[test operation] value mismatch"}, code: codes.TestFailed, fix: "Read the resource again, and make a new patch.",
			cause: "A test operation in the patch failed. Cloud Control compares exactly, so the order of a list and the spelling of a number both count.",
		},
		{
			phrases: []string{"operation] index out of bound"}, code: codes.NoSuchPath, fix: "Refresh the tool's state, since the list may have changed, or send the whole list.",
			cause: "The patch uses an index past the end of a list, as GetResource returns that list.",
		},
		{
			phrases: []string{"is not valid for identifier"}, code: codes.NotFound, fix: "Join the values that the error lists with |, in that order. `cc-patch list TYPE` prints the identifiers.",
			cause: "The identifier does not have the parts that the type's primary identifier has.",
		},
		{phrases: []string{"jsonarray text must start"}, code: codes.Invalid, cause: "The patch is not a JSON array.", fix: "Put the operations between [ and ]."},
		{phrases: []string{"does not support update action"}, code: codes.CreateOnly, cause: "Resources of this type cannot be updated.", fix: "Replace the resource."},
		{
			phrases: []string{"clienttokenconflictexception"}, code: codes.TokenConflict, fix: "Use a new client token for each patch.",
			cause: "The client token was used before, for another request.",
		},
		{
			phrases: []string{"concurrentoperationexception"}, code: codes.Busy,
			cause: "Another operation is running on the resource. One with an empty patch can keep running until it is cancelled.",
			fix:   "Wait, or find the operation with `aws cloudcontrol list-resource-requests`.",
		},
		{
			phrases: []string{"perform: iam:passrole", "perform iam:passrole", "pass role is not allowed", "authorized to pass role", "iam:passrole permission"},
			code:    codes.PassRole,
			cause: "The caller may not pass an IAM role that the resource uses. The handler gets the whole resource with every update, " +
				"so it can need iam:PassRole for a role that the patch does not change.",
			fix: "Allow iam:PassRole on the role that the error names, to the caller or to the role that Cloud Control assumes.",
		},
	}
}

// noUpdateFix is for a value that is required, create-only and write-only, so that a patch fails both with it and without it.
const noUpdateFix = "This type has a property that is required, write-only and create-only at once, so no patch can work and no repair can help. " +
	"Make the change through the service's own API, or replace the resource."

func requiredFix(s *schema.Schema, path document.Path) string {
	n := s.At(path)
	switch {
	case n.Is(schema.WriteOnly) && n.Is(schema.CreateOnly):
		return noUpdateFix
	case n.Is(schema.WriteOnly):
		return "Add it to the patch. If the tool's configuration has it, you can instead " + orRepair
	}
	return "Declare it, so that the patch adds it."
}

func createOnlyFix(s *schema.Schema, path document.Path) string {
	n := s.At(path)
	switch {
	case n.Is(schema.WriteOnly) && len(path) > 0 && s.At(path[:len(path)-1]).Requires(path[len(path)-1]):
		return noUpdateFix
	case n.Is(schema.WriteOnly) || len(path) > 1:
		return "If you mean to change it, replace the resource. Otherwise " + orRepair
	}
	return "Undo the change, or replace the resource."
}

func readOnlyFix(_ *schema.Schema, path document.Path) string {
	if len(path) > 1 {
		return "If you set it, take it out. Otherwise " + orRepair
	}
	return "Take it out of the configuration or the patch."
}

// templateErrors are the errors about launch templates and the groups that use them.
func templateErrors() []knownError {
	return []knownError{
		{
			phrases: []string{"either launchtemplateid or launchtemplatename", "provide launch template id or launch template name"},
			code:    codes.Exclusive, fix: useRepair,
			cause: "Cloud Control returns both the template's ID and its name, but an update accepts only one, and the patch leaves both in.",
		},
		{
			phrases: []string{"either a launchtemplateid or a launchtemplatename must be specified"}, code: codes.Exclusive, fix: useRepair,
			cause: "Cloud Control returns both the template's ID and its name in each override, but an update accepts only one, and the patch leaves both in.",
		},
		{
			phrases: []string{"launch template data for all your launch templates"}, code: codes.Exclusive,
			cause: "The group's update handler failed to look up its launch template. The likely cause is that Cloud Control returns both the template's ID and its name.",
			fix:   "Use `cc-patch apply` or `cc-patch exec`, which fall back to Auto Scaling's own UpdateAutoScalingGroup.",
		},
		{
			phrases: []string{"$latest or $default for launchtemplate version"}, code: codes.Forbidden, fix: "Give a version number.",
			cause: "Cloud Control does not accept $Latest or $Default as a group's launch template version.",
		},
		{
			phrases: []string{"valid fully-formed launch template"}, code: codes.CannotLaunch,
			cause: "Auto Scaling made a trial launch from the template version, and EC2 refused it. The rest of the error says why: " +
				"usually the version does not exist, has no AMI, or names an AMI, key pair, security group or instance profile that is gone.",
			fix: "Look at the version with `cc-patch versions`. If a partial update emptied it, go back with `cc-patch rollback`.",
		},
		{
			phrases: []string{"not authorized to use launch template"}, code: codes.PassRole,
			cause: "Auto Scaling checks that whoever updates a group may launch instances from its template.",
			fix:   "Allow ec2:RunInstances, ec2:CreateTags if the template tags its instances, and iam:PassRole on the role of its instance profile.",
		},
		{
			phrases: []string{"invalid launch template version: either"}, code: codes.MissingVersion, fix: "Give a version that exists; `cc-patch versions` lists them.",
			cause: "The version is not a number from 1 up, $Latest or $Default. Some aws providers send 0 when only tags change under update_default_version.",
		},
		{
			phrases: []string{"the tags cannot be null or empty"}, code: codes.Invalid, fix: "Leave that tag specification out, or " + orRepair,
			cause: "A tag specification has no tags, as happens when its last tag is removed, and EC2 refuses that.",
		},
		{
			phrases: []string{"is not a valid tag key. tag keys must match pattern"}, code: codes.MetadataTags,
			cause: "The template puts tags in the instance metadata, so a tag key may hold only letters, digits and + - = . , _ : @.",
			fix:   "Rename the tag, or set InstanceMetadataTags to disabled.",
		},
	}
}

// handlerErrors are the errors of other services that the built-in rules prevent.
func handlerErrors() []knownError {
	// leftIn is an error about a value that Cloud Control hands to the service although the user never sent it.
	leftIn := func(pointer, why string, phrases ...string) knownError {
		return knownError{
			phrases: phrases, pointer: pointer, code: codes.Exclusive, fix: "If you set it yourself, change it. Otherwise remove it in the same patch, or " + orRepair,
			cause: "This value is in the update, as all that GetResource returns is, but " + why + ".",
		}
	}
	return []knownError{
		leftIn("/ReleaseVersion", "EKS refuses it when the node group has a custom AMI", "field releaseversion when using custom ami"),
		leftIn("/Version", "EKS refuses it when the node group has a custom AMI", "field kubernetesversion when using custom ami"),
		leftIn("/DesiredCapacity", "it lies outside the group's new minimum and maximum size", "must be between the specified min size"),
		leftIn("/AvailabilityZones", "it lists the zones of the old subnets", "subnets and the auto scaling group do not match"),
		leftIn("/MaxCapacity", "Glue refuses it beside WorkerType and NumberOfWorkers", "do not set max capacity", "only allocated capacity or max capacity"),
		leftIn("/AllocatedCapacity", "Glue refuses it beside WorkerType and NumberOfWorkers", "do not set allocated capacity", "only allocated capacity or max capacity"),
		leftIn("/Iops", "the new volume type does not take it", "parameter iops is not supported for", "iops parameter is not supported for"),
		leftIn("/Throughput", "the new volume type does not take it", "throughput parameter is not supported for", "parameter throughput is not supported for"),
		leftIn("/DataSources", "GuardDuty refuses it beside Features", "both data sources and features"),
		leftIn("/Features", "it lists both EKS_RUNTIME_MONITORING and RUNTIME_MONITORING, and GuardDuty accepts only one", "eks_runtime_monitoring and runtime_monitoring"),
		leftIn("/DesiredCount", "ECS refuses it for a daemon service", "daemon scheduling strategy does not support a desired count"),
		leftIn("/LaunchType", "ECS refuses it beside a capacity provider strategy", "both a launch type and capacity provider strategy"),
		leftIn("/PlacementStrategies", "ECS refuses it on Fargate", "placement strategies are not supported with fargate"),
		leftIn("/ProvisionedThroughput", "DynamoDB refuses it for a table that is billed per request", "when billingmode is pay_per_request", "with pay_per_request billingmode"),
		leftIn("/ShardCount", "Kinesis refuses it for an on-demand stream", "shardcount is not expected when"),
		leftIn("/SqsManagedSseEnabled", "a queue cannot have both SQS-managed encryption and a KMS key", "one type of server-side encryption"),
		leftIn("/EnabledMfas", "Cognito refuses it when MfaConfiguration is OFF", "turn off mfa and configure"),
		leftIn("/DeploymentId", "API Gateway refuses it on a stage with AutoDeploy", "because autodeploy is enabled"),
		leftIn("/SubnetMappings", "a load balancer accepts either this or Subnets", "either subnets or subnet mappings"),
		leftIn("/HealthCheckPath", "a TCP health check does not take it", "health check paths are not supported for tcp"),
		leftIn("/Matcher", "a TCP health check does not take it", "health check matchers are not supported"),
		leftIn("/Conditions", "it spells a condition twice, as Values and as a Config object, and an update accepts only one", "cannot provide 'values' and"),
		leftIn("/AdvancedOptions/override_main_response_version", "OpenSearch does not accept it", "option 'override_main_response_version'"),
		leftIn("/CacheParameterGroupName", "it names the default parameter group of the old engine version", "expected a parameter group of family"),
		leftIn("/Rules", "it holds both SearchString and SearchStringBase64, and WAF accepts only one", "one of searchstring and searchstringbase64", "both searchstring and searchstringbase64"),
		{
			phrases: []string{"updates cannot be combined with other updates"}, code: codes.Forbidden,
			cause: "EKS does not accept a change to a node group's Version or ReleaseVersion together with any other change.", fix: "Make the two changes one after the other.",
		},
		{
			phrases: []string{"blockpublicpolicy", "blockpublicacls"}, code: codes.Forbidden, fix: "Make the policy private, or turn that setting off first.",
			cause: "S3's Block Public Access, on the bucket or on the account, refuses a policy or an ACL that is public. No IAM permission overrides it.",
		},
		{
			phrases: []string{"kms key does not exist or is not allowed"}, code: codes.AccessDenied, fix: "Check the key's ARN and region, and allow the service in the key's policy.",
			cause: "The service cannot use the KMS key. Either the key does not exist, or its own policy leaves the service out.",
		},
		{
			phrases: []string{"cannot be assumed by"}, code: codes.PassRole, fix: "Allow the service in the role's trust policy. If the role is new, wait a few seconds and try again.",
			cause: "The service cannot assume the IAM role that the resource names.",
		},
		{
			phrases: []string{"deployment circuit breaker"}, code: codes.NotStabilized, fix: "Look at why the stopped tasks failed, with `aws ecs describe-tasks`.",
			cause: "ECS took the change, but the new tasks kept failing, so it stopped the deployment. The patch itself was accepted.",
		},
		{
			phrases: []string{"allowmajorversionupgrade flag must be present"}, pointer: "/AllowMajorVersionUpgrade", code: codes.RequiredWriteOnly,
			cause: "RDS changes the major version only if the same update has this write-only option.", fix: "Set it to true in the same update.",
		},
		{
			phrases: []string{"more than one gsi", "only 1 online index can be created or deleted"}, pointer: "/GlobalSecondaryIndexes", code: codes.SeparateUpdates,
			cause: "DynamoDB creates or deletes only one global index in an update.", fix: "Add or remove one, wait until the table is active, and then change the next.",
		},
		{
			phrases: []string{"can't update multiple configurations"}, code: codes.SeparateUpdates,
			cause: "Redshift Serverless changes only one setting of a workgroup in an update.", fix: "Make the changes one after the other.",
		},
		{
			phrases: []string{"aws: prefixed tag key names are not allowed", "system tags cannot be removed", "starting with 'aws:' are reserved"}, code: codes.Omitted,
			cause: "The patch changes or leaves out a tag whose key starts with aws:, and only AWS may do that.", fix: useRepair,
		},
		{
			phrases: []string{"no volume configuration was provided"}, pointer: "/VolumeConfigurations", code: codes.Omitted, fix: useRepair,
			cause: "This value is write-only, so the service loses it in any update that does not send it again.",
		},
		{
			phrases: []string{"filterpolicyscope: invalid value"}, pointer: "/FilterPolicyScope", code: codes.NotRemovable,
			cause: "This value cannot be removed once it has been set.", fix: "Set it to MessageAttributes, which is the default, or " + orRepair,
		},
		{
			phrases: []string{"invalid storage size for engine name"}, pointer: "/AllocatedStorage", code: codes.Forbidden,
			cause: "This value is a size that RDS cannot change to. Storage autoscaling may have grown the volume past the declared size, and it cannot shrink.",
			fix:   "Declare the present size, or leave the value out of the patch.",
		},
		{
			phrases: []string{"resource is immutable"}, code: codes.CreateOnly,
			cause: "The handler took a value for a change that needs a replacement. A write-only value that is sent again, such as the snapshot that a database came from, looks like one.",
			fix:   "If you mean to change such a value, replace the resource. Otherwise " + orRepair,
		},
	}
}
