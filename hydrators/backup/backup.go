// Package backup rebuilds the write-only values of AWS Backup vaults.
package backup

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/backup"

	"github.com/ccpatch/ccpatch/hydrators"
)

// New returns the package's hydrators.
func New(cfg aws.Config) *hydrators.Set {
	client := hydrators.Client(cfg, backup.NewFromConfig)
	return hydrators.New(hydrators.Read{
		Type:    "AWS::Backup::BackupVault",
		Paths:   []string{"/LockConfiguration/ChangeableForDays"},
		Hidden:  []string{"/LockConfiguration/ChangeableForDays"},
		Actions: []string{"backup:DescribeBackupVault"},
		Fetch: func(ctx context.Context, r *hydrators.Resource) (any, error) {
			if r.Live("/LockConfiguration") == nil {
				return hydrators.Object{}, nil
			}
			out, err := client().DescribeBackupVault(ctx, &backup.DescribeBackupVaultInput{BackupVaultName: r.ID("BackupVaultName")})
			if err != nil {
				return nil, err
			}
			if _, err := hydrators.Present(out.BackupVaultName, "backup vault"); err != nil {
				return nil, err
			}
			// The service keeps the date on which the days run out, and not their number.
			return hydrators.Object{"LockConfiguration": hydrators.Object{"ChangeableForDays": hydrators.UnknownIf(out.LockDate != nil, nil)}}, nil
		},
	})
}
