package sandbox

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	astypes "github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
)

// nodegroupHandler is the handler of AWS::EKS::Nodegroup. Its stored models are also the state of
// the built-in EKS. A node group with a launch template owns an Auto Scaling group, which follows it.
type nodegroupHandler struct{ store }

func managedGroupName(id string) string { return "eks-" + strings.ReplaceAll(id, "/", "-") }

func (h nodegroupHandler) create(ctx context.Context, model object) (string, error) {
	if ref, ok := model["LaunchTemplate"].(object); ok {
		if err := checkNodegroupReference(ref); err != nil {
			return "", err
		}
	}
	return h.put(ctx, model)
}

// put takes a reference that holds both an id and a name, as a read does.
func (h nodegroupHandler) put(ctx context.Context, model object) (string, error) {
	cluster, name := text(model, "ClusterName"), text(model, "NodegroupName")
	if cluster == "" {
		return "", refuse("InvalidRequest", "A node group needs a ClusterName.")
	}
	if name == "" {
		name = "Nodegroup-" + strconv.Itoa(h.control.nextSerial())
	}
	id := cluster + "/" + name
	model["NodegroupName"], model["Id"] = name, id
	model["Arn"] = arn("eks", h.control.sandbox.opts.Region, "nodegroup/"+id+"/"+uuid(h.control.nextSerial()))
	if ref, ok := model["LaunchTemplate"].(object); ok && h.models.get(id) == nil {
		completed, err := h.completeReference(ctx, ref)
		if err == nil {
			err = h.createManagedGroup(ctx, cluster, name, completed)
		}
		if err != nil {
			return "", err
		}
		model["LaunchTemplate"] = completed
	}
	return h.store.create(ctx, model)
}

func (h nodegroupHandler) createManagedGroup(ctx context.Context, cluster, name string, ref object) error {
	tags := tagSet{
		"eks:cluster-name": cluster, "eks:nodegroup-name": name, "kubernetes.io/cluster/" + cluster: "owned",
		"k8s.io/cluster-autoscaler/" + cluster: "owned", "k8s.io/cluster-autoscaler/enabled": "true",
	}
	in := &autoscaling.CreateAutoScalingGroupInput{
		AutoScalingGroupName: aws.String(managedGroupName(cluster + "/" + name)), MinSize: aws.Int32(0), MaxSize: aws.Int32(2),
		AvailabilityZones: []string{h.control.sandbox.opts.Region + "a"}, MixedInstancesPolicy: managedPolicy(ref),
	}
	for _, tag := range tags.list() {
		in.Tags = append(in.Tags, astypes.Tag{Key: tag.Key, Value: tag.Value, PropagateAtLaunch: aws.Bool(true)})
	}
	_, err := h.control.sandbox.autoScalingClient().CreateAutoScalingGroup(ctx, in)
	return handlerFailure("Eks", err)
}

func managedPolicy(ref object) *astypes.MixedInstancesPolicy {
	return &astypes.MixedInstancesPolicy{LaunchTemplate: &astypes.LaunchTemplate{
		LaunchTemplateSpecification: &astypes.LaunchTemplateSpecification{LaunchTemplateId: aws.String(text(ref, "Id")), Version: aws.String(text(ref, "Version"))},
	}}
}

func checkNodegroupReference(ref object) error {
	if (text(ref, "Id") == "") == (text(ref, "Name") == "") {
		return refuse("InvalidRequest", "Either provide launch template ID or launch template name in the request.")
	}
	return nil
}

// completeReference returns the id, the name and the number that a reference stands for.
func (h nodegroupHandler) completeReference(ctx context.Context, ref object) (object, error) {
	in := &ec2.DescribeLaunchTemplateVersionsInput{Versions: []string{cmp.Or(text(ref, "Version"), defaultAlias)}}
	if id := text(ref, "Id"); id != "" {
		in.LaunchTemplateId = &id
	} else {
		in.LaunchTemplateName = aws.String(text(ref, "Name"))
	}
	out, err := h.control.sandbox.ec2Client().DescribeLaunchTemplateVersions(ctx, in)
	if err != nil {
		return nil, refuse("InvalidRequest", "%s", asAPIError(handlerFailure("Eks", err)).message)
	}
	if len(out.LaunchTemplateVersions) == 0 {
		return nil, refuse("InvalidRequest", "The launch template version does not exist.")
	}
	v := out.LaunchTemplateVersions[0]
	return object{"Id": aws.ToString(v.LaunchTemplateId), "Name": aws.ToString(v.LaunchTemplateName), "Version": versionText(aws.ToInt64(v.VersionNumber))}, nil
}

func (h nodegroupHandler) update(ctx context.Context, c change) error {
	was, _ := c.previous["LaunchTemplate"].(object)
	ref, _ := c.desired["LaunchTemplate"].(object)
	if err := checkUpgrade(c); err != nil {
		return err
	}
	if string(encodeJSON(was)) != string(encodeJSON(ref)) {
		moved, err := h.checkMove(ctx, was, ref)
		if err == nil {
			err = h.moveManagedGroup(ctx, c.id, moved)
		}
		if err != nil {
			return err
		}
		c.desired["LaunchTemplate"] = moved
	}
	return h.store.update(ctx, c)
}

// checkUpgrade refuses a new Kubernetes or AMI version beside a change of the node group's
// configuration, and beside a template reference that has both an id and a name.
func checkUpgrade(c change) error {
	if !c.changes("Version") && !c.changes("ReleaseVersion") {
		return nil
	}
	if slices.ContainsFunc([]string{"Labels", "NodeRepairConfig", "ScalingConfig", "Taints", "UpdateConfig"}, c.changes) {
		return refuse("InvalidRequest", "Version and ReleaseVersion updates cannot be combined with other updates")
	}
	if ref, ok := c.desired["LaunchTemplate"].(object); ok {
		return checkNodegroupReference(ref)
	}
	return nil
}

// checkMove allows another version of the same template, and returns the completed reference.
func (h nodegroupHandler) checkMove(ctx context.Context, was, ref object) (object, error) {
	if err := checkNodegroupReference(ref); err != nil {
		return nil, err
	}
	moved, err := h.completeReference(ctx, ref)
	if err == nil && text(moved, "Id") != text(was, "Id") {
		err = refuse("InvalidRequest", "A node group can only be updated to another version of the launch template that it was created with.")
	}
	return moved, err
}

func (h nodegroupHandler) moveManagedGroup(ctx context.Context, id string, ref object) error {
	_, err := h.control.sandbox.autoScalingClient().UpdateAutoScalingGroup(ctx, &autoscaling.UpdateAutoScalingGroupInput{
		AutoScalingGroupName: aws.String(managedGroupName(id)), MixedInstancesPolicy: managedPolicy(ref),
	})
	return handlerFailure("Eks", err)
}

func (h nodegroupHandler) delete(ctx context.Context, id string) error {
	// The node group may have no Auto Scaling group, or someone may have deleted it.
	_ = groupHandler{control: h.control}.delete(ctx, managedGroupName(id))
	return h.store.delete(ctx, id)
}
