// Command cc-patch makes AWS Cloud Control updates work.
package main

import (
	"os"

	"github.com/ccpatch/ccpatch/internal/cli"
)

func main() {
	os.Exit(cli.Main())
}
