package rewrite

import "strings"

// ResendsWriteOnly reports whether a User-Agent is that of awscc or aws-native,
// which send every write-only value that they have with each update.
func ResendsWriteOnly(userAgent string) bool {
	name := strings.ToLower(userAgent)
	return strings.Contains(name, "terraform-provider-awscc") || strings.Contains(name, "aws-native") || strings.Contains(name, "awsnative")
}
