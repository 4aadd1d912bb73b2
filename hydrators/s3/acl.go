package s3

import (
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"

	"github.com/ccpatch/ccpatch/hydrators"
)

// cannedACL returns the canned ACL that makes exactly these grants, or nil for a private bucket.
// Any other grants are unknown, since sending a canned ACL, or none, could revoke them.
func cannedACL(ownerID string, grants []types.Grant) any {
	names := make([]string, len(grants))
	for i, grant := range grants {
		names[i] = granteeName(ownerID, grant.Grantee) + ":" + string(grant.Permission)
	}
	slices.Sort(names)
	switch strings.Join(slices.Compact(names), " ") {
	case "owner:FULL_CONTROL":
		return nil
	case "global/AllUsers:READ owner:FULL_CONTROL":
		return "PublicRead"
	case "global/AllUsers:READ global/AllUsers:WRITE owner:FULL_CONTROL":
		return "PublicReadWrite"
	case "global/AuthenticatedUsers:READ owner:FULL_CONTROL":
		return "AuthenticatedRead"
	case "owner:FULL_CONTROL s3/LogDelivery:READ_ACP s3/LogDelivery:WRITE":
		return "LogDeliveryWrite"
	}
	return hydrators.Unknown{}
}

// granteeName returns "owner", the end of a group's URI, or "" for any other account.
func granteeName(ownerID string, grantee *types.Grantee) string {
	switch {
	case grantee == nil:
		return ""
	case grantee.ID != nil && *grantee.ID == ownerID:
		return "owner"
	}
	return strings.TrimPrefix(aws.ToString(grantee.URI), "http://acs.amazonaws.com/groups/")
}
