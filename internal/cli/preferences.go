package cli

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	scalingtypes "github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/ccpatch/ccpatch/internal/input"
)

// preferencesFlag is --refresh-preferences. It takes the forms of the aws CLI's --preferences: JSON, file://PATH and the shorthand.
type preferencesFlag struct {
	files  *input.Files
	target **scalingtypes.RefreshPreferences
}

func (preferencesFlag) String() string { return "" }

func (preferencesFlag) Type() string { return "string" }

func (f preferencesFlag) Set(text string) (err error) {
	data := []byte(strings.TrimSpace(text))
	if name, isFile := strings.CutPrefix(text, "file://"); isFile {
		file, err := f.files.Document(name, nil)
		if err != nil {
			return err
		}
		data = file.JSON()
	} else if !bytes.HasPrefix(data, []byte("{")) {
		if data, err = shorthandToJSON(string(data)); err != nil {
			return err
		}
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	preferences := &scalingtypes.RefreshPreferences{}
	if err := decoder.Decode(preferences); err != nil {
		return preferencesError(err)
	}
	if decoder.More() {
		return errors.New("there is more text after the preferences")
	}
	*f.target = preferences
	return nil
}

func preferencesError(err error) error {
	if wrong := (*json.UnmarshalTypeError)(nil); errors.As(err, &wrong) && wrong.Field != "" {
		return fmt.Errorf("%s does not take that kind of value", wrong.Field)
	}
	return errors.New(strings.TrimPrefix(err.Error(), "json: "))
}

// shorthandKey matches the name that starts each setting in Name=value,Name=value.
var shorthandKey = regexp.MustCompile(`(?:^|,)\s*(\w+)\s*=`)

// shorthandToJSON reads text such as MinHealthyPercentage=90,CheckpointPercentages=[20,100],AlarmSpecification={Alarms=[a,b]}.
func shorthandToJSON(text string) ([]byte, error) {
	keys := shorthandKey.FindAllStringSubmatchIndex(text, -1)
	if len(keys) == 0 || keys[0][0] != 0 {
		return nil, errors.New("give Name=value pairs such as MinHealthyPercentage=90,InstanceWarmup=60, or JSON, or file://PATH")
	}
	settings := map[string]json.RawMessage{}
	for i, key := range keys {
		end := len(text)
		if i+1 < len(keys) {
			end = keys[i+1][0]
		}
		name := text[key[2]:key[3]]
		if settings[name] != nil {
			return nil, fmt.Errorf("%s is given twice", name)
		}
		value, err := shorthandValue(name, strings.TrimSpace(text[key[1]:end]))
		if err != nil {
			return nil, err
		}
		settings[name] = value
	}
	return json.Marshal(settings)
}

func shorthandValue(name, text string) (json.RawMessage, error) {
	if strings.HasPrefix(text, "{") && strings.HasSuffix(text, "}") {
		return shorthandToJSON(text[1 : len(text)-1])
	}
	var items []json.RawMessage
	for item := range strings.SplitSeq(strings.TrimSuffix(strings.TrimPrefix(text, "["), "]"), ",") {
		item = strings.Trim(strings.TrimSpace(item), `"'`)
		encoded, _ := json.Marshal(item)
		_, notNumber := strconv.Atoi(item)
		isBool := strings.EqualFold(item, "true") || strings.EqualFold(item, "false")
		isLiteral := notNumber == nil || isBool
		if isLiteral && name != "Alarms" {
			encoded = []byte(strings.ToLower(item))
		}
		items = append(items, encoded)
	}
	if isList := name == "Alarms" || name == "CheckpointPercentages"; isList || len(items) > 1 {
		return json.Marshal(items)
	}
	return items[0], nil
}
