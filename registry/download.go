package registry

import (
	"context"
	"fmt"
	"net/http"
	"regexp"

	"github.com/aws/aws-sdk-go-v2/service/cloudformation"

	"github.com/ccpatch/ccpatch/internal/store"
)

// maxZipSize is far above the 3 MB of AWS's zip.
const maxZipSize = 128 << 20

var regionPattern = regexp.MustCompile(`^[a-z]+(-[a-z0-9]+)+$`)

// zipURL returns where AWS publishes the schemas of a region. The SDK knows the domain of each partition.
func zipURL(ctx context.Context, region string) (string, error) {
	if region == "" {
		return "", ErrNoRegion
	}
	if !regionPattern.MatchString(region) {
		return "", fmt.Errorf("%q is not the name of a region", region)
	}
	endpoint, err := cloudformation.NewDefaultEndpointResolverV2().ResolveEndpoint(ctx, cloudformation.EndpointParameters{Region: &region})
	if err != nil {
		return "", err
	}
	return "https://schema." + endpoint.URI.Host + "/CloudformationSchema.zip", nil
}

// download opens the public zip, from the disk cache if it is there.
func (r *Registry) download(ctx context.Context) (bundle, error) {
	const name = "AWS's public schemas"
	url := r.options.ZipURL
	if url == "" {
		var err error
		if url, err = zipURL(ctx, r.config.Region); err != nil {
			return bundle{}, err
		}
	}
	cacheKey := store.Key(url)
	if cached, err := openZip(name, r.cache.Get(cacheKey)); err == nil {
		return cached, nil
	}
	if r.options.Offline {
		return bundle{}, fmt.Errorf("%w offline, because %s are not in the cache", ErrNoSchema, name)
	}
	data, err := r.fetch(ctx, url)
	if err != nil {
		return bundle{}, fmt.Errorf("%w: %s could not be downloaded: %w", ErrNoSchema, name, err)
	}
	downloaded, err := openZip(name, data)
	if err != nil {
		return bundle{}, fmt.Errorf("%w: %s did not answer with a zip file", ErrNoSchema, url)
	}
	_ = r.cache.Put(cacheKey, data) // Without a cache the next run downloads again.
	return downloaded, nil
}

func (r *Registry) fetch(ctx context.Context, url string) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return nil, err
	}
	do := http.DefaultClient.Do
	if r.config.HTTPClient != nil {
		do = r.config.HTTPClient.Do
	}
	response, err := do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("%s answered with HTTP status %d", url, response.StatusCode)
	}
	return readZip(response.Body)
}
