package sandbox

import (
	"cmp"
	"encoding/base64"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	jsonpatch "github.com/evanphx/json-patch/v5"
)

const (
	latestAlias  = "$Latest"
	defaultAlias = "$Default"

	// resolvedImage is what every Systems Manager image alias resolves to.
	resolvedImage = "ami-0fedcba9876543210"

	describeVersionsUsage = "To describe the launch template data for all your launch templates, for ‘--versions’ specify " +
		"‘$Latest’, ‘$Default’, or both, and omit ‘--launch-template-id’, ‘--launch-template-name’, and version numbers. " +
		"To describe the launch template data for a specific launch template, specify ‘--launch-template-id’ or " +
		"‘--launch-template-name’, and for ‘--versions’ specify one or more of the following values: ‘$Latest’, " +
		"‘$Default’, or one or more version numbers."
)

// version is immutable once it is visible.
type version struct {
	number      int64
	data        *types.ResponseLaunchTemplateData
	description *string
	created     time.Time
	foreign     bool
}

func isAlias(name string) bool        { return name == latestAlias || name == defaultAlias }
func versionText(number int64) string { return strconv.FormatInt(number, 10) }

func parseVersion(name string) (int64, error) {
	number, err := strconv.ParseInt(name, 10, 64)
	if err != nil || number < 1 {
		return 0, refuse("InvalidParameterValue", "Invalid launch template version: either '$Default', '$Latest', or a numeric version are allowed.")
	}
	return number, nil
}

func (t templateState) latest() *version { return t.versions[len(t.versions)-1] }

// version finds a version by number or alias.
func (t templateState) version(name string) (*version, error) {
	switch name {
	case latestAlias:
		return t.latest(), nil
	case defaultAlias:
		name = versionText(t.defaultNumber)
	}
	number, err := parseVersion(name)
	if err != nil {
		return nil, err
	}
	i, found := slices.BinarySearchFunc(t.versions, number, func(v *version, n int64) int { return cmp.Compare(v.number, n) })
	if !found {
		return nil, refuse("InvalidLaunchTemplateId.VersionNotFound", "Could not find the specified version %d for the launch template with ID %s.", number, t.id)
	}
	return t.versions[i], nil
}

func (t *template) addVersion(data *types.ResponseLaunchTemplateData, description *string) *version {
	t.lastNumber++
	v := &version{number: t.lastNumber, data: data, description: description, created: time.Now()}
	t.versions = append(t.versions, v) // A snapshot's shorter slice does not see it.
	return v
}

func (c *compute) addForeignVersion(idOrName string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if t := c.templateCalled(idOrName); t != nil && t.write() == nil {
		data := *t.latest().data
		data.KeyName = aws.String("foreign-" + versionText(t.lastNumber+1))
		t.addVersion(&data, t.latest().description).foreign = true
	}
}

func (t templateState) describe(v *version, resolveAlias *bool) *types.LaunchTemplateVersion {
	data := v.data
	if aws.ToBool(resolveAlias) {
		data = withResolvedImage(data)
	}
	return &types.LaunchTemplateVersion{
		LaunchTemplateId: &t.id, LaunchTemplateName: &t.name, Operator: t.operator, CreatedBy: aws.String(callerARN),
		VersionNumber: &v.number, VersionDescription: v.description, CreateTime: &v.created,
		DefaultVersion: aws.Bool(v.number == t.defaultNumber), LaunchTemplateData: data,
	}
}

func hasImageAlias(data *types.ResponseLaunchTemplateData) bool {
	return strings.HasPrefix(aws.ToString(data.ImageId), "resolve:ssm:")
}

func withResolvedImage(data *types.ResponseLaunchTemplateData) *types.ResponseLaunchTemplateData {
	if !hasImageAlias(data) {
		return data
	}
	pinned := *data
	pinned.ImageId = aws.String(resolvedImage)
	return &pinned
}

// checkVersion makes the few checks that EC2 makes before a launch.
func checkVersion(data *types.ResponseLaunchTemplateData, description *string) error {
	if data == nil {
		return refuse("MissingParameter", "The request must contain the parameter LaunchTemplateData")
	}
	if utf8.RuneCountInString(aws.ToString(description)) > 255 {
		return refuse("InvalidParameterValue", "The version description is longer than 255 characters.")
	}
	switch script, err := base64.StdEncoding.DecodeString(aws.ToString(data.UserData)); {
	case err != nil:
		return refuse("InvalidUserData.Malformed", "Invalid BASE64 encoding of user data.")
	case len(script) > 16384:
		return refuse("InvalidUserData.Malformed", "User data is limited to 16384 bytes.")
	}
	for _, specification := range data.TagSpecifications {
		if err := checkTagSpecification(specification.ResourceType, specification.Tags); err != nil {
			return err
		}
	}
	options := data.MetadataOptions
	if options == nil {
		return nil
	}
	outOfRange := func(hops int32) bool { return hops < 1 || hops > 64 }
	if hops := options.HttpPutResponseHopLimit; hops != nil && outOfRange(*hops) {
		return refuse("InvalidParameterValue", "The value '%d' is not valid for HttpPutResponseHopLimit. Specify a value between 1 and 64.", *hops)
	}
	return cmp.Or(
		checkEnum("HttpTokens", options.HttpTokens), checkEnum("HttpEndpoint", options.HttpEndpoint),
		checkEnum("HttpProtocolIpv6", options.HttpProtocolIpv6), checkEnum("InstanceMetadataTags", options.InstanceMetadataTags))
}

func checkEnum[E interface {
	~string
	Values() []E
}](name string, value E) error {
	if value != "" && !slices.Contains(value.Values(), value) {
		return refuse("InvalidParameterValue", "The value '%s' is not valid for %s. Valid values: %v.", value, name, value.Values())
	}
	return nil
}

func (c *compute) createVersion(_ *request, in *ec2.CreateLaunchTemplateVersionInput) (*ec2.CreateLaunchTemplateVersionOutput, error) {
	t, err := c.findTemplate(in.LaunchTemplateId, in.LaunchTemplateName, "modify")
	if err != nil {
		return nil, err
	}
	data := convert[*types.ResponseLaunchTemplateData](in.LaunchTemplateData)
	if in.SourceVersion != nil {
		source, err := t.version(*in.SourceVersion)
		if err != nil {
			return nil, err
		}
		if data, err = inherit(source.data, data); err != nil {
			return nil, err
		}
	}
	if err := checkVersion(data, in.VersionDescription); err != nil {
		return nil, err
	}
	if err := t.write(); err != nil {
		return nil, err
	}
	v := t.addVersion(data, in.VersionDescription)
	return &ec2.CreateLaunchTemplateVersionOutput{LaunchTemplateVersion: t.describe(v, in.ResolveAlias)}, nil
}

// inherit lays given over source, member by member. Lists are replaced, and snapshots are not inherited.
func inherit(source, given *types.ResponseLaunchTemplateData) (*types.ResponseLaunchTemplateData, error) {
	base := toObject(source)
	pointer{"BlockDeviceMappings", "*", "Ebs", "SnapshotId"}.remove(base)
	merged, err := jsonpatch.MergePatch(encodeJSON(base), encodeJSON(toObject(cmp.Or(given, &types.ResponseLaunchTemplateData{}))))
	if err != nil {
		return nil, err
	}
	data := &types.ResponseLaunchTemplateData{}
	return data, decodeJSON(merged, data)
}

// versionOf is a version, and its template as the request sees it.
type versionOf struct {
	template *templateState
	*version
}

func (c *compute) describeVersions(r *request, in *ec2.DescribeLaunchTemplateVersionsInput) (*ec2.DescribeLaunchTemplateVersionsOutput, error) {
	templates, err := c.templatesToDescribe(in)
	if err != nil {
		return nil, err
	}
	var found []versionOf
	for _, t := range templates {
		seen := t.seenBy(r)
		versions, err := seen.selectVersions(in)
		if err != nil {
			return nil, err
		}
		for _, v := range versions {
			found = append(found, versionOf{&seen, v})
		}
	}
	if found, err = applyFilters(r, found, in.Filters, versionOf.filterValues); err != nil {
		return nil, err
	}
	found, token, err := page(r, found, in.NextToken, in.MaxResults, pageSize{200, 200})
	described := mapSlice(found, func(v versionOf) types.LaunchTemplateVersion { return *v.template.describe(v.version, in.ResolveAlias) })
	return &ec2.DescribeLaunchTemplateVersionsOutput{LaunchTemplateVersions: described, NextToken: token}, err
}

func (c *compute) templatesToDescribe(in *ec2.DescribeLaunchTemplateVersionsInput) ([]*template, error) {
	hasID, hasName := in.LaunchTemplateId != nil, in.LaunchTemplateName != nil
	switch {
	case hasID != hasName:
		t, err := c.findTemplate(in.LaunchTemplateId, in.LaunchTemplateName, "describe")
		return []*template{t}, err
	case !hasID && len(in.Versions) == 0:
		return nil, refuse("MissingParameter", "%s", describeVersionsUsage)
	case hasID || slices.ContainsFunc(in.Versions, func(name string) bool { return !isAlias(name) }):
		return nil, refuse("InvalidParameterValue", "%s", describeVersionsUsage)
	}
	return c.templates.rows, nil
}

// selectVersions returns each version that a request asks for once, newest first.
func (t templateState) selectVersions(in *ec2.DescribeLaunchTemplateVersionsInput) ([]*version, error) {
	lowest, lowErr := parseVersion(cmp.Or(aws.ToString(in.MinVersion), "1"))
	highest, highErr := parseVersion(cmp.Or(aws.ToString(in.MaxVersion), versionText(math.MaxInt64)))
	if err := cmp.Or(lowErr, highErr); err != nil {
		return nil, err
	}
	var versions []*version
	for _, name := range in.Versions {
		v, err := t.version(name)
		if err != nil {
			return nil, err
		}
		versions = append(versions, v)
	}
	if len(in.Versions) == 0 {
		versions = slices.Clone(t.versions)
	}
	slices.SortFunc(versions, func(a, b *version) int { return cmp.Compare(b.number, a.number) })
	return slices.DeleteFunc(slices.Compact(versions), func(v *version) bool { return v.number < lowest || v.number > highest }), nil
}

func (v versionOf) filterValues(name string) ([]string, bool) {
	switch name {
	case "is-default-version":
		return []string{strconv.FormatBool(v.number == v.template.defaultNumber)}, true
	case "instance-type":
		return []string{string(v.data.InstanceType)}, true
	case "image-id":
		return []string{aws.ToString(v.data.ImageId)}, true
	}
	return nil, false
}

func (c *compute) deleteVersions(_ *request, in *ec2.DeleteLaunchTemplateVersionsInput) (*ec2.DeleteLaunchTemplateVersionsOutput, error) {
	t, err := c.findTemplate(in.LaunchTemplateId, in.LaunchTemplateName, "modify")
	if err != nil {
		return nil, err
	}
	numbers := make([]int64, len(in.Versions))
	for i, name := range in.Versions {
		if numbers[i], err = parseVersion(name); err != nil {
			return nil, err
		}
	}
	if err := t.write(); err != nil {
		return nil, err
	}
	out := &ec2.DeleteLaunchTemplateVersionsOutput{}
	for _, number := range numbers {
		if failure := t.deleteVersion(number); failure != nil {
			out.UnsuccessfullyDeletedLaunchTemplateVersions = append(out.UnsuccessfullyDeletedLaunchTemplateVersions,
				types.DeleteLaunchTemplateVersionsResponseErrorItem{LaunchTemplateId: &t.id, LaunchTemplateName: &t.name, VersionNumber: &number, ResponseError: failure})
			continue
		}
		out.SuccessfullyDeletedLaunchTemplateVersions = append(out.SuccessfullyDeletedLaunchTemplateVersions,
			types.DeleteLaunchTemplateVersionsResponseSuccessItem{LaunchTemplateId: &t.id, LaunchTemplateName: &t.name, VersionNumber: &number})
	}
	return out, nil
}

func (t *template) deleteVersion(number int64) *types.ResponseError {
	doomed, err := t.version(versionText(number))
	switch {
	case err != nil:
		return &types.ResponseError{Code: types.LaunchTemplateErrorCodeLaunchTemplateVersionDoesNotExist, Message: aws.String("The launch template version does not exist.")}
	case number == t.defaultNumber:
		return &types.ResponseError{Code: types.LaunchTemplateErrorCodeUnexpectedError, Message: aws.String("The default version cannot be deleted.")}
	}
	t.versions = slices.DeleteFunc(slices.Clone(t.versions), func(v *version) bool { return v == doomed })
	return nil
}
