// Package schema writes JSON Schemas of coderplane's kinds, for editors and kubeconform.
//
// definitions.go gathers a CRD for each kind, convert.go turns CRDs into JSON Schema, and cmd.go prints that.
package schema

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/coderplane/coderplane/internal/cli"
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

// Run prints one schema for all chosen kinds, or writes a file for each and prints its path.
func (c *Cmd) Run(env *cli.Env) error {
	crds, err := definitions(c.Kinds)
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

func write(file string, schema extv1.JSONSchemaProps) error {
	content, err := json.MarshalIndent(schema, "", "  ")
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(file), 0o755); err != nil {
		return err
	}
	return os.WriteFile(file, append(content, '\n'), 0o644)
}
