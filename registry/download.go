package registry

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strings"

	"github.com/ccpatch/ccpatch/internal/store"
)

// maxZipSize is far above the 3 MB of AWS's zip.
const maxZipSize = 128 << 20

var regionPattern = regexp.MustCompile(`^[a-z]+(-[a-z0-9]+)+$`)

// zipURL returns where AWS publishes the schemas of a region.
func zipURL(region string) (string, error) {
	if region == "" {
		return "", errNoRegion
	}
	if !regionPattern.MatchString(region) {
		return "", fmt.Errorf("%q is not the name of a region", region)
	}
	domain := "amazonaws.com"
	if strings.HasPrefix(region, "cn-") {
		domain += ".cn"
	}
	return "https://schema.cloudformation." + region + "." + domain + "/CloudformationSchema.zip", nil
}

// download opens the public zip, from the disk cache if it is there.
func (r *Registry) download(ctx context.Context) (bundle, error) {
	url, err := zipURL(r.config.Region)
	if url = cmp.Or(r.options.ZipURL, url); url == "" {
		return bundle{}, err
	}
	const name = "AWS's public schemas"
	cacheKey := store.Key(url)
	if cached, err := openZip(name, r.cache.Get(cacheKey)); err == nil {
		return cached, nil
	}
	if r.options.Offline {
		return bundle{}, errors.New("no schemas are at hand offline: give a file, folder or zip of them (--schemas)")
	}
	data, err := r.fetch(ctx, url)
	if err != nil {
		return bundle{}, fmt.Errorf("there are no AWS credentials, and %s could not be downloaded (give --schemas): %w", name, err)
	}
	downloaded, err := openZip(name, data)
	if err == nil {
		_ = r.cache.Put(cacheKey, data) // Without a cache the next run downloads again.
	}
	return downloaded, err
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
		return nil, fmt.Errorf("%s answered %d", url, response.StatusCode)
	}
	return io.ReadAll(http.MaxBytesReader(nil, response.Body, maxZipSize))
}
