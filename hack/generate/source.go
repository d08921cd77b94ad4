package main

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"
	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/controller-tools/pkg/crd"
	"sigs.k8s.io/controller-tools/pkg/deepcopy"
	"sigs.k8s.io/controller-tools/pkg/genall"
	"sigs.k8s.io/controller-tools/pkg/loader"
)

// A source is the Go types of the API, parsed.
type source struct {
	genall.GenerationContext

	root   string
	parser *crd.Parser
}

// load parses the packages that match a pattern in the checkout at root.
func load(root, pattern string) (*source, error) {
	root, err := filepath.Abs(root)
	if err != nil {
		return nil, fmt.Errorf("cannot find the checkout: %w", err)
	}
	var copies, crds genall.Generator = deepcopy.Generator{}, crd.Generator{}
	rt, err := genall.Generators{&copies, &crds}.ForRootsWithConfig(&packages.Config{Dir: root}, pattern)
	if err != nil {
		return nil, fmt.Errorf("cannot load %s: %w", pattern, err)
	}

	// Embedded metadata keeps the labels of an ephemeral volume's claim.
	parser := &crd.Parser{Collector: rt.Collector, Checker: rt.Checker, GenerateEmbeddedObjectMeta: true}
	crd.AddKnownTypes(parser)
	for _, pkg := range rt.Roots {
		parser.NeedPackage(pkg)
	}
	return &source{GenerationContext: rt.GenerationContext, root: root, parser: parser}, nil
}

// ours reports whether pkg is one of the API's own packages.
func (s *source) ours(pkg *loader.Package) bool {
	return slices.ContainsFunc(s.Roots, func(root *loader.Package) bool { return root.PkgPath == pkg.PkgPath })
}

// crds returns a CRD for each kind.
func (s *source) crds() []extv1.CustomResourceDefinition {
	kinds := crd.FindKubeKinds(s.parser, crd.FindMetav1(s.Roots))
	// The schemas must exist, to be abridged before the CRDs copy them.
	for id := range s.parser.Types {
		inOurGroups := s.ours(id.Package) && s.parser.GroupVersions[id.Package].Group != ""
		if inOurGroups && s.isKind(id) {
			s.parser.NeedSchemaFor(id)
		}
	}
	s.abridge()

	out := make([]extv1.CustomResourceDefinition, 0, len(kinds))
	for _, kind := range kinds {
		s.parser.NeedCRDFor(kind, nil)
		def := s.parser.CustomResourceDefinitions[kind]
		crd.FixTopLevelMetadata(def)
		out = append(out, def)
	}
	return out
}

func (s *source) isKind(id crd.TypeIdent) bool {
	return s.parser.Types[id].Markers.Get("kubebuilder:object:root") != nil && !strings.HasSuffix(id.Name, "List")
}

// abridge cuts the descriptions of Kubernetes' types to a sentence. In full they would make an XRD
// larger than the 256 KiB that `kubectl apply` can record in its annotation.
func (s *source) abridge() {
	for id, schema := range s.parser.Schemata {
		if !strings.HasPrefix(id.Package.PkgPath, "k8s.io/") {
			continue
		}
		schema.Description = firstSentence(schema.Description)
		for name, field := range schema.Properties {
			field.Description = firstSentence(field.Description)
			schema.Properties[name] = field
		}
		s.parser.Schemata[id] = schema
	}
}

func firstSentence(text string) string {
	text = strings.Join(strings.Fields(text), " ")
	for i := 0; i+2 < len(text); i++ {
		abbreviated := strings.HasSuffix(text[:i], "e.g") || strings.HasSuffix(text[:i], "i.e")
		if text[i:i+2] == ". " && !abbreviated {
			return text[:i+1]
		}
	}
	return text
}

// err returns what was wrong with the types that have been used so far.
func (s *source) err() error {
	problems := map[string]error{}
	for id, schema := range s.parser.Schemata {
		for name, field := range schema.Properties {
			if s.ours(id.Package) && field.Description == "" && name != "metadata" {
				err := fmt.Errorf("field %s of %s has no description: give it a doc comment", name, id)
				problems[err.Error()] = err
			}
		}
	}

	roots := make([]*packages.Package, len(s.Roots))
	for i, pkg := range s.Roots {
		roots[i] = pkg.Package
	}
	packages.Visit(roots, nil, func(pkg *packages.Package) {
		for _, err := range pkg.Errors {
			// The loader hides deep copies, so the code that calls them has type errors.
			if err.Kind != packages.TypeError {
				problems[err.Error()] = err
			}
		}
	})

	var errs []error
	for _, text := range slices.Sorted(maps.Keys(problems)) {
		errs = append(errs, problems[text])
	}
	return errors.Join(errs...)
}
