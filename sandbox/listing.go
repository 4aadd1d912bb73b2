package sandbox

import (
	"cmp"
	"slices"
	"strings"
)

const (
	bucketType       = "AWS::S3::Bucket"
	bucketPolicyType = "AWS::S3::BucketPolicy"
	eventRuleType    = "AWS::Events::Rule"
)

// undeclaredParents holds what a list handler wants although its schema does not say so. Any one of a type's pointers is enough.
var undeclaredParents = map[string][]pointer{
	"AWS::RDS::DBProxyTargetGroup":   {{"DBProxyName"}},
	"AWS::QuickSight::DataSet":       {{"AwsAccountId"}},
	"AWS::QuickSight::DataSource":    {{"AwsAccountId"}},
	"AWS::Kendra::DataSource":        {{"IndexId"}},
	"AWS::Kendra::Faq":               {{"IndexId"}},
	"AWS::IoTSiteWise::AccessPolicy": {{"AccessPolicyResource", "Portal", "id"}, {"AccessPolicyResource", "Project", "id"}},
	"AWS::IoTSiteWise::Dashboard":    {{"ProjectId"}},
	"AWS::IoTSiteWise::Project":      {{"PortalId"}},
	"AWS::S3Outposts::AccessPoint":   {{"Bucket"}},
}

// awsResource is one that AWS keeps in every account.
type awsResource struct {
	id         string
	model      object
	unreadable bool
}

// awsResources has one of AWS's own resources for each type that is reported to list them.
var awsResources = map[string]awsResource{
	"AWS::IAM::ManagedPolicy": {
		id:    "arn:aws:iam::aws:policy/ReadOnlyAccess",
		model: object{"PolicyArn": "arn:aws:iam::aws:policy/ReadOnlyAccess", "ManagedPolicyName": "ReadOnlyAccess", "Path": "/"},
	},
	"AWS::EC2::PrefixList": {
		id:    "pl-63a5400a",
		model: object{"PrefixListId": "pl-63a5400a", "PrefixListName": "com.amazonaws.us-east-1.s3", "OwnerId": "AWS", "AddressFamily": "IPv4"},
	},
	"AWS::KMS::Alias":    {id: "alias/aws/s3", model: object{"AliasName": "alias/aws/s3"}, unreadable: true},
	"AWS::SSM::Document": {id: "AWS-RunShellScript", model: object{"Name": "AWS-RunShellScript"}, unreadable: true},
}

// listedBesideIdentifier names the property that a type's listing is known to give too.
var listedBesideIdentifier = map[string]string{"AWS::EC2::PrefixList": "OwnerId"}

// listResources gives little but each resource's identifier, which is all that AWS promises.
func (c *control) listResources(r *request) (object, error) {
	schema, err := c.schemaFor(r.TypeName, "list")
	if err != nil {
		return nil, err
	}
	limit, err := pageSize{100, 100}.limit(CloudControl, r.control.MaxResults)
	if err != nil {
		return nil, err
	}
	isChild, err := childrenOf(schema, r.control.ResourceModel)
	if err != nil {
		return nil, err
	}
	var models []object
	token, empty := r.resume(r.control.NextToken)
	if !empty {
		if models, token, err = c.handler(schema).list(r.ctx, token, limit); err != nil {
			return nil, err
		}
	}
	models = slices.DeleteFunc(slices.Clone(models), func(model object) bool { return !isChild(model) })
	descriptions := make([]object, len(models))
	for i, model := range models {
		id, _ := schema.identify(model)
		sparse := object{}
		for _, p := range schema.identifier {
			sparse[p[0]] = model[p[0]]
		}
		if name := listedBesideIdentifier[r.TypeName]; model[name] != nil {
			sparse[name] = model[name]
		}
		descriptions[i] = description(id, sparse)
	}
	return withToken(object{"TypeName": r.TypeName, "ResourceDescriptions": descriptions}, "NextToken", token), nil
}

// childrenOf returns a test for the resources within the parent that a list request names, where the type needs one.
func childrenOf(schema *resourceSchema, resourceModel string) (func(object) bool, error) {
	parent, _ := decodeObject([]byte(resourceModel)) // What is not an object names no parent.
	if schema.typeName == eventRuleType {
		return func(rule object) bool { return busOf(rule) == busOf(parent) }, nil
	}
	var needed []pointer
	for _, name := range schema.handlers["list"].HandlerSchema.Required {
		needed = append(needed, pointer{name})
	}
	if choices := undeclaredParents[schema.typeName]; choices != nil {
		given := slices.IndexFunc(choices, func(p pointer) bool { return len(p.find(parent)) > 0 })
		needed = append(needed, choices[max(given, 0)])
	}
	for _, p := range needed {
		if found := p.find(parent); len(found) == 0 || found[0] == nil {
			return nil, refuse("InvalidRequestException", "Missing or invalid ResourceModel property in %s list handler request input. Required property: %s", schema.typeName, p[0])
		}
	}
	return func(model object) bool {
		return !slices.ContainsFunc(needed, func(p pointer) bool { return textAt(model, p) != textAt(parent, p) })
	}, nil
}

func textAt(model object, p pointer) (s string) {
	if found := p.find(model); len(found) > 0 {
		s, _ = found[0].(string)
	}
	return s
}

// busOf returns the name of the event bus that a model gives by name, by ARN or not at all.
func busOf(model object) string {
	bus := text(model, "EventBusName")
	if _, name, isARN := strings.Cut(bus, ":event-bus/"); isARN {
		return name
	}
	return cmp.Or(bus, "default")
}

// checkReadable refuses the read of a resource that a listing gives and the read handler does not.
func (c *control) checkReadable(typeName, id string) error {
	switch own := awsResources[typeName]; {
	case c.unfindable[resourceKey{typeName, id}]:
		return notFound(typeName, id)
	case own.unreadable && own.id == id:
		return refuse("InvalidRequest", "Invalid request provided: %s is managed by AWS.", id)
	case (typeName == bucketType || typeName == bucketPolicyType) && c.isInOtherRegion(id):
		return refuse("GeneralServiceException", "%s Handler returned status FAILED: The bucket you are attempting to access must be addressed using the specified endpoint. "+
			"Please send all future requests to this endpoint. (Service: S3, Status Code: 301, Request ID: %s)", typeName, requestID)
	}
	return nil
}

// isInOtherRegion reports whether a bucket was stored with the RegionalDomainName of another region.
func (c *control) isInOtherRegion(bucket string) bool {
	buckets := c.stores[bucketType]
	if buckets == nil || buckets.get(bucket) == nil {
		return false
	}
	domain := text(*buckets.get(bucket), "RegionalDomainName")
	return strings.HasSuffix(domain, ".amazonaws.com") && !strings.HasSuffix(domain, "."+c.sandbox.opts.Region+".amazonaws.com")
}
