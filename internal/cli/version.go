package cli

import "runtime/debug"

// These are set by the linker in a release.
var version, registry string

// Registry returns the registry that has the packages of this release, or "" if they aren't published.
func Registry() string { return registry }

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
