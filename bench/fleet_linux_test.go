package bench

import (
	"encoding/base64"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/ccpatch/ccpatch/internal/testenv"
	"github.com/ccpatch/ccpatch/sandbox"
)

func appName(i int) string { return fmt.Sprint("app-", i) }

// addApps adds n templates like the example's web, with 2 KB of user data and a group each. One in a hundred has the key pair "rare".
func addApps(b *testing.B, box *sandbox.Sandbox, n int) {
	b.Helper()
	web, err := box.Template("web")
	if err != nil {
		b.Fatal(err)
	}
	script := base64.StdEncoding.EncodeToString([]byte(strings.Repeat("echo starting up\n", 120)))
	for i := range n {
		key := map[bool]string{true: "rare", false: "usual"}[i%100 == 0]
		data := strings.TrimSuffix(web.Versions[0].Data, "}") + fmt.Sprintf(`,"KeyName":%q,"UserData":%q}`, key, script)
		name := appName(i)
		if _, err := box.AddTemplate(sandbox.Template{Name: name, Versions: []sandbox.Version{{Data: data}}}); err != nil {
			b.Fatal(err)
		}
		if err := box.AddGroup(&autoscaling.CreateAutoScalingGroupInput{
			AutoScalingGroupName: &name, MinSize: aws.Int32(0), MaxSize: aws.Int32(2), AvailabilityZones: []string{"us-east-1a"},
			LaunchTemplate: &types.LaunchTemplateSpecification{LaunchTemplateName: &name, Version: aws.String("1")},
		}); err != nil {
			b.Fatal(err)
		}
	}
}

func reportRefused(b *testing.B, box *sandbox.Sandbox, runs int) {
	b.Helper()
	refused := slices.DeleteFunc(box.Calls(), func(call sandbox.Call) bool { return call.ErrorCode == "" })
	b.ReportMetric(float64(len(refused))/float64(runs), "refused/op")
}

// BenchmarkFleet gives 100 templates a new image and moves the group of each, where a Cloud Control operation takes one second
// and each action has a bucket of 100 calls that is refilled at 20 a second.
// The aws CLI's loop calls EC2 and Auto Scaling directly, so it waits for no operation, and it checks nothing.
func BenchmarkFleet(b *testing.B) {
	const templates = 100
	each := func(do func(name, image string) error) func(string) error {
		return func(image string) (err error) {
			for i := 0; err == nil && i < templates; i++ {
				err = do(appName(i), image)
			}
			return err
		}
	}
	apply := func(image string, selection ...string) error {
		return run(binary, append(append([]string{"apply", sandbox.TemplateType}, selection...), "--set", "LaunchTemplateData.ImageId="+image, "--follow", "--yes")...)
	}
	measureRoll := func(b *testing.B, roll func(image string) error) {
		box, rolls := serve(b, sandbox.Options{Duration: time.Second, Bucket: 100, Refill: 20}), 0
		addApps(b, box, templates)
		for b.Loop() {
			rolls++
			if err := roll(fmt.Sprintf("ami-%017x", rolls)); err != nil {
				b.Fatal(err)
			}
		}
		b.ReportMetric(float64(box.Count("", ""))/float64(rolls), "calls/op")
		reportRefused(b, box, rolls)
		for i := range templates {
			if group, _ := box.Model(sandbox.GroupType, appName(i)); !strings.Contains(group, fmt.Sprintf(`"Version":"%d"`, rolls+1)) {
				b.Fatalf("group %s did not move: %s", appName(i), group)
			}
		}
	}
	b.Run("one-apply", func(b *testing.B) {
		measureRoll(b, func(image string) error { return apply(image, "--where", "LaunchTemplateName=app-*") })
	})
	b.Run("one-apply-of-all-at-once", func(b *testing.B) {
		measureRoll(b, func(image string) error {
			return apply(image, "--where", "LaunchTemplateName=app-*", "--parallel", fmt.Sprint(templates))
		})
	})
	b.Run("loop-of-apply", func(b *testing.B) {
		measureRoll(b, each(func(name, image string) error { return apply(image, name) }))
	})
	b.Run("loop-of-aws-cli", func(b *testing.B) {
		cli := testenv.Tool(b, "aws")
		measureRoll(b, each(func(name, image string) error {
			version, err := exec.Command(cli, "ec2", "create-launch-template-version", "--launch-template-name", name, "--source-version", "$Latest",
				"--launch-template-data", "ImageId="+image, "--query", "LaunchTemplateVersion.VersionNumber", "--output", "text").Output()
			if err != nil {
				return err
			}
			return run(cli, "autoscaling", "update-auto-scaling-group", "--auto-scaling-group-name", name,
				"--launch-template", fmt.Sprintf("LaunchTemplateName=%s,Version=%s", name, strings.TrimSpace(string(version))))
		}))
	})
}

// BenchmarkSelect is a whole run of plan that selects one template in a hundred by its data and finds their groups, with its
// calls and peak memory. Beside it are the audit, and a plan that selects every template. A region may hold 5,000.
func BenchmarkSelect(b *testing.B) {
	plan := []string{"plan", sandbox.TemplateType, "--set", "LaunchTemplateData.ImageId=ami-0fedcba9876543210", "--follow", "--where"}
	for _, templates := range []int{500, 5000, 50000} {
		b.Run(fmt.Sprint(templates), func(b *testing.B) {
			box := serve(b, sandbox.Options{})
			addApps(b, box, templates)
			measureRun := func(name string, args ...string) {
				b.Run(name, func(b *testing.B) {
					box.ResetCalls()
					peak := 0.0
					for b.Loop() {
						peak = max(peak, peakMegabytes(b, exec.Command(binary, args...)))
					}
					b.ReportMetric(peak, "peak-MB")
					b.ReportMetric(float64(box.Count("", ""))/float64(b.N), "calls/op")
				})
			}
			measureRun("plan-some", append(plan, "LaunchTemplateData.KeyName=rare")...)
			measureRun("audit", "list", sandbox.TemplateType, "--in-use", "--where", "LaunchTemplateData.KeyName=none")
			if templates <= 5000 {
				measureRun("plan-all", append(plan, "LaunchTemplateData.KeyName=*")...)
			}
		})
	}
}
