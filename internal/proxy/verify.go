package proxy

import (
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"

	"github.com/ccpatch/ccpatch/internal/awscall"
)

const (
	signingName = "cloudcontrolapi"
	maxSkew     = 5 * time.Minute
	dateLayout  = "20060102T150405Z"
)

var authorizationPattern = regexp.MustCompile(`^AWS4-HMAC-SHA256 Credential=([^/]+)/\d{8}/([^/]+)/([^/]+)/aws4_request, ?SignedHeaders=([^,]+), ?Signature=([0-9a-f]+)$`)

// signature is what a request's Authorization header claims.
type signature struct {
	keyID, region, service, digest string
	headers                        []string
}

func parseSignature(authorization string) (signature, bool) {
	parts := authorizationPattern.FindStringSubmatch(authorization)
	if parts == nil {
		return signature{}, false
	}
	return signature{keyID: parts[1], region: parts[2], service: parts[3], headers: strings.Split(parts[4], ";"), digest: parts[5]}, true
}

// caller is who signed a request, and for where.
type caller struct {
	credentials aws.Credentials
	region      string
}

// identify checks all of a signature that can be checked before the body is read.
func (p *Proxy) identify(request *http.Request) (caller, signature, error) {
	claimed, signed := parseSignature(request.Header.Get("Authorization"))
	unsigned := func(header string) bool { return !slices.Contains(claimed.headers, header) }
	credentials, known := p.keys.find(claimed.keyID, request.Header.Get("X-Amz-Security-Token"))
	var err error
	switch {
	case !signed:
		err = deny("serves only requests signed with Signature Version 4")
	case claimed.service != signingName:
		err = deny("serves only requests signed for Cloud Control")
	case !awscall.IsRegion(claimed.region):
		err = deny("serves only requests signed for an AWS region")
	case slices.ContainsFunc([]string{"host", "x-amz-date", "x-amz-target"}, unsigned):
		err = deny("needs the signature to cover Host, X-Amz-Date and X-Amz-Target")
	case !known:
		err = deny("signs only for the credentials that it runs with, and this request has others; " +
			"if the provider sets its own profile or assume_role, run cc-patch exec with that identity and take the setting out")
	case credentials.Expired():
		err = refuse(http.StatusBadRequest, "ExpiredTokenException", "was called with credentials that have expired")
	}
	return caller{credentials, claimed.region}, claimed, err
}

// verify signs the request again with the credentials that it names, and compares.
func verify(request *http.Request, who caller, claimed signature, bodyHash string) error {
	signedAt, err := time.Parse(dateLayout, request.Header.Get("X-Amz-Date"))
	if err != nil || time.Since(signedAt).Abs() > maxSkew {
		return deny("serves only requests signed within %.0f minutes of now", maxSkew.Minutes())
	}
	twin := &http.Request{Method: request.Method, URL: &url.URL{Scheme: "http", Host: request.Host, Path: "/"}, Host: request.Host, Header: http.Header{}}
	for _, name := range claimed.headers {
		switch name {
		case "host":
		case "content-length":
			twin.ContentLength = request.ContentLength
		default:
			twin.Header[http.CanonicalHeaderKey(name)] = request.Header.Values(name)
		}
	}
	if err := v4.NewSigner().SignHTTP(request.Context(), who.credentials, twin, bodyHash, signingName, who.region, signedAt); err != nil {
		return err
	}
	if expected, _ := parseSignature(twin.Header.Get("Authorization")); !sameSecret(expected.digest, claimed.digest) {
		return deny("could not verify the request's signature with the credentials that it runs with")
	}
	return nil
}
