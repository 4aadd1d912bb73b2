package terraform

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/ccpatch/ccpatch/internal/dialect"
	"github.com/ccpatch/ccpatch/internal/document"
)

var (
	instanceKey = regexp.MustCompile(`\[("(\\.|[^"\\])*"|[^\]"]*)\]`)
	// lowerBound matches a version constraint that no earlier major version meets.
	lowerBound = regexp.MustCompile(`(?:^|,)\s*(?:>=|~>|>|=)?\s*v?(\d+)`)
)

func withoutKeys(address string) string {
	if !strings.Contains(address, "[") {
		return address
	}
	return instanceKey.ReplaceAllString(address, "")
}

// configuration is what a plan says of the source. It has no locals, and of an
// expression that is not constant it has only the references.
type configuration struct {
	blocks map[string]*block
	// wires holds the expression behind each module's variable and output: module.a.var.x, module.a.y.
	wires map[string]wire
	// traced holds what each wire leads to, once it has been followed.
	traced map[string][]string
}

// block is a resource block.
type block struct {
	*configuration
	// module is the address of its module with a final dot, or empty in the root.
	module               string
	expressions, forEach gjson.Result
	provider             provider
}

type wire struct {
	module     string
	expression gjson.Result
}

type provider struct {
	dialect.Place
	constraint string
}

// accountOf returns the account that a provider's constant settings tie it to, or "".
func accountOf(expressions gjson.Result) string {
	if allowed := expressions.Get("allowed_account_ids.constant_value").Array(); len(allowed) == 1 {
		return allowed[0].String()
	}
	for _, name := range []string{"assume_role", "assume_role_with_web_identity"} {
		// For awscc it is one object. For the aws provider it is a list of blocks, of which the last role counts.
		if role := expressions.Get(name); role.Exists() {
			return dialect.PlaceOf("", role.Get("constant_value.role_arn").Str, role.Get("@reverse.0.role_arn.constant_value").Str).Account
		}
	}
	return ""
}

func readConfiguration(section gjson.Result) *configuration {
	c := &configuration{blocks: map[string]*block{}, wires: map[string]wire{}, traced: map[string][]string{}}
	providers := map[string]provider{}
	for key, settings := range section.Get("provider_config").Map() {
		providers[key] = provider{dialect.Place{Region: settings.Get("expressions.region.constant_value").Str, Account: accountOf(settings.Get("expressions"))}, settings.Get("version_constraint").Str}
	}
	c.addModule("", section.Get("root_module"), providers)
	return c
}

func (c *configuration) addModule(prefix string, module gjson.Result, providers map[string]provider) {
	members := module.Map()
	for _, item := range members["resources"].Array() {
		resource := item.Map()
		c.blocks[prefix+resource["address"].Str] = &block{
			c, prefix, resource["expressions"], resource["for_each_expression"], providers[resource["provider_config_key"].Str],
		}
	}
	for name, output := range members["outputs"].Map() {
		c.wires[prefix+name] = wire{prefix, output.Get("expression")}
	}
	for name, item := range members["module_calls"].Map() {
		call, inner := item.Map(), prefix+"module."+name+"."
		for variable, expression := range call["expressions"].Map() {
			c.wires[inner+"var."+variable] = wire{prefix, expression}
		}
		c.addModule(inner, call["module"], providers)
	}
}

func (c *Change) provider() provider {
	if c.block == nil {
		return provider{}
	}
	return c.block.provider
}

// ProviderAtLeast reports whether the plan shows the provider to be of the major version or a later one.
func (c *Change) ProviderAtLeast(major int) bool {
	// The aws provider gave every resource a region in version 6.
	const withRegion = 6
	if major <= withRegion && !IsAWSCC(c.Type) && c.After.Get("region").IsSet() {
		return true
	}
	return slices.ContainsFunc(lowerBound.FindAllStringSubmatch(c.provider().constraint, -1), func(match []string) bool {
		bound, _ := strconv.Atoi(match[1])
		return bound >= major
	})
}

// HasConfiguration reports whether the plan holds the resource's block.
func (c *Change) HasConfiguration() bool { return c.block != nil }

// Constants returns the attributes that an awscc resource's block sets. One that is not constant is [document.Pending].
func (c *Change) Constants() (document.Value, error) {
	var members []document.Member
	for name, expression := range c.block.expressions.Map() {
		value := document.NewPending()
		if constant := expression.Get("constant_value"); constant.Exists() {
			var err error
			if value, err = document.ParseString(constant.Raw); err != nil {
				return value, err
			}
		}
		members = append(members, document.Member{Key: name, Value: value})
	}
	return document.NewObject(members...), nil
}

// expression returns the expression that sets the value at path or one around it.
func (b *block) expression(path document.Path) gjson.Result {
	found := b.expressions
	for ; len(path) > 0; path = path[1:] {
		found = found.Get(gjson.Escape(path[0]))
		// A nested block is a list; an expression is an object that stands in one's place.
		if _, isIndex := document.ParseIndex(path[0]); !isIndex && !found.IsArray() {
			break
		}
	}
	return found
}

// Derives reports whether the configuration may work out the value at path from other values.
// If not, an unknown value there is one that the configuration leaves to the provider.
func (c *Change) Derives(path document.Path) bool {
	if c.block == nil {
		return true
	}
	expression := c.block.expression(path)
	if constant := expression.Get("constant_value"); constant.Exists() {
		return false
	}
	// A plan shows nothing of a dynamic block.
	mayBeDynamic := len(path) > 1 && !c.block.expression(path[:1]).Exists()
	return expression.Exists() || mayBeDynamic
}

// Opaque stands, among a value's sources, for what a plan does not show, such as a local.
const Opaque = "?"

// Sources returns the resources and attributes from which the value at path may come, followed through
// modules, without instance keys: module.a.aws_launch_template.web.latest_version. A constant has none.
func (c *Change) Sources(path document.Path) []string {
	if c.block == nil || !c.block.expression(path).Exists() {
		return []string{Opaque}
	}
	return c.block.trace(c.block.module, c.block.expression(path), c.block.forEach)
}

func (c *configuration) trace(module string, expression, forEach gjson.Result) []string {
	sources, previous := map[string]bool{}, ""
	for _, item := range expression.Get("references").Array() {
		// Each reference is followed by its own prefixes.
		reference, longer := item.Str, previous
		previous = reference
		if strings.HasPrefix(longer, reference+".") || strings.HasPrefix(longer, reference+"[") {
			continue
		}
		for _, source := range c.follow(module, withoutKeys(reference), forEach) {
			sources[source] = true
		}
	}
	return slices.Sorted(maps.Keys(sources))
}

func (c *configuration) follow(module, reference string, forEach gjson.Result) []string {
	parts := strings.Split(reference, ".")
	switch kind := parts[0]; {
	case kind == "count" || kind == "path" || kind == "terraform" || reference == "each.key":
		return nil
	case kind == "each" && forEach.Exists():
		return c.trace(module, forEach, gjson.Result{})
	case kind == "var" && len(parts) > 1:
		// A variable with no wire has its default, or a value from the user.
		return c.followWire(module + "var." + parts[1])
	case kind == "module" && len(parts) > 2:
		return c.followWire(module + strings.Join(parts[:3], "."))
	case kind == "each" || kind == "module" || kind == "local" || kind == "terraform_data":
		return []string{Opaque}
	}
	return []string{module + reference}
}

func (c *configuration) followWire(name string) []string {
	// Far more sources than any one value has would make tracing quadratic.
	const mostSources = 256
	sources, followed := c.traced[name]
	if !followed {
		c.traced[name] = []string{Opaque}
		sources = c.trace(c.wires[name].module, c.wires[name].expression, gjson.Result{})
		if len(sources) > mostSources {
			sources = []string{Opaque}
		}
		c.traced[name] = sources
	}
	return sources
}
