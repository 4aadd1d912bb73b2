package sandbox

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"fmt"
	"net/http"
	"net/url"
	"reflect"
	"strconv"
	"strings"
	"time"

	"github.com/aws/smithy-go"
	"github.com/aws/smithy-go/traits"
)

// This file is the server's side of the EC2 and AWS query protocols. It reads and writes the SDK's
// own types, taking wire names from the SDK's shapes, so no field needs code of its own.

func (r *request) describeQueryCall() error {
	var err error
	if r.form, err = url.ParseQuery(cmp.Or(string(r.body), r.http.URL.RawQuery)); err != nil {
		return refuse("MalformedQueryString", "The parameters could not be read: %v", err)
	}
	if r.Service == "" {
		r.Service = map[string]Service{
			"2016-11-15": EC2, "2011-01-01": AutoScaling, "2010-05-15": CloudFormation, "2011-06-15": STS,
		}[r.form.Get("Version")]
	}
	r.Operation, r.TypeName, r.ClientToken = r.form.Get("Action"), r.form.Get("TypeName"), r.form.Get("ClientToken")
	for _, name := range []string{
		"LaunchTemplateId", "LaunchTemplateName", "LaunchTemplateId.1", "LaunchTemplateName.1",
		"ResourceId.1", "AutoScalingGroupName", "AutoScalingGroupNames.member.1",
	} {
		r.Resource = cmp.Or(r.Resource, r.form.Get(name))
	}
	return nil
}

// serveQuery decodes a request of shape in, runs the operation, and encodes its result of shape out,
// which is nil for an operation that returns nothing.
func serveQuery[In, Out any](r *request, in, out *smithy.Schema, operation func(*request, *In) (*Out, error), unknown ...unknownXML) (reply, error) {
	input, err := decodeQuery[In](r, in)
	if err != nil {
		return reply{}, err
	}
	if r.form.Get("DryRun") == "true" {
		return reply{}, &apiError{http.StatusPreconditionFailed, "DryRunOperation", "Request would have succeeded, but DryRun flag is set."}
	}
	output, err := operation(r, input)
	if err != nil {
		return reply{}, err
	}

	w := xmlWriter{unknown: unknown}
	if out != nil {
		w.members(out, reflect.ValueOf(output).Elem())
	}
	return r.queryReply(w.Bytes()), nil
}

// queryReply puts the members of a result in their envelope.
func (r *request) queryReply(members []byte) reply {
	layout := "<%[1]sResponse><%[1]sResult>%[2]s</%[1]sResult><ResponseMetadata><RequestId>%[3]s</RequestId></ResponseMetadata></%[1]sResponse>"
	if r.Service == EC2 {
		layout = `<%[1]sResponse xmlns="http://ec2.amazonaws.com/doc/2016-11-15/"><requestId>%[3]s</requestId>%[2]s</%[1]sResponse>`
	}
	return xmlReply(fmt.Appendf(nil, layout, r.Operation, members, requestID))
}

func decodeQuery[In any](r *request, shape *smithy.Schema) (*In, error) {
	var input In
	parameters := nestParameters(r.form)
	delete(parameters.members, "Action")
	delete(parameters.members, "Version")
	return &input, parameters.decode(r.Service, shape, reflect.ValueOf(&input).Elem())
}

func xmlReply(body []byte) reply { return newReply(http.StatusOK, "text/xml;charset=UTF-8", body) }

// parameter is a node in the tree that dotted parameter names spell.
type parameter struct {
	name, value string
	members     map[string]*parameter
}

func nestParameters(form url.Values) *parameter {
	const maxDepth = 32 // Deeper names keep their dots, and are refused as unknown.
	root := &parameter{}
	for name := range form {
		node := root
		for _, segment := range strings.SplitN(name, ".", maxDepth) {
			if node.members == nil {
				node.members = map[string]*parameter{}
			}
			if node.members[segment] == nil {
				node.members[segment] = &parameter{name: segment}
			}
			node = node.members[segment]
		}
		node.value = form.Get(name)
	}
	return root
}

// take removes a member, so that those left over are the ones that nothing read.
func (p *parameter) take(name string) *parameter {
	member := p.members[name]
	delete(p.members, name)
	return member
}

func (p *parameter) decode(service Service, shape *smithy.Schema, into reflect.Value) error {
	if into.Kind() == reflect.Pointer {
		into.Set(reflect.New(into.Type().Elem()))
		into = into.Elem()
	}
	var err error
	switch shape.Type() {
	case smithy.ShapeTypeStructure:
		err = p.decodeStructure(service, shape, into)
	case smithy.ShapeTypeList:
		err = p.decodeList(service, shape.ListMember(), into)
	default:
		if into.Kind() == reflect.String {
			into.SetString(p.value)
		} else if decodeJSON(scalarJSON(shape, p.value), into.Addr().Interface()) != nil {
			err = refuse(service.invalidParameter(), "Invalid value '%s' for %s.", p.value, p.name)
		}
	}
	if err != nil {
		return err
	}
	for name := range p.members {
		return refuse("UnknownParameter", "The parameter %s is not recognized", name)
	}
	return nil
}

func scalarJSON(shape *smithy.Schema, value string) []byte {
	if shape.Type() == smithy.ShapeTypeTimestamp {
		return encodeJSON(value)
	}
	return []byte(value)
}

func (p *parameter) decodeStructure(service Service, shape *smithy.Schema, into reflect.Value) error {
	for name, memberShape := range shape.Members() {
		if member := p.take(parameterName(service, memberShape)); member != nil {
			if err := member.decode(service, memberShape, into.FieldByName(name)); err != nil {
				return err
			}
		}
	}
	return nil
}

func (p *parameter) decodeList(service Service, itemShape *smithy.Schema, into reflect.Value) error {
	items := p
	if service != EC2 {
		items = cmp.Or(p.take(elementName(itemShape)), &parameter{})
	}
	count := len(items.members)
	into.Set(reflect.MakeSlice(into.Type(), count, count))
	for i := range count {
		item := items.take(strconv.Itoa(i + 1))
		if item == nil {
			return refuse(service.invalidParameter(), "The items of %s are not numbered from 1 to %d.", p.name, count)
		}
		if err := item.decode(service, itemShape, into.Index(i)); err != nil {
			return err
		}
	}
	return nil
}

func elementName(member *smithy.Schema) string {
	if name, ok := smithy.SchemaDirectTrait[*traits.XMLName](member); ok {
		return name.Name
	}
	return member.MemberName()
}

func parameterName(service Service, member *smithy.Schema) string {
	name := elementName(member)
	if service != EC2 {
		return name
	}
	if own, ok := smithy.SchemaTrait[*traits.EC2QueryName](member); ok {
		return own.Name
	}
	return strings.ToUpper(name[:1]) + name[1:]
}

// unknownXML holds extra elements to write inside structures, keyed by a pointer to the structure.
type unknownXML map[any]string

type xmlWriter struct {
	bytes.Buffer
	unknown []unknownXML
}

func (w *xmlWriter) members(shape *smithy.Schema, structure reflect.Value) {
	for name, field := range setFields(structure) {
		w.element(shape.Member(name), reflect.Indirect(field))
	}
	for _, extra := range w.unknown {
		w.WriteString(extra[structure.Addr().Interface()])
	}
}

func (w *xmlWriter) element(shape *smithy.Schema, v reflect.Value) {
	name := elementName(shape)
	switch shape.Type() {
	case smithy.ShapeTypeStructure:
		w.WriteString("<" + name + ">")
		w.members(shape, v)
		w.WriteString("</" + name + ">")
	case smithy.ShapeTypeList:
		w.WriteString("<" + name + ">")
		for i := range v.Len() {
			w.element(shape.ListMember(), v.Index(i))
		}
		w.WriteString("</" + name + ">")
	case smithy.ShapeTypeTimestamp:
		at, _ := v.Interface().(time.Time)
		writeElement(&w.Buffer, name, at.UTC().Format("2006-01-02T15:04:05.000Z"))
	default:
		writeElement(&w.Buffer, name, fmt.Sprint(v.Interface()))
	}
}

func writeElement(w *bytes.Buffer, name, text string) {
	w.WriteString("<" + name + ">")
	_ = xml.EscapeText(w, []byte(text)) // A buffer takes every write.
	w.WriteString("</" + name + ">")
}
