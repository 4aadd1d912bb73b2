package sandbox

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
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

func withShards(group object) []object {
	const maxShards = 500
	count, _ := strconv.Atoi(fmt.Sprint(group["NumNodeGroups"])) // A group that gives no number has one.
	var shards []any
	for i := range min(max(count, 1), maxShards) {
		shards = append(shards, object{"NodeGroupId": fmt.Sprintf("%04d", i+1)})
	}
	group["NodeGroups"], group["AuthTokenEnabled"] = shards, group["AuthToken"] != nil
	group["ClusterEnabled"] = count > 1 || group["ClusterMode"] == "enabled"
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

func withVersionDescription(dashboard object) []object {
	pointer{"Version", "Description"}.set(dashboard, dashboard["VersionDescription"])
	return []object{dashboard}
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
