package cli

import "runtime/debug"

// version is set by the linker in a release.
var version string

// Version returns the version of the command. Outside a release, that is the version of its module as `go install` or
// `go build` saw it.
func Version() string {
	if version != "" {
		return version
	}
	info, ok := debug.ReadBuildInfo()
	if !ok {
		return ""
	}
	return info.Main.Version
}
