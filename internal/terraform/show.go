package terraform

import (
	"errors"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/ccpatch/ccpatch/internal/dialect"
)

// zipSignature starts a plan as -out saves it.
const zipSignature = "PK\x03\x04"

const showPlan = "save it with `terraform plan -out=FILE`, and give what `terraform show -json FILE` prints (or the same with tofu)"

// Recognises reports whether text is a file of Terraform's, though perhaps not one that can be read.
func Recognises(text string) bool {
	if strings.HasPrefix(text, zipSignature) {
		return true
	}
	found := false
	if file := gjson.Parse(text); file.IsObject() {
		file.ForEach(func(key, _ gjson.Result) bool {
			found = key.Str == "format_version" || key.Str == "terraform_version" || key.Str == "encrypted_data" || key.Str == "@level"
			return !found
		})
	}
	return found
}

// sections returns the members of a plan or a state, and names the files that are given in their place.
func sections(text string) (map[string]gjson.Result, error) {
	if strings.HasPrefix(text, zipSignature) {
		return nil, errors.New("is a binary plan; give what `terraform show -json FILE` or `tofu show -json FILE` prints")
	}
	if strings.HasPrefix(strings.TrimSpace(text), `{"@level"`) {
		return nil, errors.New("is the log that `plan -json` prints, which holds no values; " + showPlan)
	}
	file, err := dialect.Sections(text)
	if err != nil {
		return nil, fmt.Errorf("%w; expected what `terraform show -json` or `tofu show -json` prints", err)
	}
	if file["encrypted_data"].Exists() {
		return nil, errors.New("is encrypted; give what `tofu show -json` prints for it")
	}
	version := file["format_version"]
	if major, _, _ := strings.Cut(version.String(), "."); version.Exists() && major != "0" && major != "1" {
		return nil, fmt.Errorf("has format_version %.12q, and this release reads only 0 and 1", version.String())
	}
	return file, nil
}

func isPlan(file map[string]gjson.Result) bool {
	return file["planned_values"].Exists() || file["resource_changes"].Exists()
}
