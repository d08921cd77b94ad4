// Package admission treats objects as an API server would when they are applied, with no server.
//
// admit.go defaults and validates a composite or a claim, with the package xrd, and cures.go rewords the API server's
// messages that don't say what to do. store.go puts any other object in its stored form.
package admission

import (
	"fmt"
	"slices"
	"strings"

	"github.com/crossplane/crossplane-runtime/v2/pkg/xcrd"
	xpextv1 "github.com/crossplane/crossplane/apis/v2/apiextensions/v1"
	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/yaml"

	"github.com/coderplane/coderplane/apis/definitions"
	platform "github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/cli/manifest"
	"github.com/coderplane/coderplane/internal/xrd"
)

// A Definition defines one kind of composite or claim, and admits objects of that kind.
type Definition struct {
	*xrd.Definition
}

// Define returns the definition of a kind of composite or claim. All callers share its XRD, and must not change it.
func Define(kind string) (*Definition, error) {
	definition, err := xrd.Define(kind)
	if err != nil {
		return nil, err
	}
	return &Definition{definition}, nil
}

// CRD returns what Crossplane derives from the XRD for the kind. It is slow, and unlike Schema it has the descriptions.
func (d *Definition) CRD() (*extv1.CustomResourceDefinition, error) {
	content, err := definitions.FS.ReadFile(d.XRD.Spec.Names.Singular + ".yaml")
	if err != nil {
		return nil, err
	}
	whole := &xpextv1.CompositeResourceDefinition{}
	if err := yaml.Unmarshal(content, whole); err != nil {
		return nil, fmt.Errorf("cannot read the XRD of %s: %w", d.Kind, err)
	}
	if d.IsClaim() {
		return xcrd.ForCompositeResourceClaim(whole)
	}
	return xcrd.ForCompositeResource(whole)
}

// Ours reports whether an object is meant as one of our composites or claims, even if it is misspelt.
func Ours(object *manifest.Object) bool {
	group, _, _ := strings.Cut(object.GetAPIVersion(), "/")
	if group == platform.Group {
		return true
	}
	return slices.ContainsFunc(xrd.Kinds(), func(kind string) bool { return strings.EqualFold(kind, object.GetKind()) })
}
