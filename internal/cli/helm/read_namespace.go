package helm

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/coderplane/coderplane/internal/cli/manifest"
)

// namespaceOf returns the namespace in which an object of the input ends up, or "" if the input doesn't tell. That of a
// Flux Kustomization outranks that of a kustomization.yaml, which outranks the object's own.
func (in *input) namespaceOf(o *manifest.Object) string {
	location := in.fileOf[o].location
	if namespaces := targetNamespaces(in.fluxKustomizationsOf(location)); len(namespaces) > 0 {
		return only(namespaces)
	}
	if namespace := in.kustomizedNamespace(location, o.GetNamespace()); namespace != "" {
		return namespace
	}

	// No path leads to the object, as in one stream of objects. What names a namespace beside it is then meant for it.
	var beside, sameName []*manifest.Object
	for _, other := range in.objects {
		isNear := in.fileOf[other].named() || strings.HasPrefix(location, in.fileOf[other].folder()+"/")
		if !isNear || other.GetKind() != "Kustomization" {
			continue
		}
		beside = append(beside, other)
		if other.GetName() == o.GetName() {
			sameName = append(sameName, other)
		}
	}
	if len(sameName) == 0 && len(beside) == 1 {
		sameName = beside
	}
	return only(targetNamespaces(sameName))
}

// kustomizedNamespace returns the namespace that Kustomize gives to a file or a folder which has its own, or "" if
// overlays give it several. The outermost kustomization wins.
func (in *input) kustomizedNamespace(location, own string) string {
	above := in.kustomizationsAbove(location)
	var outermost []string
	for _, k := range above {
		setsOne := func(outer *kustomization) bool { return outer.Namespace != "" }
		if setsOne(k) && !slices.ContainsFunc(in.kustomizationsAbove(k.file.folder()), setsOne) {
			outermost = append(outermost, k.Namespace)
		}
	}
	if len(outermost) == 0 {
		return own
	}
	return only(outermost)
}

// fluxKustomizationsOf returns the Flux Kustomizations whose path builds a file.
func (in *input) fluxKustomizationsOf(location string) []*manifest.Object {
	folders := []string{path.Dir(location)}
	for _, k := range in.kustomizationsAbove(location) {
		folders = append(folders, k.file.folder())
	}
	return slices.DeleteFunc(slices.Clone(in.objects), func(o *manifest.Object) bool {
		if o.GroupVersionKind().GroupKind().String() != "Kustomization.kustomize.toolkit.fluxcd.io" {
			return true
		}
		fromRoot := path.Clean("/" + manifest.String(o, "spec", "path"))
		return !slices.ContainsFunc(folders, func(folder string) bool { return strings.HasSuffix(folder, fromRoot) })
	})
}

// targetNamespaces returns those that some Kustomizations name, whether they are Flux's or Kustomize's.
func targetNamespaces(kustomizations []*manifest.Object) []string {
	var namespaces []string
	for _, k := range kustomizations {
		namespace := cmp.Or(manifest.String(k, "spec", "targetNamespace"), manifest.String(k, "namespace"))
		if namespace != "" {
			namespaces = append(namespaces, namespace)
		}
	}
	return namespaces
}

// only returns the one text that all are, or else "".
func only(texts []string) string {
	if len(slices.Compact(slices.Clone(texts))) != 1 {
		return ""
	}
	return texts[0]
}
