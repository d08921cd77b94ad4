// Package xrd validates composites and claims against their XRDs, with the API server's own libraries and no server.
// The command uses it for what a user wrote, and the function for that spec over a Composition's defaults.
//
// definition.go reads the schema of a kind, validate.go holds an object to that schema, narrow.go prepares only the
// part of it that one object needs, and rules.go compiles only such CEL rules. Each step is taken on first use, and
// once.
package xrd

import (
	"fmt"
	"maps"
	"slices"
	"sync"

	xpextv1 "github.com/crossplane/crossplane/apis/v2/apiextensions/v1"
	"github.com/go-json-experiment/json"
	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/utils/ptr"

	"github.com/coderplane/coderplane/apis/definitions"
	platform "github.com/coderplane/coderplane/apis/platform/v1alpha1"
)

// A Definition defines one kind of composite or claim.
type Definition struct {
	// XRD defines the kind. Its schema takes anything: see Schema.
	XRD *xpextv1.CompositeResourceDefinition
	// Kind is that of its composite, or of its claim.
	Kind string

	compact definitions.Kind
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

// Schema returns that of the CRD that Crossplane derives for the kind, with no descriptions.
func (d *Definition) Schema() (*extv1.JSONSchemaProps, error) {
	schema, err := d.schemaWithoutFields()
	if err != nil {
		return nil, err
	}
	return schema, d.addFields(schema, func(string) bool { return true })
}

// schemaWithoutFields returns the schema with only those fields of the spec that have a default.
func (d *Definition) schemaWithoutFields() (*extv1.JSONSchemaProps, error) {
	schema := &extv1.JSONSchemaProps{}
	return schema, json.Unmarshal([]byte(d.compact.Schema), schema)
}

// addFields adds the wanted fields of the spec that have no default, and that schemaWithoutFields has left out.
func (d *Definition) addFields(schema *extv1.JSONSchemaProps, isWanted func(name string) bool) error {
	spec := schema.Properties["spec"]
	if spec.Properties == nil {
		spec.Properties = map[string]extv1.JSONSchemaProps{}
	}
	for _, field := range d.compact.SpecFields {
		if !isWanted(field.Name) {
			continue
		}
		var property extv1.JSONSchemaProps
		if err := json.Unmarshal([]byte(field.Schema), &property); err != nil {
			return err
		}
		spec.Properties[field.Name] = property
	}
	schema.Properties["spec"] = spec
	return nil
}

// byKind has a function for each kind of composite and claim, which reads its definition once.
var byKind = func() map[string]func() (*Definition, error) {
	all := map[string]func() (*Definition, error){}
	for _, kind := range definitions.Kinds {
		all[kind.Name] = sync.OnceValues(func() (*Definition, error) { return newDefinition(kind) })
	}
	return all
}()

// Kinds returns the kinds of all composites and claims, in order.
func Kinds() []string {
	return slices.Sorted(maps.Keys(byKind))
}

// Define returns the definition of a kind of composite or claim. All callers get the same one, and must not change it.
func Define(kind string) (*Definition, error) {
	define, known := byKind[kind]
	if !known {
		return nil, fmt.Errorf("kind: %q is unknown: use %s, %s or %s, one of those with Claim at the end, or %s", kind,
			platform.KindControlPlane, platform.KindWorkspaceProxy, platform.KindProvisioner, platform.KindWorkspaceAccess)
	}
	return define()
}

func newDefinition(kind definitions.Kind) (*Definition, error) {
	// As in Crossplane, the v1 type holds both versions.
	xrd := &xpextv1.CompositeResourceDefinition{}
	if err := json.Unmarshal([]byte(kind.XRD), xrd); err != nil {
		return nil, fmt.Errorf("cannot read the XRD of %s: %w", kind.Name, err)
	}

	d := &Definition{XRD: xrd, Kind: kind.Name, compact: kind}
	d.whole = sync.OnceValues(func() (*validator, error) {
		schema, err := d.Schema()
		if err != nil {
			return nil, err
		}
		return newValidator(schema)
	})
	return d, nil
}
