package bench

import (
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/ccpatch/ccpatch/sandbox"
)

var peakMemory = regexp.MustCompile(`VmHWM:\s*(\d+) kB`)

// BenchmarkDrift is a whole run of drift on 5,000 templates, at 50 ms a call with a tenth throttled, and its peak memory.
func BenchmarkDrift(b *testing.B) {
	box := serve(b, sandbox.Options{Latency: 50 * time.Millisecond})
	web, err := box.Template("web")
	if err != nil {
		b.Fatal(err)
	}
	version := web.Versions[0]
	var declarations strings.Builder
	for i := range 5000 {
		id, err := box.AddTemplate(sandbox.Template{Name: fmt.Sprint("fleet-", i), Versions: []sandbox.Version{version}})
		if err != nil {
			b.Fatal(err)
		}
		fmt.Fprintf(&declarations, `{"type":%q,"identifier":%q,"desired":{"LaunchTemplateData":%s}}`+"\n", sandbox.TemplateType, id, strings.Join(strings.Fields(version.Data), ""))
	}
	box.SetFaults(1, map[sandbox.Fault]float64{sandbox.Throttle: 0.1})
	peak := 0.0
	for b.Loop() {
		cmd := exec.Command(binary, "drift", "-")
		cmd.Stdin = strings.NewReader(declarations.String())
		peak = peakMegabytes(b, cmd)
	}
	b.ReportMetric(peak, "peak-MB")
	b.ReportMetric(float64(box.Count(sandbox.EC2, ""))/float64(b.N), "ec2-calls/op")
}

// peakMegabytes runs a command, which must succeed, and returns the most memory that it held.
func peakMegabytes(b *testing.B, cmd *exec.Cmd) float64 {
	b.Helper()
	peak := 0
	if err := cmd.Start(); err != nil {
		b.Fatal(err)
	}
	// A child's own rusage starts at its parent's peak, so the kernel's figure is sampled until the process ends.
	for ; ; time.Sleep(5 * time.Millisecond) {
		status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", cmd.Process.Pid))
		match := peakMemory.FindSubmatch(status)
		if match == nil {
			break
		}
		peak, _ = strconv.Atoi(string(match[1]))
	}
	if err := cmd.Wait(); err != nil {
		b.Fatal(err)
	}
	return float64(peak) / 1000
}
