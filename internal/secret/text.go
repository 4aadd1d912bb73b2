package secret

import (
	"encoding/base64"
	"net/url"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

var (
	// scriptStarts begin scripts and user data, which can hold a secret in any form.
	scriptStarts = []string{"#!/", "#cloud-config", "#cloud-boothook", "<powershell>", "Content-Type: multipart/", "MIME-Version:"}
	// webhookAddresses are followed by the token that lets anyone post to them.
	webhookAddresses = []string{
		"hooks.slack.com/", "discord.com/api/webhooks/", "discordapp.com/api/webhooks/", "webhook.office.com/", "outlook.office.com/webhook/",
		"pagerduty.com/integration/", "hooks.chime.aws/", "hooks.zapier.com/", "api.telegram.org/bot", "alert.victorops.com/integrations/", "/receiver/v1/http/",
	}
	// referenceStarts begin a value that only says where a secret is kept.
	referenceStarts = []string{"arn:aws", "{{resolve:", "${", "$.", "$$.", "method.request.", "$request.", "$context.", "context.", "stageVariables."}
	// switches are the values of a setting that turns something on or off.
	switches = []string{"", "true", "false", "yes", "no", "on", "off", "none", "null", "enabled", "disabled", "required", "optional"}
)

// InText reports whether text holds a secret, whatever its name: a password in a URL, a connection
// string, a command line or a configuration file, a private key, a vendor's token, or a script.
// It looks inside base64 and URL encoding. Its time is linear in the length of the text.
func InText(text string) bool {
	const shortest = len("pw=x")
	if len(text) < shortest {
		return false
	}
	// Most of a model's longer strings are ARNs.
	if strings.HasPrefix(text, "arn:aws") && !strings.ContainsAny(text, " =\n") {
		return false
	}
	if hasAnyPrefix(strings.TrimSpace(text), scriptStarts) || len(find(text)) > 0 {
		return true
	}
	decoded, wasEncoded := decode(text)
	return wasEncoded && InText(decoded)
}

// InArgument reports whether the last of a command's arguments is a secret because of those before it, as in --password x.
func InArgument(arguments []string) bool {
	line := strings.Join(arguments, " ")
	last := len(line) - len(arguments[len(arguments)-1])
	return slices.ContainsFunc(find(line), func(start int) bool { return start >= last })
}

// PartsOf returns each secret that text holds, from its start to the end of the text, for Redact.
func PartsOf(text string) []string {
	const most = 16
	var parts []string
	for _, start := range find(text) {
		if len(parts) < most {
			beforeEquals, _, _ := strings.Cut(text[start:], "=")
			parts = append(parts, text[start:], beforeEquals)
		}
	}
	return parts
}

// IsPlaceholder reports whether a value under a secret's name is plainly not the secret: a switch such as "true", or a reference such as an ARN.
func IsPlaceholder(value string) bool {
	if slices.ContainsFunc(switches, func(word string) bool { return strings.EqualFold(word, value) }) {
		return true
	}
	// ${NAME:-default} holds a value as well.
	return hasAnyPrefix(value, referenceStarts) && !strings.ContainsAny(value, " \n") && !strings.Contains(value, ":-")
}

// find returns the offset at which each secret in text starts. Where a secret ends can seldom be told.
func find(text string) []int {
	starts := findAssigned(text)
	if strings.Contains(text, "@") {
		starts = append(starts, findLogins(text)...)
	}
	if strings.Contains(text, "://") {
		for _, address := range webhookAddresses {
			if at := strings.Index(text, address); at >= 0 {
				starts = append(starts, at+len(address))
			}
		}
	}
	if at := strings.Index(text, "PRIVATE KEY"); at >= 0 && strings.Contains(text[:at], "-----BEGIN") {
		starts = append(starts, at)
	}
	return starts
}

// findLogins finds the passwords that stand before an @ and a host.
func findLogins(text string) (starts []int) {
	offset := 0
	for field := range strings.FieldsSeq(text) {
		offset += strings.Index(text[offset:], field)
		for from := 0; ; {
			length := strings.IndexByte(field[from:], '@')
			if length < 0 {
				break
			}
			if start := passwordIn(field[from:from+length], field[from+length+1:]); start >= 0 {
				starts = append(starts, offset+from+start)
			}
			from += length + 1
		}
		offset += len(field)
	}
	return starts
}

// passwordIn returns where a password starts in the text before an @, or -1.
func passwordIn(login, host string) int {
	if at := strings.LastIndex(login, "://"); at >= 0 {
		scheme, userStart := login[:at], at+len("://")
		user, password, hasPassword := strings.Cut(login[userStart:], ":")
		afterPort := strings.TrimLeft(password, "0123456789")
		isPortAndPath := afterPort != password && strings.HasPrefix(afterPort, "/")
		switch {
		case strings.ContainsAny(user, "/?") || isPortAndPath:
			return -1
		case hasPassword && password != "" && !IsPlaceholder(password):
			return userStart + len(user) + 1
		case hasAnySuffix(scheme, []string{"http", "https"}) && looksRandom(user):
			return userStart
		}
		return -1
	}
	if at := strings.Index(login, "jdbc:oracle:"); at >= 0 && strings.Contains(login[at:], "/") {
		return at + strings.IndexByte(login[at:], '/') + 1
	}
	// What is left is user:password@host with no scheme, which an image's digest, an ARN and a mail address resemble.
	user, password, _ := strings.Cut(login, ":")
	isAddress := hasAnySuffix(user, []string{"arn", "mailto", "sip", "repo", "email", "user", "group"}) && !strings.HasPrefix(host, "tcp(")
	if password == "" || isAddress || strings.HasPrefix(host, "sha256:") || strings.ContainsAny(user, `/"`) {
		return -1
	}
	return len(user) + 1
}

// looksRandom reports whether text is more likely a generated value than a word.
func looksRandom(text string) bool {
	const shortest, longerThanWords = 8, 20
	mixed := strings.ContainsAny(text, "0123456789") && strings.ContainsFunc(text, unicode.IsLetter)
	if mixed {
		return len(text) >= shortest
	}
	return len(text) >= longerThanWords
}

// decode takes one layer of base64 or URL encoding off text, if it has one.
func decode(text string) (decoded string, wasEncoded bool) {
	// Most strings are ruled out by their start alone.
	const sample = 12
	if len(text) >= sample && isBase64OfText(text[:sample]) {
		if data, err := base64.StdEncoding.DecodeString(text); err == nil && utf8.Valid(data) {
			return string(data), true
		}
	}
	if !strings.Contains(text, "%3") {
		return "", false
	}
	// Text that is still encoded afterwards is not decoded again, since that could take a pass for every two bytes.
	decoded, err := url.PathUnescape(strings.ReplaceAll(text, "%25", ""))
	return decoded, err == nil && !strings.Contains(decoded, "%3")
}

func isBase64OfText(sample string) bool {
	var buffer [16]byte
	n, err := base64.StdEncoding.Decode(buffer[:], []byte(sample))
	isBinary := func(c byte) bool { return c > '~' || c < '\t' }
	return err == nil && !slices.ContainsFunc(buffer[:n], isBinary)
}
