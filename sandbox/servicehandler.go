package sandbox

import (
	"context"
	"fmt"
	"reflect"
)

// The stored types whose handlers do more than store a model.
const (
	databaseType  = "AWS::RDS::DBInstance"
	functionType  = "AWS::Lambda::Function"
	glueJobType   = "AWS::Glue::Job"
	queueType     = "AWS::SQS::Queue"
	secretType    = "AWS::SecretsManager::Secret"
	userType      = "AWS::IAM::User"
	workgroupType = "AWS::RedshiftServerless::Workgroup"

	apiType              = "AWS::ApiGatewayV2::Api"
	globalGroupType      = "AWS::ElastiCache::GlobalReplicationGroup"
	reservationType      = "AWS::EC2::CapacityReservation"
	brokerType           = "AWS::AmazonMQ::Broker"
	cacheUserType        = "AWS::ElastiCache::User"
	parameterType        = "AWS::SSM::Parameter"
	replicationGroupType = "AWS::ElastiCache::ReplicationGroup"
	scalableTargetType   = "AWS::ApplicationAutoScaling::ScalableTarget"
)

// behavior is what a service does with the models that its handler gives it. Either member may be nil.
type behavior struct {
	// create may refuse a new model, or add to it what the service would.
	create func(c *control, model object) error
	// update may refuse an update, or turn its desired model into what the service ends up with.
	update func(u *serviceUpdate) error
}

var behaviors = map[string]behavior{
	databaseType:  {create: createDatabase, update: updateDatabase},
	functionType:  {update: updateFunction},
	glueJobType:   {create: createGlueJob, update: updateGlueJob},
	queueType:     {update: updateQueue},
	secretType:    {update: updateSecret},
	userType:      {update: updateUser},
	workgroupType: {update: updateWorkgroup},

	apiType:              keeps("CredentialsArn", "RouteKey", "Target"),
	globalGroupType:      keeps("CacheNodeType", "EngineVersion", "GlobalNodeGroupCount"),
	reservationType:      keeps("UnusedReservationBillingOwnerId"),
	brokerType:           keeps("Configuration", "EngineVersion"),
	cacheUserType:        {update: updateCacheUser},
	parameterType:        keeps("Policies"),
	replicationGroupType: keeps("AuthToken", "EngineVersion"),
	scalableTargetType:   keeps("RoleARN"),

	"AWS::EC2::NetworkInterface":       shows(showHostnameType),
	"AWS::EC2::TransitGateway":         shows(showEncryptionSupport),
	"AWS::Kinesis::Stream":             shows(showWarmThroughput),
	"AWS::GuardDuty::ThreatEntitySet":  shows(showActivation),
	"AWS::GuardDuty::TrustedEntitySet": shows(showActivation),
	"AWS::StepFunctions::StateMachine": shows(showDefinition),
}

// keeps is the behavior of a service that holds on to some write-only values when an update leaves them out.
func keeps(names ...string) behavior {
	return behavior{update: func(u *serviceUpdate) error {
		u.keepOmitted(names...)
		return nil
	}}
}

// serviceHandler is the handler of a stored type that has a behavior.
type serviceHandler struct {
	store
	behavior behavior
}

func (h serviceHandler) create(ctx context.Context, model object) (string, error) {
	if h.behavior.create != nil {
		if err := h.behavior.create(h.control, model); err != nil {
			return "", err
		}
	}
	return h.store.create(ctx, model)
}

func (h serviceHandler) update(ctx context.Context, c change) error {
	stored, err := h.read(ctx, c.id)
	if err != nil {
		return err
	}
	u := &serviceUpdate{change: c, key: resourceKey{h.schema.typeName, c.id}, control: h.control, stored: stored}
	if err := h.behavior.update(u); err != nil {
		return err
	}
	if err := h.store.update(ctx, c); err != nil {
		return err
	}
	for _, effect := range u.effects {
		h.control.recordEffect(effect)
	}
	return nil
}

// serviceUpdate is an update on its way through a behavior. A handler compares desired with
// previous, which is a read and has no write-only values, so each one that it is sent looks new.
type serviceUpdate struct {
	change
	key     resourceKey
	control *control
	// stored is what the service holds, write-only values included. It must not be changed.
	stored  object
	effects []Effect
}

func (u *serviceUpdate) cause(kind EffectKind, format string, args ...any) {
	u.effects = append(u.effects, Effect{kind, u.key.typeName, u.key.id, fmt.Sprintf(format, args...)})
}

// sends reports whether the desired model has a property.
func (c change) sends(name string) bool { return c.desired[name] != nil }

// changes reports whether the desired model has a property with another value than the read had.
func (c change) changes(name string) bool {
	return c.sends(name) && !reflect.DeepEqual(c.desired[name], c.previous[name])
}

// removes reports whether the read had a property and the desired model lacks it.
func (c change) removes(name string) bool { return c.previous[name] != nil && !c.sends(name) }

// keepOmitted leaves the stored value of each property that the update does not send.
func (u *serviceUpdate) keepOmitted(names ...string) {
	for _, name := range names {
		if u.sends(name) || u.stored[name] == nil {
			continue
		}
		if u.removes(name) {
			u.cause(RemovalIgnored, "The removal of %s was ignored, and it keeps its value.", name)
		}
		u.desired[name] = cloneTree(u.stored[name])
	}
}

// invalidRequest is a refusal by the service behind a handler.
func invalidRequest(service, message string) error {
	return refuse("InvalidRequest", "%s%s", message, failureSource(service))
}
