// Package witness has only tests. They show that every built-in rule changes some result, at each of its paths.
//
// A site is a place in a sample model at which a rule holds. A probe is a request about that site. A witness is a
// probe whose result differs when the rule is left out. testdata/rules.golden lists one for each rule and path.
//
// A rule that has no witness is either shadowed by the schema or by another rule, and can go; or it needs a probe
// that kinds_test.go lacks, or a model in the examples of site_test.go.
package witness
