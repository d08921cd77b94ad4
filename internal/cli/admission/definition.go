// Package admission treats objects as an API server would on their creation, with no server.
package admission

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/crossplane/crossplane-runtime/v2/pkg/xcrd"
	xpextv1 "github.com/crossplane/crossplane/apis/v2/apiextensions/v1"
	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apiserver/pkg/cel/environment"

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
	return group == platform.Group ||
		slices.ContainsFunc(Kinds, func(kind string) bool { return strings.EqualFold(kind, o.GetKind()) })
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
	if !slices.Contains(Kinds, kind) {
		return nil, fmt.Errorf("kind: %q is unknown: use %s, %s or %s, one of those with Claim at the end, or %s", kind,
			platform.KindControlPlane, platform.KindWorkspaceProxy, platform.KindProvisioner, platform.KindWorkspaceAccess)
	}
	// CEL's libraries take as long to load as the XRD, and are kept once they have been.
	go environment.MustBaseEnvSet(environment.DefaultCompatibilityVersion())

	composite, derive := kind, xcrd.ForCompositeResource
	if base, ok := strings.CutSuffix(kind, "Claim"); ok {
		composite, derive = "X"+base, xcrd.ForCompositeResourceClaim
	}
	// As in Crossplane, the v1 type holds both versions.
	xrd := &xpextv1.CompositeResourceDefinition{}
	content, err := definitions.JSON(composite)
	if err = cmp.Or(err, json.Unmarshal(content, xrd)); err != nil {
		return nil, fmt.Errorf("cannot read the XRD of %s: %w", kind, err)
	}
	crd, err := derive(xrd)
	if err != nil {
		return nil, fmt.Errorf("cannot derive the CRD of %s: %w", kind, err)
	}
	compile := func() (*validators, error) { return newValidators(crd.Spec.Versions[0].Schema.OpenAPIV3Schema) }
	return &Definition{XRD: xrd, CRD: crd, validators: sync.OnceValues(compile)}, nil
}
