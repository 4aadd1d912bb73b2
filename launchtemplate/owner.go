package launchtemplate

import (
	"strings"

	"github.com/ccpatch/ccpatch/live"
)

// ownerOf returns the service that made a template or a group for its own use, going by the tags and names
// that services give theirs, or nil. Batch documents its own; the others are as those services are seen to write them.
func ownerOf(typeName, name string, tags map[string]string) *Owner {
	batchPrefix := map[string]string{TemplateType: "Batch-lt-", GroupType: "AWSBatch-"}[typeName]
	switch {
	case tags["eks:nodegroup-name"] != "":
		return &Owner{KindNodeGroup, tags["eks:cluster-name"] + "/" + tags["eks:nodegroup-name"]}
	case tags["AWSBatchServiceTag"] != "" || strings.HasPrefix(name, batchPrefix):
		return &Owner{Kind: KindComputeEnvironment}
	case tags["elasticbeanstalk:environment-id"]+tags["elasticbeanstalk:environment-name"] != "":
		return &Owner{KindService, "elasticbeanstalk.amazonaws.com"}
	case tags["karpenter.k8s.aws/cluster"] != "":
		return &Owner{KindService, "karpenter.k8s.aws"}
	}
	return nil
}

// IsOwned reports whether a resource is a template or a group that EKS, Batch, Elastic Beanstalk,
// Karpenter or another service made for its own use. Changing it can break that service.
func IsOwned(state *live.State) bool {
	switch state.Type {
	case TemplateType:
		return state.Managed || ownerOf(TemplateType, state.Name, templateOf(state).Tags) != nil
	case GroupType:
		tags := map[string]string{}
		for _, tag := range model(state.Live).Get("Tags").Items() {
			tags[tag.Get("Key").Text()] = tag.Get("Value").Text()
		}
		return ownerOf(GroupType, state.Identifier, tags) != nil
	}
	return false
}
