// Package xrd validates composites and claims against their XRDs, with the API server's own libraries and no server.
// The command uses it for what a user wrote, and the function for that spec over a Composition's defaults.
//
// definition.go derives the CRD of a kind, validate.go holds an object to that CRD, and rules.go compiles the CEL rules
// that the object needs. Each step is taken on first use, and once.
package xrd

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/crossplane/crossplane-runtime/v2/pkg/xcrd"
	xpextv1 "github.com/crossplane/crossplane/apis/v2/apiextensions/v1"
	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/coderplane/coderplane/apis/definitions"
	platform "github.com/coderplane/coderplane/apis/platform/v1alpha1"
)

// A Definition defines one kind of composite or claim.
type Definition struct {
	// XRD defines the kind.
	XRD *xpextv1.CompositeResourceDefinition
	// CRD is what Crossplane derives from the XRD for the kind.
	CRD *extv1.CustomResourceDefinition

	validator func() (*validator, error)
}

// IsClaim reports whether the kind is a claim.
func (d *Definition) IsClaim() bool {
	return d.CRD.Spec.Names.Kind != d.XRD.Spec.Names.Kind
}

// Namespaced reports whether objects of the kind have a namespace.
func (d *Definition) Namespaced() bool {
	return d.CRD.Spec.Scope == extv1.NamespaceScoped
}

// byKind has a function for each kind of composite and claim, which derives its definition once.
var byKind = func() map[string]func() (*Definition, error) {
	all := map[string]func() (*Definition, error){}
	for _, xrd := range definitions.All {
		for _, kind := range xrd.Kinds {
			all[kind] = sync.OnceValues(func() (*Definition, error) { return Derive([]byte(xrd.JSON), kind) })
		}
	}
	return all
}()

// Kinds returns the kinds of all composites and claims, in order.
func Kinds() []string {
	return slices.Sorted(maps.Keys(byKind))
}

// Define returns the definition of a kind of composite or claim, with no descriptions in its schema.
// All callers get the same one, and must not change it.
func Define(kind string) (*Definition, error) {
	define, known := byKind[kind]
	if !known {
		return nil, fmt.Errorf("kind: %q is unknown: use %s, %s or %s, one of those with Claim at the end, or %s", kind,
			platform.KindControlPlane, platform.KindWorkspaceProxy, platform.KindProvisioner, platform.KindWorkspaceAccess)
	}
	return define()
}

// Derive returns the definition of one of the kinds of an XRD, which is in JSON.
func Derive(content []byte, kind string) (*Definition, error) {
	// As in Crossplane, the v1 type holds both versions.
	xrd := &xpextv1.CompositeResourceDefinition{}
	if err := json.Unmarshal(content, xrd); err != nil {
		return nil, fmt.Errorf("cannot read the XRD of %s: %w", kind, err)
	}

	derive := xcrd.ForCompositeResource
	if kind != xrd.Spec.Names.Kind {
		derive = xcrd.ForCompositeResourceClaim
	}
	crd, err := derive(xrd)
	if err != nil {
		return nil, fmt.Errorf("cannot derive the CRD of %s: %w", kind, err)
	}

	prepare := func() (*validator, error) { return newValidator(crd.Spec.Versions[0].Schema.OpenAPIV3Schema) }
	return &Definition{XRD: xrd, CRD: crd, validator: sync.OnceValues(prepare)}, nil
}
