package clientlog

import (
	"bytes"
	"encoding/json"
	"math/bits"
	"regexp"
	"strings"
)

// lookBack is more than all the members that can stand before PatchDocument in a request.
const lookBack = 16 << 10

const patchMember = "PatchDocument"

var (
	// requestStart matches the start of a request's body, whose quotes are escaped as often as it was quoted.
	requestStart = regexp.MustCompile(`^\{\s*(\\*)"(?:ClientToken|Identifier|PatchDocument|RoleArn|TypeName|TypeVersionId)\\*"\s*:\s*\\*"`)
	// unquoter undoes one round of Go's, JSON's or Python's quoting. Other escapes mean the same one level in.
	unquoter     = strings.NewReplacer(`\\`, `\`, `\"`, `"`, `\'`, `'`)
	signedRegion = regexp.MustCompile(`/([a-z]+(?:-[a-z]+)+-\d+)$`)
	loggedRegion = regexp.MustCompile(`aws\.region"?[=:]"?([a-z]+(?:-[a-z]+)+-\d+)\b`)
	// masked matches what Terraform's providers put in a log for text that looks like a key.
	masked = regexp.MustCompile(`\w{4}\*{8,}\w{4}`)
)

// Request is an UpdateResource request.
type Request struct {
	TypeName, Identifier, PatchDocument string
	RoleArn, ClientToken                string
	TypeVersionID                       string `json:"TypeVersionId"`
	// Line is where the log has it, counted from 1.
	Line int `json:"-"`
	// Record is the log's text around it, which may name the client.
	Record string `json:"-"`
	// Damaged says that the log has cut the request short or masked a part, so that the patch is not the one sent.
	Damaged bool `json:"-"`

	// start and end bound the request's body in the log.
	start, end int
}

// requests returns the requests in a TF_LOG or aws --debug log, or in a request's own JSON, in order and without their retries.
func requests(log []byte) []Request {
	var found []Request
	seen, lines := map[Request]bool{}, lineCounter{log: log}
	for from := 0; ; {
		offset := bytes.Index(log[from:], []byte(patchMember))
		if offset < 0 {
			return found
		}
		at := from + offset
		earliest := max(from, at-lookBack)
		request, start, end := requestAround(log, earliest, at)
		from = end
		// Two damaged requests may have nothing left to tell them apart.
		isRetry := seen[request] && request.PatchDocument != ""
		if start < 0 || isRetry {
			continue
		}
		seen[request] = true
		// The record ends before the next request does, even in a log that is all one line.
		rest, _, _ := bytes.Cut(log[end:], []byte(patchMember))
		recordStart, recordEnd := recordAround(log[:end+len(rest)], earliest, start)
		request.Line, request.Record = lines.at(start), string(log[recordStart:recordEnd])
		request.start, request.end = start, bodyEnd(log[:end+len(rest)], start, at)
		found = append(found, request)
	}
}

// requestAround reads the request whose patch member is at the given offset.
// Its start is negative if there is none; end is where to search on.
func requestAround(log []byte, earliest, at int) (request Request, start, end int) {
	end = at + len(patchMember)
	if !bytes.HasPrefix(bytes.TrimLeft(log[end:], `\`), []byte(`"`)) {
		return request, -1, end
	}
	start, quotings := findStart(log, earliest, at)
	if start < 0 {
		return request, -1, end
	}
	body := log[start:]
	if quotings > 0 {
		body, _, _ = bytes.Cut(body, []byte("\n"))
		end = max(end, start+len(body))
		for range quotings {
			body = []byte(unquoter.Replace(string(body)))
		}
	}
	if err := json.NewDecoder(bytes.NewReader(body)).Decode(&request); err != nil {
		return Request{Damaged: true}, start, end
	}
	if request.PatchDocument == "" {
		return request, -1, end
	}
	request.Damaged = masked.MatchString(request.PatchDocument)
	return request, start, end
}

// bodyEnd returns where the request ends whose patch member is at an offset: after
// the first brace that follows a quote which is escaped as often as the request's first.
func bodyEnd(log []byte, start, at int) int {
	escapes := func(quote int) int { return quote - len(bytes.TrimRight(log[:quote], `\`)) }
	depth := escapes(start + bytes.IndexByte(log[start:], '"'))
	for from := at; ; {
		brace := bytes.IndexByte(log[from:], '}')
		if brace < 0 {
			return at
		}
		from += brace + 1
		before := bytes.TrimRight(log[:from-1], " \t\r\n")
		if bytes.HasSuffix(before, []byte(`"`)) && escapes(len(before)-1) == depth {
			return from
		}
	}
}

// findStart returns where the last request before an offset starts, or -1, and how often the log has quoted it.
func findStart(log []byte, earliest, at int) (start, quotings int) {
	// firstMember is more than the brace, the name and the opening quote of a request's first member take.
	const firstMember = 128
	for start = at; ; {
		brace := bytes.LastIndexByte(log[earliest:start], '{')
		if brace < 0 {
			return -1, 0
		}
		start = earliest + brace
		match := requestStart.FindSubmatch(log[start:min(start+firstMember, len(log))])
		if match == nil {
			continue
		}
		quotings = bits.Len(uint(len(match[1])))
		// The aws CLI logs Python's bytes.
		if bytes.HasSuffix(log[:start], []byte("b'")) {
			quotings++
		}
		return start, quotings
	}
}

// Region returns the region for which the log's Cloud Control requests are signed, or "" unless that is just one.
func Region(log []byte) (region string) {
	const longest = 32
	for {
		before, rest, found := bytes.Cut(log, []byte("/cloudcontrolapi/aws4_request"))
		if !found {
			return region
		}
		log = rest
		scope := signedRegion.FindSubmatch(before[max(0, len(before)-longest):])
		if scope == nil {
			return ""
		}
		if region != "" && region != string(scope[1]) {
			return ""
		}
		region = string(scope[1])
	}
}

// Region returns the region that the request went to, if its own record says. Terraform's do.
func (r *Request) Region() string {
	region, _ := captured(loggedRegion, r.Record)
	return region
}
