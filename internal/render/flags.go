package render

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/internal/option"
)

// wording is how the command line says one of the library's phrases for an option.
type wording struct {
	// needs is the flag that a command must have for the text to be shown. If it is empty, every command shows the text.
	needs string
	// text may hold a finding's path as {path}, {path=}, {path=VALUE}, {path=FILE}, {path.NAME} or {pointer}, each quoted for a shell.
	text string
}

// wordings has every phrase of package option.
var wordings = map[string]wording{
	option.Follow:             {"", "--follow"},
	option.Groups:             {"", "--follow=NAME"},
	option.SetDefault:         {"", "--set-default"},
	option.From:               {"", "--from"},
	option.Refresh:            {"", "--refresh"},
	option.RefreshPreferences: {"", "--refresh-preferences"},
	option.RollbackOnFailure:  {"", "--rollback-on-failure"},
	option.Rollback:           {"", "--to VERSION"},
	option.ExpectVersion:      {"", "give --expect-version"},

	option.Declare:       {"set", "Set it with --set {path=VALUE}"},
	option.DeclareWhole:  {"set", "Set the whole value with --set {path=VALUE}"},
	option.DeclareOther:  {"set", "Give --set {path=VALUE} with the value that you want"},
	option.Choose:        {"set", "give --set {path=VALUE}"},
	option.DeclareAs:     {"set", "give --set {path=}"},
	option.Edit:          {"set", "give --set {path=VALUE}"},
	option.Unset:         {"unset", "give --unset {path} (null in a file)"},
	option.UnsetInItem:   {"unset", "give --unset {path.NAME} (null in a file)"},
	option.RemoveEntry:   {"unset", "give --unset {path} (null in a file) or --prune"},
	option.UnsetEmpty:    {"unset", "give --unset {path}"},
	option.EncodeFile:    {"set-file", "Give the plain text with --set-file {path=FILE}, which encodes it"},
	option.AllowLoss:     {"allow-loss", "give --allow-loss {pointer}"},
	option.AllowItsLoss:  {"allow-loss", "Give --allow-loss {pointer}"},
	option.AllowValue:    {"allow-value", "give --allow-value VALUE"},
	option.AllowImage:    {"allow-value", "give --allow-value"},
	option.SetAfterwards: {"yes", "Use apply --set PATH=VALUE to set the value that you want"},

	option.Prior:       {"prior", "give --prior FILE"},
	option.PriorWith:   {"prior", "give a --prior FILE"},
	option.WithEdit:    {"set", "with --set, --unset or --remove"},
	option.InEdit:      {"set", "with --set"},
	option.NameToUnset: {"remove", "name it with --remove {path=VALUE}"},
	option.NotIgnoring: {"set", "without the --ignore for that value"},
	option.Unattended:  {"yes", "leave out --yes and confirm the plan"},

	option.Condition:    {"where", "--where PATH=PATTERN"},
	option.AddCondition: {"where", "add --where"},
	option.BadValue:     {"where", "--where PATH=BAD_VALUE"},
	option.Canaries:     {"canary", "--canary"},

	option.BadLoss:      {"allow-loss", "cannot use --allow-loss"},
	option.BadIgnore:    {"ignore", "cannot use --ignore"},
	option.BadCondition: {"where", "cannot use --where"},
}

// phrases matches any of the phrases, and the longest where one starts with another.
var phrases = sync.OnceValue(func() *regexp.Regexp {
	all := slices.SortedFunc(maps.Keys(wordings), func(a, b string) int { return len(b) - len(a) })
	for i, phrase := range all {
		if all[i] = regexp.QuoteMeta(phrase); !strings.HasSuffix(phrase, " ") {
			all[i] += `\b`
		}
	}
	return regexp.MustCompile(`\b(?:` + strings.Join(all, "|") + `)`)
})

// Flags reports whether the running command has a flag. A nil Flags has them all.
type Flags func(name string) bool

// InFindings returns the findings with fixes that name the flags to type.
func (has Flags) InFindings(findings []ccpatch.Finding) []ccpatch.Finding {
	worded := slices.Clone(findings)
	for i, finding := range worded {
		worded[i].Fix = has.reword(finding.Fix, finding.Path)
	}
	return worded
}

// InError returns an error's text with the flags to type.
func (has Flags) InError(text string) string { return has.reword(text, "") }

// reword leaves a phrase as it is if the command lacks its flag, since advice that cannot be typed is worse than none.
func (has Flags) reword(text, pointer string) string {
	if text == "" {
		return ""
	}
	return phrases().ReplaceAllStringFunc(text, func(phrase string) string {
		w := wordings[phrase]
		if w.needs != "" && has != nil && !has(w.needs) {
			return phrase
		}
		path := cmp.Or(Dotted(pointer), "PATH")
		places := []string{"{pointer}", ShellWord(cmp.Or(pointer, path))}
		for _, ending := range []string{"", "=", "=VALUE", "=FILE", ".NAME"} {
			places = append(places, "{path"+ending+"}", ShellWord(path+ending))
		}
		return strings.NewReplacer(places...).Replace(w.text)
	})
}

// ShellWord returns a flag's argument as it must be typed in a POSIX shell.
func ShellWord(text string) string {
	isSpecial := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_-./:=@,+", r)
	}
	if !strings.ContainsFunc(text, isSpecial) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
