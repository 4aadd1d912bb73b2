package sandbox

import (
	"maps"
	"slices"
)

var (
	// databaseSources say where a database's data came from. The handler refuses a change to one.
	databaseSources = []string{
		"DBSnapshotIdentifier", "RestoreTime", "SourceDBInstanceAutomatedBackupsArn", "SourceDBInstanceIdentifier", "SourceDbiResourceId",
	}
	// rebootingSettings are the settings whose change takes effect through a reboot.
	rebootingSettings = []string{"DBInstanceClass", "EngineVersion"}
	// callOptions steer one update, and the service does not keep them.
	callOptions = []string{"AllowMajorVersionUpgrade", "ApplyImmediately", "CertificateRotationRestart", "UseDefaultProcessorFeatures"}
)

// createDatabase stores a key's ARN, whichever of its names it was given.
func createDatabase(c *control, model object) error {
	if key := c.findKey(text(model, "KmsKeyId")); key != "" {
		model["KmsKeyId"] = key
	}
	return nil
}

// updateDatabase follows AWS's published handler of RDS instances.
func updateDatabase(u *serviceUpdate) error {
	if slices.ContainsFunc(databaseSources, u.changes) || u.desired["UseLatestRestorableTime"] == true {
		return refuse("NotUpdatable", "Resource is immutable")
	}
	if u.sends("MasterUserPassword") {
		u.cause(SecretReset, "The master password was reset.")
	}
	if u.desired["ApplyImmediately"] == false {
		deferDatabaseChanges(u)
	} else {
		applyDatabaseChanges(u)
	}
	// The handler leaves a removed scalar out of its call, so the service keeps it.
	for _, name := range slices.Sorted(maps.Keys(u.stored)) {
		if isScalar(u.stored[name]) {
			u.keepOmitted(name)
		}
	}
	for _, name := range callOptions {
		delete(u.desired, name)
	}
	return nil
}

// deferDatabaseChanges holds back what needs a reboot. Reads show the old values until it is applied.
func deferDatabaseChanges(u *serviceUpdate) {
	for _, name := range rebootingSettings {
		if !u.changes(name) {
			continue
		}
		if u.control.deferred[u.key] == nil {
			u.control.deferred[u.key] = object{}
		}
		u.control.deferred[u.key][name] = u.desired[name]
		u.cause(Deferred, "The change of %s waits for the next maintenance window.", name)
		delete(u.desired, name)
		copyPresent(u.desired, name, u.stored[name])
	}
}

// applyDatabaseChanges applies this update's changes now, and with them those that were waiting.
func applyDatabaseChanges(u *serviceUpdate) {
	for name, value := range u.control.deferred[u.key] {
		if !u.changes(name) {
			u.desired[name] = value
		}
	}
	delete(u.control.deferred, u.key)
	if slices.ContainsFunc(rebootingSettings, u.changes) || u.changes("DBParameterGroupName") {
		u.cause(Rebooted, "The database was rebooted, because ApplyImmediately was not false.")
	}
}

func isScalar(value any) bool {
	switch value.(type) {
	case object, []any:
		return false
	}
	return true
}
