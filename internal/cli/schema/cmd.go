// Package schema writes JSON Schemas of coderplane's kinds, for editors and kubeconform.
package schema

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/yaml"

	xrds "github.com/coderplane/coderplane/apis/definitions"
	"github.com/coderplane/coderplane/internal/cli"
	"github.com/coderplane/coderplane/internal/cli/admission"
	"github.com/coderplane/coderplane/internal/cli/manifest"
	"github.com/coderplane/coderplane/internal/cli/xpkg"
)

// Cmd prints or writes schemas.
type Cmd struct {
	Kinds  []string   `arg:"" help:"Kinds to include. By default all." name:"kind" optional:""`
	Dir    string     `help:"Folder to write a file for each kind into, as GROUP/KIND_VERSION.json." placeholder:"FOLDER" predictor:"file"`
	Output cli.Format `default:"json" enum:"yaml,json" help:"Format of standard output: ${enum}." short:"o"`
}

// Help returns the long help.
func (*Cmd) Help() string {
	return `Prints one schema that checks an object by its kind, or writes a file for each kind. They refuse unknown
fields. Rules between fields are beyond JSON Schema, and "render" checks those.

Examples:

  # For an editor: start each manifest with "# yaml-language-server: $schema=coderplane.json".
  coderplane schema > coderplane.json

  # For kubeconform.
  coderplane schema --dir schemas
  kubeconform -schema-location 'schemas/{{.Group}}/{{.ResourceKind}}_{{.ResourceAPIVersion}}.json' coder.yaml`
}

// Run prints or writes.
func (c *Cmd) Run(env *cli.Env) error {
	crds, err := c.chosen()
	if err != nil {
		return err
	}
	if c.Dir == "" {
		return env.Print(c.Output, union(crds))
	}
	for _, crd := range crds {
		name := strings.ToLower(crd.Spec.Names.Kind) + "_" + crd.Spec.Versions[0].Name + ".json"
		file := filepath.Join(c.Dir, crd.Spec.Group, name)
		if err := write(file, union([]*extv1.CustomResourceDefinition{crd})); err != nil {
			return fmt.Errorf("cannot write a schema: %w", err)
		}
		fmt.Fprintln(env.Out, cli.Plain(file))
	}
	return nil
}

func write(file string, s extv1.JSONSchemaProps) error {
	content, err := json.MarshalIndent(s, "", "  ")
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(file), 0o755); err != nil {
		return err
	}
	return os.WriteFile(file, append(content, '\n'), 0o644)
}

func (c *Cmd) chosen() ([]*extv1.CustomResourceDefinition, error) {
	all, err := definitions()
	if err != nil || len(c.Kinds) == 0 {
		return all, err
	}
	var known []string
	for _, crd := range all {
		known = append(known, crd.Spec.Names.Kind)
	}
	var chosen []*extv1.CustomResourceDefinition
	for _, kind := range c.Kinds {
		i := slices.IndexFunc(known, func(k string) bool { return strings.EqualFold(k, kind) })
		if i < 0 {
			return nil, fmt.Errorf("the kind %q is unknown: use one of %s", kind, strings.Join(known, ", "))
		}
		chosen = append(chosen, all[i])
	}
	return chosen, nil
}

// definitions returns those of the composites and claims, of the function's input, and of the provider's kinds.
func definitions() ([]*extv1.CustomResourceDefinition, error) {
	var all []*extv1.CustomResourceDefinition
	for _, xrd := range xrds.All {
		// Editors show the descriptions, which only the YAML has.
		content, err := xrds.FS.ReadFile(strings.ToLower(xrd.Kinds[0]) + ".yaml")
		if err == nil {
			content, err = yaml.YAMLToJSON(content)
		}
		if err != nil {
			return nil, err
		}
		for _, kind := range xrd.Kinds {
			def, err := admission.Derive(content, kind)
			if err != nil {
				return nil, err
			}
			all = append(all, def.CRD)
		}
	}
	objects, err := xpkg.Read(xpkg.InputFiles, xpkg.CRDFiles)
	for _, o := range objects {
		crd := &extv1.CustomResourceDefinition{}
		if err := manifest.Decode(o, crd); err != nil {
			return nil, err
		}
		all = append(all, crd)
	}
	return all, err
}
