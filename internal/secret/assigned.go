package secret

import (
	"slices"
	"strings"
)

var (
	// tokenPrefixes are those that vendors put on their tokens so that they can be recognised. eyJ starts a JSON Web Token.
	tokenPrefixes = []string{
		"ghp_", "gho_", "ghs_", "ghu_", "github_pat_", "glpat-", "xoxa-", "xoxb-", "xoxp-", "xapp-", "sk_live_", "sk_test_", "rk_live_", "whsec_",
		"sk-ant-", "sk-proj-", "AIza", "SG.", "hvs.", "npm_", "pypi-", "dckr_pat_", "eyJ",
	}
	// querySecrets are secrets in a URL's query, and ordinary names anywhere else.
	querySecrets = []string{"key", "code"}
	// shortFlags gives the one-letter flag after which a program takes a password.
	shortFlags = map[string]string{
		"mysql": "-p", "mysqldump": "-p", "mysqladmin": "-p", "mariadb": "-p", "mongo": "-p", "mongosh": "-p", "mongodump": "-p", "sshpass": "-p",
		"login": "-p", "sqlcmd": "-P", "redis-cli": "-a", "curl": "-u", "ldapsearch": "-w",
	}
)

// quotes may stand around a name or a value, with a backslash where the text is itself quoted.
const quotes = "\"'`\\"

// scanner reads text of any format as a row of names, each with what follows it.
type scanner struct {
	text string
	// passwordFlag is the flag in shortFlags of the last program named.
	passwordFlag string
	// inSecretPair says that the last name= or key= gave a secret's name, so that the next value= is the secret.
	inSecretPair bool
	// hasClosingTags tells XML from a template with <placeholders>.
	hasClosingTags bool
	previous       string
}

// findAssigned finds the secrets that follow their names, as in password=x, "password": "x", --password x and <password>x.
func findAssigned(text string) (starts []int) {
	s := scanner{text: text, hasClosingTags: strings.Contains(text, "</")}
	for start := 0; start < len(text); {
		end := start + nameLength(text[start:])
		if end == start {
			start++
			continue
		}
		if at := s.secretAt(start, end); at >= 0 {
			starts = append(starts, at)
		}
		s.previous, start = text[start:end], end
	}
	return starts
}

func nameLength(text string) int {
	for i := range len(text) {
		c := text[i]
		if !isAlphanumeric(c) && c != '_' && c != '-' && c != '.' {
			return i
		}
	}
	return len(text)
}

// secretAt returns where the secret starts that the name at text[start:end] is or introduces, or -1.
func (s *scanner) secretAt(start, end int) int {
	const shortestToken = 24
	name := s.text[start:end]
	if len(name) >= shortestToken && hasAnyPrefix(name, tokenPrefixes) {
		return start
	}
	if s.passwordFlag != "" && len(name) > len(s.passwordFlag) && strings.HasPrefix(name, s.passwordFlag) {
		return start + len(s.passwordFlag)
	}
	a := assignmentAfter(s.text, end)
	if a.value == "" {
		return -1
	}
	if s.introducesSecret(name, start, a) && !IsPlaceholder(a.value) {
		return a.start
	}
	return -1
}

func (s *scanner) introducesSecret(name string, start int, a assignment) bool {
	var before byte
	if start > 0 {
		before = s.text[start-1]
	}
	switch a.operator {
	case spaced:
		return s.takesSecretArgument(name, a)
	case tightColon:
		// The fields of an ARN and the service of an IAM action stand before a colon too.
		return before != ':' && before != '/' && SpellsSecret(name) && IsName(name)
	case elementEnd:
		if before != '<' || !s.hasClosingTags {
			return false
		}
	}
	switch lower := strings.ToLower(name); {
	case before == '?' || before == '&':
		return slices.Contains(querySecrets, lower) || IsName(name)
	case lower == "name" || lower == "key":
		s.inSecretPair = IsName(a.value)
		return false
	case lower == "value":
		return s.inSecretPair
	}
	isVariable := s.previous == "export" || s.previous == "ENV" || s.previous == "-e" || s.previous == "--env"
	followsHeaderFlag := s.previous == "-H" || s.previous == "--header"
	isHeader := followsHeaderFlag && !IsOrdinaryHeader(name)
	opensCollection := a.opensBlock && CollectionNamed(name) != NoCollection
	return isVariable || isHeader || opensCollection || IsName(name)
}

// takesSecretArgument judges a name that only a space parts from the next word, which in prose is no assignment.
func (s *scanner) takesSecretArgument(name string, a assignment) bool {
	if flag, isProgram := shortFlags[name]; isProgram {
		s.passwordFlag = flag
	}
	switch {
	case strings.HasPrefix(a.value, "-"):
		return false
	case name == s.passwordFlag:
		return true
	case name == "--user":
		return s.passwordFlag == shortFlags["curl"]
	case strings.HasPrefix(name, "-"):
		return name == "--key" || IsName(name)
	case !a.quoted && !looksRandom(a.value):
		return false
	case strings.EqualFold(name, "by") || name == "is":
		return strings.EqualFold(s.previous, "identified") || SpellsSecret(s.previous)
	case name == "Bearer" || name == "Basic" || name == "requirepass":
		return true
	}
	return SpellsSecret(name) && IsName(name)
}

// operator is what stands between a name and its value.
type operator uint8

const (
	// assigning is =, =>, := or a colon that a space or a quote stands beside.
	assigning operator = iota
	tightColon
	// elementEnd is the > of an XML element.
	elementEnd
	spaced
)

// assignment is what follows a name.
type assignment struct {
	operator operator
	// value is the value's first word, or empty if the name has no value; start is its offset.
	value string
	start int
	// quoted and opensBlock say that the value starts with a quote, or with a bracket or a new line.
	quoted, opensBlock bool
}

// assignmentAfter reads on from the end of a name.
func assignmentAfter(text string, end int) assignment {
	var a assignment
	if end == len(text) || strings.IndexByte(quotes+"] \t=:>", text[end]) < 0 {
		return a
	}
	afterQuote := strings.TrimLeft(text[end:], quotes+"]")
	rest := strings.TrimLeft(afterQuote, " \t")
	switch {
	case strings.HasPrefix(rest, "://"):
		return a
	case strings.HasPrefix(rest, "=") || strings.HasPrefix(rest, ":"):
		afterOperator := strings.TrimLeft(rest, ":=>")
		standsAlone := len(rest) == len(text)-end && len(afterOperator) == len(rest)-1
		if rest[0] == ':' && standsAlone && afterOperator != "" && !strings.ContainsAny(afterOperator[:1], quotes+" \t\r\n{[") {
			a.operator = tightColon
		}
		rest = afterOperator
	case strings.HasPrefix(text[end:], ">"):
		a.operator, rest = elementEnd, strings.TrimPrefix(rest[1:], "<![CDATA[")
	case len(rest) < len(afterQuote):
		a.operator = spaced
	default:
		return a
	}
	value := strings.TrimLeft(rest, quotes+" \t\r\n{[|")
	skipped := rest[:len(rest)-len(value)]
	a.start, a.value = len(text)-len(value), firstWord(value)
	a.quoted, a.opensBlock = strings.ContainsAny(skipped, quotes), strings.ContainsAny(skipped, "\n{[")
	insideQuotes := (strings.Count(skipped, `"`)+strings.Count(skipped, "'"))%2 == 1
	switch {
	case strings.Contains(skipped, "{{"):
		a.value = "" // A template fills it in later.
	case insideQuotes && a.value == "" && value != "":
		a.value = value[:1] // A quoted password may start with any sign.
	}
	return a
}

// valueEnds are the characters at which a value may end.
const valueEnds = quotes + " \t\r\n,;&<"

// firstWord looks only at the start of a value, so that scanning stays linear.
func firstWord(value string) string {
	const longest = 64
	value = value[:min(len(value), longest)]
	if end := strings.IndexAny(value, valueEnds); end >= 0 {
		return value[:end]
	}
	return value
}
