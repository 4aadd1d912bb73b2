package ec2

import (
	"bytes"
	"encoding/xml"
	"errors"
	"io"
	"strconv"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/ec2/schemas"
	"github.com/aws/smithy-go"
	"github.com/aws/smithy-go/traits"

	"github.com/ccpatch/ccpatch/internal/document"
)

// element is an open XML element.
type element struct {
	// shape is nil at and under an element that the SDK skips.
	shape    *smithy.Schema
	segment  string
	children int
}

// dataDepth is where a version's data stands: response, version set, item, data.
const dataDepth = 3

// unknownSettings returns the paths of the settings in a DescribeLaunchTemplateVersions
// reply that the linked SDK skips, by the index of their version.
func unknownSettings(body []byte) (map[int][]string, error) {
	unknown := map[int][]string{}
	var open []element
	for decoder := xml.NewDecoder(bytes.NewReader(body)); ; {
		token, err := decoder.RawToken()
		if errors.Is(err, io.EOF) {
			return unknown, nil
		} else if err != nil {
			return nil, err
		}
		switch token := token.(type) {
		case xml.EndElement:
			open = open[:max(len(open)-1, 0)]
		case xml.StartElement:
			if len(open) == 0 {
				open = append(open, element{shape: schemas.DescribeLaunchTemplateVersionsResult})
				continue
			}
			open = append(open, open[len(open)-1].child(token.Name.Local))
			if path := unknownSetting(open); path != nil {
				index := open[1].children - 1
				unknown[index] = append(unknown[index], path.String())
			}
		}
	}
}

// unknownSetting returns the path of the innermost element if it is the first unknown one inside a version's data.
func unknownSetting(open []element) document.Path {
	last := len(open) - 1
	if last <= dataDepth || open[last].shape != nil || open[last-1].shape == nil ||
		open[dataDepth].segment != "LaunchTemplateData" || open[dataDepth+1].segment == "Operator" {
		return nil
	}
	var path document.Path
	for _, e := range open[dataDepth:] {
		path = append(path, e.segment)
	}
	return path
}

// child matches an element's name as the SDK does.
func (e *element) child(name string) element {
	if e.shape == nil {
		return element{}
	}
	if item := e.shape.ListMember(); item != nil && strings.EqualFold(xmlName(item), name) {
		e.children++
		return element{shape: item, segment: strconv.Itoa(e.children - 1)}
	}
	capitalized := strings.ToUpper(name[:1]) + name[1:]
	if member := e.shape.Member(capitalized); member != nil && strings.EqualFold(xmlName(member), name) {
		return element{shape: member, segment: capitalized}
	}
	for key, member := range e.shape.Members() {
		if strings.EqualFold(xmlName(member), name) {
			return element{shape: member, segment: key}
		}
	}
	return element{segment: capitalized}
}

func xmlName(member *smithy.Schema) string {
	if name, ok := smithy.SchemaDirectTrait[*traits.XMLName](member); ok {
		return name.Name
	}
	return member.MemberName()
}
