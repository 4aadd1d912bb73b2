// Package secret recognises secrets that no schema or rule marks: by the name that a user gave a
// value, such as db_pass, and by the form of text, such as a URL with a password. It also takes
// known secrets out of messages. Where it cannot tell, it takes a value for a secret.
package secret

import (
	"slices"
	"strings"
)

// The vocabulary of names. All of it is in lower case and without separators.
var (
	// stems mark a secret wherever they stand in a name, as in PGPASSWORD.
	stems = []string{
		"password", "passwd", "passphrase", "passcode", "secret", "token", "credential", "creds", "authorization", "jaas", "keytab",
		"apikey", "accesskey", "licensekey", "privatekey", "privkey", "connectionstring", "connstr", "basicauth", "userdata", "cloudinit",
	}
	// lookalikes hold a stem or end like a secret's name, and mean something else.
	lookalikes = []string{"secretsmanager", "secretar", "tokeniz", "httptokens", "passwordless", "passthrough", "passrole", "bypass", "compass"}
	// abbreviations mark a secret if they are a whole word of a name, as in DB_PASS_PROD.
	abbreviations = []string{"pass", "pwd", "pw", "psw", "pswd", "psk", "cred"}
	// lastWords mark a secret at the end of a name, as in X-Auth, and not elsewhere, as in auth_service.
	lastWords = []string{
		"auth", "bearer", "cookie", "dsn", "hmac", "jwt", "mnemonic", "otp", "pat", "pepper", "pin", "salt", "sas", "sig", "signature", "totp", "webhook",
	}
	// endings mark a secret even without a separator before them, as in dbpass.
	endings = []string{"pass", "pwd", "rootpw", "bindpw", "masterauth", "authcode", "activationcode", "sessionid", "webhookurl", "webhookuri"}
	// qualifiers can follow a secret's name without changing what it names, as in SIGNING_KEY_BASE64.
	qualifiers = []string{
		"value", "values", "string", "data", "content", "material", "hash", "header", "base64", "b64", "hex", "pem", "json", "plaintext",
		"prod", "production", "staging", "dev", "test", "live", "old", "new", "primary", "secondary",
	}
	// descriptions end the name of a setting that is about a secret, as in token_endpoint.
	descriptions = []string{
		"algorithm", "arn", "arns", "aud", "audience", "class", "count", "days", "dir", "disabled", "duration", "enabled", "endpoint",
		"expiration", "expiry", "format", "hours", "interval", "issuer", "length", "lifetime", "limit", "mechanism", "method", "minutes",
		"mode", "ms", "name", "names", "owner", "path", "plugin", "policy", "protocol", "provider", "region", "required", "rotation",
		"scope", "scopes", "seconds", "size", "source", "sub", "time", "timeout", "ttl", "type", "uri", "url", "validity", "version",
	}
	// ordinaryKeys come before "key" in the names of keys that open nothing.
	ordinaryKeys = []string{
		"attribute", "bucket", "cache", "column", "composite", "condition", "dedup", "dimension", "field", "file", "filter", "foreign", "group",
		"hash", "header", "hot", "idempotency", "index", "input", "item", "join", "json", "kms", "label", "log", "lookup", "map", "message", "metadata",
		"mon", "object", "output", "parameter", "partition", "path", "primary", "project", "property", "pub", "public", "range", "record",
		"route", "row", "s3", "shard", "sort", "tag", "topology", "tur", "unique",
	}
	// ordinaryHeaders start the names of HTTP headers that carry no credential.
	ordinaryHeaders = []string{"accept", "accesscontrol", "cachecontrol", "content", "host", "stricttransport", "useragent", "xamztarget", "xframeoptions"}
)

// IsName reports whether a name that a user chose, such as a tag's key, says that its value is a secret.
func IsName(name string) bool {
	all := words(name)
	if len(all) == 0 {
		return false
	}
	joined := withoutLookalikes(strings.Join(all, ""))
	if hasAnySuffix(joined, endings) {
		return true
	}
	isQuantity := all[0] == "max" || all[0] == "min" || all[0] == "num"
	if isQuantity || slices.Contains(descriptions, all[len(all)-1]) {
		return false
	}
	// Spark and others set a variable by a name such as spark.executorEnv.DB.
	namesOneVariable := containsAny(name, []string{"Env.", ".env."})
	if containsAny(joined, stems) || namesOneHeader(all) || namesOneVariable {
		return true
	}
	isAbbreviation := func(word string) bool { return slices.Contains(abbreviations, word) && strings.Contains(joined, word) }
	if slices.ContainsFunc(all, isAbbreviation) {
		return true
	}
	for len(all) > 1 && slices.Contains(qualifiers, all[len(all)-1]) {
		all = all[:len(all)-1]
	}
	return slices.Contains(lastWords, all[len(all)-1]) || namesSecretKey(strings.Join(all, ""))
}

// namesSecretKey takes STRIPE_KEY for a secret, and neither PartitionKey nor a bare "key".
func namesSecretKey(joined string) bool {
	purpose, isKey := strings.CutSuffix(strings.TrimSuffix(joined, "s"), "key")
	return isKey && purpose != "" && !hasAnySuffix(purpose, ordinaryKeys)
}

// namesOneHeader recognises a setting for a request header, such as integration.request.header.X-Verify.
func namesOneHeader(all []string) bool {
	at := slices.IndexFunc(all, func(word string) bool { return word == "header" || word == "headers" })
	if at < 1 || at == len(all)-1 || slices.Contains(all, "response") {
		return false
	}
	return !IsOrdinaryHeader(strings.Join(all[at+1:], "")) && all[at+1] != "converter"
}

// IsOrdinaryHeader reports whether a name is that of a standard HTTP header that carries no credential, such as Content-Type.
func IsOrdinaryHeader(name string) bool {
	joined := strings.Join(words(name), "")
	return slices.ContainsFunc(ordinaryHeaders, func(prefix string) bool { return strings.HasPrefix(joined, prefix) })
}

// Collection is a kind of map or list whose names may be shown and whose values may not.
type Collection uint8

// The kinds of collection.
const (
	NoCollection Collection = iota
	// Environment holds a program's environment variables.
	Environment
	// Headers holds the headers, cookies or query parameters of an HTTP request.
	Headers
)

// The endings of the names of collections.
var (
	environmentEndings = []string{
		"env", "envs", "environ", "environment", "envvars", "envvariables", "environmentvars", "environmentvariable", "environmentvariables",
		"environmentoverride", "environmentoverrides", "environmentvariablesoverride", "environmentproperties", "buildargs", "stagevariables",
	}
	headerEndings = []string{
		"header", "headers", "headerparameters", "headermatches", "headerconfig", "headerconfigs", "commonattributes", "cookies",
		"queryparameters", "queryparams", "querystringparameters",
	}
	lastCollectionWords = []string{"s", "env", "environ", "environment", "variable", "override", "header", "config"}
)

// CollectionNamed returns the kind of collection that a map or list of this name is.
func CollectionNamed(name string) Collection {
	// Nearly every name is ruled out by how it ends, which saves splitting it.
	if !HasSuffixFold(name, lastCollectionWords) {
		return NoCollection
	}
	joined := strings.Join(words(name), "")
	switch {
	case hasAnySuffix(joined, environmentEndings):
		return Environment
	case hasAnySuffix(joined, headerEndings) && !strings.Contains(joined, "response") && !strings.HasPrefix(joined, "host"):
		return Headers
	}
	return NoCollection
}

// words splits a name at separators and capitals, in lower case. A number at the end, as in API_KEY_2, is left out.
func words(name string) []string {
	name = strings.TrimRight(name, "0123456789")
	lower := strings.ToLower(name)
	if len(lower) != len(name) {
		name = lower
	}
	all, start := make([]string, 0, 4), 0
	for i := 0; i <= len(name); i++ {
		separates := i == len(name) || !isAlphanumeric(name[i])
		if !separates && !startsWord(name, i) {
			continue
		}
		if i > start {
			all = append(all, lower[start:i])
		}
		start = i
		if separates {
			start++
		}
	}
	// The 64 of base64 is no numbering.
	if last := len(all) - 1; last > 0 && slices.Contains([]string{"base", "b"}, all[last]) {
		all[last] += "64"
	}
	return all
}

// startsWord reports whether a capital starts a word, as the P does in dbPass and in DBPass.
func startsWord(name string, i int) bool {
	if i == 0 || !isUpper(name[i]) {
		return false
	}
	beforeLower := i+1 < len(name) && isLower(name[i+1])
	return !isUpper(name[i-1]) || beforeLower
}

// SpellsSecret reports whether a name holds a word such as "password" in full. IsName also knows abbreviations, which are less certain.
func SpellsSecret(name string) bool {
	return containsAny(withoutLookalikes(strings.Join(words(name), "")), stems)
}

func withoutLookalikes(joined string) string {
	for _, lookalike := range lookalikes {
		joined = strings.ReplaceAll(joined, lookalike, "-")
	}
	return joined
}

func containsAny(text string, parts []string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}

func hasAnySuffix(text string, suffixes []string) bool {
	return slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(text, suffix) })
}

// HasSuffixFold reports whether text ends with any of the suffixes, in any letter case.
func HasSuffixFold(text string, suffixes []string) bool {
	return slices.ContainsFunc(suffixes, func(suffix string) bool {
		return len(text) >= len(suffix) && strings.EqualFold(text[len(text)-len(suffix):], suffix)
	})
}

func hasAnyPrefix(text string, prefixes []string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}

func isUpper(c byte) bool { return 'A' <= c && c <= 'Z' }

func isLower(c byte) bool { return 'a' <= c && c <= 'z' }

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isAlphanumeric(c byte) bool { return isLower(c) || isUpper(c) || isDigit(c) }
