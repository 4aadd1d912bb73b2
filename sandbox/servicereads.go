package sandbox

// serveServiceRead answers the calls that read what Cloud Control does not show of a stored type.
func (c *control) serveServiceRead(r *request) (reply, error) {
	read := map[string]func(*request) (object, error){
		"kms:DescribeKey":                  c.describeKey,
		"kms:ListAliases":                  c.listAliases,
		"lambda:GetFunction":               c.getFunction,
		"redshift-serverless:GetWorkgroup": c.getWorkgroup,
	}[r.Action()]
	if read == nil {
		return reply{}, r.unsupported()
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	body, err := read(r)
	if err != nil {
		return reply{}, err
	}
	return jsonReply(r.Service, body), nil
}

// storedModel returns the model of a resource of a stored type, or nil if there is no such resource.
func (c *control) storedModel(typeName, id string) object {
	if models := c.stores[typeName]; models != nil && models.get(id) != nil {
		return *models.get(id)
	}
	return nil
}

// copyPresent sets a member, unless the value is missing.
func copyPresent(into object, name string, value any) {
	if value != nil {
		into[name] = value
	}
}
