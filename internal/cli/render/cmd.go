package render

import (
	"context"
	"errors"
	"fmt"

	"github.com/coderplane/coderplane/internal/cli"
	"github.com/coderplane/coderplane/internal/cli/engine"
	"github.com/coderplane/coderplane/internal/cli/manifest"
)

const msgObservedForOne = "--observed describes one composite, but there are %d: render them one at a time"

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

// Run renders the files, and prints the objects.
func (c *Cmd) Run(ctx context.Context, env *cli.Env, eng engine.Engine) error {
	input, err := c.Read(env, c.Files...)
	if err != nil {
		return err
	}
	if err := input.CheckNotEmpty(); err != nil {
		return err
	}
	if err := input.CheckTerraform(); err != nil {
		return err
	}
	if err := c.readObserved(env, input); err != nil {
		return err
	}
	catalog, err := c.Catalog(env, input.Others)
	if err != nil {
		return err
	}

	renderer := Renderer{Engine: eng, Catalog: catalog, Converged: c.Converged, Env: env}
	outcomes, err := renderer.Render(ctx, input)
	if err != nil {
		return err
	}
	return c.print(env, outcomes)
}

// readObserved adds the objects of --observed to the input. They may be the export of a whole namespace, and so hold
// the composite itself, what it has composed, and what has nothing to do with it.
func (c *Cmd) readObserved(env *cli.Env, input *Input) error {
	if c.Observed == "" {
		return nil
	}
	if len(input.Subjects) > 1 {
		return fmt.Errorf(msgObservedForOne, len(input.Subjects))
	}
	subject := input.Subjects[0]
	observed, err := c.readStored(env, c.Observed, subject.Namespace())
	if err != nil {
		return err
	}

	for _, object := range observed {
		switch {
		case subject.hasComposite(object):
			subject.Previous = object
		case subject.hasComposed(object):
			subject.Observed = append(subject.Observed, object)
		default:
			input.Others = append(input.Others, object)
		}
	}
	// The status in the manifest counts now that the objects which it speaks of are there too.
	if len(observed) > 0 && subject.Previous == nil {
		subject.Previous = subject.withStatus
	}
	return nil
}

// print prints no object unless every subject has rendered, so that a pipe never carries half of them.
func (c *Cmd) print(env *cli.Env, outcomes []Outcome) error {
	var objects []*manifest.Object
	var refusals []error
	for _, outcome := range outcomes {
		if outcome.Err != nil {
			refusals = append(refusals, outcome.Subject.Refused(outcome.Err))
			continue
		}
		for _, warning := range outcome.Result.Warnings {
			env.Warn("%s: %s", manifest.FullName(outcome.Subject.Object), warning)
		}
		objects = append(objects, outcome.Result.Objects()...)
	}
	if len(refusals) > 0 {
		return errors.Join(refusals...)
	}
	return env.PrintObjects(c.Output, objects...)
}
