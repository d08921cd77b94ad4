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

// overlay returns the user's values over the defaults: maps by key, extraEnv by name, all else whole.
// The path of the spec itself is "".
func overlay(defaults, user map[string]any, kind, path string) map[string]any {
	if len(defaults) == 0 {
		return user
	}
	merged := maps.Clone(defaults)
	for _, key := range displaced(alternatives[cmp.Or(path, kind)], user) {
		delete(merged, key)
	}

	for key, value := range user {
		switch value := value.(type) {
		case nil:
		case map[string]any:
			under, _ := merged[key].(map[string]any)
			merged[key] = overlay(under, value, kind, path+"."+key)
		case []any:
			if under, ok := merged[key].([]any); ok && path == "" && key == "extraEnv" {
				value = overlayByName(under, value)
			}
			merged[key] = value
		default:
			merged[key] = value
		}
	}
	return merged
}

func displaced(sides [][]string, user map[string]any) []string {
	chosen := func(side []string) bool {
		return slices.ContainsFunc(side, func(key string) bool { return user[key] != nil })
	}
	if !slices.ContainsFunc(sides, chosen) {
		return nil
	}
	return slices.Concat(slices.DeleteFunc(slices.Clone(sides), chosen)...)
}

// overlayByName replaces a default in its place, since later defaults may refer to it.
func overlayByName(defaults, user []any) []any {
	name := func(item any) string {
		fields, _ := item.(map[string]any)
		name, _ := fields["name"].(string)
		return name
	}
	merged := slices.Clone(defaults)
	places := make(map[string]int, len(defaults))
	for i, item := range defaults {
		places[name(item)] = i
	}
	for _, item := range user {
		// A value that refers to other variables must come after the user's earlier ones.
		fields, _ := item.(map[string]any)
		text, _ := fields["value"].(string)
		if i, ok := places[name(item)]; ok && !strings.Contains(text, "$(") {
			merged[i] = item
		} else {
			merged = append(merged, item)
		}
	}
	return merged
}

// dropDisabled removes a section that is turned off, which is how a user gets rid of a default one.
func dropDisabled(parent any, section string) {
	fields, _ := parent.(map[string]any)
	if valueAt(fields, []string{section, "enabled"}) == false {
		delete(fields, section)
	}
}

// fitResources has a default give way where a request would be above its limit. The user's own pair stays.
func fitResources(merged, user map[string]any, path ...string) {
	at := func(spec map[string]any, side string) map[string]any {
		values, _ := valueAt(spec, append(slices.Clip(path), side)).(map[string]any)
		return values
	}
	requests, limits := at(merged, "requests"), at(merged, "limits")
	for name, limit := range limits {
		low, lowErr := resource.ParseQuantity(fmt.Sprint(requests[name]))
		high, highErr := resource.ParseQuantity(fmt.Sprint(limit))
		switch {
		case lowErr != nil || highErr != nil || low.Cmp(high) <= 0:
		case at(user, "limits")[name] == nil:
			limits[name] = requests[name]
		case at(user, "requests")[name] == nil:
			requests[name] = limit
		}
	}
}

// personalize fills in {name} and {namespace}. It spares templates and ${name}, which are other languages.
func personalize(defaults map[string]any, name, namespace string) {
	r := strings.NewReplacer("${name}", "${name}", "${namespace}", "${namespace}",
		"{name}", name, "{namespace}", namespace)
	var walk func(v any) any
	walk = func(v any) any {
		switch v := v.(type) {
		case string:
			if strings.Contains(v, "{name") {
				return r.Replace(v)
			}
		case []any:
			for i := range v {
				v[i] = walk(v[i])
			}
		case map[string]any:
			for key := range v {
				v[key] = walk(v[key])
			}
		}
		return v
	}
	for key, value := range defaults {
		if key != "templates" {
			defaults[key] = walk(value)
		}
	}
}

func valueAt(spec map[string]any, path []string) any {
	var v any = spec
	for _, key := range path {
		fields, _ := v.(map[string]any)
		v = fields[key]
	}
	return v
}
