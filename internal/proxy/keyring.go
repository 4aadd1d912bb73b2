package proxy

import (
	"context"
	"crypto/subtle"
	"slices"
	"sync"

	"github.com/aws/aws-sdk-go-v2/aws"
)

// maxKeys bounds the credentials that are remembered.
const maxKeys = 4096

// identity is someone that the child can sign as: the proxy's own user, a profile, or a role that it has assumed.
// Its keys change over time, and every read for one of its requests is made with its settings.
type identity struct {
	config aws.Config
}

// key is one set of an identity's credentials.
type key struct {
	aws.Credentials
	owner *identity
}

// keyring remembers the credentials that the child has been given, since it goes on signing with them after there are newer ones.
type keyring struct {
	mu   sync.Mutex
	keys []key
}

func (k *keyring) add(owner *identity, credentials aws.Credentials) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if added := (key{credentials, owner}); !slices.Contains(k.keys, added) {
		k.keys = append(k.keys[max(0, len(k.keys)-maxKeys+1):], added)
	}
}

// current returns an identity's credentials, and remembers them.
func (k *keyring) current(ctx context.Context, owner *identity) (aws.Credentials, error) {
	credentials, err := owner.config.Credentials.Retrieve(ctx)
	if err == nil {
		k.add(owner, credentials)
	}
	return credentials, err
}

// find returns the newest credentials with a key id and a session token.
func (k *keyring) find(keyID, sessionToken string) (key, bool) {
	k.mu.Lock()
	defer k.mu.Unlock()
	for _, known := range slices.Backward(k.keys) {
		if known.AccessKeyID == keyID && sameSecret(known.SessionToken, sessionToken) {
			return known, true
		}
	}
	return key{}, false
}

func sameSecret(a, b string) bool { return subtle.ConstantTimeCompare([]byte(a), []byte(b)) == 1 }
