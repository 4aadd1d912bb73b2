package awscall

import "regexp"

var regionPattern = regexp.MustCompile(`^[a-z]{2,4}(-[a-z]{1,16}){1,2}-\d{1,2}$`)

// IsRegion reports whether text has the form of a region's name. A region from a file or a request must, since it becomes part of a host name.
func IsRegion(text string) bool { return regionPattern.MatchString(text) }
