package sandbox

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"time"
)

// These functions give the items of the reads whose replies are more than a rearrangement of the model.

// having leaves out a resource that lacks a property.
func having(name string) func(object) []object {
	return func(model object) []object {
		if model[name] == nil {
			return nil
		}
		return []object{model}
	}
}

// translating sets a member to the service's word for the value of a property.
func translating(property, member string, words object) func(object) []object {
	return func(model object) []object {
		model[member] = words[fmt.Sprint(model[property])]
		return []object{model}
	}
}

func listAt(model object, name string) []any { return pointer{name, "*"}.find(model) }

// withFactors gives a user pool a configuration for each factor that is enabled.
func withFactors(pool object) []object {
	factors := listAt(pool, "EnabledMfas")
	if slices.Contains(factors, "SMS_MFA") {
		pointer{"SmsMfaConfiguration", "SmsConfiguration"}.set(pool, objectAt(pool, "SmsConfiguration"))
	}
	if slices.Contains(factors, "EMAIL_OTP") {
		pool["EmailMfaConfiguration"] = object{"Message": pool["EmailAuthenticationMessage"], "Subject": pool["EmailAuthenticationSubject"]}
	}
	pool["SoftwareTokenMfaConfiguration"] = object{"Enabled": slices.Contains(factors, "SOFTWARE_TOKEN_MFA")}
	return []object{pool}
}

// objectAt returns an empty object if a model has none at the path.
func objectAt(model object, path string) object {
	if found, ok := valueAt(model, path).(object); ok {
		return found
	}
	return object{}
}

func podIdentities(addon object) []object {
	associations := pointer{"PodIdentityAssociations", "*"}.objects(addon)
	for i, association := range associations {
		association["ClusterName"], association["AssociationId"] = addon["ClusterName"], fmt.Sprintf("a-%s-%d", addon["AddonName"], i)
	}
	return associations
}

func withAssociationARNs(addon object) []object {
	addon["PodIdentityAssociations"] = mapSlice(podIdentities(addon), func(association object) any {
		return arn("eks", "us-east-1", fmt.Sprintf("podidentityassociation/%s/%s", association["ClusterName"], association["AssociationId"]))
	})
	return []object{addon}
}

// shards returns as many node groups as a model counts, and at least one.
func shards(count any) []any {
	const most = 500
	number, _ := strconv.Atoi(fmt.Sprint(count))
	return slices.Repeat([]any{object{}}, min(max(number, 1), most))
}

func withShards(group object) []object {
	nodeGroups := shards(group["NumNodeGroups"])
	group["NodeGroups"], group["AuthTokenEnabled"] = nodeGroups, group["AuthToken"] != nil
	group["ClusterEnabled"] = len(nodeGroups) > 1 || group["ClusterMode"] == "enabled"
	return []object{group}
}

func withGlobalShards(group object) []object {
	group["GlobalNodeGroups"] = shards(group["GlobalNodeGroupCount"])
	for _, member := range (pointer{"Members", "*"}).objects(group) {
		member["AutomaticFailover"] = "disabled"
		if group["AutomaticFailoverEnabled"] == true {
			member["AutomaticFailover"] = "enabled"
		}
	}
	return []object{group}
}

func withAuthentication(user object) []object {
	kind := valueAt(user, "AuthenticationMode/Type")
	switch {
	case kind == "no-password-required", user["NoPasswordRequired"] == true:
		kind = "no-password"
	case kind == nil:
		kind = "password"
	}
	user["Authentication"] = object{"Type": kind}
	return []object{user}
}

func withVersionDescription(model object) []object {
	pointer{"Version", "Description"}.set(model, model["VersionDescription"])
	return []object{model}
}

func shareAssociations(share object) (associations []object) {
	for kind, property := range map[string]string{"PRINCIPAL": "Principals", "RESOURCE": "ResourceArns"} {
		for _, entity := range listAt(share, property) {
			associations = append(associations, object{"ResourceShareArn": share["Arn"], "AssociationType": kind, "AssociatedEntity": entity})
		}
	}
	return associations
}

// withPolicyList splits a parameter's policies, which its model holds as the text of one JSON array.
func withPolicyList(parameter object) []object {
	var policies []json.RawMessage
	_ = decodeJSON([]byte(text(parameter, "Policies")), &policies) // Any other text holds no policy.
	parameter["Policies"] = mapSlice(policies, func(policy json.RawMessage) any { return object{"PolicyText": string(policy)} })
	return []object{parameter}
}

func logPatterns(application object) (patterns []object) {
	for _, set := range (pointer{"LogPatternSets", "*"}).objects(application) {
		for _, pattern := range (pointer{"LogPatterns", "*"}).objects(set) {
			pattern["ResourceGroupName"], pattern["PatternSetName"] = application["ResourceGroupName"], set["PatternSetName"]
			patterns = append(patterns, pattern)
		}
	}
	return patterns
}

// components lists an application's custom components, and then the others that it has monitoring settings for.
func components(application object) []object {
	all := pointer{"CustomComponents", "*"}.objects(application)
	for _, custom := range all {
		custom["ResourceType"], custom["Monitor"] = "CustomComponent", false
	}
	for _, settings := range (pointer{"ComponentMonitoringSettings", "*"}).objects(application) {
		name := cmp.Or(text(settings, "ComponentName"), text(settings, "ComponentARN"))
		if i := slices.IndexFunc(all, func(component object) bool { return text(component, "ComponentName") == name }); i >= 0 {
			all[i]["Monitor"] = true
		} else {
			all = append(all, object{"ComponentName": name, "Monitor": true})
		}
	}
	for _, component := range all {
		component["ResourceGroupName"] = application["ResourceGroupName"]
	}
	return all
}

// withLockDate gives a vault in compliance mode a lock date, which is always as far off as when the lock was made.
func withLockDate(vault object) []object {
	if days, err := strconv.Atoi(fmt.Sprint(valueAt(vault, "LockConfiguration/ChangeableForDays"))); err == nil {
		vault["LockDate"] = time.Now().AddDate(0, 0, days).Unix()
	}
	return []object{vault}
}

// withLoggingChoice turns a model's boolean into the empty member of a union that the service has for it.
func withLoggingChoice(image object) []object {
	if valueAt(image, "Logging/Disabled") == true {
		image["Logging"] = object{"Disabled": object{}}
	}
	return []object{image}
}

// withGrants gives a bucket the grants that its canned ACL stands for.
func withGrants(bucket object) []object {
	owner := object{"Type": "CanonicalUser", "ID": AccountID}
	grant := func(group, permission string) any {
		return object{"Grantee": object{"Type": "Group", "URI": "http://acs.amazonaws.com/groups/" + group}, "Permission": permission}
	}
	others := map[string][]any{
		"AuthenticatedRead": {grant("global/AuthenticatedUsers", "READ")},
		"AwsExecRead":       {object{"Grantee": object{"Type": "CanonicalUser", "ID": "ec2"}, "Permission": "READ"}},
		"LogDeliveryWrite":  {grant("s3/LogDelivery", "WRITE"), grant("s3/LogDelivery", "READ_ACP")},
		"PublicRead":        {grant("global/AllUsers", "READ")},
		"PublicReadWrite":   {grant("global/AllUsers", "READ"), grant("global/AllUsers", "WRITE")},
	}[text(bucket, "AccessControl")]
	bucket["Owner"], bucket["Grants"] = owner, append([]any{object{"Grantee": owner, "Permission": "FULL_CONTROL"}}, others...)
	return []object{bucket}
}

// withSigningOrigin says whether SES made an identity's DKIM key, or the caller brought one.
func withSigningOrigin(identity object) []object {
	dkim := objectAt(identity, "DkimAttributes")
	dkim["SigningAttributesOrigin"] = "AWS_SES"
	if selector := valueAt(identity, "DkimSigningAttributes/DomainSigningSelector"); selector != nil {
		dkim["SigningAttributesOrigin"], dkim["Tokens"] = "EXTERNAL", selector
	}
	identity["DkimAttributes"] = dkim
	return []object{identity}
}

// withPlan separates the stages and the rotations, which a contact's model holds in one list.
func withPlan(contact object) []object {
	stages := slices.DeleteFunc(listAt(contact, "Plan"), func(stage any) bool { return valueAt(stage, "RotationIds") != nil })
	contact["Plan"] = object{"Stages": stages, "RotationIds": pointer{"Plan", "*", "RotationIds", "*"}.find(contact)}
	return []object{contact}
}
