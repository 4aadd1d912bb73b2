package secret

import (
	"encoding/json"
	"html"
	"iter"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

// Masked stands in for a secret in text.
const Masked = "(sensitive value)"

// shortestPart is the length below which a text is left alone, since hiding it would blot out ordinary words.
const shortestPart = 4

// Redactor takes known secrets out of messages.
type Redactor struct {
	Secrets []string
	// Names are those of resources. Each stays readable, even if a secret mentions it, except inside a longer quotation of a secret.
	Names []string
	// Shown are values that text output does not mask. A word of a secret is not hidden for its random look if it is one of these.
	Shown []string
}

// Redact is [Redactor.Redact] with only secrets.
func Redact(message string, secrets []string) string {
	return Redactor{Secrets: secrets}.Redact(message)
}

// Redact replaces by Masked whatever a message quotes of the secrets: a whole secret, or a part
// such as the password of a URL or a line of user data, as it is or escaped for JSON, XML or a URL.
func (r Redactor) Redact(message string) string {
	// nameEnds has, for each byte that is in a name, the offset at which that name ends.
	hidden, nameEnds := make([]bool, len(message)), make([]int, len(message))
	for _, name := range r.Names {
		for start := range occurrences(message, name) {
			for i := range len(name) {
				nameEnds[start+i] = max(nameEnds[start+i], start+len(name))
			}
		}
	}
	hide := func(part string) {
		if len(part) < shortestPart || len(part) > len(message) {
			return
		}
		for _, spelling := range spellings(part) {
			for start := range occurrences(message, spelling) {
				for i, end := start, start+len(spelling); i < end && nameEnds[start] < end; i++ {
					hidden[i] = true
				}
			}
		}
	}
	hideWord := func(word string) {
		if strings.Contains(message, word) && slices.Contains(r.Shown, word) {
			return
		}
		hide(word)
	}
	for _, secret := range r.Secrets {
		eachPart(secret, hide, hideWord)
	}
	var redacted strings.Builder
	for i := range len(message) {
		switch {
		case !hidden[i]:
			redacted.WriteByte(message[i])
		case i == 0 || !hidden[i-1]:
			redacted.WriteString(Masked)
		}
	}
	return redacted.String()
}

// occurrences yields the offset of each occurrence of part in message. An empty part has none.
func occurrences(message, part string) iter.Seq[int] {
	return func(yield func(int) bool) {
		for from := 0; part != ""; {
			at := strings.Index(message[from:], part)
			if at < 0 || !yield(from+at) {
				return
			}
			from += at + len(part)
		}
	}
}

// spellings returns the ways in which a service may quote text.
func spellings(text string) []string {
	if nameLength(text) == len(text) {
		return []string{text}
	}
	unquote := func(quoted string) string { return quoted[1 : len(quoted)-1] }
	asJSON, _ := json.Marshal(text)
	quoted := unquote(strconv.Quote(text))
	return []string{
		text, quoted, unquote(strconv.Quote(quoted)), unquote(string(asJSON)), strings.ReplaceAll(quoted, "/", `\/`),
		html.EscapeString(text), url.QueryEscape(text), url.PathEscape(text),
	}
}

// eachPart visits a secret and the parts of it that a service might quote alone. The words that only look random go to visitWord.
func eachPart(secret string, visit, visitWord func(part string)) {
	const shortestLine = 12
	visit(secret)
	for line := range strings.Lines(secret) {
		line = strings.TrimSpace(line)
		if len(line) >= shortestLine {
			visit(line)
		}
	}
	separates := func(r rune) bool { return strings.ContainsRune(valueEnds+">=:@/?(){}[]", r) }
	for field := range strings.FieldsFuncSeq(secret, separates) {
		if looksRandom(field) {
			visitWord(field)
		}
	}
	// An argument such as -psecret is a flag and its value in one.
	if len(secret) > len("-p") && secret[0] == '-' {
		visit(secret[len("-p"):])
	}
	for _, start := range find(secret) {
		eachEnding(secret[start:], visit)
	}
	if decoded, wasEncoded := decode(secret); wasEncoded {
		eachPart(decoded, visit, visitWord)
	}
}

// eachEnding visits text up to each of the first few places at which a value may end.
func eachEnding(text string, visit func(part string)) {
	const endings, longest = 8, 1024
	text = text[:min(len(text), longest)] + "\n"
	for end, visited := 0, 0; end < len(text) && visited < endings; end++ {
		if strings.IndexByte(valueEnds+"@}", text[end]) < 0 {
			continue
		}
		visited++
		visit(text[:end])
		if decoded, err := url.PathUnescape(text[:end]); err == nil {
			visit(decoded)
		}
		// A quote or a line's end is left in the message, and what follows it is another value.
		if strings.IndexByte("\"'\n", text[end]) >= 0 {
			return
		}
	}
}
