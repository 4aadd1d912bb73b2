// Package awstest asks AWS the questions that its documentation leaves open, and
// checks that cc-patch works whatever the answers are.
//
// With CC_PATCH_TEST_AWS=1 it uses the account of the SDK's settings, where it makes and removes
// one launch template and one Auto Scaling group without instances. Otherwise it uses the sandbox.
package awstest
