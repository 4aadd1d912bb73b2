package proxy

import (
	"context"
	"crypto/subtle"
	"encoding/json"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
)

const (
	// renewal is how long before their end credentials are renewed for a child that asks.
	renewal = 5 * time.Minute
	// maxKeys bounds the credentials that are remembered.
	maxKeys = 256
)

// keyring remembers what a provider has given out, since a child
// goes on signing with its credentials after the provider has newer ones.
type keyring struct {
	provider aws.CredentialsProvider

	mu   sync.Mutex
	keys []aws.Credentials
}

func (k *keyring) current(ctx context.Context) (aws.Credentials, error) {
	credentials, err := k.provider.Retrieve(ctx)
	if err != nil {
		return credentials, err
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	if !slices.Contains(k.keys, credentials) {
		k.keys = append(k.keys[max(0, len(k.keys)-maxKeys+1):], credentials)
	}
	return credentials, nil
}

// find returns the newest credentials with a key id and a session token.
func (k *keyring) find(keyID, sessionToken string) (aws.Credentials, bool) {
	k.mu.Lock()
	defer k.mu.Unlock()
	for _, key := range slices.Backward(k.keys) {
		if key.AccessKeyID == keyID && sameSecret(key.SessionToken, sessionToken) {
			return key, true
		}
	}
	return aws.Credentials{}, false
}

func sameSecret(a, b string) bool { return subtle.ConstantTimeCompare([]byte(a), []byte(b)) == 1 }

// serveCredentials answers as a container's credentials endpoint does, to the holder of the child's token alone.
func (p *Proxy) serveCredentials(request *http.Request) (*reply, error) {
	if p.credentialsToken == "" || !sameSecret(request.Header.Get("Authorization"), p.credentialsToken) {
		return nil, deny("gives credentials only to the command that it runs")
	}
	ctx := request.Context()
	credentials, err := p.keys.current(ctx)
	if cache, cached := p.keys.provider.(*aws.CredentialsCache); err == nil && cached && time.Until(credentials.Expires) < renewal {
		cache.Invalidate()
		credentials, err = p.keys.current(ctx)
	}
	if err != nil {
		return nil, refuse(http.StatusServiceUnavailable, "ServiceUnavailable", "could not renew its credentials: %v", err)
	}
	body, err := json.Marshal(map[string]string{
		"AccessKeyId": credentials.AccessKeyID, "SecretAccessKey": credentials.SecretAccessKey,
		"Token": credentials.SessionToken, "Expiration": credentials.Expires.UTC().Format(time.RFC3339),
	})
	return newReply(http.StatusOK, body), err
}
