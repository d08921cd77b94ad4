package schema

import (
	"fmt"
	"slices"
	"strings"

	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/yaml"

	xrds "github.com/coderplane/coderplane/apis/definitions"
	"github.com/coderplane/coderplane/internal/cli/manifest"
	"github.com/coderplane/coderplane/internal/cli/xpkg"
	"github.com/coderplane/coderplane/internal/xrd"
)

// definitions returns the CRDs of the composites and claims, of the function's input, and of the provider's kinds.
func definitions() ([]*extv1.CustomResourceDefinition, error) {
	crds, err := compositeDefinitions()
	if err != nil {
		return nil, err
	}
	objects, err := xpkg.Read(xpkg.InputFiles, xpkg.CRDFiles)
	if err != nil {
		return nil, err
	}
	for _, o := range objects {
		crd := &extv1.CustomResourceDefinition{}
		if err := manifest.Decode(o, crd); err != nil {
			return nil, err
		}
		crds = append(crds, crd)
	}
	return crds, nil
}

// compositeDefinitions returns the CRDs that Crossplane would derive from our XRDs.
func compositeDefinitions() ([]*extv1.CustomResourceDefinition, error) {
	var crds []*extv1.CustomResourceDefinition
	for _, compact := range xrds.All {
		// Editors show the descriptions, which only the YAML has.
		content, err := xrds.FS.ReadFile(strings.ToLower(compact.Kinds[0]) + ".yaml")
		if err != nil {
			return nil, err
		}
		content, err = yaml.YAMLToJSON(content)
		if err != nil {
			return nil, err
		}
		for _, kind := range compact.Kinds {
			def, err := xrd.Derive(content, kind)
			if err != nil {
				return nil, err
			}
			crd, err := def.CRD()
			if err != nil {
				return nil, err
			}
			crds = append(crds, crd)
		}
	}
	return crds, nil
}

// choose returns the CRDs of the kinds that a user named, in upper or lower case. No names stand for all kinds.
func choose(all []*extv1.CustomResourceDefinition, kinds []string) ([]*extv1.CustomResourceDefinition, error) {
	if len(kinds) == 0 {
		return all, nil
	}
	var known []string
	for _, crd := range all {
		known = append(known, crd.Spec.Names.Kind)
	}
	var chosen []*extv1.CustomResourceDefinition
	for _, kind := range kinds {
		i := slices.IndexFunc(known, func(name string) bool { return strings.EqualFold(name, kind) })
		if i < 0 {
			return nil, fmt.Errorf("the kind %q is unknown: use one of %s", kind, strings.Join(known, ", "))
		}
		chosen = append(chosen, all[i])
	}
	return chosen, nil
}
