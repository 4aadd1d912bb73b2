package witness

import (
	"slices"
	"strings"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/place"
	"github.com/ccpatch/ccpatch/internal/sample"
	"github.com/ccpatch/ccpatch/internal/schema"
)

// examples holds, by type and top-level property, the models that a rule needs and that its arguments do not lead to.
var examples = map[string]string{
	"AWS::EC2::SecurityGroup /SecurityGroupEgress":       `{"SecurityGroupEgress":[{"IpProtocol":"icmp"}]}`,
	"AWS::EC2::SecurityGroup /SecurityGroupIngress":      `{"SecurityGroupIngress":[{"IpProtocol":"icmp"}]}`,
	"AWS::Bedrock::Flow /DefinitionString":               `{"DefinitionString":"{\"a\":\"${a}\"}","DefinitionSubstitutions":{"a":"b"}}`,
	"AWS::StepFunctions::StateMachine /Definition":       `{"Definition":{"a":"${a}"},"DefinitionSubstitutions":{"a":"b"},"DefinitionString":"{\"a\":\"b\"}"}`,
	"AWS::ElastiCache::User /AccessString":               `{"AccessString":"on ~* +get"}`,
	"AWS::StepFunctions::StateMachine /DefinitionString": `{"DefinitionString":"${a}","DefinitionSubstitutions":{"a":"b"}}`,
}

// optionalReads holds, by type, what the expressions of derived rules work from, where a real resource may lack it.
var optionalReads = map[string]string{
	"AWS::Amplify::Domain":                  `{"Certificate":{"CertificateArn":"arn:aws:acm:us-east-1:111122223333:certificate/a"}}`,
	"AWS::Bedrock::Flow":                    `{"Definition":{"Nodes":[]}}`,
	"AWS::CloudFront::AnycastIpList":        `{"IpamCidrConfigResults":[{"Cidr":"192.0.2.0/24","IpamPoolArn":"pool"}]}`,
	"AWS::Events::EventBusPolicy":           `{"Statement":{"Action":"events:PutEvents","Principal":"*"}}`,
	"AWS::OSIS::Pipeline":                   `{"VpcOptions":{"SubnetIds":["subnet-12345678"]},"VpcEndpoints":[{"VpcOptions":{"SubnetIds":["subnet-12345678"]}}]}`,
	"AWS::PaymentCryptography::Key":         `{"ReplicationStatus":{"us-west-2":{"Status":"SYNCHRONIZED"}}}`,
	"AWS::VerifiedPermissions::PolicyStore": `{"EncryptionSettings":{"KmsEncryptionSettings":{"Key":"k"}},"EncryptionState":{"KmsEncryptionState":{"Key":"k"}}}`,
	"AWS::EC2::VPCEncryptionControl": `{"ResourceExclusions":{"InternetGateway":{"State":"enabled"},"EgressOnlyInternetGateway":{"State":"enabled"},
		"NatGateway":{"State":"enabled"},"VirtualPrivateGateway":{"State":"enabled"},"VpcPeering":{"State":"enabled"},
		"VpcLattice":{"State":"enabled"},"ElasticFileSystem":{"State":"enabled"},"Lambda":{"State":"enabled"}}}`,
	"AWS::ODB::OdbNetwork": `{"ManagedServices":{"S3Access":{"Status":"ENABLED"},"KmsAccess":{"Status":"ENABLED"},"StsAccess":{"Status":"ENABLED"},
		"ZeroEtlAccess":{"Status":"ENABLED"},"CrossRegionS3RestoreSourcesAccess":[{"Region":"us-west-2","Status":"ENABLED"}]}}`,
}

// absent is no value.
var absent document.Value

// site is a place in a small model at which a rule holds.
type site struct {
	*sample.Generator
	schema *schema.Schema
	rule   *schema.Rule
	place  place.Place
	// path has no wildcards.
	path document.Path
	// model meets the rule's conditions, and has value at path.
	model document.Value
	// value and other mean different things, and are no defaults if the place has a choice.
	value, other document.Value
}

func newSite(public *ccpatch.Schema, rule *schema.Rule, pattern document.Path) *site {
	compiled := schema.Of(public)
	s := &site{Generator: sample.New(compiled, pattern.String()), schema: compiled, rule: rule}
	s.path = s.concrete(pattern)
	s.place = s.Root.At(s.path)
	s.model = s.Value(s.Root)
	if len(s.path) > 0 {
		s.model = s.Put(s.model, s.path, firstOf(s.Other(s.place, rule.Value), s.Value(s.place)))
	}
	if from := s.concrete(rule.From); len(from) > 0 {
		s.model = s.Put(s.model, from, s.Value(s.Root.At(from)))
	}
	s.model = document.Overlay(s.model, parseJSON(examples[compiled.TypeName()+" "+pattern[:min(1, len(pattern))].String()]))
	s.evadeRivals(pattern)
	if rule.Kind == schema.KindDerived && rule.Transform() != nil {
		s.model = document.Overlay(s.WithTypical(s.model), parseJSON(optionalReads[compiled.TypeName()]))
	}
	for _, condition := range rule.When {
		s.meet(condition)
	}
	s.value = s.model.At(s.path)
	s.other = s.Other(s.place, s.value)
	return s
}

// concrete returns a path that fits a pattern: with the first item of each list, and some key of each map.
func (s *site) concrete(pattern document.Path) (path document.Path) {
	p := s.Root
	for depth, segment := range pattern {
		isAny := segment == document.Wildcard || segment == schema.AnyDepth
		switch {
		case isAny && p.Kind() == document.Array:
			segment = "0"
		case isAny && depth < len(s.path) && slices.Equal(path, s.path[:depth]):
			segment = s.path[depth]
		case isAny && len(p.Node.Properties()) > 0:
			segment = p.Node.Properties()[0]
		case isAny || segment == "{}":
			segment = s.EntryKey(p)
		}
		path, p = append(path, segment), p.Child(segment)
	}
	return path
}

// evadeRivals breaks a condition of each other rule of the same kind at the site, which might win over the site's own.
func (s *site) evadeRivals(pattern document.Path) {
	for _, rival := range s.schema.Rules() {
		isRival := rival.Kind == s.rule.Kind && slices.Equal(rival.Path, pattern) && !document.Equal(rival.Arguments, s.rule.Arguments)
		if !isRival || len(rival.When) == 0 || !rival.Applies(s.model, s.path) {
			continue
		}
		condition := rival.When[0]
		switch path := s.concrete(condition.Path); {
		case condition.Want.Kind() == document.Null:
			s.model = s.Put(s.model, path, s.Value(s.Root.At(path)))
		case condition.Want.Get("unless").Exists():
			s.model = s.Put(s.model, path, s.fitting(s.Root.At(path), condition.Want.Get("unless")))
		default:
			s.model = s.Put(s.model, path, s.notFitting(s.Root.At(path), condition.Want))
		}
	}
}

// meet changes the model so that a condition holds.
func (s *site) meet(condition schema.Condition) {
	path, want := s.concrete(condition.Path), condition.Want
	// A condition on any item is met by the second one, where the site is in the first.
	if depth := slices.Index(condition.Path, schema.AnyDepth); depth >= 0 && path[:depth+1].Covers(s.path) {
		path[depth] = "1"
	}
	p := s.Root.At(path)
	var value document.Value
	switch {
	case want.Kind() == document.Null:
		if slices.Equal(path, s.path) {
			value = s.empty()
		}
	case want.Kind() != document.Object:
		value = s.fitting(p, want)
	case want.Get("is").Exists():
		value = want.Get("is")
	case want.Get("percent").Exists():
		value = document.NewInt(101)
		s.model = s.Put(s.model, document.ParsePointer(want.Members()[0].Value.Text()), document.NewInt(100))
	case want.Get("above").Exists():
		value = document.NewInt(9)
		s.model = s.Put(s.model, document.ParsePointer(want.Get("above").Text()), document.NewInt(5))
	case want.Get("below").Exists():
		value = document.NewInt(1)
		s.model = s.Put(s.model, document.ParsePointer(want.Get("below").Text()), document.NewInt(5))
	default:
		value = s.notFitting(p, want.Members()[0].Value)
	}
	s.model = s.Put(s.model, path, p.Node.Coerce(value))
}

// fitting returns a value that fits a rule's description of it, as schema.Fits reads that.
func (s *site) fitting(p place.Place, description document.Value) document.Value {
	switch {
	case description.Text() == document.Wildcard:
		return s.Value(p)
	case description.Kind() == document.Array:
		return s.fitting(p, description.Index(0))
	case p.Kind() == document.Array:
		return document.NewArray(s.fitting(p.Item(), description))
	case description.Kind() == document.String:
		return p.Node.Coerce(document.NewString(strings.ReplaceAll(description.Text(), document.Wildcard, "x")))
	case description.Kind() != document.Object:
		return description
	}
	object := document.NewObject()
	for _, name := range p.FormWith("").Required {
		object = object.With(name, s.Value(p.Member(name)))
	}
	for _, member := range description.Members() {
		object = object.With(member.Key, s.fitting(p.Member(member.Key), member.Value))
	}
	return object
}

func (s *site) notFitting(p place.Place, description document.Value) document.Value {
	for range 50 {
		if value := s.Value(p); !schema.Fits(description, value) {
			return value
		}
	}
	return absent
}

// with returns the site's model with another value at the site, or with none.
func (s *site) with(value document.Value) document.Value { return s.model.WithAt(s.path, value) }

// neighbours returns the paths whose change a rule at the site may answer to: those that it names, one in the same
// top-level property, and one in another.
func (s *site) neighbours() (paths []document.Path) {
	for _, pattern := range s.rule.IfChanged {
		paths = append(paths, s.concrete(pattern))
	}
	var near, far []place.Place
	for _, p := range place.All(s.schema) {
		isTested := slices.ContainsFunc(s.rule.When, func(c schema.Condition) bool { return c.Path.Overlaps(p.Path) })
		isSite := len(s.path) > 0 && p.Path.Overlaps(s.path)
		switch {
		case isTested || isSite || !isPlainSetting(p):
		case len(s.path) > 0 && p.Path[0] == s.path[0]:
			near = append(near, p)
		default:
			far = append(far, p)
		}
	}
	for _, places := range [][]place.Place{far, near} {
		if len(places) > 0 {
			readable := slices.IndexFunc(places, func(p place.Place) bool { return !p.Node.Is(schema.WriteOnly) })
			paths = append(paths, s.concrete(places[max(0, readable)].Path))
		}
	}
	return paths
}

// isPlainSetting reports whether a place holds a scalar whose change makes an update.
func isPlainSetting(p place.Place) bool {
	isScalar := p.Kind() != document.Object && p.Kind() != document.Array
	return isScalar && !p.Node.Is(schema.ReadOnly|schema.CreateOnly|schema.Fixed|schema.Directive)
}

// firstOf returns the first of the values that exists.
func firstOf(values ...document.Value) document.Value {
	return values[max(0, slices.IndexFunc(values, document.Value.Exists))]
}

// parseJSON returns Absent for text that is not JSON.
func parseJSON(text string) document.Value {
	value, _ := document.ParseString(text)
	return value
}
