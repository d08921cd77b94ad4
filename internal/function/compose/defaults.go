package compose

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/function/part/database"
)

// alternatives lists the sides of each choice, by kind for a spec's own fields and by path below them. A user
// who takes one side drops the defaults of the others, which would otherwise be impossible to get rid of.
var alternatives = map[string][][]string{
	v1alpha1.KindWorkspaceProxy:  {{"proxySessionTokenSecretRef"}, {"bootstrap"}, {"controlPlaneRef"}},
	v1alpha1.KindProvisioner:     {{"coderURL"}, {"controlPlaneRef"}},
	v1alpha1.KindWorkspaceAccess: {{"controlPlaneRef"}, {"provisionerRef"}},

	".database":           {{"external"}, database.ClusterFields},
	".database.backup":    {{"volumeSnapshot"}, {"objectStore", "retention"}},
	".expose":             {{"ingress"}, {"gateway"}},
	".expose.ingress.tls": {{"secretName"}, {"issuerRef"}},
	".tls":                {{"secretNames"}, {"issuerRef"}},
}

// overlay returns the user's values over the defaults: maps by key, extraEnv by name, and all else whole. path says
// where in the spec the two are, as in alternatives. That of the spec itself is "".
func overlay(defaults, user map[string]any, kind, path string) map[string]any {
	if len(defaults) == 0 {
		return user
	}
	merged := maps.Clone(defaults)
	for _, key := range notChosen(alternatives[cmp.Or(path, kind)], user) {
		delete(merged, key)
	}

	for key, value := range user {
		switch value := value.(type) {
		case nil:
			// A null is as good as absent, so the default stays.
		case map[string]any:
			under, _ := merged[key].(map[string]any)
			merged[key] = overlay(under, value, kind, path+"."+key)
		case []any:
			under, hasDefault := merged[key].([]any)
			if hasDefault && path == "" && key == "extraEnv" {
				value = overlayEnv(under, value)
			}
			merged[key] = value
		default:
			merged[key] = value
		}
	}
	return merged
}

// notChosen returns the fields of the sides that the user has passed over. There are none if the user has not chosen.
func notChosen(sides [][]string, user map[string]any) []string {
	chosen := func(side []string) bool {
		return slices.ContainsFunc(side, func(key string) bool { return user[key] != nil })
	}
	if !slices.ContainsFunc(sides, chosen) {
		return nil
	}
	others := slices.DeleteFunc(slices.Clone(sides), chosen)
	return slices.Concat(others...)
}

// overlayEnv replaces a default variable in its place, since later defaults may refer to it.
func overlayEnv(defaults, user []any) []any {
	places := make(map[string]int, len(defaults))
	for i, variable := range defaults {
		places[textAt(variable, "name")] = i
	}

	merged := slices.Clone(defaults)
	for _, variable := range user {
		place, hasDefault := places[textAt(variable, "name")]
		// A value that refers to other variables must come after the user's earlier ones.
		refersToOthers := strings.Contains(textAt(variable, "value"), "$(")
		if hasDefault && !refersToOthers {
			merged[place] = variable
		} else {
			merged = append(merged, variable)
		}
	}
	return merged
}

// resolveConflicts has those defaults give way that the user's spec contradicts without overriding them. It changes
// merged in place.
func resolveConflicts(merged, user map[string]any) {
	fitResources(merged, user, "resources")
	fitResources(merged, user, "database", "resources")
	fitResources(merged, user, "database", "backup", "objectStore", "sidecarResources")
	dropDisabled(merged, "expose")
	dropDisabled(mapAt(merged, "database"), "backup")
}

// dropDisabled removes a section that is turned off, which is how a user gets rid of a default one.
func dropDisabled(parent map[string]any, section string) {
	if valueAt(parent, section, "enabled") == false {
		delete(parent, section)
	}
}

// fitResources has a default give way where a request would be above its limit. If the user wrote both, they stay,
// and validation refuses them.
func fitResources(merged, user map[string]any, path ...string) {
	requests := mapAt(mapAt(merged, path...), "requests")
	limits := mapAt(mapAt(merged, path...), "limits")
	written := mapAt(user, path...)

	for name, limit := range limits {
		if !exceeds(requests[name], limit) {
			continue
		}
		switch {
		case valueAt(written, "limits", name) == nil:
			limits[name] = requests[name]
		case valueAt(written, "requests", name) == nil:
			requests[name] = limit
		}
	}
}

// exceeds is false unless both are quantities.
func exceeds(request, limit any) bool {
	requested, err := resource.ParseQuantity(fmt.Sprint(request))
	if err != nil {
		return false
	}
	allowed, err := resource.ParseQuantity(fmt.Sprint(limit))
	return err == nil && requested.Cmp(allowed) > 0
}

// valueAt returns what is at a path in nested maps, or nil.
func valueAt(value any, path ...string) any {
	for _, key := range path {
		fields, _ := value.(map[string]any)
		value = fields[key]
	}
	return value
}

func mapAt(value any, path ...string) map[string]any {
	fields, _ := valueAt(value, path...).(map[string]any)
	return fields
}

func textAt(value any, path ...string) string {
	text, _ := valueAt(value, path...).(string)
	return text
}
