// Package ccpatch plans AWS Cloud Control updates that AWS accepts and that lose nothing.
//
// Cloud Control patches the document that GetResource returns, and that document
// has no write-only values. A plain diff therefore aims at paths that are not
// there, or leaves out values that the update then resets. [PlanUpdate] works from
// the resource's schema instead, and from these documents:
//
//   - live: what GetResource returned;
//   - hydrated: write-only values rebuilt from the service that owns them;
//   - prior: what the user last declared;
//   - desired: what the user declares now.
//
// The package is pure. It does no I/O, links no AWS SDK, never modifies its
// inputs and is safe for concurrent use. Package live adds the AWS calls.
package ccpatch
