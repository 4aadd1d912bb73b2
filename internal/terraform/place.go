package terraform

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/ccpatch/ccpatch/internal/dialect"
	"github.com/ccpatch/ccpatch/internal/document"
)

// placeOf returns a resource's account and region. Its identity, which Terraform records from version 1.12,
// says where the provider found it. Without one, its region attribute and its own ARN may tell.
func placeOf(resourceType string, values, identity gjson.Result) dialect.Place {
	return placeFrom(resourceType, func(name string) string { return values.Get(gjson.Escape(name)).Str },
		dialect.Place{Region: identity.Get("region").Str, Account: identity.Get("account_id").Str})
}

// place is placeOf for a resource in a plan, which also has what its provider's settings say.
func (c *Change) place(identity document.Value) dialect.Place {
	known := c.Before
	if c.Action != Update && c.Action != NoOp {
		// What is yet to be created may go somewhere else than what it replaces.
		known, identity = c.After, document.Value{}
	}
	found := placeFrom(c.Type, func(name string) string { return known.Get(name).Text() },
		dialect.Place{Region: identity.Get("region").Text(), Account: identity.Get("account_id").Text()})
	return found.Or(c.provider().Place)
}

func placeFrom(resourceType string, attribute func(name string) string, identity dialect.Place) dialect.Place {
	id := attribute("id")
	switch {
	case IsAWSCC(resourceType):
		// A property called region or account_id may name any region or account, and
		// the identity holds that property if it is part of the primary identifier.
		isProperty := func(name, value string) bool {
			return attribute(name) == value && slices.Contains(strings.Split(id, "|"), value)
		}
		if isProperty("region", identity.Region) {
			identity.Region = ""
		}
		if isProperty("account_id", identity.Account) {
			identity.Account = ""
		}
		ownARN := strings.TrimSuffix(topLevelAttribute(TypeName(resourceType), "Id"), "id") + "arn"
		return identity.Or(dialect.PlaceOf("", attribute("arn"), attribute(ownARN), id))
	case resourceType == CloudControlResource:
		// A resource's own ARN is called Arn, or is named after its type, as AutoScalingGroupARN is.
		name := attribute("type_name")[strings.LastIndex(attribute("type_name"), ":")+1:]
		own := gjson.GetMany(attribute("properties"), "Arn", gjson.Escape(name+"Arn"), gjson.Escape(name+"ARN"))
		return identity.Or(dialect.PlaceOf(attribute("region"), id, own[0].Str, own[1].Str, own[2].Str))
	case strings.HasPrefix(resourceType, "aws_"):
		return identity.Or(dialect.PlaceOf(attribute("region"), attribute("arn")))
	}
	return dialect.Place{}
}
