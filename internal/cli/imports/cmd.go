// Package imports prints the composites that equal the values of Coder's Helm chart. Go reserves the name import.
package imports

import (
	"context"
	"fmt"

	"github.com/coderplane/coderplane/internal/cli"
	"github.com/coderplane/coderplane/internal/cli/helm"
)

// Cmd imports Helm values.
type Cmd struct {
	File   string     `arg:"" help:"File of Helm values or of a Flux HelmRelease, or - for standard input." predictor:"file"`
	Output cli.Format `default:"yaml" enum:"yaml,json" help:"Format: ${enum}." short:"o"`
}

// Help returns the long help.
func (*Cmd) Help() string {
	return `Each value that has no equal gets a warning, which says what to do about it.

Examples:

  coderplane import -n coder values.yaml > coder.yaml`
}

// Run imports.
func (c *Cmd) Run(ctx context.Context, env *cli.Env) error {
	content, err := env.ReadFile(c.File)
	if err != nil {
		return err
	}
	res, err := helm.Import(ctx, content, env.Namespace)
	if err != nil {
		return fmt.Errorf("cannot import %s: %w", cli.FileName(c.File), err)
	}
	for _, n := range res.Notes {
		env.Warn("%s: %s.", n.Path, n.Text)
	}
	return env.PrintObjects(c.Output, res.Objects...)
}
