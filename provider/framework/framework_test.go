package framework

import (
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework-jsontypes/jsontypes"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/provider"
)

var testSchema = schema.Schema{Attributes: map[string]schema.Attribute{
	"id":         schema.StringAttribute{Computed: true},
	"timeout":    schema.StringAttribute{Optional: true},
	"max_size":   schema.NumberAttribute{Optional: true, Computed: true},
	"policy":     schema.StringAttribute{Optional: true, Computed: true, CustomType: jsontypes.NormalizedType{}},
	"subnet_ids": schema.SetAttribute{Optional: true, Computed: true, ElementType: types.StringType},
	"labels":     schema.MapAttribute{Optional: true, ElementType: types.StringType},
	"disks": schema.ListNestedAttribute{Optional: true, Computed: true, NestedObject: schema.NestedAttributeObject{Attributes: map[string]schema.Attribute{
		"id":        schema.StringAttribute{Optional: true, Computed: true},
		"encrypted": schema.BoolAttribute{Optional: true, Computed: true},
	}}},
}}

var root = tftypes.NewAttributePath()

func newConverter(t *testing.T) *converter {
	names := map[string]string{"id": "Id", "max_size": "MaxSize", "policy": "Policy", "subnet_ids": "SubnetIds", "labels": "Labels", "disks": "Disks", "encrypted": "Encrypted"}
	state := tfsdk.State{Schema: testSchema, Raw: valueOf(t, "{}")}
	return Resource{Type: "A::B::C", Names: names}.converter(t.Context(), state, &diag.Diagnostics{})
}

// valueOf reads a state's JSON. The strings "?" and the boolean true are unknown.
func valueOf(t *testing.T, text string) tftypes.Value {
	value, err := tftypes.ValueFromJSONWithOpts([]byte(text), testSchema.Type().TerraformType(t.Context()), tftypes.ValueFromJSONOpts{})
	if err == nil {
		value, err = tftypes.Transform(value, func(_ *tftypes.AttributePath, v tftypes.Value) (tftypes.Value, error) {
			if v.Equal(tftypes.NewValue(tftypes.String, "?")) || v.Equal(tftypes.NewValue(tftypes.Bool, true)) {
				return tftypes.NewValue(v.Type(), tftypes.UnknownValue), nil
			}
			return v, nil
		})
	}
	if err != nil {
		t.Fatal(err)
	}
	return value
}

func TestAModelHasOnlyPropertiesWithValues(t *testing.T) {
	c := newConverter(t)
	value := valueOf(t, `{"id": "x", "timeout": "1m", "max_size": 12345678901234567890, "policy": "{ \"A\": 1 }", "subnet_ids": [], "labels": {"id": "?"}, "disks": [{"id": "a"}, {}]}`)
	const model = `{"Disks":[{"Id":"a"}],"Labels":{"id":"` + provider.Unknown + `"},"MaxSize":12345678901234567890,"Policy":{"A":1}}`
	if got := string(c.model(value)); got != model {
		t.Errorf("the model is %s", got)
	}
	if got := string(c.configuration(value)); !strings.Contains(got, `"SubnetIds":[]`) {
		t.Errorf("the configuration is %s", got)
	}
}

func TestDecodeKeepsWhatMeansTheSame(t *testing.T) {
	for _, test := range []struct{ old, model, want string }{
		{`{"id": "x", "timeout": "1m", "subnet_ids": [], "policy": "{ \"A\": 1 }"}`, `{"Id": "y", "Policy": {"A": 1}, "MaxSize": "2", "Newer": 1}`, `{"id": "x", "timeout": "1m", "subnet_ids": [], "policy": "{ \"A\": 1 }", "max_size": 2}`},
		{`{"policy": "{}", "labels": {"a": "1"}}`, `{"Policy": "{\"A\":2}", "SubnetIds": ["s", "s"]}`, `{"policy": "{\"A\":2}", "subnet_ids": ["s"]}`},
		{`{}`, `{"SubnetIds": [], "Disks": [{"Id": 1, "Encrypted": "false"}], "MaxSize": "many"}`, `{"disks": [{"id": "1", "encrypted": false}]}`},
	} {
		c := newConverter(t)
		if got := c.decode(root, valueOf(t, test.old), c.parse([]byte(test.model))); !got.Equal(valueOf(t, test.want)) {
			t.Errorf("%s over %s gives %s", test.model, test.old, got)
		}
	}
}

func TestFillChangesOnlyUnknownValues(t *testing.T) {
	c := newConverter(t)
	planned := valueOf(t, `{"max_size": 1, "policy": "?", "disks": [{}, {"id": "a", "encrypted": true}, {"id": "b", "encrypted": true}]}`)
	got := c.fill(root, planned, c.parse([]byte(`{"MaxSize": 2, "Disks": [{"Id": "b", "Encrypted": false}]}`)))
	if want := valueOf(t, `{"max_size": 1, "disks": [{}, {"id": "a"}, {"id": "b", "encrypted": false}]}`); !got.Equal(want) {
		t.Errorf("got %s", got)
	}
}

func TestDiagnosticsNameAttributes(t *testing.T) {
	c := newConverter(t)
	finding := ccpatch.Finding{Code: "forbidden", Severity: ccpatch.SeverityError, Path: "/Disks/1/Encrypted", Message: "Policy allows no MaxSize beside Disks.Encrypted in EC2."}
	c.report([]ccpatch.Finding{finding, finding})
	if len(*c.diagnostics) != 1 || !c.diagnostics.HasError() {
		t.Fatalf("got %v", c.diagnostics)
	}
	got := (*c.diagnostics)[0]
	if !strings.Contains(got.Summary(), "disks[1].encrypted") || !strings.HasPrefix(got.Detail(), "Policy allows no max_size beside disks.encrypted in EC2.") {
		t.Errorf("got %q and %q", got.Summary(), got.Detail())
	}
}
