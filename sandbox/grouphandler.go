package sandbox

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/santhosh-tekuri/jsonschema/v6"
)

// groupHandler is the handler of AWS::AutoScaling::AutoScalingGroup.
type groupHandler struct {
	*control
	schema *resourceSchema
}

// groupCounts maps the counts that the model holds as strings to their names in the API.
func groupCounts() map[string]string {
	return map[string]string{"MinSize": "MinSize", "MaxSize": "MaxSize", "DesiredCapacity": "DesiredCapacity", "Cooldown": "DefaultCooldown"}
}

// groupExtraNames lists the properties that AWS's handler writes with calls that the sandbox lacks.
func groupExtraNames() []string {
	return []string{
		"LifecycleHookSpecificationList", "LoadBalancerNames", "MetricsCollection", "NotificationConfiguration",
		"NotificationConfigurations", "TargetGroupARNs", "TrafficSources",
	}
}

// groupResets holds the values that clear a setting, since Auto Scaling keeps one that is not sent.
func groupResets() object {
	return object{
		"CapacityRebalance": false, "DefaultInstanceWarmup": -1, "MaxInstanceLifetime": 0, "PlacementGroup": "",
		"InstanceMaintenancePolicy": object{"MinHealthyPercentage": -1, "MaxHealthyPercentage": -1},
	}
}

// groupInput turns a model into the API's terms, with one of id and name in each reference.
func groupInput(model object) (*autoscaling.CreateAutoScalingGroupInput, error) {
	native := maps.Clone(model)
	for name, apiName := range groupCounts() {
		if count, ok := model[name].(string); ok {
			if _, err := strconv.ParseInt(count, 10, 32); err != nil {
				return nil, refuse("InvalidRequest", "Invalid request provided: %s is not an integer", name)
			}
			native[apiName] = json.RawMessage(count)
		}
	}
	if subnets, ok := model["VPCZoneIdentifier"]; ok {
		native["VPCZoneIdentifier"] = strings.Join(convert[[]string](subnets), ",")
	}
	in := &autoscaling.CreateAutoScalingGroupInput{}
	if err := bind(native, in); err != nil {
		return nil, err
	}
	for _, ref := range references(in.LaunchTemplate, in.MixedInstancesPolicy) {
		if ref.LaunchTemplateId != nil {
			ref.LaunchTemplateName = nil
		}
	}
	return in, nil
}

func (h groupHandler) keepExtras(name string, model object) {
	extras := object{}
	for _, property := range groupExtraNames() {
		extras[property] = model[property]
	}
	h.groupExtras[name] = extras
}

func (h groupHandler) create(ctx context.Context, desired object) (string, error) {
	if err := h.checkReferences(ctx, nil, desired); err != nil {
		return "", err
	}
	return h.put(desired)
}

// put creates a group without the handler's checks, so it takes aliases.
func (h groupHandler) put(model object) (string, error) {
	in, err := groupInput(model)
	if err != nil {
		return "", err
	}
	if in.AutoScalingGroupName == nil {
		in.AutoScalingGroupName = aws.String("AutoScalingGroup-" + strconv.Itoa(h.nextSerial()))
	}
	if _, err := h.sandbox.autoScalingClient().CreateAutoScalingGroup(context.Background(), in); err != nil {
		return "", handlerFailure("AutoScaling", err)
	}
	h.keepExtras(*in.AutoScalingGroupName, model)
	return *in.AutoScalingGroupName, nil
}

func (h groupHandler) read(ctx context.Context, name string) (object, error) {
	out, err := h.sandbox.autoScalingClient().DescribeAutoScalingGroups(ctx, &autoscaling.DescribeAutoScalingGroupsInput{AutoScalingGroupNames: []string{name}})
	if err != nil {
		return nil, handlerFailure("AutoScaling", err)
	}
	if len(out.AutoScalingGroups) == 0 {
		return nil, notFound(GroupType, name)
	}
	validator, err := h.schema.validator()
	if err != nil {
		return nil, err
	}
	group := out.AutoScalingGroups[0]
	model := toObject(group)
	for name, apiName := range groupCounts() {
		if count, ok := model[apiName]; ok {
			model[name] = fmt.Sprint(count)
		}
	}
	model["VPCZoneIdentifier"] = strings.FieldsFunc(aws.ToString(group.VPCZoneIdentifier), func(r rune) bool { return r == ',' })
	maps.Copy(model, h.groupExtras[name])
	if model, err = decodeObject(encodeJSON(model)); err != nil {
		return nil, err
	}
	// Tags keep ResourceId and ResourceType, as on AWS, although the schema forbids them.
	tags, _ := cloneTree(model["Tags"]).([]any)
	prune(model, validator)
	if len(tags) > 0 {
		model["Tags"] = tags
	}
	return model, nil
}

// prune deletes the members that are empty lists or null, or that the schema has no place for.
func prune(value any, node *jsonschema.Schema) {
	switch value := value.(type) {
	case object:
		for name, member := range value {
			items, isList := member.([]any)
			isEmptyList := isList && len(items) == 0
			if declared := property(node, name); declared == nil || member == nil || isEmptyList {
				delete(value, name)
			} else {
				prune(member, declared)
			}
		}
	case []any:
		itemNode, _ := resolved(node).Items.(*jsonschema.Schema)
		for _, item := range value {
			if itemNode != nil {
				prune(item, itemNode)
			}
		}
	}
}

func (h groupHandler) update(ctx context.Context, c change) error {
	if err := h.checkReferences(ctx, c.previous, c.desired); err != nil {
		return err
	}
	if c.asCaller {
		if err := h.sandbox.authorizeLaunch(changedReferences(c.previous, c.desired)); err != nil {
			return err
		}
	}
	for name, reset := range groupResets() {
		if c.previous[name] != nil && c.desired[name] == nil {
			c.desired[name] = reset
		}
	}
	desired, err := groupInput(c.desired)
	if err != nil {
		return err
	}
	in := convert[autoscaling.UpdateAutoScalingGroupInput](desired)
	if _, err := h.sandbox.autoScalingClient().UpdateAutoScalingGroup(ctx, &in); err != nil {
		return handlerFailure("AutoScaling", err)
	}
	h.keepExtras(c.id, c.desired)
	if c.partial {
		return nil
	}
	return handlerFailure("AutoScaling", h.writeTags(ctx, c.id, convert[[]types.Tag](c.previous["Tags"]), desired.Tags))
}

// writeTags fails, in Auto Scaling, when a system tag has been dropped or changed.
func (h groupHandler) writeTags(ctx context.Context, name string, previous, desired []types.Tag) error {
	// without returns the tags for which others hold no match.
	without := func(tags, others []types.Tag, match func(a, b types.Tag) bool) (rest []types.Tag) {
		for _, tag := range tags {
			if !slices.ContainsFunc(others, func(other types.Tag) bool { return match(tag, other) }) {
				tag.ResourceId, tag.ResourceType = &name, aws.String(groupResourceType)
				rest = append(rest, tag)
			}
		}
		return rest
	}
	sameKey := func(a, b types.Tag) bool { return aws.ToString(a.Key) == aws.ToString(b.Key) }
	same := func(a, b types.Tag) bool {
		return sameKey(a, b) && aws.ToString(a.Value) == aws.ToString(b.Value) && aws.ToBool(a.PropagateAtLaunch) == aws.ToBool(b.PropagateAtLaunch)
	}
	client := h.sandbox.autoScalingClient()
	var err error
	if removed := without(previous, desired, sameKey); len(removed) > 0 {
		_, err = client.DeleteTags(ctx, &autoscaling.DeleteTagsInput{Tags: removed})
	}
	if changed := without(desired, previous, same); err == nil && len(changed) > 0 {
		_, err = client.CreateOrUpdateTags(ctx, &autoscaling.CreateOrUpdateTagsInput{Tags: changed})
	}
	return err
}

func modelReferences(model object) map[string]*types.LaunchTemplateSpecification {
	return references(
		convert[*types.LaunchTemplateSpecification](model["LaunchTemplate"]),
		convert[*types.MixedInstancesPolicy](model["MixedInstancesPolicy"]))
}

func changedReferences(previous, desired object) (changed []*types.LaunchTemplateSpecification) {
	before, after := modelReferences(previous), modelReferences(desired)
	for _, place := range slices.Sorted(maps.Keys(after)) {
		if !sameReference(before[place], after[place]) {
			changed = append(changed, after[place])
		}
	}
	return changed
}

// checkReferences lets references be while none changes. Once one does, none may hold both an id
// and a name, and each that changed must name a numbered version that exists.
func (h groupHandler) checkReferences(ctx context.Context, previous, desired object) error {
	changed := changedReferences(previous, desired)
	malformed := false
	for _, ref := range modelReferences(desired) {
		malformed = malformed || (ref.LaunchTemplateId == nil) == (ref.LaunchTemplateName == nil)
	}
	refusesChanges := malformed || h.refusesReferenceChanges(previous)
	if refusesChanges && len(changed) > 0 {
		return refuse("InvalidRequest", "%s%s", describeVersionsUsage, failureSource("Ec2"))
	}
	for _, ref := range changed {
		if isAlias(aws.ToString(ref.Version)) {
			return refuse("InvalidRequest", "CloudFormation does not support using $Latest or $Default for LaunchTemplate version. Please specify a version number or name.")
		}
		_, err := h.sandbox.ec2Client().DescribeLaunchTemplateVersions(ctx, &ec2.DescribeLaunchTemplateVersionsInput{
			LaunchTemplateId: ref.LaunchTemplateId, LaunchTemplateName: ref.LaunchTemplateName, Versions: []string{aws.ToString(ref.Version)},
		})
		if err = handlerFailure("Ec2", err); isHandlerThrottled(err) {
			return err
		}
		if err != nil {
			// A missing template is a bad request here; NotFound would say that the group is gone.
			return refuse("InvalidRequest", "%s", asAPIError(err).message)
		}
	}
	return nil
}

func (h groupHandler) refusesReferenceChanges(previous object) bool {
	if previous == nil {
		return false
	}
	return h.sandbox.opts.RefuseReferenceChanges ||
		slices.Contains(pointer{"Tags", "*", "Key"}.find(previous), any(RefuseReferenceChangesTag))
}

// sameReference compares by meaning: dropping the id or the name of a read changes nothing.
func sameReference(read, desired *types.LaunchTemplateSpecification) bool {
	agrees := func(was, is *string) bool { return is == nil || *is == aws.ToString(was) }
	return read != nil && aws.ToString(read.Version) == aws.ToString(desired.Version) &&
		agrees(read.LaunchTemplateId, desired.LaunchTemplateId) && agrees(read.LaunchTemplateName, desired.LaunchTemplateName)
}

func (h groupHandler) delete(ctx context.Context, name string) error {
	delete(h.groupExtras, name)
	_, err := h.sandbox.autoScalingClient().DeleteAutoScalingGroup(ctx, &autoscaling.DeleteAutoScalingGroupInput{AutoScalingGroupName: &name, ForceDelete: aws.Bool(true)})
	return handlerFailure("AutoScaling", err)
}

func (h groupHandler) list(ctx context.Context, token *string, limit int32) ([]object, *string, error) {
	out, err := h.sandbox.autoScalingClient().DescribeAutoScalingGroups(ctx, &autoscaling.DescribeAutoScalingGroupsInput{NextToken: token, MaxRecords: &limit})
	if err != nil {
		return nil, nil, handlerFailure("AutoScaling", err)
	}
	return mapSlice(out.AutoScalingGroups, func(g types.AutoScalingGroup) object {
		return object{"AutoScalingGroupName": aws.ToString(g.AutoScalingGroupName)}
	}), out.NextToken, nil
}
