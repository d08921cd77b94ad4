package backup

import (
	"regexp"
	"strings"

	"github.com/coderplane/coderplane/internal/cli/manifest"
)

// asApplied returns a composite or a claim without what Crossplane and the cluster have added.
func asApplied(stored *manifest.Object) *manifest.Object {
	o := manifest.New(stored.GetAPIVersion(), stored.GetKind(), stored.GetNamespace(), stored.GetName())
	o.SetLabels(usersEntries(stored.GetLabels()))
	o.SetAnnotations(usersEntries(stored.GetAnnotations()))
	o.Object["spec"] = stored.DeepCopy().Object["spec"]

	// A claim has Crossplane's fields at the top of its spec, and a namespaced composite under spec.crossplane.
	spec := manifest.Child(o.Object, "spec")
	crossplane := manifest.Child(spec, "crossplane")
	dropCrossplaneFields(spec, stored)
	dropCrossplaneFields(crossplane, stored)
	if len(crossplane) == 0 {
		delete(spec, "crossplane")
	}
	return o
}

// droppedKey matches the labels and annotations that controllers add, and ours, each of which is for one occasion.
var droppedKey = regexp.MustCompile(`^(crossplane\.io|kubectl\.kubernetes\.io|coder\.com|meta\.helm\.sh)/|` +
	`^argocd\.argoproj\.io/tracking-id$|\.toolkit\.fluxcd\.io/name(space)?$`)

// usersEntries returns the labels or annotations that belong in a manifest, or nil if there are none.
func usersEntries(all map[string]string) map[string]string {
	kept := map[string]string{}
	for key, value := range all {
		if !droppedKey.MatchString(key) {
			kept[key] = value
		}
	}
	if len(kept) == 0 {
		return nil
	}
	return kept
}

// dropCrossplaneFields removes the fields that Crossplane has filled in, and keeps those that a user chose.
func dropCrossplaneFields(fields manifest.Fields, stored *manifest.Object) {
	delete(fields, "resourceRef")
	delete(fields, "resourceRefs")
	for _, key := range []string{"compositionRef", "compositionRevisionRef"} {
		if setOnlyByCrossplane(stored, key) {
			delete(fields, key)
		}
	}
	// These are the schema's defaults.
	if fields["compositionUpdatePolicy"] == "Automatic" {
		delete(fields, "compositionUpdatePolicy")
	}
	if fields["compositeDeletePolicy"] == "Background" {
		delete(fields, "compositeDeletePolicy")
	}
}

func setOnlyByCrossplane(o *manifest.Object, key string) bool {
	owners := manifest.ManagersOf(o, key)
	for _, owner := range owners {
		if !strings.HasPrefix(owner.Manager, "crossplane") {
			return false
		}
	}
	return len(owners) > 0
}
