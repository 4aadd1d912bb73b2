package middleware_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ccpatch/ccpatch/codes"
	"github.com/ccpatch/ccpatch/middleware"
	"github.com/ccpatch/ccpatch/sandbox"
)

func TestAWriteOnlyValueActsOnlyWhenItChanged(t *testing.T) {
	const (
		workgroup, database, function = "AWS::RedshiftServerless::Workgroup analytics", "AWS::RDS::DBInstance orders", "AWS::Lambda::Function thumbnails"

		capacity     = `{"op":"add","path":"/BaseCapacity","value":16},`
		sameSnapshot = capacity + `{"op":"add","path":"/SnapshotName","value":"launch-day"}`
		samePassword = `{"op":"add","path":"/BackupRetentionPeriod","value":9},{"op":"add","path":"/MasterUserPassword","value":"first-password"}`
		newKey       = `{"op":"replace","path":"/Code/S3Key","value":"v2.zip"}`
	)
	for _, c := range []struct {
		name, resource, prior, patch string
		// effects are the kinds that the update has, and refusal the code that stops it.
		effects, refusal string
	}{
		{name: "an unchanged snapshot", resource: workgroup, prior: `{"SnapshotName":"launch-day"}`, patch: sameSnapshot},
		{name: "another snapshot", resource: workgroup, prior: `{"SnapshotName":"older"}`, patch: sameSnapshot, effects: "restored"},
		{name: "a snapshot with no prior", resource: workgroup, patch: sameSnapshot, refusal: codes.MayDestroy},
		{name: "a snapshot during an import", resource: workgroup, prior: `{}`, patch: sameSnapshot, refusal: codes.MayDestroy},
		{name: "an unchanged password", resource: database, prior: `{"MasterUserPassword":"first-password"}`, patch: samePassword},
		{name: "another password", resource: database, prior: `{"MasterUserPassword":"older-password"}`, patch: samePassword, effects: "secret-reset"},
		{
			name: "an option that the patch leaves out", resource: database, prior: `{"DBInstanceClass":"db.t4g.medium","ApplyImmediately":false}`,
			patch: `{"op":"replace","path":"/DBInstanceClass","value":"db.t4g.large"}`, effects: "deferred",
		},
		{name: "a key with its bucket in the prior", resource: function, prior: `{"Code":{"S3Bucket":"builds","S3Key":"v1.zip"}}`, patch: newKey, effects: "redeployed"},
		{name: "a key with no bucket to be had", resource: function, patch: newKey, refusal: codes.RequiredWriteOnly},
	} {
		for _, resends := range []bool{false, true} {
			a := newAccount(t, sandbox.Options{}, middleware.Options{ResendsWriteOnly: resends})
			typeName, id, _ := strings.Cut(c.resource, " ")
			_, err := a.withPrior(c.prior).send(update(typeName, id, c.patch))
			var effects []string
			for _, effect := range a.box.Effects() {
				effects = append(effects, string(effect.Kind))
			}
			refused := c.refusal != "" && strings.Contains(fmt.Sprint(err), "["+c.refusal+"]")
			if refused != (err != nil) || refused != (a.updates() == 0) || refused != (c.refusal != "") || strings.Join(effects, " ") != c.effects {
				t.Errorf("%s: %d updates had the effects %q: %v", c.name, a.updates(), effects, err)
			}
		}
	}
}
