package render

import (
	"slices"
	"strings"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/codes"
	"github.com/ccpatch/ccpatch/internal/document"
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
		finding.Fix = flagNames.Replace(finding.Fix)
		if flag, hint := hintFor(finding); hint != "" && !strings.Contains(finding.Fix, flag) {
			finding.Fix = strings.TrimSpace(finding.Fix + " " + hint)
		}
	}
	return hinted
}

func hintFor(finding *ccpatch.Finding) (flag, hint string) {
	if finding.Code == codes.UndeclaredEntry {
		return "--prune", "Or give --prune."
	}
	if finding.Severity != ccpatch.SeverityError {
		return "", ""
	}
	if finding.Fix == "Declare it." {
		return "--set", "The flag for that is --set " + strings.Join(document.ParsePointer(finding.Path), ".") + "=VALUE."
	}
	switch finding.Code {
	case codes.WouldLose, codes.Lossy, codes.Dropped:
		return "--allow-loss", "The flag for that is --allow-loss " + finding.Path + "."
	case codes.NotRolledBack:
		if finding.Path != "" {
			return "--allow-loss", "The flag for that is --allow-loss " + finding.Path + "."
		}
	case codes.MayDestroy:
		return "--allow-loss", "The flags for these are --prior, --set and --allow-loss " + finding.Path + "."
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
