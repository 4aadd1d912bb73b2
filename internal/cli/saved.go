package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/fleet"
	"github.com/ccpatch/ccpatch/internal/input"
	"github.com/ccpatch/ccpatch/internal/render"
	"github.com/ccpatch/ccpatch/internal/selector"
	"github.com/ccpatch/ccpatch/internal/textfile"
)

func (r *run) addOut() {
	r.cmd.Flags().StringVar(&r.saveAs, "out", "", "save the plan to this `FILE`, with any secrets in it, and write nothing to AWS")
}

// isPlanInPlaceOfType reports whether the only argument is a saved plan. A word that is no file is taken for a mistyped type.
func isPlanInPlaceOfType(args []string) bool {
	if len(args) != 1 {
		return false
	}
	info, err := os.Stat(args[0])
	return err == nil && !info.IsDir() || args[0] == "-" || strings.ContainsAny(args[0], "./")
}

// isPlanInPlaceOfTemplate reports whether the only argument is a saved plan. A launch template's name
// can have dots and slashes too, and a file that has just its name may be something else.
func isPlanInPlaceOfTemplate(args []string) bool {
	if len(args) != 1 {
		return false
	}
	name := args[0]
	if name == "-" || strings.HasSuffix(name, ".json") || strings.HasPrefix(name, "./") || strings.HasPrefix(name, "../") {
		return true
	}
	if info, err := os.Stat(name); err != nil || info.IsDir() {
		return false
	}
	if strings.ContainsAny(name, "./") {
		return true
	}
	var text bytes.Buffer
	return new(input.Files).ReadJSON(&text, name, fleet.MaxSavedSize) == nil && fleet.IsSavedPlan(text.Bytes())
}

// load opens a saved plan. Of the command's own flags, it takes only those that any use of a plan does, and the named ones.
func (r *run) load(ctx context.Context, name string, takes ...string) (_ *fleet.Plan, err error) {
	takes = append(takes, "output", "show-diff", "parallel", "skip-blocked")
	r.cmd.LocalNonPersistentFlags().VisitAll(func(flag *pflag.Flag) {
		if flag.Changed && !slices.Contains(takes, flag.Name) {
			err = fmt.Errorf("a saved plan is used as it is, so --%s cannot go with it; give that flag when you make the plan", flag.Name)
		}
	})
	if err != nil {
		return nil, err
	}
	var text bytes.Buffer
	if err := r.files.ReadJSON(&text, name, fleet.MaxSavedSize); err != nil {
		return nil, err
	}
	data := text.Bytes()
	if !fleet.IsSavedPlan(data) {
		return nil, fmt.Errorf("%s is not a saved plan, or is damaged; make one with plan --out FILE, which is not the same as -o json", input.Label(name))
	}
	client, err := r.fleet(ctx)
	if err != nil {
		return nil, err
	}
	plan, err := client.Load(ctx, data)
	switch {
	case err != nil:
		return nil, textfile.Named(input.Label(name), err)
	case r.roleArn != "" && r.roleArn != plan.Selection.RoleArn:
		return nil, errors.New("the plan was made with another --role-arn, or with none; leave the flag out, since the plan holds its own")
	case r.output.name == formatPatch && !isSingle(plan):
		return nil, errManyPatches
	}
	r.savedIn = name
	return r.asFlagsSay(plan), nil
}

// checkSaveAs refuses to save a plan where it would overwrite one of the command's own files, or mix with its other output.
func (r *run) checkSaveAs(planFile string) error {
	if r.saveAs == "-" && r.output.name != formatText {
		return errors.New("--out - and --output would both write to standard output; give only one")
	}
	inputs := slices.Concat([]string{planFile, r.declared.desired, r.declared.prior, r.schemasPath}, r.rulesPaths)
	for _, edit := range r.declared.edits {
		if _, name, _ := selector.CutAssignment(edit.text); edit.flag == flagSetFile {
			inputs = append(inputs, name)
		}
	}
	target, _ := os.Stat(r.saveAs)
	for _, name := range inputs {
		if info, err := os.Stat(name); err == nil && target != nil && os.SameFile(info, target) {
			return fmt.Errorf("--out would overwrite %s, which this command reads; give another name", name)
		}
	}
	return nil
}

// show prints a plan, and saves it if the command line says so. A blocked one is saved too, so that no older plan stays under its name.
func (r *run) show(ctx context.Context, plan *fleet.Plan) error {
	if r.saveAs == "-" {
		r.describeAll(r.log, plan)
	} else if err := r.printAll(plan, nil); err != nil || r.saveAs == "" {
		return err
	}
	client, err := r.fleet(ctx)
	if err != nil {
		return err
	}
	if r.saveAs == "-" {
		data, err := client.Save(ctx, plan)
		if err == nil {
			_, err = r.stdout.Write(data)
		}
		return err
	}
	if err := client.SaveFile(ctx, plan, r.saveAs); err != nil {
		return err
	}
	r.log.Line(render.Plain, "")
	name := r.saveAs
	if strings.HasPrefix(name, "-") {
		name = "./" + name
	}
	if plan.Stopped() {
		r.log.Line(render.Plain, "The plan is saved in %s, with its secrets unmasked, but cannot be applied as it stands.", name)
	} else {
		r.log.Line(render.Plain, "The plan is saved, with its secrets unmasked. To do exactly this, run: %s", r.commandLine(plan, append([]string{"apply", name}, r.accountFlags()...)))
	}
	return nil
}

// inspect shows a saved plan with how far it has got, and reports whether anything of it is left to do.
func (r *run) inspect(ctx context.Context, name string) (isPending bool, _ error) {
	plan, err := r.load(ctx, name, "detailed-exitcode")
	if err != nil {
		return false, err
	}
	client, err := r.fleet(ctx)
	if err != nil {
		return false, err
	}
	report, err := client.Inspect(ctx, plan)
	if err == nil {
		err = r.printAll(plan, report)
	}
	if err != nil {
		return false, err
	}
	if r.output.name == formatText && plan.Count(ccpatch.ActionUpdate) > 0 {
		r.describeProgress(plan, report)
	}
	if report.Count(fleet.StatusStale) > 0 {
		return true, exitBlocked
	}
	return report.Count(fleet.StatusNotStarted)+report.Count(fleet.StatusPartlyDone) > 0, verdict(plan)
}

func (r *run) describeProgress(plan *fleet.Plan, report *fleet.Report) {
	const heading = "How far it has got"
	if isSingle(plan) {
		describeSteps(r.out, heading, &report.Results[0])
	} else {
		r.out.Heading(heading)
		r.out.Table(summaryRows(report))
	}
	for _, result := range report.Results {
		if result.Err != nil {
			r.out.Line(render.Plain, "")
			r.out.Lines(render.Red, "", r.out.Flags.InError(result.Err.Error()))
		}
	}
}
