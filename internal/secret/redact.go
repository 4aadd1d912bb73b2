package secret

import (
	"encoding/json"
	"html"
	"net/url"
	"strconv"
	"strings"
)

// Masked stands in for a secret in text.
const Masked = "(sensitive value)"

// Redact replaces by Masked whatever a message quotes of the secrets: a whole secret, or a part
// such as the password of a URL or a line of user data, as it is or escaped for JSON, XML or a URL.
// Fewer than four characters are left alone, since hiding them would blot out ordinary words.
func Redact(message string, secrets []string) string {
	const shortest = 4
	hidden := make([]bool, len(message))
	hide := func(part string) {
		if len(part) < shortest || len(part) > len(message) {
			return
		}
		for _, spelling := range spellings(part) {
			markEach(hidden, message, spelling)
		}
	}
	for _, secret := range secrets {
		eachPart(secret, hide)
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

// markEach marks the bytes of each occurrence of part in message.
func markEach(marks []bool, message, part string) {
	for from := 0; ; {
		at := strings.Index(message[from:], part)
		if at < 0 {
			return
		}
		for i := range len(part) {
			marks[from+at+i] = true
		}
		from += at + len(part)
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

// eachPart visits a secret and the parts of it that a service might quote alone.
func eachPart(secret string, visit func(part string)) {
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
			visit(field)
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
		eachPart(decoded, visit)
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
