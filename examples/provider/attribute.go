package main

import (
	"regexp"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"
)

// properties are attributes by their CloudFormation names.
type properties map[string]attribute

// attribute is one property as Terraform sees it.
type attribute struct {
	schema schema.Attribute
	// members are those of an object, or of each object in a list.
	members properties
	// key is the member that tells the objects in a list apart.
	key string
}

// Whatever can be configured is also computed, since the service may fill it in.
var (
	readOnly = attribute{schema: schema.StringAttribute{Computed: true}}
	text     = attribute{schema: schema.StringAttribute{Optional: true, Computed: true}}
	secret   = attribute{schema: schema.StringAttribute{Optional: true, Computed: true, Sensitive: true}}
	number   = attribute{schema: schema.NumberAttribute{Optional: true, Computed: true}}
	boolean  = attribute{schema: schema.BoolAttribute{Optional: true, Computed: true}}
	texts    = attribute{schema: schema.ListAttribute{Optional: true, Computed: true, ElementType: types.StringType}}
)

func objectOf(members properties) attribute {
	return attribute{members: members, schema: schema.SingleNestedAttribute{Optional: true, Computed: true, Attributes: members.schema()}}
}

func listOf(key string, members properties) attribute {
	item := schema.NestedAttributeObject{Attributes: members.schema()}
	return attribute{members: members, key: key, schema: schema.ListNestedAttribute{Optional: true, Computed: true, NestedObject: item}}
}

func (p properties) schema() map[string]schema.Attribute {
	attributes := map[string]schema.Attribute{}
	for name, member := range p {
		attributes[snakeCase(name)] = member.schema
	}
	return attributes
}

var wordBoundary = regexp.MustCompile(`([a-z])([A-Z])`)

func snakeCase(name string) string {
	return strings.ToLower(wordBoundary.ReplaceAllString(name, "${1}_${2}"))
}
