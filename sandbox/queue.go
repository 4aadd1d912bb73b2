package sandbox

import "encoding/json"

// queueDefaults are the settings that go back to their default when they are removed.
var queueDefaults = map[string]json.Number{
	"DelaySeconds": "0", "MessageRetentionPeriod": "345600", "ReceiveMessageWaitTimeSeconds": "0", "VisibilityTimeout": "30",
}

// updateQueue resets some removed settings and ignores the removal of others, as SQS was seen to.
func updateQueue(u *serviceUpdate) error {
	if text(u.desired, "KmsMasterKeyId") != "" {
		if u.desired["SqsManagedSseEnabled"] == true {
			return invalidRequest("Sqs", "You can use one type of server-side encryption (SSE) at one time. You can either enable KMS SSE or SQS SSE.")
		}
		if u.removes("SqsManagedSseEnabled") {
			u.desired["SqsManagedSseEnabled"] = false
		}
	}
	for name, value := range queueDefaults {
		if u.removes(name) {
			u.desired[name] = value
		}
	}
	u.keepOmitted("MaximumMessageSize", "SqsManagedSseEnabled")
	return nil
}
