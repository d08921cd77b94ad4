package cli

import "runtime/debug"

// version is set by the linker in a release.
var version string

// Version returns that of the command: of its release, or else of its module as `go install` or `go build` saw it.
func Version() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" {
		return info.Main.Version
	}
	return version
}
