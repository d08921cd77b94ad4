package env

import "strings"

// Coder takes each setting as a variable or as a flag, and the flag wins.

// flag returns the command-line flag for a variable.
func flag(variable string) string {
	switch variable {
	case DatabaseURL:
		return "--postgres-url"
	case DerpOnly:
		return "--derp-only"
	case ProvisionerName:
		return "--name"
	case ProvisionerKey:
		return "--key"
	}
	return "--" + strings.ReplaceAll(strings.ToLower(strings.TrimPrefix(variable, "CODER_")), "_", "-")
}

// isSwitch reports whether a variable's flag stands alone, and so never takes the next argument.
func isSwitch(variable string) bool {
	switch variable {
	case DisablePasswordAuth, DerpOnly, RedirectToAccessURL,
		"CODER_OIDC_ALLOW_SIGNUPS", "CODER_OIDC_IGNORE_EMAIL_VERIFIED":
		return true
	}
	return strings.HasSuffix(variable, "_ENABLE")
}

// flagValue returns what the last flag for a variable sets it to.
func flagValue(args []string, variable string) (value string, found bool) {
	// Most containers have no arguments, and are spared working out the flag.
	if len(args) == 0 {
		return "", false
	}
	name := flag(variable)
	for i, arg := range args {
		afterEquals, hasEquals := strings.CutPrefix(arg, name+"=")
		switch {
		case hasEquals:
			value, found = afterEquals, true
		case arg == name && isSwitch(variable):
			value, found = "true", true
		case arg == name && i+1 < len(args):
			value, found = args[i+1], true
		}
	}
	return value, found
}

// WithoutFlag returns the arguments without any that sets what a variable does.
func WithoutFlag(args []string, variable string) []string {
	name := flag(variable)
	var kept []string
	for i := 0; i < len(args); i++ {
		arg := args[i]
		if arg == name && !isSwitch(variable) {
			// The next argument is its value.
			i++
			continue
		}
		if arg != name && !strings.HasPrefix(arg, name+"=") {
			kept = append(kept, arg)
		}
	}
	return kept
}
