package drift

import (
	"strings"
	"testing"
)

// The example's queue has the tag team=storefront.
func TestASecretUnderAnotherKeyIsMaskedOnBothSides(t *testing.T) {
	checker, _ := newChecker(t)
	for why, text := range map[string]string{
		"its key": declare("AWS::SQS::Queue", queueURL, `{"Tags":[{"Key":"db_password","Value":"storefront"}]}`),
		"the file": shown(resource("awscc_sqs_queue",
			`{"id":"`+queueURL+`","tags":[{"key":"team","value":"core"}],"kms_master_key_id":"storefront"}`, `{"kms_master_key_id":true}`)),
	} {
		got := verdicts(t, checker, text)[0]
		if !strings.HasPrefix(got, "drifted") || strings.Count(got, "***") != 2 || strings.Contains(got, "storefront") {
			t.Errorf("secret by %s: %s", why, got)
		}
	}
}
