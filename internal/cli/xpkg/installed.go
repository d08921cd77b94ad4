package xpkg

import (
	"context"
	"strings"

	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	pkgv1 "github.com/crossplane/crossplane/apis/v2/pkg/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/coderplane/coderplane"
	"github.com/coderplane/coderplane/internal/cli"
	"github.com/coderplane/coderplane/internal/cli/manifest"
)

// CrossplaneNamespace is where Crossplane usually runs.
const CrossplaneNamespace = "crossplane-system"

// neverPrune keeps a GitOps tool from uninstalling. That would delete the kinds, and every control plane with them.
var neverPrune = map[string]string{
	"argocd.argoproj.io/sync-options":   "Prune=false,Delete=false",
	"kustomize.toolkit.fluxcd.io/prune": "disabled",
	"helm.sh/resource-policy":           "keep",
}

// Manifests returns the objects that install a release: the RBAC and the three packages. The Configuration alone would
// bring the other two packages, but Crossplane would never upgrade them.
func Manifests(release Release, crossplaneNamespace string) ([]*manifest.Object, error) {
	objects, err := readRBAC(crossplaneNamespace)
	if err != nil {
		return nil, err
	}
	for _, pkg := range Packages {
		o := manifest.New(pkgv1.SchemeGroupVersion.String(), pkg.Kind, "", release.Name(pkg))
		o.Object["spec"] = manifest.Fields{"package": release.Reference(pkg)}
		objects = append(objects, o)
	}
	for _, o := range objects {
		meta.AddAnnotations(o, neverPrune)
	}
	return objects, nil
}

// readRBAC returns the RBAC for a Crossplane in a namespace.
func readRBAC(crossplaneNamespace string) ([]*manifest.Object, error) {
	const serviceAccountsIn = "system:serviceaccounts:"
	content, err := coderplane.Files.ReadFile(RBACFile)
	if err != nil {
		return nil, err
	}
	usualGroup := serviceAccountsIn + CrossplaneNamespace
	text := strings.ReplaceAll(string(content), usualGroup, serviceAccountsIn+crossplaneNamespace)
	return manifest.Parse([]byte(text))
}

// Installed finds a package in a cluster, whichever registry it came from.
func Installed(ctx context.Context, kube client.Reader, pkg Package) ([]*manifest.Object, error) {
	all, err := cli.List(ctx, kube, pkgv1.SchemeGroupVersion.WithKind(pkg.Kind))
	if err != nil {
		return nil, err
	}
	var ours []*manifest.Object
	for _, o := range all {
		reference := manifest.String(o, "spec", "package")
		byTag := strings.Contains(reference, "/"+pkg.Repository+":")
		byDigest := strings.Contains(reference, "/"+pkg.Repository+"@")
		if byTag || byDigest {
			ours = append(ours, o)
		}
	}
	return ours, nil
}
