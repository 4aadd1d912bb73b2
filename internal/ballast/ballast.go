// Package ballast puts off the first garbage collections, which would find nothing to free: the
// SDK's service models fill some 15 MB as they initialise, and most commands end soon after.
//
// Setting the collector's pace would come too late. Go initialises a package once its
// imports are ready, and only one that imports nothing runs ahead of the SDK's.
package ballast

// weight is never touched, so it takes no real memory.
var weight = make([]byte, size) //nolint:unused // Being allocated is its use.

// size is a variable so that the compiler leaves the allocation to the heap.
var size = 32 << 20 //nolint:unused // See weight.

// Drop lets the next collection set the usual pace.
func Drop() { weight = nil }
