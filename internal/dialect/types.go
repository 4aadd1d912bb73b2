package dialect

import (
	_ "embed"
	"strings"
	"sync"
)

// spellings lists the services that are more than one capitalised word, and the
// types that have an acronym. The providers' names have lost both.
//
//go:embed spellings.txt
var spellings string

var spellingOf = sync.OnceValue(func() map[string]string {
	names := map[string]string{}
	for name := range strings.FieldsSeq(spellings) {
		names[strings.ToLower(name)] = name
	}
	return names
})

// TypeName returns AWS's name for a type, given its service in lower case and its own name in snake
// or camel case: AWS::EC2::VPCCidrBlock for ec2 and vpc_cidr_block. For a type newer than
// this release, the letter case is a guess.
func TypeName(service, resource string) string {
	if spelt, listed := spellingOf()[service]; listed {
		service = spelt
	}
	name := capitalise(service) + "::"
	for word := range strings.SplitSeq(resource, "_") {
		name += capitalise(word)
	}
	if spelt, listed := spellingOf()[strings.ToLower(name)]; listed {
		name = spelt
	}
	return "AWS::" + name
}

func capitalise(word string) string {
	first := min(len(word), 1)
	return strings.ToUpper(word[:first]) + word[first:]
}
