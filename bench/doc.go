// Package bench compares cc-patch with its peers, side by side in one run.
// It is a module of its own, so that embedders never see the peers' libraries.
package bench
