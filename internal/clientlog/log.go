// Package clientlog finds UpdateResource requests, and Cloud Control's errors, in what Terraform,
// Pulumi and the aws CLI print. It works out which update each error belongs to.
package clientlog

import (
	"bytes"
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/ccpatch/ccpatch/internal/pulumi"
	"github.com/ccpatch/ccpatch/internal/terraform"
)

// MaxSize is the limit on a log.
const MaxSize = 256 << 20

// longestReply is more than any record that holds an error. Longer ones are schemas and models.
const longestReply = 64 << 10

// Outcome is how an update ended.
type Outcome string

// The outcomes.
const (
	Succeeded Outcome = "succeeded"
	Failed    Outcome = "failed"
	// NotShown means that the log does not say.
	NotShown Outcome = "not-shown"
)

// Entry is what a log says of one update. Where the log shows only an error, the entry has no
// patch, and it has only as much of the type, the identifier and the address as the error names.
type Entry struct {
	Request
	// Address is the resource's name in Terraform or Pulumi, if the log gives it.
	Address string
	Outcome Outcome

	// known holds each recognised error once, and message is the text of the errors.
	known   []mention
	message string
}

// HasRequest reports whether the log shows the request, and not only its error.
func (e *Entry) HasRequest() bool { return e.PatchDocument != "" || e.Damaged }

// Read returns the updates in a log or a pasted message, in order and without their retries.
// After them come the errors that belong to none of those updates, one entry for each resource.
func Read(log []byte) []*Entry {
	r := reader{latest: map[name]*Entry{}, byErrors: map[string][]*Entry{}}
	for _, request := range requests(log) {
		r.entries = append(r.entries, &Entry{Request: request, Outcome: NotShown})
	}
	r.updates = len(r.entries)
	lines, end, next := lineCounter{log: log}, 0, 0
	for _, at := range replyOffsets(log) {
		// A reply lies between two requests, even where a recording has put all three on one line.
		for ; next < r.updates && r.entries[next].start <= at; next++ {
			end = max(end, r.entries[next].end)
		}
		if at < end {
			continue
		}
		before := log
		if next < r.updates {
			before = log[:r.entries[next].start]
		}
		var start int
		start, end = recordAround(before, end, at)
		if end-start > longestReply {
			continue
		}
		p := readReply(plainText(log[start:end]), lines.at(at))
		p.sent, p.followsRequest = next, next > 0 && start == r.entries[next-1].end
		r.add(p)
	}
	if len(r.entries) == 0 && len(log) <= longestReply && len(bytes.TrimSpace(log)) > 0 {
		// A pasted message may have lost the words that mark it as an error.
		pasted := readReply(plainText(log), 1)
		pasted.outcome = Failed
		r.add(pasted)
	}
	return r.entries
}

// OfRequest returns the entry for an update that Cloud Control reports as failed. The text holds its error code and its message.
func OfRequest(typeName, identifier, text string) *Entry {
	text = plainText([]byte(text))
	return &Entry{Request: Request{TypeName: typeName, Identifier: identifier}, Outcome: Failed, known: findMentions(text), message: text}
}

// replyMarks are words that a record has if it tells how an update ended.
var replyMarks = []string{"OperationStatus", "Exception", "FAILED", "[ERROR]", "Error: ", "error: ", "error occurred", " error Cloud"}

// replyOffsets returns where the marks stand, in order, with at most one offset of each mark for a line.
func replyOffsets(log []byte) (offsets []int) {
	for _, mark := range replyMarks {
		for rest := log; ; {
			_, after, found := bytes.Cut(rest, []byte(mark))
			if !found {
				break
			}
			offsets = append(offsets, len(log)-len(after)-len(mark))
			_, rest, _ = bytes.Cut(after, []byte("\n"))
		}
	}
	slices.Sort(offsets)
	return offsets
}

// reply is a record that may tell how an update ended, with all that it says of which update that is.
type reply struct {
	text    string
	line    int
	outcome Outcome
	known   []mention
	// sent counts the requests before it, and followsRequest says that it is in one record with the last of them.
	sent           int
	followsRequest bool

	call, requestID               string
	typeName, identifier, address string
}

// failureMarks are the words with which Cloud Control and its clients say that an update failed.
var failureMarks = []string{
	`"OperationStatus":"FAILED"`, `"OperationStatus": "FAILED"`, "UpdateResource, https response error", "calling the UpdateResource operation",
	"transitioned to FAILED", "unexpected state 'FAILED'", "operation UPDATE failed",
}

// addressPattern captures a Terraform address and, inside it, the resource's type.
const addressPattern = `((?:module\.[\w-]+(?:\[.*?\])?\.)*(aws\w+)\.[\w-]+(?:\[.*?\])?)`

// Each pattern starts with plain text, which makes it quick to find.
var (
	success = regexp.MustCompile(`"OperationStatus": ?"SUCCESS"`)
	// otherOperation matches the progress of a request that is no update.
	otherOperation = regexp.MustCompile(`"Operation": ?"(?:CREATE|DELETE)"`)

	// callID is the id that Terraform gives to all that a provider does for one resource's change.
	callID          = regexp.MustCompile(`tf_req_id\\*"?[=:]\\*"?([\w-]+)`)
	requestID       = regexp.MustCompile(`RequestID: ([\w-]{8,})`)
	eventType       = regexp.MustCompile(`"TypeName": ?"(\w+::\w+::\w+)"`)
	eventIdentifier = regexp.MustCompile(`"Identifier": ?"([^"]+)"`)
	namedResource   = regexp.MustCompile(`\((\w+::\w+::\w+)\) Resource(?: \((\S*)\))?`)
	printedAddress  = regexp.MustCompile(` with ` + addressPattern + `, on `)
	loggedAddress   = regexp.MustCompile(`vertex "` + addressPattern + `" error`)
	pulumiAddress   = regexp.MustCompile(`((aws-native:\w+:\w+) \([^()\s]+\)):`)
)

// captured returns what the first two groups of a pattern match in text, or "".
func captured(pattern *regexp.Regexp, text string) (first, second string) {
	match := append(pattern.FindStringSubmatch(text), "", "", "")
	return match[1], match[2]
}

func readReply(text string, line int) reply {
	r := reply{text: text, line: line, outcome: NotShown}
	// A request, a resource or a schema may hold any words at all.
	holdsDocument := strings.Contains(text, `"`+patchMember+`"`) || strings.Contains(text, `"ResourceDescription"`) || strings.Contains(text, "<DescribeTypeResponse")
	switch {
	case holdsDocument || otherOperation.MatchString(text):
		return r
	case success.MatchString(text):
		r.outcome = Succeeded
	default:
		r.known = findMentions(text)
		if len(r.known) > 0 || slices.ContainsFunc(failureMarks, func(mark string) bool { return strings.Contains(text, mark) }) {
			r.outcome = Failed
		}
	}
	r.call, _ = captured(callID, text)
	r.requestID, _ = captured(requestID, text)
	r.typeName, r.identifier = captured(namedResource, text)
	if r.typeName == "" {
		r.typeName, _ = captured(eventType, text)
		r.identifier, _ = captured(eventIdentifier, text)
	}
	address, resourceType := captured(printedAddress, text)
	if address == "" {
		address, resourceType = captured(loggedAddress, text)
	}
	if address != "" {
		r.address = address
		if terraform.IsAWSCC(resourceType) {
			r.typeName = cmp.Or(r.typeName, terraform.TypeName(resourceType))
		}
	} else if address, token := captured(pulumiAddress, text); address != "" {
		r.address, r.typeName = address, cmp.Or(r.typeName, pulumi.TypeName(token))
	}
	return r
}
