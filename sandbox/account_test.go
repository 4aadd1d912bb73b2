package sandbox_test

import (
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/sts"

	"github.com/ccpatch/ccpatch/sandbox"
)

func TestTheCallersAccount(t *testing.T) {
	for given, want := range map[string]string{"": sandbox.AccountID, "210987654321": "210987654321"} {
		a := inProcess(t, sandbox.Options{Account: given})
		identity := must(sts.NewFromConfig(a.config).GetCallerIdentity(t.Context(), nil))
		equal(t, []string{*identity.Account, *identity.Arn}, []string{want, "arn:aws:iam::" + want + ":user/sandbox"})
	}
}
