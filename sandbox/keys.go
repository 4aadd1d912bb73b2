package sandbox

import (
	"maps"
	"slices"
	"strings"
)

// AddKey adds a KMS key with aliases such as "alias/app", and returns its ARN. An alias that
// another key has moves to the new key.
func (s *Sandbox) AddKey(aliases ...string) string {
	s.control.mu.Lock()
	defer s.control.mu.Unlock()
	return s.control.addKey(aliases...)
}

func (c *control) addKey(aliases ...string) string {
	c.keyCount++
	id := uuid(c.keyCount)
	key := arn("kms", c.sandbox.opts.Region, "key/"+id)
	c.keys[id], c.keys["key/"+id] = key, key
	for _, alias := range aliases {
		c.keys[alias] = key
	}
	return key
}

// findKey returns the ARN of the key with an id, an alias or the ARN of either, or "" if there is none.
// As in KMS, an alias under alias/aws/ gets its key when it is first used.
func (c *control) findKey(name string) string {
	name = strings.TrimPrefix(name, arn("kms", c.sandbox.opts.Region, ""))
	if c.keys[name] == "" && strings.HasPrefix(name, "alias/aws/") {
		return c.addKey(name)
	}
	return c.keys[name]
}

func (c *control) serveKMS(r *request) (reply, error) {
	read := map[string]func(*request) (object, error){"DescribeKey": c.describeKey, "ListAliases": c.listAliases}[r.Operation]
	if read == nil {
		return reply{}, r.unsupported()
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	body, err := read(r)
	return jsonReply(KMS, body), err
}

func (c *control) describeKey(r *request) (object, error) {
	var in struct{ KeyID string }
	if err := decodeJSON(r.body, &in); err != nil {
		return nil, refuse("ValidationException", "The request body is not valid: %v", err)
	}
	key := c.findKey(in.KeyID)
	if key == "" {
		return nil, refuse("NotFoundException", "%s is not found.", in.KeyID)
	}
	_, id, _ := strings.Cut(key, "key/")
	return object{"KeyMetadata": object{"AWSAccountId": AccountID, "Arn": key, "KeyId": id, "Enabled": true, "KeyState": "Enabled"}}, nil
}

func (c *control) listAliases(*request) (object, error) {
	aliases := []object{}
	for _, name := range slices.Sorted(maps.Keys(c.keys)) {
		if _, id, _ := strings.Cut(c.keys[name], "key/"); strings.HasPrefix(name, "alias/") {
			aliases = append(aliases, object{"AliasName": name, "AliasArn": arn("kms", c.sandbox.opts.Region, name), "TargetKeyId": id})
		}
	}
	return object{"Aliases": aliases, "Truncated": false}, nil
}
