package schema

import (
	"fmt"
	"slices"
	"strings"

	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/coderplane/coderplane/internal/cli/admission"
	"github.com/coderplane/coderplane/internal/cli/manifest"
	"github.com/coderplane/coderplane/internal/cli/xpkg"
	"github.com/coderplane/coderplane/internal/xrd"
)

// definitions returns the CRDs of the kinds that a user named, in upper or lower case. No names stand for all: the
// composites and claims, the function's input, and the provider's kinds.
func definitions(names []string) ([]*extv1.CustomResourceDefinition, error) {
	packaged, err := xpkg.Read(xpkg.InputFiles, xpkg.CRDFiles)
	if err != nil {
		return nil, err
	}
	known := xrd.Kinds()
	packagedByKind := map[string]*manifest.Object{}
	for _, crd := range packaged {
		kind := manifest.String(crd, "spec", "names", "kind")
		known = append(known, kind)
		packagedByKind[kind] = crd
	}
	kinds, err := choose(known, names)
	if err != nil {
		return nil, err
	}

	var crds []*extv1.CustomResourceDefinition
	for _, kind := range kinds {
		crd := &extv1.CustomResourceDefinition{}
		if object, isPackaged := packagedByKind[kind]; isPackaged {
			err = manifest.Decode(object, crd)
		} else {
			crd, err = derive(kind)
		}
		if err != nil {
			return nil, err
		}
		crds = append(crds, crd)
	}
	return crds, nil
}

// derive returns the CRD of a composite or a claim.
func derive(kind string) (*extv1.CustomResourceDefinition, error) {
	definition, err := admission.Define(kind)
	if err != nil {
		return nil, err
	}
	return definition.CRD()
}

// choose returns the kinds that some names stand for.
func choose(known, names []string) ([]string, error) {
	if len(names) == 0 {
		return known, nil
	}
	var chosen []string
	for _, name := range names {
		i := slices.IndexFunc(known, func(kind string) bool { return strings.EqualFold(kind, name) })
		if i < 0 {
			return nil, fmt.Errorf("the kind %q is unknown: use one of %s", name, strings.Join(known, ", "))
		}
		chosen = append(chosen, known[i])
	}
	return chosen, nil
}
