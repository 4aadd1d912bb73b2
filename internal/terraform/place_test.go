package terraform

import (
	"fmt"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/ccpatch/ccpatch/internal/dialect"
	"github.com/ccpatch/ccpatch/internal/document"
)

func TestPlaceIsTheSameInEveryFile(t *testing.T) {
	const elsewhere = `{"account_id":"999999999999","region":"eu-west-1"}`
	far := dialect.Place{Region: "eu-west-1", Account: "999999999999"}
	for name, c := range map[string]struct {
		resourceType, values, identity string
		want                           dialect.Place
	}{
		"an identity":                  {"awscc_logs_log_group", `{"id":"app"}`, elsewhere, far},
		"an identity beside an ARN":    {"awscc_logs_log_group", `{"id":"app","arn":"arn:aws:logs:us-east-1:111111111111:app"}`, elsewhere, far},
		"a global type":                {"awscc_iam_role", `{"id":"app"}`, `{"account_id":"999999999999"}`, dialect.Place{Account: far.Account}},
		"no identity":                  {"awscc_logs_log_group", `{"id":"app","region":"eu-west-1"}`, `null`, dialect.Place{}},
		"a queue's URL":                {"awscc_sqs_queue", `{"id":"https://sqs.eu-west-1.amazonaws.com/999999999999/jobs"}`, `null`, far},
		"an account as the identifier": {"awscc_organizations_account", `{"id":"999999999999","account_id":"999999999999"}`, elsewhere, dialect.Place{Region: far.Region}},
		"the aws provider":             {CloudControlResource, `{"id":"app","region":"eu-west-1"}`, `null`, dialect.Place{Region: far.Region}},
	} {
		for _, layout := range []string{
			`{"format_version":"1.0","values":{"root_module":{"resources":[{"address":"a.b","type":%q,"values":%s,"identity":%s}]}}}`,
			`{"version":4,"resources":[{"name":"b","type":%q,"instances":[{"attributes":%s,"identity":%s}]}]}`,
		} {
			state, err := ReadState(fmt.Sprintf(layout, c.resourceType, c.values, c.identity))
			if err != nil || state.Resources[0].Place != c.want {
				t.Errorf("%s, in a state: got %+v, %v", name, state, err)
			}
		}
		const layout = `{"resource_changes":[{"address":"a.b","type":%q,"change":{"actions":["no-op"],"before":%s,"after":%[2]s,"before_identity":%s}}]}`
		plan, err := ReadPlan(fmt.Sprintf(layout, c.resourceType, c.values, c.identity), anyType)
		if err != nil || plan.Changes[0].Place != c.want {
			t.Errorf("%s, in a plan: got %+v, %v", name, plan, err)
		}
	}
}

func TestAnObjectWithNothingSetIsNotDeclared(t *testing.T) {
	values, _ := document.ParseString(`{"name":"a","routes":{"main":{"ipv_6_count":null}},"rules":[{"id":null}]}`)
	if got := string(Attributes{Value: values}.Model(widgetSchema(t)).Values.JSON()); got != `{"Name":"a","Rules":[{}]}` {
		t.Error(got)
	}
}

func TestAProvidersSettingsNameItsAccount(t *testing.T) {
	const role = `"arn:aws:iam::222222222222:role/a"`
	for expressions, want := range map[string]string{
		`{"assume_role":{"constant_value":{"role_arn":` + role + `}}}`:                                                                           "222222222222",
		`{"assume_role":[{"role_arn":{"constant_value":"arn:aws:iam::1:role/a"}},{"role_arn":{"constant_value":` + role + `}}]}`:                 "222222222222",
		`{"assume_role_with_web_identity":[{"role_arn":{"constant_value":` + role + `}}]}`:                                                       "222222222222",
		`{"allowed_account_ids":{"constant_value":["222222222222"]}}`:                                                                            "222222222222",
		`{"assume_role":[{"role_arn":{"references":["var.a"]}}],"assume_role_with_web_identity":[{"role_arn":{"constant_value":` + role + `}}]}`: "",
		`{"allowed_account_ids":{"constant_value":["1","2"]}}`:                                                                                   "",
	} {
		if got := accountOf(gjson.Parse(expressions)); got != want {
			t.Errorf("%s: got %q", expressions, got)
		}
	}
}
