package helm

import (
	"slices"

	"github.com/coderplane/coderplane/internal/cli/manifest"
	"github.com/coderplane/coderplane/internal/env"
)

// looksLikeCoderValues reports whether most of the keys under coder and provisionerDaemon are those of Coder's charts.
// That there is a key named coder is not enough, since other charts have one too.
func looksLikeCoderValues(values tree) bool {
	sections := map[string]any{"coder": &coderValues{}, "provisionerDaemon": &daemonValues{}}
	var known, unknown int
	for section, typed := range sections {
		for key := range manifest.Child(values, section) {
			if hasField(typed, key) {
				known++
			} else {
				unknown++
			}
		}
	}
	return known > unknown
}

// guessChart tells the two charts apart by their values, most of which they share. In doubt it is the server's.
//
// People copy a server's values for a provisioner, and turn off what it doesn't need. So a key that only the server's
// chart reads says nothing while it is off.
func guessChart(values tree) string {
	if surelyServes(values) {
		return ChartServer
	}
	coder := manifest.Child(values, "coder")
	hasKey := hasAnyKey(manifest.Child(values, "provisionerDaemon"), provisionerKeys...) ||
		listsEnv(coder, env.ProvisionerKey)
	if hasKey {
		return ChartProvisioner
	}

	// A server may have this variable too, for the command in its pod. Its database is then in envFrom.
	sources, _ := coder["envFrom"].([]any)
	mayServe := len(sources) > 0 && manifest.Child(coder, "service")["enable"] != false
	if listsEnv(coder, envCoderURL) && !mayServe {
		return ChartProvisioner
	}
	return ChartServer
}

// surelyServes reports whether the values have what a provisioner has no use for: a database, a route or a proxy's
// role.
func surelyServes(values tree) bool {
	coder := manifest.Child(values, "coder")
	hasRoute := manifest.Child(coder, "ingress")["enable"] == true || manifest.Child(coder, "httproute")["enable"] == true
	return hasRoute || coder["workspaceProxy"] == true || listsEnv(coder, env.DatabaseURL)
}

// runsProvisioner reports whether Coder's arguments start a provisioner.
func runsProvisioner(args []string) bool {
	return len(args) > 0 && (args[0] == "provisioner" || args[0] == "provisionerd")
}

func hasAnyKey(fields tree, keys ...string) bool {
	return slices.ContainsFunc(keys, func(key string) bool { return fields[key] != nil })
}

// listsEnv reports whether coder.env has an entry of that name.
func listsEnv(coder tree, name string) bool {
	entries, _ := coder["env"].([]any)
	return slices.ContainsFunc(entries, func(entry any) bool {
		variable, _ := entry.(tree)
		return variable["name"] == name
	})
}
