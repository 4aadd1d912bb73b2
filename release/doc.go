// Package release has no code. Its test holds the library to the programs that the docs of released versions show.
package release
