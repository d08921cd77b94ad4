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
func guessChart(values tree) string {
	coder := manifest.Child(values, "coder")
	daemon := manifest.Child(values, "provisionerDaemon")

	listens := hasAnyKey(coder, "httproute", "ingress", "service", "workspaceProxy")
	likeServer := listens || listsEnv(coder, env.DatabaseURL)
	likeProvisioner := listsEnv(coder, envCoderURL) || hasAnyKey(daemon, provisionerKeys...)
	if likeProvisioner && !likeServer {
		return ChartProvisioner
	}
	return ChartServer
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
