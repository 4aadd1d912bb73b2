package secret

// Set recognises known secrets where nothing else marks them, as under a harmless name.
type Set struct {
	whole map[string]bool
	// parts are the secrets inside longer texts, such as the x of DB_PASSWORD=x.
	parts []string
}

// NewSet returns the set of some texts that are, or hold, a secret.
func NewSet(secrets []string) Set {
	set := Set{whole: make(map[string]bool, len(secrets))}
	for _, secret := range secrets {
		set.whole[secret] = true
		for _, start := range find(secret) {
			eachEnding(secret[start:], func(part string) {
				if set.whole[part] = true; len(part) >= shortestPart {
					set.parts = append(set.parts, part)
				}
			})
		}
	}
	delete(set.whole, "")
	return set
}

// IsEmpty reports whether the set has no secret.
func (s Set) IsEmpty() bool { return len(s.whole) == 0 }

// IsIn reports whether text is one of the secrets, or has the secret part of one in it.
func (s Set) IsIn(text string) bool {
	return s.whole[text] || containsAny(text, s.parts)
}
