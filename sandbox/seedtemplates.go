package sandbox

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"strconv"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
)

// Template is a launch template with its history, for tests to add and to inspect.
type Template struct {
	// ID is generated if empty: lt-00000000000000001, then upward in hexadecimal.
	ID   string
	Name string
	// Versions are oldest first. A template needs at least one.
	Versions []Version
	// Default is the default version's number. Zero means the first.
	Default int64
	// Tags are the template's own, and may include aws: tags.
	Tags map[string]string
	// ManagedBy names a service that manages the template. EC2 then refuses every change to it.
	ManagedBy string
}

// Version is one version of a Template.
type Version struct {
	// Number is assigned by the sandbox.
	Number int64
	// Data is LaunchTemplateData in JSON, with the SDK's names. It may hold what the schema cannot,
	// such as Placement.AvailabilityZoneId, and is not checked as EC2 would check it.
	Data        string
	Description string
	// UnknownXML adds elements that no SDK knows to DescribeLaunchTemplateVersions. A key is the dotted
	// path of a structure in Data ("" for Data itself, or "BlockDeviceMappings.0.Ebs"), and its value
	// the XML to put inside. Sandbox.Template does not return it.
	UnknownXML map[string]string
	// Foreign marks a version made by the ConcurrentWriter fault.
	Foreign bool
}

// AddTemplate creates a template and returns its id. With a backend, ID, ManagedBy and UnknownXML
// cannot be set.
func (s *Sandbox) AddTemplate(given Template) (id string, err error) {
	if len(given.Versions) == 0 || given.Default < 0 || given.Default > int64(len(given.Versions)) {
		return "", fmt.Errorf("sandbox: template %q lacks its default version", given.Name)
	}
	if s.backend != nil {
		return s.addBackendTemplate(given)
	}
	err = s.withCompute(func(c *compute) error {
		t, err := c.newTemplate(given.ID, given.Name)
		if err != nil {
			return err
		}
		for _, v := range given.Versions {
			if err := c.seedVersion(t, v); err != nil {
				return err
			}
		}
		t.defaultNumber, t.tags = cmp.Or(given.Default, 1), maps.Clone(given.Tags)
		if given.ManagedBy != "" {
			t.operator = &types.OperatorResponse{Managed: aws.Bool(true), Principal: &given.ManagedBy}
		}
		c.storeTemplate(t)
		id = t.id
		return nil
	})
	return id, err
}

// AddVersion adds a version to a template, as someone else might, and returns its number. With a
// backend, the template must be named by its id.
func (s *Sandbox) AddVersion(idOrName string, v Version) (number int64, err error) {
	if s.backend != nil {
		return s.addBackendVersion(idOrName, v)
	}
	err = s.withTemplate(idOrName, func(c *compute, t *template) error {
		err := c.seedVersion(t, v)
		number, t.lag = t.lastNumber, lag[templateState]{}
		return err
	})
	return number, err
}

// Template returns a template of the built-in EC2 as it is now.
func (s *Sandbox) Template(idOrName string) (found Template, err error) {
	err = s.withTemplate(idOrName, func(_ *compute, t *template) error {
		found = Template{ID: t.id, Name: t.name, Default: t.defaultNumber, Tags: maps.Clone(t.tags)}
		if t.operator != nil {
			found.ManagedBy = *t.operator.Principal
		}
		found.Versions = mapSlice(t.versions, func(v *version) Version {
			return Version{Number: v.number, Data: string(encodeJSON(toObject(v.data))), Description: aws.ToString(v.description), Foreign: v.foreign}
		})
		return nil
	})
	return found, err
}

func (s *Sandbox) withTemplate(idOrName string, use func(*compute, *template) error) error {
	return s.withCompute(func(c *compute) error {
		t := c.templateCalled(idOrName)
		if t == nil {
			return fmt.Errorf("sandbox: no template %q", idOrName)
		}
		return use(c, t)
	})
}

func (v Version) decodeData(into any) error {
	decoder := json.NewDecoder(strings.NewReader(v.Data))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(into); err != nil {
		return fmt.Errorf("sandbox: version data: %w", err)
	}
	return nil
}

func (v Version) description() *string {
	if v.Description == "" {
		return nil
	}
	return &v.Description
}

func (c *compute) seedVersion(t *template, v Version) error {
	data := &types.ResponseLaunchTemplateData{}
	if err := v.decodeData(data); err != nil {
		return err
	}
	for path, element := range v.UnknownXML {
		structure := reflect.ValueOf(data).Elem()
		for name := range strings.FieldsFuncSeq(path, func(r rune) bool { return r == '.' }) {
			structure = memberOf(structure, name)
		}
		if structure.Kind() != reflect.Struct {
			return fmt.Errorf("sandbox: version data has no structure at %q", path)
		}
		c.unknownXML[structure.Addr().Interface()] = element
	}
	t.addVersion(data, v.description()).foreign = v.Foreign
	return nil
}

// memberOf returns a field by name or an item by index, or the zero Value.
func memberOf(v reflect.Value, name string) reflect.Value {
	switch i, err := strconv.Atoi(name); {
	case v.Kind() == reflect.Struct:
		return reflect.Indirect(v.FieldByName(name))
	case v.Kind() == reflect.Slice && err == nil && i >= 0 && i < v.Len():
		return v.Index(i)
	}
	return reflect.Value{}
}

func (s *Sandbox) addBackendTemplate(given Template) (string, error) {
	first := given.Versions[0]
	if given.ID != "" || given.ManagedBy != "" || first.UnknownXML != nil {
		return "", errNeedsBuiltIn
	}
	in := &ec2.CreateLaunchTemplateInput{LaunchTemplateName: &given.Name, VersionDescription: first.description()}
	if len(given.Tags) > 0 {
		in.TagSpecifications = []types.TagSpecification{{ResourceType: types.ResourceTypeLaunchTemplate, Tags: tagSet(given.Tags).list()}}
	}
	if err := first.decodeData(&in.LaunchTemplateData); err != nil {
		return "", err
	}
	out, err := s.ec2Client().CreateLaunchTemplate(context.Background(), in)
	if err != nil {
		return "", err
	}
	id := aws.ToString(out.LaunchTemplate.LaunchTemplateId)
	for _, v := range given.Versions[1:] {
		if _, err := s.addBackendVersion(id, v); err != nil {
			return "", err
		}
	}
	if given.Default > 1 {
		_, err = s.ec2Client().ModifyLaunchTemplate(context.Background(), &ec2.ModifyLaunchTemplateInput{
			LaunchTemplateId: &id, DefaultVersion: aws.String(versionText(given.Default)),
		})
	}
	return id, err
}

func (s *Sandbox) addBackendVersion(id string, v Version) (int64, error) {
	if v.UnknownXML != nil {
		return 0, errNeedsBuiltIn
	}
	in := &ec2.CreateLaunchTemplateVersionInput{LaunchTemplateId: &id, VersionDescription: v.description()}
	if err := v.decodeData(&in.LaunchTemplateData); err != nil {
		return 0, err
	}
	out, err := s.ec2Client().CreateLaunchTemplateVersion(context.Background(), in)
	if err != nil {
		return 0, err
	}
	return aws.ToInt64(out.LaunchTemplateVersion.VersionNumber), nil
}
