package document

import "encoding/json"

// JSON returns the value as compact JSON with sorted keys, or nil if it is Absent.
// A Pending value is written as null.
func (v Value) JSON() json.RawMessage {
	if !v.Exists() {
		return nil
	}
	return v.AppendJSON(make([]byte, 0, v.size()))
}

// size estimates the length of what JSON returns, with room for some escapes.
func (v Value) size() int {
	if v.text != "" {
		return len(v.text) + len(v.text)/4 + len(`""`)
	}
	size := len("null")
	for _, member := range v.Members() {
		size += len(member.Key) + len(`"":`) + member.Value.size()
	}
	return size
}

// AppendJSON appends what JSON returns.
func (v Value) AppendJSON(out []byte) []byte {
	switch v.kind {
	case String:
		return AppendString(out, v.text)
	case Number, Bool:
		return append(out, v.text...)
	case Array:
		return append(v.appendMembers(append(out, '[')), ']')
	case Object:
		return append(v.appendMembers(append(out, '{')), '}')
	default:
		return append(out, "null"...)
	}
}

func (v Value) appendMembers(out []byte) []byte {
	for i, member := range v.Members() {
		if i > 0 {
			out = append(out, ',')
		}
		if v.kind == Object {
			out = append(AppendString(out, member.Key), ':')
		}
		out = member.Value.AppendJSON(out)
	}
	return out
}

// AppendString appends s as a JSON string. Unlike gjson and encoding/json it leaves
// <, > and & alone, whose escapes would count against Cloud Control's size limit.
func AppendString(out []byte, s string) []byte {
	const hex = "0123456789abcdef"
	out = append(out, '"')
	start := 0
	for i := range len(s) {
		c := s[i]
		if c >= ' ' && c != '"' && c != '\\' {
			continue
		}
		out = append(append(out, s[start:i]...), '\\')
		start = i + 1
		switch c {
		case '"', '\\':
			out = append(out, c)
		case '\n':
			out = append(out, 'n')
		case '\t':
			out = append(out, 't')
		default:
			out = append(out, 'u', '0', '0', hex[c>>4], hex[c&0xf])
		}
	}
	return append(append(out, s[start:]...), '"')
}

// Generic returns the value as libraries that work on decoded JSON take it:
// maps, slices, strings, booleans and nil, with each number made by number.
func Generic[N json.Number | float64](v Value, number func(digits string) N) any {
	switch v.kind {
	case String:
		return v.text
	case Number:
		return number(v.text)
	case Bool:
		return v.IsTrue()
	case Array:
		items := make([]any, v.Len())
		for i, member := range v.Members() {
			items[i] = Generic(member.Value, number)
		}
		return items
	case Object:
		members := make(map[string]any, v.Len())
		for _, member := range v.Members() {
			members[member.Key] = Generic(member.Value, number)
		}
		return members
	default:
		return nil
	}
}
