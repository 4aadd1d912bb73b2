package render

import (
	"slices"
	"strings"
	"unicode"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/codes"
)

// flagNames turns the library's names for a rollout's options into the flags that set them.
var flagNames = strings.NewReplacer(
	"Options.Follow", "--follow", "Options.Groups", "--follow=NAME", "Options.SetDefault", "--set-default", "Options.From", "--from",
	"Options.RefreshPreferences", "--refresh-preferences", "Options.Refresh", "--refresh",
	"Options.ExpectVersion", "--expect-version", "Options.Rollback", "--to",
)

// WithFlags returns the findings with fixes that name the command line's flags, which the library knows nothing of.
func WithFlags(findings []ccpatch.Finding) []ccpatch.Finding {
	hinted := slices.Clone(findings)
	for i := range hinted {
		finding := &hinted[i]
		finding.Fix = withUnset(flagNames.Replace(finding.Fix), Dotted(finding.Path))
		if flag, hint := hintFor(finding); hint != "" && !strings.Contains(finding.Fix, flag) {
			finding.Fix = strings.TrimSpace(finding.Fix + " " + hint)
		}
	}
	return hinted
}

// withUnset rewrites the advice to set a value to null, since --set would write the text "null".
func withUnset(fix, path string) string {
	const advice = "set it to null"
	if !strings.Contains(fix, advice) {
		return fix
	}
	unset := func(path string) string { return "give --unset " + ShellWord(path) + " (null in a file)" }
	return strings.NewReplacer(advice+" in the item", unset(path+".NAME"), advice, unset(path)).Replace(fix)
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

func hintFor(finding *ccpatch.Finding) (flag, hint string) {
	set := func(value string) (flag, hint string) {
		return "--set", "The flag for that is --set " + ShellWord(Dotted(finding.Path)+"="+value) + "."
	}
	if value, namesValue := strings.CutPrefix(finding.Fix, "To avoid that, declare it as "); namesValue {
		return set(strings.TrimSuffix(value, "."))
	}
	if finding.Fix == "To choose, declare it." {
		return set("VALUE")
	}
	if finding.Code == codes.UndeclaredEntry {
		return "--prune", "Or give --prune."
	}
	if finding.Severity != ccpatch.SeverityError {
		return "", ""
	}
	if first, _, _ := strings.Cut(finding.Fix, " The flag for that is "); first == "Declare it." || first == "Declare the whole value." {
		return set("VALUE")
	}
	switch finding.Code {
	case codes.WouldLose, codes.Lossy, codes.Dropped:
		return "--allow-loss", "The flag for that is --allow-loss " + ShellWord(finding.Path) + "."
	case codes.NotRolledBack:
		if finding.Path != "" {
			return "--allow-loss", "The flag for that is --allow-loss " + ShellWord(finding.Path) + "."
		}
	case codes.MayDestroy:
		return "--allow-loss", "The flags for these are --prior, --set and --allow-loss " + ShellWord(finding.Path) + "."
	case codes.UnlistedValue, codes.UnusableImage:
		return "--allow-value", "The flag for that is --allow-value VALUE."
	case codes.BrokenTemplate:
		if finding.Path == "/LaunchTemplateData/UserData" {
			return "--set-file", "--set-file takes user data as plain text."
		}
	}
	return "", ""
}

// routineCodes are those of the notes that an ordinary plan has, and that call for nothing.
var routineCodes = []string{
	codes.Kept, codes.PicksUp, codes.TagsOnly, codes.ReadOnlyIgnored, codes.Default, codes.Conditional, codes.NotValidated,
}

// Shown returns the findings that a plan shows: all with Verbose, and otherwise all but the routine notes.
func (p *Printer) Shown(findings []ccpatch.Finding) []ccpatch.Finding {
	return slices.DeleteFunc(slices.Clone(findings), func(f ccpatch.Finding) bool {
		return !p.Verbose && f.Severity == ccpatch.SeverityInfo && slices.Contains(routineCodes, f.Code)
	})
}

// Findings writes each finding, and its fix below it.
func (p *Printer) Findings(findings []ccpatch.Finding) {
	styles := map[ccpatch.Severity]Style{ccpatch.SeverityError: Red, ccpatch.SeverityWarning: Yellow}
	for _, finding := range WithFlags(findings) {
		p.Line(styles[finding.Severity], "  %s [%s] %s", finding.Severity, finding.Code, withPath(finding.Path, finding.Message))
		if finding.Fix != "" {
			p.Line(Plain, "    fix: %s", finding.Fix)
		}
	}
}

// withPath puts a path before a message: as its subject if the message starts in lower case, and otherwise as a label.
func withPath(pointer, message string) string {
	switch {
	case pointer == "":
		return message
	case message != "" && message[0] >= 'a' && message[0] <= 'z':
		return Dotted(pointer) + " " + message
	}
	return Dotted(pointer) + ": " + message
}
