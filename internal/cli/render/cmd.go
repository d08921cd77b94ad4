// Package render prints what Crossplane composes from manifests, with no cluster.
package render

import (
	"context"
	"errors"
	"fmt"

	"github.com/coderplane/coderplane/internal/cli"
	"github.com/coderplane/coderplane/internal/cli/engine"
	"github.com/coderplane/coderplane/internal/cli/manifest"
)

// Cmd renders manifests.
type Cmd struct {
	Files     []string   `arg:"" help:"Files or folders of manifests, or - for standard input." name:"file" predictor:"file"`
	Converged bool       `help:"Print what will finally exist, in place of the first pass."`
	Observed  string     `help:"Objects that the composite has composed, as a cluster returns them." placeholder:"PATH" predictor:"file"`
	Output    cli.Format `default:"yaml" enum:"yaml,json" help:"Format: ${enum}." short:"o"`

	Flags `embed:""`
}

// Help returns the long help.
func (*Cmd) Help() string {
	return `Checks each composite or claim as the API server would, and prints it with its status, followed by what it
composes. Other objects in the files are not printed, and stand for what the cluster holds. A failure prints no object
at all.

Examples:

  # The first pass: the Deployment is paused, since its database isn't up.
  coderplane render coder.yaml

  # The end state, under a platform team's defaults and policy.
  coderplane render --converged --composition catalog/ --required policy.yaml coder.yaml

  # All that a GitOps folder holds.
  kustomize build clusters/prod | coderplane render --substitute DOMAIN=example.com -`
}

// Run renders.
func (c *Cmd) Run(ctx context.Context, env *cli.Env, e engine.Engine) error {
	in, err := c.Read(env, c.Files...)
	if err == nil {
		err = in.CheckNotEmpty()
	}
	if err != nil {
		return err
	}
	if err := c.readObserved(env, in); err != nil {
		return err
	}
	catalog, err := c.Catalog(env, in.Others)
	if err != nil {
		return err
	}

	var objects []*manifest.Object
	var errs []error
	for _, o := range (Renderer{Engine: e, Catalog: catalog, Converged: c.Converged}).Render(ctx, in) {
		if o.Err != nil {
			errs = append(errs, o.Subject.Refused(o.Err))
			continue
		}
		for _, warning := range o.Result.Warnings {
			env.Warn("%s: %s", manifest.Name(o.Subject.Object), warning)
		}
		objects = append(objects, o.Result.Objects()...)
	}
	// Nothing is printed unless all rendered, so that a pipe never carries half of the objects.
	if err := errors.Join(errs...); err != nil {
		return err
	}
	return env.PrintObjects(c.Output, objects...)
}

func (c *Cmd) readObserved(env *cli.Env, in *Input) error {
	if c.Observed != "" && len(in.Subjects) > 1 {
		return fmt.Errorf(msgObservedForOne, len(in.Subjects))
	}
	s := in.Subjects[0]
	observed, err := c.readStored(env, c.Observed, s.Namespace())
	for _, o := range observed {
		switch {
		case s.is(o):
			s.Previous = o
		case s.composed(o):
			s.Observed = append(s.Observed, o)
		default:
			in.Others = append(in.Others, o)
		}
	}
	if len(observed) > 0 && s.Previous == nil {
		s.Previous = s.saved
	}
	return err
}
