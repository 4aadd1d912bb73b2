package priors

import (
	"context"

	"github.com/ccpatch/ccpatch/live"
)

// PlaceOf returns the place that a client works in.
func PlaceOf(ctx context.Context, client *live.Client) Place {
	return Place{Region: client.CloudControl.Options().Region, Account: func() string {
		account, _ := client.Account(ctx) // Without it, namesakes get no prior, which is reported.
		return account
	}}
}
