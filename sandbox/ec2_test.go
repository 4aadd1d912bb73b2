package sandbox_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/ccpatch/ccpatch/sandbox"
)

// fill sets every member below v, to a zero value or to another.
func fill(v reflect.Value, zero bool) {
	switch v.Kind() {
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fill(v.Elem(), zero)
	case reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 11, 11)) // The 11th sorts before the 2nd as text.
		for i := range v.Len() {
			fill(v.Index(i), zero && i != 1)
		}
	case reflect.Struct:
		if v.Type() == reflect.TypeFor[time.Time]() {
			v.Set(reflect.ValueOf(time.Date(2030, 1, 2, 3, 4, 5, 0, time.UTC)))
			return
		}
		for i := range v.NumField() {
			if v.Field(i).CanSet() {
				fill(v.Field(i), zero)
			}
		}
	default:
		if isEnum := v.Kind() == reflect.String && v.Type().Name() != "string"; !zero || isEnum {
			other := map[reflect.Kind]any{reflect.String: " <a&b>\r\né+ ", reflect.Bool: true, reflect.Float64: 1.5}[v.Kind()]
			if other == nil {
				other = 7
			}
			v.Set(reflect.ValueOf(other).Convert(v.Type()))
		}
	}
}

func TestAllTemplateDataRoundTrips(t *testing.T) {
	a := serve(t, sandbox.Options{Example: true})
	for _, zero := range []bool{false, true} {
		var sent *types.RequestLaunchTemplateData
		fill(reflect.ValueOf(&sent).Elem(), zero)
		// EC2 checks these.
		sent.UserData = aws.String("aGk=")
		sent.TagSpecifications = []types.LaunchTemplateTagSpecificationRequest{{ResourceType: "volume", Tags: []types.Tag{{Key: aws.String("k"), Value: aws.String("")}}}}
		sent.MetadataOptions = &types.LaunchTemplateInstanceMetadataOptionsRequest{
			HttpEndpoint: "enabled", HttpTokens: "required", HttpProtocolIpv6: "disabled", InstanceMetadataTags: "enabled", HttpPutResponseHopLimit: aws.Int32(1),
		}
		must(a.ec2.CreateLaunchTemplateVersion(t.Context(), &ec2.CreateLaunchTemplateVersionInput{LaunchTemplateId: aws.String(web), LaunchTemplateData: sent}))

		var read types.RequestLaunchTemplateData
		check(json.Unmarshal(must(json.Marshal(a.version(web, "$Latest").LaunchTemplateData)), &read))
		equalJSON(t, string(must(json.Marshal(read))), string(must(json.Marshal(sent))))
	}
}

// numbers returns the version numbers on each page.
func (a *account) numbers(in ec2.DescribeLaunchTemplateVersionsInput) (numbers [][]int64) {
	for pages := ec2.NewDescribeLaunchTemplateVersionsPaginator(a.ec2, &in); pages.HasMorePages(); {
		var page []int64
		for _, v := range must(pages.NextPage(a.t.Context())).LaunchTemplateVersions {
			page = append(page, *v.VersionNumber)
		}
		numbers = append(numbers, page)
	}
	return numbers
}

func TestDescribeVersions(t *testing.T) {
	type input = ec2.DescribeLaunchTemplateVersionsInput
	a := serve(t, sandbox.Options{Example: true})
	id, name := aws.String(web), aws.String("web")
	equal(t, a.numbers(input{LaunchTemplateName: name, MaxResults: aws.Int32(2)}), [][]int64{{3, 2}, {1}})
	equal(t, a.numbers(input{LaunchTemplateId: id, Versions: []string{"2", "$Default", "$Latest"}}), [][]int64{{3, 2}})
	equal(t, a.numbers(input{LaunchTemplateId: id, MinVersion: aws.String("2"), MaxVersion: aws.String("2")}), [][]int64{{2}})
	equal(t, a.numbers(input{Versions: []string{"$Latest", "$Default"}}), [][]int64{{3, 2, 2, 1, 1}})
	equal(t, a.numbers(input{LaunchTemplateId: id, Filters: []types.Filter{{Name: aws.String("instance-type"), Values: []string{"*.l?rge"}}}}), [][]int64{{3, 2}})

	for want, in := range map[string]input{
		"MissingParameter: To describe":                         {},
		"InvalidParameterValue: To describe":                    {Versions: []string{"1"}},
		"InvalidParameterValue: To describe the":                {LaunchTemplateId: id, LaunchTemplateName: name},
		"InvalidParameterValue: Invalid launch template":        {LaunchTemplateId: id, Versions: []string{"0"}},
		"InvalidParameterValue: The page size 201":              {LaunchTemplateId: id, MaxResults: aws.Int32(201)},
		"InvalidParameterValue: The filter 'x'":                 {LaunchTemplateId: id, Filters: []types.Filter{{Name: aws.String("x")}}},
		"InvalidNextToken":                                      {LaunchTemplateId: id, NextToken: aws.String("x")},
		"InvalidLaunchTemplateId.VersionNotFound":               {LaunchTemplateId: id, Versions: []string{"4"}},
		"InvalidLaunchTemplateId.NotFound":                      {LaunchTemplateId: aws.String("lt-0")},
		"InvalidLaunchTemplateId.Malformed":                     {LaunchTemplateId: name},
		"InvalidLaunchTemplateName.NotFoundException":           {LaunchTemplateName: aws.String("none")},
		"DryRunOperation: Request would have succeeded, but Dr": {LaunchTemplateId: id, DryRun: aws.Bool(true)},
	} {
		expect(t, outcome(errorOf(a.ec2.DescribeLaunchTemplateVersions(t.Context(), &in))), want)
	}
}

func TestSourceVersionAndClientToken(t *testing.T) {
	a := serve(t, sandbox.Options{})
	id := must(a.AddTemplate(sandbox.Template{Name: "api", Versions: []sandbox.Version{{
		Data: `{"ImageId":"resolve:ssm:/a","Placement":{"Tenancy":"host"},"BlockDeviceMappings":[{"Ebs":{"SnapshotId":"s","Iops":0}}]}`,
	}}}))
	in := &ec2.CreateLaunchTemplateVersionInput{
		LaunchTemplateId: &id, SourceVersion: aws.String("1"), ClientToken: aws.String("t"),
		LaunchTemplateData: &types.RequestLaunchTemplateData{Placement: &types.LaunchTemplatePlacementRequest{AvailabilityZoneId: aws.String("z")}},
	}
	for range 2 {
		equal(t, *must(a.ec2.CreateLaunchTemplateVersion(t.Context(), in)).LaunchTemplateVersion.VersionNumber, 2)
	}
	equalJSON(t, a.latest(id).Data, `{"ImageId":"resolve:ssm:/a","Placement":{"Tenancy":"host","AvailabilityZoneId":"z"},"BlockDeviceMappings":[{"Ebs":{"Iops":0}}]}`)
	in.SourceVersion = nil
	expect(t, outcome(errorOf(a.ec2.CreateLaunchTemplateVersion(t.Context(), in))), "IdempotentParameterMismatch")

	resolved := must(a.ec2.DescribeLaunchTemplateVersions(t.Context(), &ec2.DescribeLaunchTemplateVersionsInput{LaunchTemplateId: &id, ResolveAlias: aws.Bool(true)}))
	expect(t, *resolved.LaunchTemplateVersions[0].LaunchTemplateData.ImageId, "ami-")
	equal(t, *a.version(id, "2").LaunchTemplateData.ImageId, "resolve:ssm:/a")
}

func TestDefaultAndDeletedVersions(t *testing.T) {
	a := serve(t, sandbox.Options{Example: true})
	setDefault := func(version string) string {
		return outcome(errorOf(a.ec2.ModifyLaunchTemplate(t.Context(), &ec2.ModifyLaunchTemplateInput{LaunchTemplateId: aws.String(web), DefaultVersion: &version})))
	}
	expect(t, setDefault("0"), "InvalidParameterValue: Invalid launch template version: either '$Default', '$Latest', or a numeric version are allowed.")
	expect(t, setDefault("1"), "")
	out := must(a.ec2.DeleteLaunchTemplateVersions(t.Context(), &ec2.DeleteLaunchTemplateVersionsInput{LaunchTemplateId: aws.String(web), Versions: []string{"1", "3", "9"}}))
	equal(t, len(out.UnsuccessfullyDeletedLaunchTemplateVersions), 2)
	expect(t, setDefault("3"), "InvalidLaunchTemplateId.VersionNotFound")
	expect(t, a.update(sandbox.TemplateType, web, wholeData), "")
	equal(t, a.numbers(ec2.DescribeLaunchTemplateVersionsInput{LaunchTemplateId: aws.String(web)}), [][]int64{{4, 2, 1}})
}

func TestTemplateTags(t *testing.T) {
	a := serve(t, sandbox.Options{Example: true})
	ids := []string{web}
	tag := func(key, value string) types.Tag { return types.Tag{Key: &key, Value: &value} }
	must(a.ec2.CreateTags(t.Context(), &ec2.CreateTagsInput{Resources: ids, Tags: []types.Tag{tag("a/b", "")}}))
	must(a.ec2.DeleteTags(t.Context(), &ec2.DeleteTagsInput{Resources: ids, Tags: []types.Tag{{Key: aws.String("env")}, tag("team", "another")}}))
	expect(t, outcome(errorOf(a.ec2.CreateTags(t.Context(), &ec2.CreateTagsInput{Resources: ids, Tags: []types.Tag{tag("aws:x", "")}}))), "InvalidParameterValue")
	equal(t, must(a.Template("web")).Tags, map[string]string{"a/b": "", "team": "storefront"})
	equal(t, a.latest("web").Number, 3)

	equal(t, len(must(a.ec2.DescribeTags(t.Context(), &ec2.DescribeTagsInput{Filters: []types.Filter{{Name: aws.String("resource-id"), Values: ids}}})).Tags), 2)
	tagged := must(a.ec2.DescribeLaunchTemplates(t.Context(), &ec2.DescribeLaunchTemplatesInput{Filters: []types.Filter{{Name: aws.String("tag:team"), Values: []string{"store*"}}}}))
	equal(t, len(tagged.LaunchTemplates), 1)
}

func TestManagedTemplate(t *testing.T) {
	a := serve(t, sandbox.Options{})
	id := must(a.AddTemplate(sandbox.Template{ID: "lt-0abc", Name: "auto", ManagedBy: "eks.amazonaws.com", Versions: []sandbox.Version{{Data: "{}"}}}))
	equal(t, id, "lt-0abc")
	equal(t, *a.version(id, "1").Operator.Managed, true)
	expect(t, a.update(sandbox.TemplateType, id, wholeData), "FAILED InvalidRequest: The launch template lt-0abc is managed by eks.amazonaws.com")
}

// post sends an unsigned request, and returns the status and the body.
func (a *account) post(body string) string {
	response, err := http.Post(a.url, "application/x-www-form-urlencoded", strings.NewReader(body))
	check(err)
	defer func() { check(response.Body.Close()) }()
	return fmt.Sprintf("%d %s", response.StatusCode, must(io.ReadAll(response.Body)))
}

func contains(t *testing.T, got, want string) {
	t.Helper()
	if !strings.Contains(got, want) {
		t.Errorf("no %q in %q", want, got)
	}
}

func TestUnknownXML(t *testing.T) {
	a := serve(t, sandbox.Options{Example: true})
	must(a.AddVersion("web", sandbox.Version{
		Data:       `{"BlockDeviceMappings":[{"Ebs":{"Iops":1}}]}`,
		UnknownXML: map[string]string{"": "<warp>9</warp>", "BlockDeviceMappings.0.Ebs": "<tier>hot</tier>"},
	}))
	contains(t, a.post("Action=DescribeLaunchTemplateVersions&Version=2016-11-15&LaunchTemplateName=web&LaunchTemplateVersion.1=4"),
		"<launchTemplateData><blockDeviceMappingSet><item><ebs><iops>1</iops><tier>hot</tier></ebs></item></blockDeviceMappingSet><warp>9</warp></launchTemplateData>")
	contains(t, outcome(errorOf(a.AddVersion("web", sandbox.Version{Data: "{}", UnknownXML: map[string]string{"Placement": "<a/>"}}))), `no structure at "Placement"`)
	contains(t, outcome(errorOf(a.AddVersion("web", sandbox.Version{Data: `{"ImageIdd":"a"}`}))), "ImageIdd")
}

func TestBadRequests(t *testing.T) {
	a := serve(t, sandbox.Options{Example: true})
	const describe = "Action=DescribeLaunchTemplates&Version=2016-11-15"
	for body, want := range map[string]string{
		"":                                       "InvalidAction",
		"%zz":                                    "MalformedQueryString",
		"Action=RunInstances&Version=2016-11-15": "InvalidAction",
		describe + "&Bogus=1":                    "UnknownParameter",
		describe + "&MaxResults=many":            "InvalidParameterValue",
		describe + "&LaunchTemplateId.2=lt-1":    "not numbered from 1",
		strings.Repeat("a", 4<<20+1):             "413 ",
	} {
		contains(t, a.post(body), want)
	}
}

func addThousands(s *sandbox.Sandbox) {
	for i := range 5000 {
		name := fmt.Sprintf("app-%d", i)
		must(s.AddTemplate(sandbox.Template{Name: name, Versions: []sandbox.Version{{Data: `{"InstanceType":"t3.micro"}`}}}))
		check(s.AddGroup(newGroup(name, name, "1")))
	}
}

func TestThousands(t *testing.T) {
	a := serve(t, sandbox.Options{})
	addThousands(a.Sandbox)
	equal(t, len(a.numbers(ec2.DescribeLaunchTemplateVersionsInput{Versions: []string{"$Latest"}})), 25)
	equal(t, len(a.groupNames()), 5000)
	equal(t, a.Count(sandbox.AutoScaling, "DescribeAutoScalingGroups"), 100)
}

func BenchmarkAddThousands(b *testing.B) {
	for b.Loop() {
		addThousands(must(sandbox.New(sandbox.Options{})))
	}
}

func BenchmarkNewExample(b *testing.B) {
	for b.Loop() {
		must(sandbox.New(sandbox.Options{Example: true}))
	}
}

func TestRangesAndSeveralTemplatesUnderStaleReads(t *testing.T) {
	for fault, want := range map[sandbox.Fault][]int64{sandbox.NoFault: {4, 3}, sandbox.StaleRead: {3}} {
		a := inProcess(t, sandbox.Options{Example: true, TemplateTags: sandbox.TagsIgnored})
		expect(t, a.update(sandbox.TemplateType, web, wholeData), "")
		a.always(fault)
		equal(t, a.numbers(ec2.DescribeLaunchTemplateVersionsInput{LaunchTemplateId: aws.String(web), MinVersion: aws.String("3"), MaxVersion: aws.String("9")}), [][]int64{want})

		in := &ec2.DescribeLaunchTemplatesInput{LaunchTemplateIds: []string{web, sandbox.ExampleNodesID}}
		var latest []int64
		for _, template := range must(a.ec2.DescribeLaunchTemplates(t.Context(), in)).LaunchTemplates {
			latest = append(latest, *template.LatestVersionNumber)
		}
		equal(t, latest, []int64{want[0], 2})
		in.LaunchTemplateIds = append(in.LaunchTemplateIds, "lt-0000000000000dead")
		expect(t, outcome(errorOf(a.ec2.DescribeLaunchTemplates(t.Context(), in))), "InvalidLaunchTemplateId.NotFound")
	}
}

func TestSeededSystemTagsAreDescribedAfterAnUpdate(t *testing.T) {
	const key = "aws:cloudformation:stack-name"
	a := inProcess(t, sandbox.Options{})
	id := must(a.AddTemplate(sandbox.Template{Name: "api", Tags: map[string]string{key: "shop", "team": "core"}, Versions: []sandbox.Version{{Data: "{}"}}}))
	expect(t, a.update(sandbox.TemplateType, id, wholeData), "")
	tags := must(a.ec2.DescribeLaunchTemplates(t.Context(), nil)).LaunchTemplates[0].Tags
	equal(t, len(tags), 1)
	equal(t, *tags[0].Key+"="+*tags[0].Value, key+"=shop")
}
