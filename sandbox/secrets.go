package sandbox

import (
	"slices"
	"strconv"
)

// updateSecret stores a new value whenever the model has one, or says how to generate one.
func updateSecret(u *serviceUpdate) error {
	generates, gives := u.sends("GenerateSecretString"), u.sends("SecretString")
	switch {
	case generates && gives:
		return refuse("InvalidRequest", "Can only specify either SecretString or GenerateSecretString.")
	case generates:
		u.desired["SecretString"] = "generated-" + strconv.Itoa(u.control.nextSerial())
		u.cause(SecretReset, "A new random value replaced the secret's value.")
	case gives:
		u.cause(SecretReset, "The value that was sent replaced the secret's value.")
	default:
		u.keepOmitted("SecretString", "GenerateSecretString")
	}
	return nil
}

// updateUser sets the console password whenever the model has one.
func updateUser(u *serviceUpdate) error {
	if len(pointer{"LoginProfile", "Password"}.find(u.desired)) > 0 {
		u.cause(SecretReset, "The console password was reset.")
	}
	return nil
}

// updateCacheUser leaves the way in which an ElastiCache user signs in, unless the update names another.
func updateCacheUser(u *serviceUpdate) error {
	if ways := []string{"AuthenticationMode", "NoPasswordRequired", "Passwords"}; !slices.ContainsFunc(ways, u.sends) {
		u.keepOmitted(ways...)
	}
	return nil
}
