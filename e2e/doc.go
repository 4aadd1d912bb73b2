// Package e2e tests cc-patch exec and explain with real, unmodified clients against the sandbox:
// the aws CLI, and OpenTofu with terraform-provider-aws. It skips unless CC_PATCH_TEST_TOOLS is set.
package e2e
