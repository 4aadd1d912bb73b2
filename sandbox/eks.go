package sandbox

import (
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/eks"
	"github.com/aws/aws-sdk-go-v2/service/eks/types"
)

// eksUpdate is a node group's move to another template version. It takes effect at the second read
// of the update or of the node group.
type eksUpdate struct {
	id, nodegroup, clientToken string
	reference                  object
	created                    time.Time
	reads                      int
	status                     types.UpdateStatus
	failure                    string
}

func (r *request) describeEKSCall() {
	shape := slices.Clone(r.path)
	for i := 0; i < len(shape); i += 2 {
		shape[i] = "*"
	}
	r.Operation = map[string]string{
		"GET ":                                 "ListClusters",
		"GET /*/node-groups":                   "ListNodegroups",
		"GET /*/node-groups/*":                 "DescribeNodegroup",
		"POST /*/node-groups/*/update-version": "UpdateNodegroupVersion",
		"GET /*/updates/*":                     "DescribeUpdate",
	}[r.http.Method+" "+pointer(shape).String()]
	if len(r.path) > 2 && r.path[1] == "node-groups" {
		r.Resource = r.path[0] + "/" + r.path[2]
	}
}

func (c *control) serveEKS(r *request) (reply, error) {
	schema, err := c.sandbox.schemas.lookup(NodegroupType)
	if err != nil {
		return reply{}, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	h := nodegroupHandler{c.store(schema)}
	var body object
	switch r.Operation {
	case "ListClusters":
		body, err = r.listNames("clusters", h.clusters())
	case "ListNodegroups":
		body, err = h.listNodegroups(r)
	case "DescribeNodegroup":
		body, err = h.describeNodegroup(r)
	case "UpdateNodegroupVersion":
		body, err = h.updateVersion(r)
	case "DescribeUpdate":
		body, err = h.describeUpdate(r)
	default:
		err = r.unsupported()
	}
	return jsonReply(EKS, body), err
}

func eksNotFound(kind, name string) error {
	return &apiError{http.StatusNotFound, "ResourceNotFoundException", "No " + kind + " found for name: " + name + "."}
}

// clusters exist only by having node groups.
func (h nodegroupHandler) clusters() []string {
	names := mapSlice(h.models.rows, func(model *object) string { return text(*model, "ClusterName") })
	slices.Sort(names)
	return slices.Compact(names)
}

func (r *request) listNames(key string, names []string) (object, error) {
	query := r.http.URL.Query()
	var limit *int32
	if query.Has("maxResults") {
		asked, _ := strconv.ParseInt(query.Get("maxResults"), 10, 32) // What is no number is refused as 0.
		limit = aws.Int32(int32(asked))
	}
	names, token, err := page(r, names, aws.String(query.Get("nextToken")), limit, pageSize{100, 100})
	return withToken(object{key: append([]string{}, names...)}, "nextToken", token), err
}

func (h nodegroupHandler) listNodegroups(r *request) (object, error) {
	var names []string
	for _, model := range h.models.rows {
		if text(*model, "ClusterName") == r.path[0] {
			names = append(names, text(*model, "NodegroupName"))
		}
	}
	if len(names) == 0 {
		return nil, eksNotFound("cluster", r.path[0])
	}
	return r.listNames("nodegroups", names)
}

func (h nodegroupHandler) runningUpdate(id string) *eksUpdate {
	for _, update := range h.control.eksUpdates.rows {
		if update.nodegroup == id && update.status == types.UpdateStatusInProgress {
			return update
		}
	}
	return nil
}

func (h nodegroupHandler) describeNodegroup(r *request) (object, error) {
	model := h.models.get(r.Resource)
	if model == nil {
		return nil, eksNotFound("node group", r.path[2])
	}
	status := types.NodegroupStatusActive
	if update := h.runningUpdate(r.Resource); update != nil && !h.advance(r, update) {
		status = types.NodegroupStatusUpdating
	}
	described := convert[types.Nodegroup](*model)
	described.NodegroupArn, described.Status = aws.String(text(*model, "Arn")), status
	if described.LaunchTemplate != nil {
		described.Resources = &types.NodegroupResources{AutoScalingGroups: []types.AutoScalingGroup{{Name: aws.String(managedGroupName(r.Resource))}}}
	}
	return object{"nodegroup": toRESTObject(described)}, nil
}

func (h nodegroupHandler) updateVersion(r *request) (object, error) {
	var in eks.UpdateNodegroupVersionInput
	if err := r.decodeBody(&in); err != nil {
		return nil, err
	}
	model := h.models.get(r.Resource)
	if model == nil {
		return nil, eksNotFound("node group", r.path[2])
	}
	r.ClientToken = aws.ToString(in.ClientRequestToken)
	for _, earlier := range h.control.eksUpdates.rows {
		if r.ClientToken != "" && earlier.clientToken == r.ClientToken && earlier.nodegroup == r.Resource {
			return earlier.describe(), nil
		}
	}
	if h.runningUpdate(r.Resource) != nil {
		return nil, &apiError{http.StatusConflict, "ResourceInUseException", "Nodegroup cannot be updated as it is currently not in Active State"}
	}
	was, _ := (*model)["LaunchTemplate"].(object)
	moved, err := h.checkMove(r.ctx, was, toObject(in.LaunchTemplate))
	if err != nil {
		return nil, refuse("InvalidParameterException", "%s", asAPIError(err).message)
	}
	update := &eksUpdate{
		id: uuid(h.control.nextSerial()), nodegroup: r.Resource, clientToken: r.ClientToken,
		reference: moved, created: time.Now(), status: types.UpdateStatusInProgress,
	}
	h.control.eksUpdates.add(update.id, update)
	return update.describe(), nil
}

func (h nodegroupHandler) describeUpdate(r *request) (object, error) {
	update := h.control.eksUpdates.get(r.path[2])
	if update == nil || update.nodegroup != r.path[0]+"/"+r.http.URL.Query().Get("nodegroupName") {
		return nil, eksNotFound("update", r.path[2])
	}
	if update.status == types.UpdateStatusInProgress {
		h.advance(r, update)
	}
	return update.describe(), nil
}

// advance counts a read of a running update, and reports whether that ended it.
func (h nodegroupHandler) advance(r *request, update *eksUpdate) bool {
	if update.reads++; update.reads < 2 {
		return false
	}
	model, err := h.read(r.ctx, update.nodegroup)
	if err == nil {
		err = h.moveManagedGroup(r.ctx, update.nodegroup, update.reference)
	}
	if err != nil {
		update.status, update.failure = types.UpdateStatusFailed, asAPIError(err).message
		return true
	}
	model["LaunchTemplate"] = update.reference
	update.status = types.UpdateStatusSuccessful
	return true
}

func (u *eksUpdate) describe() object {
	failures := []object{}
	if u.failure != "" {
		failures = append(failures, object{"errorCode": types.ErrorCodeNodeCreationFailure, "errorMessage": u.failure})
	}
	return object{"update": object{
		"id": u.id, "status": u.status, "type": types.UpdateTypeVersionUpdate, "createdAt": epochSeconds(u.created), "errors": failures,
		"params": []object{
			{"type": "LaunchTemplateName", "value": u.reference["Name"]},
			{"type": "LaunchTemplateVersion", "value": u.reference["Version"]},
		},
	}}
}
