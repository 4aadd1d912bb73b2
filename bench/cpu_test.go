//go:build unix

package bench

import (
	"runtime"
	"syscall"
	"testing"
	"time"
)

// cpuTime returns the CPU time of this process, the garbage collector's included, and of its finished children.
func cpuTime(b *testing.B) (total time.Duration) {
	b.Helper()
	for _, who := range []int{syscall.RUSAGE_SELF, syscall.RUSAGE_CHILDREN} {
		var usage syscall.Rusage
		if err := syscall.Getrusage(who, &usage); err != nil {
			b.Fatal(err)
		}
		total += time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
	}
	return total
}

// coldBytes returns what one run of work allocates when no pool has memory to give it.
func coldBytes(b *testing.B, work func() error) uint64 {
	b.Helper()
	var before, after runtime.MemStats
	// A pool is empty after two collections.
	runtime.GC()
	runtime.GC()
	runtime.ReadMemStats(&before)
	if err := work(); err != nil {
		b.Fatal(err)
	}
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

// measure runs work, which handles the given number of items, and reports the CPU time and the memory for each.
func measure(b *testing.B, name string, items int, work func() error) {
	b.Helper()
	b.Run(name, func(b *testing.B) {
		b.ReportAllocs()
		if err := work(); err != nil {
			b.Fatal(err)
		}
		memory, start := coldBytes(b, work), cpuTime(b)
		for b.Loop() {
			if err := work(); err != nil {
				b.Fatal(err)
			}
		}
		b.ReportMetric(float64(cpuTime(b)-start)/1000/float64(b.N*items), "cpu-µs/item")
		b.ReportMetric(float64(memory)/float64(items), "cold-B/item")
	})
}
