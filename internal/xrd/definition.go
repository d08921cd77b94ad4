// Package xrd validates composites and claims against their XRDs, with the API server's own libraries and no server.
// The command uses it for what a user wrote, and the function for that spec over a Composition's defaults.
//
// definition.go derives the CRD of a kind, validate.go holds an object to that CRD, narrow.go prepares only the part
// of the schema that one object needs, and rules.go compiles only such CEL rules. Each step is taken on first use, and
// once.
package xrd

import (
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/crossplane/crossplane-runtime/v2/pkg/xcrd"
	xpextv1 "github.com/crossplane/crossplane/apis/v2/apiextensions/v1"
	"github.com/go-json-experiment/json"
	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/utils/ptr"

	"github.com/coderplane/coderplane/apis/definitions"
	platform "github.com/coderplane/coderplane/apis/platform/v1alpha1"
)

// A Definition defines one kind of composite or claim.
type Definition struct {
	// XRD defines the kind.
	XRD *xpextv1.CompositeResourceDefinition
	// Kind is that of its composite, or of its claim.
	Kind string

	// whole returns the validator for any object.
	whole func() (*validator, error)
	// narrow is made for the first object that is validated.
	narrow     *narrowValidator
	makeNarrow sync.Once
}

// IsClaim reports whether the kind is a claim.
func (d *Definition) IsClaim() bool {
	return d.Kind != d.XRD.Spec.Names.Kind
}

// Namespaced reports whether objects of the kind have a namespace.
func (d *Definition) Namespaced() bool {
	return d.IsClaim() || ptr.Deref(d.XRD.Spec.Scope, "") == xpextv1.CompositeResourceScopeNamespaced
}

// CRD returns what Crossplane derives from the XRD for the kind.
func (d *Definition) CRD() (*extv1.CustomResourceDefinition, error) { return d.crdOf(d.XRD) }

func (d *Definition) crdOf(xrd *xpextv1.CompositeResourceDefinition) (*extv1.CustomResourceDefinition, error) {
	derive := xcrd.ForCompositeResource
	if d.IsClaim() {
		derive = xcrd.ForCompositeResourceClaim
	}
	crd, err := derive(xrd)
	if err != nil {
		return nil, fmt.Errorf("cannot derive the CRD of %s: %w", d.Kind, err)
	}
	return crd, nil
}

func (d *Definition) validatorOf(xrd *xpextv1.CompositeResourceDefinition) (*validator, error) {
	crd, err := d.crdOf(xrd)
	if err != nil {
		return nil, err
	}
	return newValidator(crd.Spec.Versions[0].Schema.OpenAPIV3Schema)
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

	d := &Definition{XRD: xrd, Kind: kind}
	d.whole = sync.OnceValues(func() (*validator, error) { return d.validatorOf(xrd) })
	return d, nil
}
