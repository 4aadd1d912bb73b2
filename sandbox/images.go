package sandbox

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/aws/smithy-go"
)

// Image is an AMI for DescribeImages to return.
type Image struct {
	ID string
	// Architecture is such as x86_64 or arm64. If it is empty, the image states none.
	Architecture string
	// State defaults to available. A disabled image is described only with IncludeDisabled.
	State string
}

// AddImage registers an image, in the place of any with the same ID. A well-formed ID that was never
// added or removed is available and states no architecture, or is the backend's if there is one.
func (s *Sandbox) AddImage(image Image) { s.images.set(image.ID, &image) }

// RemoveImage makes DescribeImages refuse an ID as not found.
func (s *Sandbox) RemoveImage(id string) { s.images.set(id, nil) }

// imageCatalog holds the images that were added, and nil for those that were removed.
type imageCatalog struct {
	mu   sync.Mutex
	byID map[string]*Image
}

func (c *imageCatalog) set(id string, image *Image) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.byID == nil {
		c.byID = map[string]*Image{}
	}
	c.byID[id] = image
}

func (c *imageCatalog) knows(id string) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	_, known := c.byID[id]
	return known
}

var imageIDPattern = lazyPattern(`^ami-([0-9a-f]{8}|[0-9a-f]{17})$`)

// find returns the images with the given IDs, or all that were added if there are no IDs.
func (c *imageCatalog) find(ids []string) ([]types.Image, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(ids) == 0 {
		ids = slices.DeleteFunc(slices.Collect(maps.Keys(c.byID)), func(id string) bool { return c.byID[id] == nil })
	}
	var found []types.Image
	var missing []string
	for _, id := range slices.Compact(slices.Sorted(slices.Values(ids))) {
		switch image, known := c.byID[id]; {
		case image != nil:
			found = append(found, image.describe())
		case known:
			missing = append(missing, id)
		case imageIDPattern().MatchString(id):
			found = append(found, Image{ID: id}.describe())
		default:
			return nil, refuse("InvalidAMIID.Malformed", `Invalid id: %q (expecting "ami-...")`, id)
		}
	}
	switch len(missing) {
	case 0:
		return found, nil
	case 1:
		return nil, refuse("InvalidAMIID.NotFound", "The image id '[%s]' does not exist", missing[0])
	}
	return nil, refuse("InvalidAMIID.NotFound", "The image ids '[%s]' do not exist", strings.Join(missing, ", "))
}

func (i Image) describe() types.Image {
	return types.Image{
		ImageId: &i.ID, Architecture: types.ArchitectureValues(i.Architecture),
		State: cmp.Or(types.ImageState(i.State), types.ImageStateAvailable),
	}
}

// answersImages is true for a DescribeImages call, unless a backend can answer all of it.
func (s *Sandbox) answersImages(r *request) bool {
	if r.Action() != "ec2:DescribeImages" {
		return false
	}
	for name := range r.form {
		if strings.HasPrefix(name, "ImageId.") && s.images.knows(r.form.Get(name)) {
			return true
		}
	}
	return s.backend == nil
}

func (s *Sandbox) describeImages(r *request, in *ec2.DescribeImagesInput) (*ec2.DescribeImagesOutput, error) {
	found, err := s.findImages(r, in.ImageIds)
	if err != nil {
		return nil, err
	}
	found = slices.DeleteFunc(found, func(image types.Image) bool {
		return image.State == types.ImageStateDisabled && !aws.ToBool(in.IncludeDisabled)
	})
	found, err = applyFilters(r, found, in.Filters, func(image types.Image, name string) ([]string, bool) {
		value, known := map[string]string{"architecture": string(image.Architecture), "state": string(image.State)}[name]
		return []string{value}, known
	})
	if err != nil {
		return nil, err
	}
	found, token, err := page(r, found, in.NextToken, in.MaxResults, pageSize{1000, 1000})
	return &ec2.DescribeImagesOutput{Images: found, NextToken: token}, err
}

// findImages asks the backend, if there is one, for the IDs that the catalog does not know.
func (s *Sandbox) findImages(r *request, ids []string) ([]types.Image, error) {
	var own, others []string
	for _, id := range ids {
		if s.backend == nil || s.images.knows(id) {
			own = append(own, id)
		} else {
			others = append(others, id)
		}
	}
	found, err := s.images.find(own)
	if err != nil || len(others) == 0 {
		return found, err
	}
	out, err := s.ec2Client().DescribeImages(r.ctx, &ec2.DescribeImagesInput{ImageIds: others})
	var refusal smithy.APIError
	if errors.As(err, &refusal) {
		return nil, refuse(refusal.ErrorCode(), "%s", refusal.ErrorMessage())
	}
	if err != nil {
		return nil, err
	}
	return append(found, out.Images...), nil
}
