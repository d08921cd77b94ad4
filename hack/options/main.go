// Command options writes the table of internal/coderoptions from the sources of the Coder releases that test/tools
// pins.
//
// It parses those sources and compiles none of them, so it takes seconds. Coder's binaries could not tell as much,
// since their help leaves out hidden options. It takes names and types only, and none of Coder's text.
//
// syntax.go finds declarations in a package, option.go reads one option, release.go gathers those of a release, and
// table.go merges the releases.
package main

import (
	"fmt"
	"os"
)

const fileTable = "internal/coderoptions/zz_generated.table.go"

// tools are the modules under test/tools that pin a release of Coder, oldest first.
var tools = []string{"coder-oldest", "coder"}

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "options:", err)
		os.Exit(1)
	}
}

func run() error {
	table, err := generate()
	if err != nil {
		return err
	}
	return os.WriteFile(fileTable, table, 0o644)
}

func generate() ([]byte, error) {
	var releases []release
	for _, tool := range tools {
		release, err := readRelease(tool)
		if err != nil {
			return nil, fmt.Errorf("cannot read the Coder of test/tools/%s: %w", tool, err)
		}
		releases = append(releases, release)
	}
	return formatTable(releases)
}
