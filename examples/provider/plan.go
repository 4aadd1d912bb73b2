package main

import "fmt"

// pathSet holds the paths that a configuration sets. An item of a list is named by its key.
type pathSet map[string]bool

// addConfigured adds the paths of a configured value, and of all the values in it.
func (a attribute) addConfigured(paths pathSet, configured any, path string) {
	paths[path] = true
	switch configured := configured.(type) {
	case document:
		for name, member := range configured {
			a.members[name].addConfigured(paths, member, path+"/"+name)
		}
	case []any:
		for _, item := range configured {
			a.addConfigured(paths, item, path+"/"+a.keyOf(item))
		}
	}
}

// plan lays the configuration over the state. A value that is not configured stays as it is, unless
// the last apply configured it. Then it is being removed, and what the service puts there is unknown.
func (a attribute) plan(configured, state any, wasConfigured pathSet, path string) any {
	switch configured := configured.(type) {
	case nil:
		if wasConfigured[path] && state != nil {
			return unknown{}
		}
		return state
	case document:
		held, _ := state.(document)
		planned := document{}
		for name, member := range a.members {
			setUnlessNil(planned, name, member.plan(configured[name], held[name], wasConfigured, path+"/"+name))
		}
		return planned
	case []any:
		return mapItems(configured, func(item any) any {
			return a.plan(item, a.sameItem(state, item), wasConfigured, path+"/"+a.keyOf(item))
		})
	}
	return configured
}

// fillUnknown takes the values that were unknown from a read. Terraform requires the others to stay as planned.
func (a attribute) fillUnknown(planned, read any) any {
	switch planned := planned.(type) {
	case unknown:
		return read
	case document:
		held, _ := read.(document)
		filled := document{}
		for name, member := range planned {
			setUnlessNil(filled, name, a.members[name].fillUnknown(member, held[name]))
		}
		return filled
	case []any:
		return mapItems(planned, func(item any) any { return a.fillUnknown(item, a.sameItem(read, item)) })
	}
	return planned
}

func (a attribute) keyOf(item any) string {
	members, _ := item.(document)
	return fmt.Sprintf("%q", members[a.key])
}

// sameItem returns the object in a list that has the same key as item, or nil.
func (a attribute) sameItem(list, item any) any {
	items, _ := list.([]any)
	for _, other := range items {
		if a.key != "" && a.keyOf(other) == a.keyOf(item) {
			return other
		}
	}
	return nil
}
