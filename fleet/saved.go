package fleet

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/store"
	"github.com/ccpatch/ccpatch/live"
)

const (
	// savedFormat marks a file as a saved plan, and savedVersion is the version of its layout.
	savedFormat  = "cc-patch plan"
	savedVersion = 1
	// MaxSavedSize is the size in bytes of the largest plan that is saved or opened.
	MaxSavedSize = 512 << 20
)

// IsSavedPlan reports whether data is meant to be a saved plan. [Client.Load] may still refuse it.
func IsSavedPlan(data []byte) bool { return bytes.Contains(data, []byte(`"`+savedFormat+`"`)) }

// savedHead is what every version of the format starts with.
type savedHead struct {
	Format  string `json:"format"`
	Version int    `json:"version"`
}

type savedFile struct {
	savedHead
	Account string `json:"account"`
	Region  string `json:"region"`
	// Checksum notices damage, such as a stray edit. It is no signature.
	Checksum     string            `json:"checksum"`
	Type         string            `json:"type"`
	Identifiers  []string          `json:"identifiers,omitempty"`
	Where        []savedCondition  `json:"where,omitempty"`
	RoleArn      string            `json:"roleArn,omitempty"`
	SkipsBlocked bool              `json:"skipsBlocked,omitempty"`
	Skipped      []string          `json:"skipped,omitempty"`
	Findings     []ccpatch.Finding `json:"findings,omitempty"`
	// Resources holds a savedMember for each.
	Resources []json.RawMessage `json:"resources"`
}

type savedCondition struct {
	Path    string `json:"path"`
	Pattern string `json:"pattern"`
	Negated bool   `json:"negated,omitempty"`
}

type savedMember struct {
	Canary bool `json:"canary,omitempty"`
	*live.SavedPlan
}

// Save returns a plan as versioned JSON, with the caller's account and region. It holds real values, secrets included.
func (c *Client) Save(ctx context.Context, plan *Plan) ([]byte, error) {
	account, err := c.live.Account(ctx)
	if err != nil {
		return nil, err
	}
	file := &savedFile{
		savedHead: savedHead{savedFormat, savedVersion}, Account: account, Region: c.region(), Type: plan.Type,
		Identifiers: plan.Selection.Identifiers, RoleArn: plan.Selection.RoleArn,
		SkipsBlocked: plan.skipsBlocked, Skipped: plan.Skipped, Findings: plan.Findings, Resources: make([]json.RawMessage, len(plan.Members)),
	}
	for _, condition := range plan.Selection.Where {
		file.Where = append(file.Where, savedCondition(condition))
	}
	for i, member := range plan.Members {
		saved, err := member.Saved()
		if err == nil {
			file.Resources[i], err = encode(savedMember{member.Canary, saved})
		}
		if err != nil {
			return nil, plan.naming(member.Name, err)
		}
	}
	if file.Checksum, err = file.sum(); err != nil {
		return nil, err
	}
	data, err := encode(file)
	if len(data) > MaxSavedSize {
		return nil, fmt.Errorf("the plan is larger than the limit of %d MiB; select fewer resources", MaxSavedSize>>20)
	}
	return data, err
}

// SaveFile is Save to a file with mode 600. It replaces one that exists, and leaves that as it is after any failure.
func (c *Client) SaveFile(ctx context.Context, plan *Plan, name string) error {
	if target, err := filepath.EvalSymlinks(name); err == nil {
		name = target
	}
	if info, err := os.Stat(name); err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("the plan cannot be saved as %s, which is not a regular file", name)
	}
	data, err := c.Save(ctx, plan)
	if err != nil {
		return err
	}
	err = store.WriteFile(name, data)
	if failure := (*fs.PathError)(nil); errors.As(err, &failure) {
		return fmt.Errorf("the plan cannot be saved as %s: %w", name, failure.Err)
	}
	return err
}

// Load opens a saved plan. It refuses one that is damaged, of a newer version, or for another account or region.
func (c *Client) Load(ctx context.Context, data []byte) (*Plan, error) {
	file, err := decodeSaved(data)
	if err != nil {
		return nil, err
	}
	if region := c.region(); file.Region != region {
		return nil, fmt.Errorf("the plan is for the region %s, and this is %s", file.Region, region)
	}
	account, err := c.live.Account(ctx)
	if err != nil {
		return nil, err
	}
	if file.Account != account {
		return nil, fmt.Errorf("the plan is for the account %s, and these credentials are for %s", file.Account, account)
	}
	if sum, err := file.sum(); err != nil || sum != file.Checksum {
		return nil, errors.New("the plan is damaged or has been edited, since its checksum does not match; plan again")
	}
	plan := &Plan{
		Type: file.Type, Members: []Member{}, Skipped: file.Skipped, Findings: file.Findings, skipsBlocked: file.SkipsBlocked,
		Selection: Selection{Type: file.Type, Identifiers: file.Identifiers, RoleArn: file.RoleArn},
	}
	for _, condition := range file.Where {
		plan.Selection.Where = append(plan.Selection.Where, ccpatch.Condition(condition))
	}
	for i, resource := range file.Resources {
		saved := savedMember{SavedPlan: &live.SavedPlan{}}
		var planned *live.Planned
		if err = json.Unmarshal(resource, &saved); err == nil {
			planned, err = c.live.Restore(ctx, live.Resource{Type: file.Type, RoleArn: file.RoleArn}, saved.SavedPlan)
		}
		if err != nil {
			return nil, fmt.Errorf("resource %d of the plan cannot be opened: %w", i+1, err)
		}
		plan.Members = append(plan.Members, newMember(planned))
		plan.Members[i].Canary = saved.Canary
	}
	plan.settleAction()
	return plan, nil
}

// decodeSaved checks the format and its version before it looks at the rest, which a later version may lay out otherwise.
// Its errors quote nothing of the data.
func decodeSaved(data []byte) (*savedFile, error) {
	if len(data) > MaxSavedSize {
		return nil, fmt.Errorf("the plan is larger than the limit of %d MiB", MaxSavedSize>>20)
	}
	if err := document.CheckDensity(data); err != nil {
		return nil, fmt.Errorf("the plan is %w", err)
	}
	file := &savedFile{}
	var syntax *json.SyntaxError
	switch err := json.Unmarshal(data, &file.savedHead); {
	case errors.As(err, &syntax) && IsSavedPlan(data):
		return nil, fmt.Errorf("the plan is damaged: its JSON breaks off or goes wrong at byte %d; plan again", syntax.Offset)
	case file.Format != savedFormat:
		return nil, errors.New("this is not a saved plan")
	case file.Version > savedVersion:
		return nil, fmt.Errorf("the plan has format version %d, which is newer than the %d that this release reads; upgrade cc-patch", file.Version, savedVersion)
	}
	strict := json.NewDecoder(bytes.NewReader(data))
	strict.DisallowUnknownFields()
	if err := strict.Decode(file); err != nil || file.Version < 1 || file.Account == "" || file.Region == "" {
		return nil, errors.New("the plan is damaged: a field is unknown, is missing or has the wrong type; plan again")
	}
	return file, nil
}

// sum returns the checksum of all but the checksum. White space and the order of keys do not count, since tools that pass JSON on change them.
func (f *savedFile) sum() (string, error) {
	head := *f
	head.Checksum, head.Resources = "", nil
	digest := sha256.New()
	canonical := json.NewEncoder(digest)
	err := canonical.Encode(head)
	for i := 0; err == nil && i < len(f.Resources); i++ {
		decoder := json.NewDecoder(bytes.NewReader(f.Resources[i]))
		decoder.UseNumber()
		var tree any
		if err = decoder.Decode(&tree); err == nil {
			err = canonical.Encode(tree)
		}
	}
	return "sha256:" + hex.EncodeToString(digest.Sum(nil)), err
}

func encode[Value any](value Value) ([]byte, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", " ")
	err := encoder.Encode(value)
	return out.Bytes(), err
}

func (c *Client) region() string { return c.live.CloudControl.Options().Region }
