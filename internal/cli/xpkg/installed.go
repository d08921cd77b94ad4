package xpkg

import (
	"context"
	"slices"
	"strings"

	pkgv1 "github.com/crossplane/crossplane/apis/v2/pkg/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/coderplane/coderplane/internal/cli"
	"github.com/coderplane/coderplane/internal/cli/manifest"
)

// Installed finds a package in a cluster, whichever registry it came from.
func Installed(ctx context.Context, kube client.Reader, p Package) ([]*manifest.Object, error) {
	all, err := cli.List(ctx, kube, pkgv1.SchemeGroupVersion.WithKind(p.Kind))
	return slices.DeleteFunc(all, func(o *manifest.Object) bool {
		ref := manifest.String(o, "spec", "package")
		return !strings.Contains(ref, "/"+p.Repository+":") && !strings.Contains(ref, "/"+p.Repository+"@")
	}), err
}
