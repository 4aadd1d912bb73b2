package sandbox

import (
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/aws/smithy-go"
	"github.com/aws/smithy-go/traits"
)

// parameters holds a request's values under the last part of their names, in lower case, wherever the protocol put them.
type parameters map[string][]string

func (p parameters) get(name string) []string { return p[strings.ToLower(name)] }

func (p parameters) add(name string, value any) {
	switch value := value.(type) {
	case nil:
	case object:
		for key, member := range value {
			p.add(key, member)
		}
	case []any:
		for _, item := range value {
			p.add(name, item)
		}
	default:
		p[strings.ToLower(name)] = append(p.get(name), fmt.Sprint(value))
	}
}

// gatherParameters adds those of the body and of the query string to the labels of the path.
func (r *request) gatherParameters() {
	if r.parameters == nil {
		r.parameters = parameters{}
	}
	if body, err := decodeObject(r.body); err == nil {
		r.parameters.add("", body)
	}
	form := r.form
	if form == nil {
		form = r.http.URL.Query()
	}
	for _, name := range slices.Sorted(maps.Keys(form)) {
		parts := strings.Split(name, ".")
		if _, err := strconv.Atoi(parts[len(parts)-1]); err == nil && len(parts) > 1 {
			parts = parts[:len(parts)-1]
		}
		for _, value := range form[name] {
			r.parameters.add(parts[len(parts)-1], value)
		}
	}
}

// describeRESTRead reports whether a request has the method and the path of one of its service's reads.
func (r *request) describeRESTRead() bool {
	for _, read := range serviceReads()[r.Service] {
		route, bound := smithy.SchemaTrait[*traits.HTTP](read.operation)
		if !bound || route.Method != r.http.Method {
			continue
		}
		if labels, matches := r.matchRoute(route.URI); matches {
			r.Operation, r.parameters, r.isREST = read.operation.ID().Name, labels, true
			return true
		}
	}
	return false
}

// matchRoute returns the labels of a URI such as "/v1/pipes/{Name}" or "/{Bucket}?acl".
func (r *request) matchRoute(uri string) (labels parameters, matches bool) {
	pattern, query, _ := strings.Cut(uri, "?")
	path := r.http.URL.EscapedPath()
	if r.Service == s3Service {
		// The bucket is the first part of the path, or else of the host's name.
		pattern = "/{Bucket}"
		if bucket, _, hosted := strings.Cut(r.http.Host, "."); hosted && path == "/" {
			path += bucket
		}
	}
	required, _ := url.ParseQuery(query) // It is the SDK's own.
	for name := range required {
		if !r.http.URL.Query().Has(name) {
			return nil, false
		}
	}
	wanted, given := strings.Split(strings.Trim(pattern, "/"), "/"), strings.Split(strings.Trim(path, "/"), "/")
	if len(wanted) != len(given) {
		return nil, false
	}
	labels = parameters{}
	for i, segment := range wanted {
		value, _ := url.PathUnescape(given[i]) // EscapedPath is well formed.
		if strings.HasPrefix(segment, "{") {
			labels.add(strings.Trim(segment, "{+}"), value)
		} else if segment != value {
			return nil, false
		}
	}
	return labels, true
}
