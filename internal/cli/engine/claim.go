package engine

import (
	"maps"

	"github.com/crossplane/crossplane-runtime/v2/pkg/xcrd"

	"github.com/coderplane/coderplane/internal/cli/manifest"
)

// CompositeFor returns the composite of the given kind and name that Crossplane makes for a claim. The claim must have
// passed admission, which requires a spec.
func CompositeFor(claim *manifest.Object, kind, name string) *manifest.Object {
	xr := manifest.New(claim.GetAPIVersion(), kind, "", name)
	xr.SetGeneration(claim.GetGeneration())
	xr.SetAnnotations(claim.GetAnnotations())

	labels := map[string]string{}
	maps.Copy(labels, claim.GetLabels())
	labels[xcrd.LabelKeyClaimName] = claim.GetName()
	labels[xcrd.LabelKeyClaimNamespace] = claim.GetNamespace()
	delete(labels, xcrd.LabelKeyNamePrefixForComposed)
	xr.SetLabels(labels)

	spec := manifest.Child(claim.DeepCopy().Object, "spec")
	spec["claimRef"] = manifest.Fields{
		"apiVersion": claim.GetAPIVersion(),
		"kind":       claim.GetKind(),
		"name":       claim.GetName(),
		"namespace":  claim.GetNamespace(),
	}
	xr.Object["spec"] = spec
	return xr
}
