package cli

import (
	"bytes"
	"fmt"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/ccpatch/ccpatch/internal/testenv"
	"github.com/ccpatch/ccpatch/sandbox"
)

// serveAccount points this process at a new sandbox, and returns it with its URL.
func serveAccount(t testing.TB, options sandbox.Options) (*sandbox.Sandbox, string) {
	t.Helper()
	box, err := sandbox.New(options)
	if err != nil {
		t.Fatal(err)
	}
	server := httptest.NewServer(box)
	t.Cleanup(server.Close)
	testenv.Isolate(t, server.URL)
	t.Setenv(cacheDirVariable, "")
	return box, server.URL
}

// expectRun runs a command on some input, and returns its output.
func expectRun(t testing.TB, status int, stdin string, args ...string) string {
	t.Helper()
	var out bytes.Buffer
	if got := Run(t.Context(), args, strings.NewReader(stdin), &out, &out); got != status {
		t.Fatalf("%v: exit status %d, want %d\n%.4000s", args, got, status, &out)
	}
	return out.String()
}

// addFleet adds templates, and returns an awscc state from which every tenth has drifted.
func addFleet(t testing.TB, box *sandbox.Sandbox, templates int) string {
	t.Helper()
	const data = `{"ImageId":"ami-%d","InstanceType":"t3.large","UserData":"IyEvYmluL3NoCg==","MetadataOptions":{"HttpTokens":"required"},
		"BlockDeviceMappings":[{"DeviceName":"/dev/xvda","Ebs":{"VolumeSize":20,"Encrypted":true}}]}`
	const resource = `{"address":"awscc_ec2_launch_template.fleet[%d]","mode":"managed","type":"awscc_ec2_launch_template","values":{"id":%q,
		"launch_template_data":{"image_id":"ami-1","instance_type":"t3.large","user_data":"IyEvYmluL3NoCg==","metadata_options":{"http_tokens":"required"},
		"block_device_mappings":[{"device_name":"/dev/xvda","ebs":{"volume_size":20,"encrypted":true}}]%s},
		"tag_specifications":[{"resource_type":"launch-template","tags":[{"key":"team","value":"a"}]}]}}`
	// A real state spells out every attribute that is unset.
	var unset strings.Builder
	for i := range 40 {
		fmt.Fprintf(&unset, `,"an_attribute_not_in_use_%d":null`, i)
	}
	resources := make([]string, templates)
	for i := range resources {
		version := sandbox.Version{Data: fmt.Sprintf(data, 1+i%10/9)}
		id, err := box.AddTemplate(sandbox.Template{Name: fmt.Sprint("fleet-", i), Versions: []sandbox.Version{version}, Tags: map[string]string{"team": "a"}})
		if err != nil {
			t.Fatal(err)
		}
		resources[i] = fmt.Sprintf(resource, i, id, &unset)
	}
	return `{"format_version":"1.0","values":{"root_module":{"resources":[` + strings.Join(resources, ",") + `]}}}`
}

func TestDriftReadsTemplatesInBulk(t *testing.T) {
	box, _ := serveAccount(t, sandbox.Options{})
	out := expectRun(t, 2, addFleet(t, box, 450), "drift", "-")
	if !strings.Contains(out, "405 in sync, 45 drifted, 0 deleted, 0 not fully checked, 0 failed") {
		t.Error(out)
	}
	// Three pages of templates, three of versions, and the schema.
	if box.Count(sandbox.EC2, "") != 6 || box.Count("", "") != 7 {
		t.Errorf("calls: %v", box.Calls())
	}
}

func TestProgressBarClearsItself(t *testing.T) {
	var terminal strings.Builder
	advance := progressBar(&terminal)
	advance(1, 2)
	advance(2, 2)
	if want := "\r\x1b[K[###############               ] 1/2\r\x1b[K"; terminal.String() != want {
		t.Errorf("got %q", terminal.String())
	}
}

// BenchmarkDrift runs the whole command on 5,000 templates. Time and memory include the sandbox's.
func BenchmarkDrift(b *testing.B) {
	for _, c := range []struct {
		name      string
		latency   time.Duration
		throttled float64
	}{{"at once", 0, 0}, {"50 ms a call, a tenth throttled", 50 * time.Millisecond, 0.1}} {
		b.Run(c.name, func(b *testing.B) {
			box, _ := serveAccount(b, sandbox.Options{Latency: c.latency})
			state := addFleet(b, box, 5000)
			box.SetFaults(1, map[sandbox.Fault]float64{sandbox.Throttle: c.throttled})
			b.ReportAllocs()
			for b.Loop() {
				if out := expectRun(b, 2, state, "drift", "-"); !strings.Contains(out, "4500 in sync, 500 drifted") {
					b.Fatalf("%.4000s", out)
				}
			}
			b.ReportMetric(float64(box.Count(sandbox.EC2, ""))/float64(b.N), "ec2-calls/op")
			b.ReportMetric(float64(box.Count(sandbox.CloudControl, ""))/float64(b.N), "cloudcontrol-calls/op")
		})
	}
}

const (
	rootConfiguration = `
terraform {
  required_providers { aws = { source = "registry.terraform.io/hashicorp/aws" } }
}
provider "aws" {
  skip_credentials_validation = true
  skip_requesting_account_id  = true
  skip_metadata_api_check     = true
}
variable "size" { default = "t3.micro" }
module "tier" {
  source   = "./tier"
  for_each = { "a.b" = var.size, other = "t3.nano" }
  size     = each.value
}`
	tierConfiguration = `
terraform {
  required_providers { aws = { source = "registry.terraform.io/hashicorp/aws" } }
}
variable "size" {}
resource "aws_cloudcontrolapi_resource" "template" {
  count         = 1
  type_name     = "AWS::EC2::LaunchTemplate"
  desired_state = jsonencode({ LaunchTemplateData = { InstanceType = var.size, KeyName = sensitive("SENTINEL") } })
}`
)

// TestFilesFromOpenTofu gives check and drift what a real OpenTofu writes.
func TestFilesFromOpenTofu(t *testing.T) {
	dir, settings := t.TempDir(), testenv.TofuSettings(t)
	box, url := serveAccount(t, sandbox.Options{})
	for name, text := range map[string]string{
		"main.tf": rootConfiguration, "tier/main.tf": tierConfiguration,
		"tofurc": settings,
	} {
		if path := filepath.Join(dir, name); os.MkdirAll(filepath.Dir(path), 0o750) != nil || os.WriteFile(path, []byte(text), 0o600) != nil {
			t.Fatal("cannot write", path)
		}
	}
	tofu := func(args ...string) string {
		var out, log bytes.Buffer
		cmd := testenv.Command(t, url, "tofu", args...)
		cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = dir, append(cmd.Env, "TF_CLI_CONFIG_FILE=tofurc"), &out, &log
		if err := cmd.Run(); err != nil {
			t.Fatalf("tofu %v: %v\n%s%s", args, err, &out, &log)
		}
		return out.String()
	}
	says := func(out, want string) {
		t.Helper()
		if !strings.Contains(out, want) || strings.Contains(out, "SENTINEL") {
			t.Errorf("want %q and no secret in:\n%s", want, out)
		}
	}
	tofu("get")
	tofu("plan", "-out=new.bin")
	says(expectRun(t, 0, tofu("show", "-json", "new.bin"), "check", "-"), "reviewed: 2.")
	tofu("apply", "new.bin")
	state, stored := tofu("show", "-json"), filepath.Join(dir, "terraform.tfstate")
	says(expectRun(t, 0, state, "drift", "-", stored), "4 in sync")

	tofu("plan", "-var=size=t3.large", "-out=change.bin")
	says(expectRun(t, 2, tofu("show", "-json", "change.bin"), "check", "-"), `module.tier["a.b"].aws_cloudcontrolapi_resource.template[0]`+"\n  error [patch-fails]")
	says(expectRun(t, 1, "", "check", filepath.Join(dir, "change.bin")), "is a binary plan")
	says(expectRun(t, 1, "", "check", stored), "is a state")

	if _, err := box.AddVersion("lt-00000000000000001", sandbox.Version{Data: `{"KeyName":"SENTINEL-2"}`}); err != nil {
		t.Fatal(err)
	}
	says(expectRun(t, 2, state, "drift", "-", stored), "2 in sync, 2 drifted")
}
