package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/service/cloudcontrol"
	"github.com/aws/aws-sdk-go-v2/service/cloudcontrol/types"
	"github.com/aws/smithy-go/middleware"
	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/ccpatch/ccpatch/hydrators/all"
	"github.com/ccpatch/ccpatch/internal/schema"
	ccpatch "github.com/ccpatch/ccpatch/provider"
	"github.com/ccpatch/ccpatch/sandbox"
)

// mode is a way to run the provider.
type mode int

const (
	alone mode = iota
	embedded
	denied
	modes
)

func (m mode) String() string {
	return [modes]string{"alone", "with cc-patch", "with side reads denied"}[m]
}

// flaw is something that goes wrong for a user. Each kind of effect that the sandbox records is one too.
type flaw string

const (
	planFails         flaw = "a plan fails"
	stepFails         flaw = "an apply or a refresh fails"
	inconsistent      flaw = "the provider is inconsistent"
	stillDiffers      flaw = "the plan still differs after the apply"
	untouchedChanges  flaw = "an untouched configuration plans a change"
	untouchedReplaces flaw = "an untouched configuration plans a replacement"
	editReplaces      flaw = "an edit plans a needless replacement"
	editIgnored       flaw = "the edit does not reach the resource"
	valueLost         flaw = "harm: a value that the plan kept is lost"
)

// outcome is how a pair went.
type outcome struct {
	// flaws has the details of each flaw.
	flaws map[flaw]string
	// warnings are those of the edit's plan, and patches are what the apply sent.
	warnings, patches []string
}

func (o outcome) String() string {
	return fmt.Sprintf("%v, warnings %q, patches %s", o.flaws, o.warnings, o.patches)
}

func (o outcome) has(flaws ...flaw) bool {
	return slices.ContainsFunc(flaws, func(f flaw) bool { return o.flaws[f] != "" })
}

// worseThan returns the flaws that the provider alone does not have. If that stopped short, its later flaws are not known,
// so only a replacement counts, or harm of which the plan gave no warning.
func (o outcome) worseThan(alone outcome) (worse []flaw) {
	stoppedShort := alone.has(planFails, stepFails, inconsistent, untouchedReplaces, editReplaces)
	for _, f := range slices.Sorted(maps.Keys(o.flaws)) {
		destroys := f == untouchedReplaces || f == editReplaces || strings.HasPrefix(string(f), "harm") && len(o.warnings) == 0
		if !alone.has(f) && (!stoppedShort || destroys) {
			worse = append(worse, f)
		}
	}
	return worse
}

// bench runs the pairs of one type. They share a sandbox and the providers, which are slow to compile a schema.
type bench struct {
	kind    *resourceType
	schemas fs.FS
	file    string
	rules   *schema.Schema
	box     *sandbox.Sandbox
	servers [modes]tfprotov6.ProviderServer

	// live is what a create makes, and setupError is why the sandbox would not hold it.
	live       []byte
	setupError error
	sleeps     atomic.Int32
}

func newBench(kind *resourceType, schemas fs.FS, file string) *bench {
	b := &bench{kind: kind, schemas: schemas, file: file, rules: must(schema.Parse(must(fs.ReadFile(schemas, file))))}
	b.reset()
	return b
}

func (b *bench) reset() {
	b.servers = [modes]tfprotov6.ProviderServer{}
	b.box = must(sandbox.New(sandbox.Options{Schemas: func(typeName string) ([]byte, error) {
		if typeName != b.kind.typeName {
			return nil, fs.ErrNotExist
		}
		return fs.ReadFile(b.schemas, b.file)
	}}))
}

// server returns the configured provider. With cc-patch, it has every built-in hydrator.
func (b *bench) server(ctx context.Context, m mode) tfprotov6.ProviderServer {
	if b.servers[m] != nil {
		return b.servers[m]
	}
	p := newProvider(b.schemas)
	p.sleep = b.sleep
	p.loadConfig = func(context.Context, ...func(*config.LoadOptions) error) (aws.Config, error) {
		cfg := b.box.Config()
		cfg.APIOptions = append(cfg.APIOptions, func(stack *middleware.Stack) error {
			return stack.Initialize.Add(middleware.InitializeMiddlewareFunc("create", b.create), middleware.Before)
		})
		return cfg, nil
	}
	p.newPatcher = func(cfg aws.Config, options ccpatch.Options) *ccpatch.Provider {
		if m == alone {
			return nil
		}
		options.Hydrator, options.Sleep = all.New(cfg), b.sleep
		return ccpatch.New(cfg, options)
	}
	settings := tftypes.Object{AttributeTypes: map[string]tftypes.Type{"role_arn": tftypes.String, "endpoint": tftypes.String}}
	block := must(tfprotov6.NewDynamicValue(settings, tftypes.NewValue(settings, map[string]tftypes.Value{
		"role_arn": tftypes.NewValue(tftypes.String, role), "endpoint": tftypes.NewValue(tftypes.String, nil),
	})))
	b.servers[m] = providerserver.NewProtocol6(p)()
	check(errorIn("configure", must(b.servers[m].ConfigureProvider(ctx, &tfprotov6.ConfigureProviderRequest{Config: &block})).Diagnostics))
	return b.servers[m]
}

const maxSleeps = 20

// sleep returns at once. An operation that is still running after many sleeps, as an empty patch is, has timed out.
func (b *bench) sleep(context.Context, time.Duration) error {
	if b.sleeps.Add(1) > maxSleeps {
		return context.DeadlineExceeded
	}
	return nil
}

// create answers CreateResource with the case's own read, which has what the service filled in, and the write-only values that were sent.
func (b *bench) create(ctx context.Context, in middleware.InitializeInput, next middleware.InitializeHandler) (middleware.InitializeOutput, middleware.Metadata, error) {
	request, isCreate := in.Parameters.(*cloudcontrol.CreateResourceInput)
	if !isCreate {
		return next.HandleInitialize(ctx, in)
	}
	model, sent := must(decode(b.live)), must(decode([]byte(*request.DesiredState)))
	for _, names := range b.kind.writeOnly {
		copyProperty(b.kind.root, names, model, sent)
	}
	event := &types.ProgressEvent{OperationStatus: types.OperationStatusSuccess, Identifier: aws.String(b.put(encode(model)))}
	return middleware.InitializeOutput{Result: &cloudcontrol.CreateResourceOutput{ProgressEvent: event}}, middleware.Metadata{}, b.setupError
}

func (b *bench) put(model string) (id string) {
	id, b.setupError = b.box.Put(b.kind.typeName, model)
	return id
}

func copyProperty(a *attribute, names []string, into, from document) {
	member := a.members[names[0]]
	switch sent := from[member.property]; {
	case sent == nil:
	case len(names) == 1:
		into[member.property] = sent
	default:
		held, _ := into[member.property].(document)
		if held == nil {
			held = document{}
		}
		if copyProperty(member, names[1:], held, sent.(document)); len(held) > 0 {
			into[member.property] = held
		}
	}
}

// runEachMode returns a pair's outcomes, or why it cannot be run.
func (b *bench) runEachMode(ctx context.Context, p pair) (outcomes [modes]outcome, skipped string) {
	desired, valid := configuration(b.kind.root, must(decode(p.Desired)))
	prior := b.kind.root.null()
	if valid && p.Prior != nil {
		prior, valid = configuration(b.kind.root, must(decode(p.Prior)))
	}
	if !valid {
		return outcomes, "a declaration does not fit the provider's schema"
	}
	if outcomes[alone] = b.run(ctx, alone, p, prior, desired, nil); b.setupError != nil {
		return outcomes, "the sandbox cannot hold the resource"
	}
	outcomes[embedded] = b.run(ctx, embedded, p, prior, desired, nil)
	// Where no side call is made, a denial changes nothing. The provider alone never makes one.
	var actions []string
	for _, call := range b.box.Calls() {
		if call.Service != sandbox.CloudControl {
			actions = append(actions, call.Action())
		}
	}
	if outcomes[denied] = outcomes[embedded]; actions != nil {
		outcomes[denied] = b.run(ctx, denied, p, prior, desired, append(actions, "ec2:*", "autoscaling:*", "tag:*"))
	}
	return outcomes, ""
}

func (b *bench) run(ctx context.Context, m mode, p pair, prior, desired tftypes.Value, deny []string) outcome {
	// Put replaces a stored model, but not a resource that lives in its own service, and it ends no operation.
	if b.sleeps.Load() > maxSleeps || slices.Contains([]string{sandbox.TemplateType, sandbox.GroupType, sandbox.NodegroupType}, p.Type) {
		b.reset()
	}
	b.box.Deny(deny...)
	b.box.ResetCalls()
	b.box.ResetEffects()
	b.sleeps.Store(0)
	b.live, b.setupError = p.Live, nil

	o := outcome{flaws: map[flaw]string{}}
	terraform := &core{server: b.server(ctx, m), kind: b.kind, state: b.kind.root.null()}
	err := b.adopt(ctx, terraform, prior)
	if err == nil {
		err = b.edit(ctx, terraform, p, prior, desired, &o)
	}
	switch {
	case errors.Is(err, errInconsistent):
		o.flaws[inconsistent] = err.Error()
	case errors.Is(err, errPlan):
		o.flaws[planFails] = err.Error()
	case err != nil:
		o.flaws[stepFails] = err.Error()
	}
	for _, effect := range b.box.Effects() {
		o.flaws["harm: "+flaw(effect.Kind)] = effect.Description
	}
	for _, call := range b.box.Calls() {
		if call.Patch != "" {
			o.patches = append(o.patches, call.Patch)
		}
	}
	return o
}

// adopt creates the resource, or imports it if there is no configuration, and refreshes it.
func (b *bench) adopt(ctx context.Context, terraform *core, config tftypes.Value) (err error) {
	var creation change
	if config.IsNull() {
		err = terraform.importResource(ctx, b.put(string(b.live)))
	} else if creation, err = terraform.plan(ctx, config); err == nil {
		err = terraform.applyFinal(ctx, creation)
	}
	if err != nil {
		return fmt.Errorf("before the edit: %w", err)
	}
	return terraform.refresh(ctx)
}

// edit plans the untouched configuration, applies the edited one, and plans that again.
func (b *bench) edit(ctx context.Context, terraform *core, p pair, prior, desired tftypes.Value, o *outcome) error {
	planned, err := terraform.plan(ctx, desired)
	if err != nil {
		return err
	}
	o.warnings = terraform.warnings
	isEdit := departure(prior, desired) != nil
	// With no edit, a case that expects a change is one of drift.
	if !prior.IsNull() && (isEdit || p.Expect.Action == "none") {
		untouched := planned
		if isEdit {
			if untouched, err = terraform.plan(ctx, prior); err != nil {
				return err
			}
		}
		if where := departure(terraform.state, untouched.planned); len(untouched.replaces) > 0 {
			o.flaws[untouchedReplaces] = fmt.Sprint(untouched.replaces)
		} else if where != nil {
			o.flaws[untouchedChanges] = fmt.Sprint(where)
		}
	}
	if len(planned.replaces) > 0 {
		if p.Expect.Action != "replace" && !o.has(untouchedReplaces) {
			o.flaws[editReplaces] = fmt.Sprint(planned.replaces)
		}
		return nil
	}
	id := *identifier(terraform.state)
	before := b.held(id)
	changes := departure(terraform.state, planned.planned) != nil
	if changes {
		if err := terraform.apply(ctx, planned); err != nil {
			return err
		}
	}
	after := b.held(id)
	// An attribute that leaves the configuration keeps its value, with or without cc-patch.
	if p.Expect.Action != "none" && !strings.HasPrefix(p.Name, "remove--") && reflect.DeepEqual(before, after) {
		o.flaws[editIgnored] = "the case expects: " + p.Expect.Action
	}
	if paths := lost(b.rules.Root(), "", before, after, b.kind.document(planned.planned)); paths != nil {
		o.flaws[valueLost] = fmt.Sprint(paths)
	}
	if !changes {
		return nil
	}
	if err := terraform.refresh(ctx); err != nil {
		return err
	}
	last, err := terraform.plan(ctx, desired)
	if err != nil {
		return err
	}
	if where := departure(terraform.state, last.planned); where != nil {
		o.flaws[stillDiffers] = fmt.Sprint(where)
	}
	return nil
}

// held returns what the sandbox holds, write-only values included.
func (b *bench) held(id string) document {
	model := must(decode([]byte(must(b.box.Model(b.kind.typeName, id)))))
	if b.kind.typeName == sandbox.TemplateType {
		template := must(b.box.Template(id))
		model["LaunchTemplateData"], model["Tags"] = must(decode([]byte(template.Versions[len(template.Versions)-1].Data))), template.Tags
	}
	return model
}

// lost returns the members of objects that an update dropped, though the plan showed that they would stay. The sandbox
// drops any write-only value that is not sent, so those do not count where a rule, or the schema, forbids sending it.
func lost(node *schema.Node, pointer string, before, after, planned any) (paths []string) {
	held, _ := before.(document)
	kept, _ := after.(document)
	promised, _ := planned.(document)
	if _, isText := after.(string); isText {
		return nil // A free-form object can be sent as JSON text.
	}
	for _, name := range slices.Sorted(maps.Keys(held)) {
		member := node.Member(name)
		switch policy := member.Sending().Policy; {
		case held[name] == nil || promised[name] == nil:
		case member.Is(schema.CreateOnly), policy != "" && policy != schema.SendAlways:
		case kept[name] == nil:
			paths = append(paths, pointer+"/"+name)
		default:
			paths = append(paths, lost(member, pointer+"/"+name, held[name], kept[name], promised[name])...)
		}
	}
	return paths
}
