package clientlog

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/codes"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/schema"
)

const (
	// messageSpan is how far past its mark a message is read.
	messageSpan = 512
	// maxMentions is how many mentions of one mark are looked at.
	maxMentions = 64
	// pointerEnd are the characters that end a path in a message, or in the log around it.
	pointerEnd = `\s"'\\,\])`

	useRepair = "run the tool under cc-patch exec, or give explain the patch or the debug log to get the patch that works"
)

// message is an error that AWS is known to give. Its mark is a word of it, which no line
// break can split; its pattern starts there, and may capture parts of a path.
type message struct {
	mark, pattern    string
	code, cause, fix string
}

var messages = []message{
	{"noSuchPath", ` in source, path provided(?: )?: /?(/[^` + pointerEnd + `]*)`, codes.NoSuchPath,
		"is not in the model that AWS patches, which is what GetResource returns: it has no write-only values, and often no empty ones", useRepair},
	{"writeOnlyProperties", ` \[(/[^` + pointerEnd + `]*)`, codes.NoSuchPath,
		"is write-only, so AWS takes only an add of its whole value", useRepair},
	{"createOnlyProperties", ` \[/properties(/[^` + pointerEnd + `]*)`, codes.CreateOnly,
		"is create-only, and the patched model has it otherwise than the read: the patch changes it, rewrites its parent without it, or resends it although it is write-only",
		"if it is meant to change, replace the resource; otherwise " + useRepair},
	{"readOnlyProperties", ` \[/properties(/[^` + pointerEnd + `]*)`, codes.ReadOnly,
		"is read-only, and the patch sets it or rewrites its parent without it", useRepair},
	{"#", `(/[^:\s]*)?: required key \[([^\]\s]+)\]`, codes.Invalid,
		"is required, and the patched model lacks it; if it is write-only, every patch must send it", useRepair},
	{"#", `(/[^:\s]*)?: extraneous key \[([^\]\s]+)\]`, codes.Invalid,
		"is not in the schema; either the patch adds it, or reads return it although updates refuse it", useRepair},
	{"#", `(/[^:\s]*): expected type`, codes.Invalid,
		"has the wrong JSON type; unlike CloudFormation, Cloud Control converts nothing", useRepair},
	{"#", `(/[^:\s]*): expected minimum item count`, codes.Invalid,
		"has too few items; reads can return an empty list that fails every update until a patch removes it", useRepair},
	{"[TEST", ` Operation\] value mismatch`, codes.TestFailed,
		"a test in the patch failed; AWS compares with its own read, in which the order of lists and the spelling of numbers count", "read the resource again"},
	{"Operation]", ` index Out of bound`, codes.NoSuchPath,
		"the patch uses an index past the end of a list as AWS reads it", "send the whole list"},
	{"JSONArray", ` text must start`, codes.Invalid, "the patch is not a JSON array", "put the operations in [ and ]"},
	{"launchTemplateId", ` or LaunchTemplateName`, codes.Exclusive,
		"reads return a template's id and its name, the patch leaves both in, and Auto Scaling takes only one", useRepair},
	{"LaunchTemplateId", ` or a LaunchTemplateName must be specified`, codes.Exclusive,
		"reads return a template's id and its name in each override, the patch leaves both in, and Auto Scaling takes only one", useRepair},
	{"templates,", ` for .{1,8}--versions`, codes.Exclusive,
		"the group's update handler failed to look its template up; the likely cause is a reference with both an id and a name, as reads return it",
		"move the group with cc-patch apply, which falls back to Auto Scaling's own update"},
	{"$Latest", ` or \$Default for LaunchTemplate version`, codes.Forbidden, "Cloud Control refuses $Latest and $Default in a group", "give a version number"},
	{"UPDATE", ` action`, codes.CreateOnly, "the type has no update handler", "replace the resource"},
	{"ClientTokenConflictException", `[:)"]`, "token-conflict", "the client token was used before, for another request", "use a new token for each patch"},
	{"ConcurrentOperationException", `[:)"]`, "busy", "another operation holds the resource; one with an empty patch can do so until it is cancelled",
		"wait, or find it with aws cloudcontrol list-resource-requests"},
}

// wrapping is what a terminal, or Terraform's frame, puts between two words.
const wrapping = `[\s│|]+`

// Errors explains the known errors in a pasted message or a log. It quotes no value.
// The schema, which may be nil, makes the causes more exact.
func Errors(text []byte, s *ccpatch.Schema) []ccpatch.Finding {
	findings := []ccpatch.Finding{}
	for _, m := range messages {
		for _, path := range m.find(text) {
			finding := ccpatch.Finding{Code: m.code, Severity: ccpatch.SeverityError, Path: path.String(), Message: m.cause, Fix: m.fix}
			if s != nil && m.code == codes.NoSuchPath && schema.Of(s).At(path).Is(schema.WriteOnly) {
				finding.Message = "is in a write-only value, which the model that AWS patches lacks; AWS takes only an add of that whole value"
			}
			if !slices.Contains(findings, finding) {
				findings = append(findings, finding)
			}
		}
	}
	return findings
}

func (m *message) find(text []byte) (paths []document.Path) {
	var pattern *regexp.Regexp
	for len(paths) < maxMentions {
		_, rest, found := bytes.Cut(text, []byte(m.mark))
		if text = rest; !found {
			break
		}
		if pattern == nil {
			pattern = regexp.MustCompile("^" + strings.ReplaceAll(m.pattern, " ", wrapping))
		}
		if match := pattern.FindSubmatch(rest[:min(messageSpan, len(rest))]); match != nil {
			var path document.Path
			for _, part := range match[1:] {
				path = append(path, document.ParsePointer(string(part))...)
			}
			paths = append(paths, path)
		}
	}
	return paths
}
