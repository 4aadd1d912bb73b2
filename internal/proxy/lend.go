package proxy

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
)

// The proxy must know the keys that the child signs with. So where a profile or the machine gives out
// new keys each time that it is asked, the proxy asks, and the child gets them from the proxy.

const (
	// credentialsPath serves the proxy's own credentials. Below it is each lent profile, by its number.
	credentialsPath = "/credentials"
	// tokenVariable holds the secret with which the child's credential process asks.
	tokenVariable = "CC_PATCH_EXEC_TOKEN"
	// credentialsFileHeader passes on the child's credentialsFileVariable, since that decides what a profile means.
	credentialsFileVariable, credentialsFileHeader = "AWS_SHARED_CREDENTIALS_FILE", "Credentials-File"
	// renewal is how long before their end credentials are renewed for a child that asks.
	renewal = 5 * time.Minute
)

// lentCredentials is what both a container's credentials endpoint and a credential process answer.
type lentCredentials struct {
	Version         int
	AccessKeyID     string `json:"AccessKeyId"`
	SecretAccessKey string
	// Token is the endpoint's name for the SessionToken.
	Token, SessionToken string `json:",omitempty"`
	Expiration          string `json:",omitempty"`
	AccountID           string `json:"AccountId,omitempty"`
}

// serveCredentials answers the holder of the child's token alone.
func (p *Proxy) serveCredentials(request *http.Request) (*reply, error) {
	if !sameSecret(request.Header.Get("Authorization"), p.token) {
		return nil, deny("gives credentials only to the command that it runs")
	}
	ctx := request.Context()
	owner, name := p.own, "its own credentials"
	var err error
	if number, isProfile := strings.CutPrefix(request.RequestURI, credentialsPath+"/"); isProfile {
		index, _ := strconv.Atoi(number)
		if index < 1 || index > len(p.lentProfiles) {
			return nil, deny("has no profile with that number")
		}
		if request.Header.Get(credentialsFileHeader) != url.QueryEscape(p.credentialsFile) {
			return nil, deny("gets a profile's credentials with the settings that it was started with, and the command has changed %s; set that before exec", credentialsFileVariable)
		}
		name = "the credentials of the profile " + p.lentProfiles[index-1]
		owner, err = p.profile(ctx, p.lentProfiles[index-1])
	}
	var lent aws.Credentials
	if err == nil {
		lent, err = p.freshCredentials(ctx, owner)
	}
	if err != nil {
		return nil, refuse(http.StatusServiceUnavailable, "ServiceUnavailable", "could not get %s: %v", name, err)
	}
	answer := lentCredentials{
		Version: 1, AccessKeyID: lent.AccessKeyID, SecretAccessKey: lent.SecretAccessKey,
		Token: lent.SessionToken, SessionToken: lent.SessionToken, AccountID: lent.AccountID,
	}
	if lent.CanExpire {
		answer.Expiration = lent.Expires.UTC().Format(time.RFC3339)
	}
	body, err := json.Marshal(answer)
	return newReply(http.StatusOK, body), err
}

func (p *Proxy) freshCredentials(ctx context.Context, owner *identity) (aws.Credentials, error) {
	current, err := p.keys.current(ctx, owner)
	cache, isCached := owner.config.Credentials.(*aws.CredentialsCache)
	if err == nil && isCached && current.CanExpire && time.Until(current.Expires) < renewal {
		cache.Invalidate()
		return p.keys.current(ctx, owner)
	}
	return current, err
}

// profile returns the identity of a profile, which is loaded only once the child uses it.
func (p *Proxy) profile(ctx context.Context, name string) (*identity, error) {
	if name == childProfile {
		return p.own, nil
	}
	return p.profiles.Get(ctx, name, func() (*identity, error) {
		cfg, err := p.options.LoadProfile(ctx, name)
		return &identity{cfg}, err
	})
}

// findStoredKey looks for a key among those that stand in the shared files, which the child reads for itself.
func (p *Proxy) findStoredKey(ctx context.Context, keyID, sessionToken string) (key, bool) {
	// The child may have written to the files since it started.
	files, err := p.sharedPaths.read()
	if err != nil {
		return key{}, false
	}
	for name, settings := range files.profiles() {
		stored := settings.storedKey()
		if stored.AccessKeyID != keyID || !sameSecret(stored.SessionToken, sessionToken) {
			continue
		}
		// The profile says which endpoints to use. Its credentials may be those of a role that this key only assumes.
		cfg, err := p.options.LoadProfile(ctx, name)
		if err != nil {
			return key{}, false
		}
		cfg.Credentials = credentials.StaticCredentialsProvider{Value: stored}
		p.keys.add(&identity{cfg}, stored)
		return p.keys.find(keyID, sessionToken)
	}
	return key{}, false
}

// FetchCredentials is the credential process of a lent profile. It copies what a proxy serves at an address to w.
func FetchCredentials(ctx context.Context, address string, w io.Writer) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", os.Getenv(tokenVariable))
	request.Header.Set(credentialsFileHeader, url.QueryEscape(os.Getenv(credentialsFileVariable)))
	// A bare transport goes through no HTTP proxy, and follows no redirect.
	response, err := new(http.Transport).RoundTrip(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		var refused struct{ Message string }
		_ = json.NewDecoder(response.Body).Decode(&refused) // The status is the error in any case.
		return fmt.Errorf("%s: %s", response.Status, refused.Message)
	}
	_, err = io.Copy(w, response.Body)
	return err
}
