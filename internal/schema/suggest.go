package schema

import "strings"

// Suggest returns the member that name most likely misspells or, in dotted form, the one that it names a level or two down.
func (n *Node) Suggest(name string) string {
	if nearest := Nearest(name, n.names); nearest != "" {
		return nearest
	}
	for _, outer := range n.names {
		if n.Member(outer).HasProperty(name) {
			return outer + "." + name
		}
	}
	for _, outer := range n.names {
		for _, inner := range n.Member(outer).names {
			if n.Member(outer).Member(inner).HasProperty(name) {
				return outer + "." + inner + "." + name
			}
		}
	}
	return ""
}

// Nearest returns the candidate that name most likely misspells, or "" if none is close.
func Nearest(name string, candidates []string) string {
	const longestName = 256
	if len(name) > longestName {
		return ""
	}
	name = strings.ToLower(strings.ReplaceAll(name, "_", ""))
	best, bestDistance := "", max(2, len(name)/3)+1
	for _, candidate := range candidates {
		if distance := editDistance(name, strings.ToLower(candidate)); distance < bestDistance {
			best, bestDistance = candidate, distance
		}
	}
	return best
}

func editDistance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0] = i + 1
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
