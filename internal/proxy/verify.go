package proxy

import (
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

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
	key
	region string
}

// accept returns a request as a call, if it is signed for a service with credentials that the proxy knows.
func (p *Proxy) accept(w http.ResponseWriter, request *http.Request, service string) (*call, error) {
	who, claimed, err := p.identify(request, service)
	if err != nil {
		return nil, err
	}
	body, err := readBody(w, request)
	if err != nil {
		return nil, err
	}
	return &call{caller: who, header: request.Header, body: body}, verify(request, who, claimed, hash(body))
}

// identify checks all of a signature that can be checked before the body is read.
func (p *Proxy) identify(request *http.Request, service string) (caller, signature, error) {
	claimed, signed := parseSignature(request.Header.Get("Authorization"))
	unsigned := func(header string) bool { return !slices.Contains(claimed.headers, header) }
	switch {
	case !signed:
		return caller{}, claimed, deny("serves only requests signed with Signature Version 4")
	case claimed.service != service:
		return caller{}, claimed, deny("serves only requests signed for Cloud Control or STS")
	case !awscall.IsRegion(claimed.region):
		return caller{}, claimed, deny("serves only requests signed for an AWS region")
	case unsigned("host"), unsigned("x-amz-date"), service == signingName && unsigned("x-amz-target"):
		return caller{}, claimed, deny("needs the signature to cover Host, X-Amz-Date and X-Amz-Target")
	}
	sessionToken := request.Header.Get("X-Amz-Security-Token")
	found, known := p.keys.find(claimed.keyID, sessionToken)
	if !known {
		found, known = p.findStoredKey(request.Context(), claimed.keyID, sessionToken)
	}
	var err error
	switch {
	case !known:
		err = deny("signs only with keys that come from its own environment, a profile or a role that was assumed through it, and this request has others. %s",
			p.adviceOnStrangers(service))
	case found.Expired():
		err = refuse(http.StatusBadRequest, "ExpiredTokenException", "was called with credentials that have expired")
	}
	return caller{found, claimed.region}, claimed, err
}

func (p *Proxy) adviceOnStrangers(service string) string {
	const moveKeys = "If the provider's configuration holds keys, move them to a profile. " +
		"If its profile uses SSO or credential_process, have all of that profile in the config file, with no keys beside it."
	switch {
	case service == stsSigningName:
		return moveKeys + " If they are not used for Cloud Control and no role is assumed for it, run exec with --proxy-sts=false."
	case !p.options.ProxiesSTS:
		return "If the provider assumes a role, run exec with --proxy-sts. " + moveKeys
	}
	return moveKeys + " If it assumes a role, take sts out of its endpoints block."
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
	if err := v4.NewSigner().SignHTTP(request.Context(), who.Credentials, twin, bodyHash, claimed.service, who.region, signedAt); err != nil {
		return err
	}
	if expected, _ := parseSignature(twin.Header.Get("Authorization")); !sameSecret(expected.digest, claimed.digest) {
		return deny("could not verify the request's signature with the secret that it has for that key")
	}
	return nil
}
