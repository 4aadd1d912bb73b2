//go:build unix

package bench

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/internal/testenv"
	"github.com/ccpatch/ccpatch/registry"
)

// list joins n items. A read has them shuffled.
func list(n int, shuffled bool, item func(i int) string) string {
	items := make([]string, n)
	for i := range items {
		items[i] = item(i)
	}
	if shuffled {
		rand.New(rand.NewPCG(1, 2)).Shuffle(n, func(i, j int) { items[i], items[j] = items[j], items[i] })
	}
	return "[" + strings.Join(items, ",") + "]"
}

// side says which document to write: the read, with what the service fills in, or a declaration before or after one edit.
type side struct{ read, edited bool }

func (s side) pick(plain, edited string) string {
	return map[bool]string{false: plain, true: edited}[s.edited]
}

func (s side) filled(members string) string { return map[bool]string{true: members}[s.read] }

const visibility = `"VisibilityConfig":{"CloudWatchMetricsEnabled":true,"MetricName":"m","SampledRequestsEnabled":true}`

func byteMatch(text string, s side) string {
	return fmt.Sprintf(`{"ByteMatchStatement":{%s"SearchString":%q,"PositionalConstraint":"STARTS_WITH","FieldToMatch":{"UriPath":{}},"TextTransformations":[{"Priority":0,"Type":"NONE"}]}}`,
		s.filled(`"SearchStringBase64":"L2E=",`), text)
}

func webACL(n int, s side, statement func(i int) string) string {
	rules := list(n, s.read, func(i int) string {
		return fmt.Sprintf(`{%s"Name":"rule-%d","Priority":%d,"Action":{"Block":{}},%s,"Statement":%s}`, s.filled(`"RuleLabels":[],`), i, i, visibility, statement(i))
	})
	return fmt.Sprintf(`{"Name":"edge","Scope":"REGIONAL","DefaultAction":{"Allow":{}},%s,"Rules":%s}`, visibility, rules)
}

var largeInputs = []struct {
	name, typeName string
	largest        int
	model          func(n int, s side) string
}{
	{"web-acl", "AWS::WAFv2::WebACL", 700, func(n int, s side) string {
		return webACL(n, s, func(i int) string {
			return byteMatch(map[bool]string{true: s.pick("/a", "/b"), false: "/a"}[i == 0], s)
		})
	}},
	{"recursion", "AWS::WAFv2::WebACL", 160, func(n int, s side) string {
		return webACL(1, s, func(int) string {
			return strings.Repeat(`{"AndStatement":{"Statements":[`+byteMatch("/a", s)+",", n) + byteMatch(s.pick("/a", "/b"), s) + strings.Repeat("]}}", n)
		})
	}},
	{"dashboard", "AWS::CloudWatch::Dashboard", 1600, func(n int, s side) string {
		widgets := list(n, false, func(i int) string {
			return fmt.Sprintf(`{"type":%s"metric","x":0,"y":%d,"properties":{"metrics":[["AWS/EC2","CPUUtilization","InstanceId","i-%d"]],"title":%q}}`, s.filled(" "), i, i, map[bool]string{true: s.pick("a", "b"), false: "a"}[i == n-1])
		})
		return fmt.Sprintf(`{"DashboardName":"d","DashboardBody":%q}`, `{"widgets":`+widgets+`}`)
	}},
	{"set-of-strings", "AWS::WAFv2::IPSet", 10000, func(n int, s side) string {
		addresses := list(n, s.read, func(i int) string { return fmt.Sprintf(`"10.%d.%d.0/24"`, i/256, i%256) })
		return fmt.Sprintf(`{"Name":"s","Scope":"REGIONAL","IPAddressVersion":"IPV4","Description":%q,"Addresses":%s}`, s.pick("old", "new"), addresses)
	}},
	{"set-of-objects", "AWS::EC2::SecurityGroup", 10000, func(n int, s side) string {
		rules := list(n, s.read, func(i int) string {
			return fmt.Sprintf(`{%s"IpProtocol":"tcp","FromPort":%d,"ToPort":%[2]d,"CidrIp":"10.%d.0.0/16"}`, s.filled(`"Description":"",`), i%100, i/100)
		})
		return fmt.Sprintf(`{"GroupDescription":"g","Tags":[{"Key":"k","Value":%q}],"SecurityGroupIngress":%s}`, s.pick("old", "new"), rules)
	}},
}

// BenchmarkLarge plans one edit to a large model, and to one of a tenth of the size.
func BenchmarkLarge(b *testing.B) {
	schemas := registry.New(aws.Config{}, registry.Options{Path: testenv.Schemas(b)})
	for _, input := range largeInputs {
		schema, err := schemas.Schema(b.Context(), input.typeName, "")
		if err != nil {
			b.Fatal(err)
		}
		for _, n := range []int{input.largest / 10, input.largest} {
			c := planCase{schema: schema, Live: []byte(input.model(n, side{read: true})), Prior: []byte(input.model(n, side{})), Desired: []byte(input.model(n, side{edited: true}))}
			plan, err := ccpatch.PlanUpdate(schema, ccpatch.Request{Live: c.Live, Prior: c.Prior, Desired: c.Desired})
			if err != nil || plan.Action != ccpatch.ActionUpdate || len(plan.Changes) != 1 {
				b.Fatalf("%s: want an update with one change, got %.500v, %v", input.name, plan, err)
			}
			b.Run(fmt.Sprintf("%s/n=%d/%dKB", input.name, n, len(c.Desired)/1000), func(b *testing.B) { compare(b, []planCase{c}) })
		}
	}
}
