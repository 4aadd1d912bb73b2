package cli

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/codes"
	"github.com/ccpatch/ccpatch/fleet"
	"github.com/ccpatch/ccpatch/internal/render"
	"github.com/ccpatch/ccpatch/launchtemplate"
)

// explainRefusal prints the commands that would do what --yes has refused to.
func (r *run) explainRefusal(plan *fleet.Plan) {
	var objections []ccpatch.Finding
	for _, member := range plan.Members {
		if member.Stopped() {
			objections = append(objections, slices.DeleteFunc(slices.Clone(member.Objections), func(f ccpatch.Finding) bool { return !slices.Contains(member.Findings, f) })...)
		}
	}
	if len(objections) == 0 {
		return
	}
	saving := slices.DeleteFunc(slices.Clone(r.args), func(arg string) bool { return arg == "-y" || arg == "--yes" || strings.HasPrefix(arg, "--yes=") })
	if i := slices.Index(saving, "apply"); i >= 0 && r.cmd.Name() == "apply" {
		saving[i] = "plan"
	}
	file := unusedName(map[bool]string{true: "rollback", false: "plan"}[r.cmd.Name() == "rollback"])
	r.log.Line(render.Plain, "")
	r.log.Line(render.Plain, "This plan needs a person to look at it, so --yes does not apply it. To save it, read it and then apply exactly that, run:")
	r.log.Line(render.Plain, "  %s", r.commandLine(plan, append(saving, "--out", file)))
	r.log.Line(render.Plain, "  %s", r.commandLine(plan, append([]string{"apply", file}, r.accountFlags()...)))
	if r.commandLine(plan, r.args) != shellWords(r.args) {
		defer r.log.Line(render.Plain, "Put the real values back in place of the masks.")
	}
	removesByIndex := slices.ContainsFunc(objections, func(f ccpatch.Finding) bool { return f.Code == codes.RemovedByIndex })
	if len(plan.Members) == 1 && !removesByIndex {
		r.log.Line(render.Plain, "If the plan is right as it stands, this applies it unless someone makes another version first:")
		r.log.Line(render.Plain, "  %s", r.commandLine(plan, append(slices.Clip(r.args), "--expect-version", fmt.Sprint(launchtemplate.LatestVersion(plan.Members[0].State)))))
	}
}

// unusedName returns the name of a JSON file that does not exist, so that a command which is pasted overwrites none.
func unusedName(stem string) string {
	name := stem + ".json"
	for n := 2; ; n++ {
		if _, err := os.Lstat(name); err != nil {
			return name
		}
		name = fmt.Sprintf("%s-%d.json", stem, n)
	}
}

// accountFlags returns those of the command's flags that another command needs to reach the same resources.
func (r *run) accountFlags() (args []string) {
	for _, name := range []string{"profile", "region", "endpoint-url", "schemas"} {
		if flag := r.cmd.Flags().Lookup(name); flag.Changed {
			args = append(args, "--"+name, flag.Value.String())
		}
	}
	for _, path := range r.rulesPaths {
		args = append(args, "--rules", path)
	}
	if r.sandbox {
		args = append(args, "--sandbox")
	}
	return args
}

var needsNoQuotes = regexp.MustCompile(`^[\w./:=,@%+-]+$`)

// commandLine returns a command as a POSIX shell takes it, with its secrets masked.
func (r *run) commandLine(plan *fleet.Plan, args []string) string {
	masked, redactor := slices.Clone(args), commandRedactor(r.cmd, r.args)
	for i := range masked {
		if namesFile := i > 0 && args[i-1] == "--"+flagSetFile || strings.HasPrefix(args[i], "--"+flagSetFile+"="); namesFile {
			continue
		}
		masked[i] = redactor.Redact(masked[i])
		for m := 0; strings.Contains(masked[i], "=") && m < len(plan.Members); m++ {
			masked[i] = plan.Members[m].Redact(masked[i])
		}
	}
	return shellWords(masked)
}

func shellWords(args []string) string {
	words := []string{"cc-patch"}
	for _, arg := range args {
		if !needsNoQuotes.MatchString(arg) {
			arg = "'" + strings.ReplaceAll(arg, "'", `'\''`) + "'"
		}
		words = append(words, arg)
	}
	return strings.Join(words, " ")
}
