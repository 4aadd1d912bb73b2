package dialect

import (
	"cmp"
	"regexp"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws/arn"

	"github.com/ccpatch/ccpatch"
)

// State is what one file declares.
type State struct {
	Resources []Resource
	// Skipped counts the resources that Cloud Control does not manage.
	Skipped int
	// Places lists where the file's resources are known to be, the skipped ones included.
	Places []Place
}

// Resource is one declared resource.
type Resource struct {
	// Name is what its tool calls it: an address or a URN.
	Name                            string
	Type, TypeVersionID, Identifier string
	Place                           Place
	// Typed says that a person wrote the identifier, so it may be an ARN or a name instead. A tool records the real one.
	Typed bool
	// Model returns the declaration. Its names mean nothing without the schema.
	Model func(*ccpatch.Schema) (Model, error)
	// Err says why the record cannot be used. Only Name is then certain to be set.
	Err error
}

// Place is where a resource is. What is not known is empty.
type Place struct{ Region, Account string }

// queueURL matches the URL of an SQS queue, which is its identifier.
var queueURL = regexp.MustCompile(`^https://sqs\.([a-z0-9-]+)\.amazonaws\.com(?:\.cn)?/(\d{12})/`)

// PlaceOf returns what a stated region, and those of the texts that are ARNs or queue URLs, say of a resource.
func PlaceOf(region string, texts ...string) Place {
	place := Place{Region: region}
	for _, text := range texts {
		if parsed, err := arn.Parse(text); err == nil && parsed.AccountID != "aws" {
			place = place.Or(Place{parsed.Region, parsed.AccountID})
		} else if match := queueURL.FindStringSubmatch(text); match != nil {
			place = place.Or(Place{match[1], match[2]})
		}
	}
	return place
}

// Or fills in what is not known from another place.
func (p Place) Or(other Place) Place {
	return Place{cmp.Or(p.Region, other.Region), cmp.Or(p.Account, other.Account)}
}

// AddPlace notes where one of the file's resources is.
func (s *State) AddPlace(place Place) {
	// A file with more places than this says no more about any one resource.
	const enough = 64
	if place != (Place{}) && len(s.Places) < enough && !slices.Contains(s.Places, place) {
		s.Places = append(s.Places, place)
	}
}
