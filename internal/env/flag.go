package env

import (
	"slices"
	"strings"

	"github.com/coderplane/coderplane/internal/coderoptions"
)

// Coder takes each setting as a variable or as a flag, and the flag wins.

// flagValue returns what the last flag for a variable sets it to.
func flagValue(args []string, variable string) (value string, found bool) {
	// Most containers have no arguments, and are spared looking for the flag.
	if len(args) == 0 {
		return "", false
	}
	flags, isSwitch := coderoptions.FlagsOf(variable)
	for i, arg := range args {
		name, afterEquals, hasEquals := strings.Cut(arg, "=")
		switch {
		case !slices.Contains(flags, name):
		case hasEquals:
			value, found = afterEquals, true
		case isSwitch:
			value, found = "true", true
		case i+1 < len(args):
			value, found = args[i+1], true
		}
	}
	return value, found
}

// WithoutFlag returns the arguments without any that sets what a variable does.
func WithoutFlag(args []string, variable string) []string {
	flags, isSwitch := coderoptions.FlagsOf(variable)
	var kept []string
	for i := 0; i < len(args); i++ {
		name, _, hasEquals := strings.Cut(args[i], "=")
		if !slices.Contains(flags, name) {
			kept = append(kept, args[i])
		} else if !hasEquals && !isSwitch {
			// The next argument is its value.
			i++
		}
	}
	return kept
}
