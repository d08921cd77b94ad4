// Package admission treats objects as an API server would on their creation, with no server.
package admission

import (
	"fmt"
	"io/fs"
	"strings"
	"sync"

	"github.com/crossplane/crossplane-runtime/v2/pkg/xcrd"
	xpextv1 "github.com/crossplane/crossplane/apis/v2/apiextensions/v1"
	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/yaml"

	"github.com/coderplane/coderplane/apis/definitions"
	platform "github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/cli/manifest"
)

// A Definition defines one kind of composite or claim.
type Definition struct {
	// XRD defines the kind.
	XRD *xpextv1.CompositeResourceDefinition
	// CRD is what Crossplane derives from the XRD for the kind.
	CRD *extv1.CustomResourceDefinition

	// Compiling them takes longer than a render.
	validators func() (*validators, error)
}

// IsClaim reports whether the kind is a claim.
func (d *Definition) IsClaim() bool {
	return d.CRD.Spec.Names.Kind != d.XRD.Spec.Names.Kind
}

// Namespaced reports whether objects of the kind have a namespace.
func (d *Definition) Namespaced() bool { return d.CRD.Spec.Scope == extv1.NamespaceScoped }

// Ours reports whether o is meant as one of our composites or claims, even if it is misspelt.
func Ours(o *manifest.Object) bool {
	group, _, _ := strings.Cut(o.GetAPIVersion(), "/")
	_, err := fs.Stat(definitions.FS, fileOf(o.GetKind()))
	return group == platform.Group || err == nil
}

func fileOf(kind string) string {
	if composite, ok := strings.CutSuffix(kind, "Claim"); ok {
		kind = "X" + composite
	}
	return strings.ToLower(kind) + ".yaml"
}

// Kinds are all composites and claims.
var Kinds = func() (kinds []string) {
	for _, kind := range []string{platform.KindControlPlane, platform.KindWorkspaceProxy, platform.KindProvisioner} {
		kinds = append(kinds, kind, kind+"Claim", "X"+kind)
	}
	return append(kinds, platform.KindWorkspaceAccess)
}()

// Define returns the definition of a kind of composite or claim.
func Define(kind string) (*Definition, error) {
	unknown := fmt.Errorf("kind: %q is unknown: use %s, %s or %s, one of those with Claim at the end, or %s", kind,
		platform.KindControlPlane, platform.KindWorkspaceProxy, platform.KindProvisioner, platform.KindWorkspaceAccess)
	content, err := definitions.FS.ReadFile(fileOf(kind))
	if err != nil {
		return nil, unknown
	}
	// As in Crossplane, the v1 type holds both versions.
	xrd := &xpextv1.CompositeResourceDefinition{}
	if err := yaml.UnmarshalStrict(content, xrd); err != nil {
		return nil, fmt.Errorf("cannot read the XRD of %s: %w", kind, err)
	}

	derive := xcrd.ForCompositeResource
	if xrd.OffersClaim() && kind == xrd.Spec.ClaimNames.Kind {
		derive = xcrd.ForCompositeResourceClaim
	}
	crd, err := derive(xrd)
	if err != nil {
		return nil, fmt.Errorf("cannot derive the CRD of %s: %w", kind, err)
	}
	if crd.Spec.Names.Kind != kind {
		return nil, unknown
	}
	compile := func() (*validators, error) { return newValidators(crd.Spec.Versions[0].Schema.OpenAPIV3Schema) }
	return &Definition{XRD: xrd, CRD: crd, validators: sync.OnceValues(compile)}, nil
}
