// Package diff says what an edit will do: it plays the edit through, and compares where that comes to rest.
package diff

import (
	"context"
	"reflect"
	"slices"

	provider "github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/cli"
	"github.com/coderplane/coderplane/internal/cli/manifest"
	"github.com/coderplane/coderplane/internal/cli/render"
	"github.com/coderplane/coderplane/internal/prose"
)

// Cmd compares manifests with others, or with a cluster.
type Cmd struct {
	First  string     `arg:"" help:"File or folder of manifests, or - for standard input. If another follows, this is the old one." name:"file" predictor:"file"`
	Second string     `arg:"" help:"The new manifests." name:"new" optional:"" predictor:"file"`
	Output cli.Format `default:"text" enum:"text,yaml,json" help:"Format: ${enum}." short:"o"`

	render.Flags `embed:""`
}

// Help returns the long help.
func (*Cmd) Help() string {
	return `Compares two sets of manifests, or one with the cluster, which it only reads. It prints the consequences, and
then the fields that change. It takes every new pod to start. Values of Secrets never show, and nor does a value whose
name suggests a secret. The provider's own kinds, such as a User, are not compared, and a warning names them.

Against the cluster, each manifest gets the revision of its Composition that Crossplane would select. A Composition
among the manifests counts as the newest, and one that --composition names has no other revisions.

It exits with 0 if nothing changes, 1 if something does, and 2 if the edit is refused or on any error.

Examples:

  # Against the cluster.
  coderplane diff coder.yaml

  # In a pull request, with no cluster.
  git show main:coder.yaml | coderplane diff - coder.yaml`
}

// Exit codes, as those of kubectl diff.
const (
	exitChanged cli.ExitCode = 1
	exitRefused cli.ExitCode = 2
)

// A state is a composite or a claim at rest.
type state struct {
	manifest *manifest.Object
	// refusal is why the manifest is refused. The rest is empty then.
	refusal   error
	composite *manifest.Object
	// objects are as the cluster holds them. desired are the same as the function wrote them, which tells our fields
	// from those of the API server and of controllers.
	objects, desired []*manifest.Object
	// missing are the Secrets and ConfigMaps that it came to rest with only by a placeholder.
	missing []*manifest.Object
}

// A pair is one composite or claim before and after. A side on which it doesn't exist is nil.
type pair struct {
	before, after *state
	// unowned are objects that exist, and that the edit may take over.
	unowned []*manifest.Object
	// imagined is true if the cluster is made up.
	imagined bool
}

// Run compares.
func (c *Cmd) Run(ctx context.Context, env *cli.Env) error {
	compare := c.withCluster
	if c.Second != "" {
		compare = c.withFiles
	}
	pairs, err := compare(ctx, env)
	if err != nil {
		return err
	}

	edits := []Edit{}
	for _, p := range pairs {
		if e := p.edit(); len(e.Consequences)+len(e.Objects) > 0 {
			edits = append(edits, e)
		}
	}
	if c.Output == cli.Text {
		printText(env, edits)
	} else if err := env.Print(c.Output, edits); err != nil {
		return err
	}

	switch {
	case slices.ContainsFunc(pairs, func(p pair) bool { return p.after != nil && p.after.refusal != nil }):
		return exitRefused
	case len(edits) > 0:
		return exitChanged
	}
	return nil
}

// warnOfManaged names the provider's resources that aren't the same on both sides, so that silence means no change.
func warnOfManaged(env *cli.Env, old, edited []*manifest.Object) {
	var differ []string
	for _, o := range slices.Concat(old, edited) {
		same := reflect.DeepEqual(manifest.Find(old, o), manifest.Find(edited, o))
		if o.GroupVersionKind().Group == provider.GroupName && !same {
			differ = append(differ, manifest.Name(o))
		}
	}
	if slices.Sort(differ); len(differ) > 0 {
		env.Warn("Only composites and claims are compared, so use kubectl diff for %s.", prose.List(slices.Compact(differ)))
	}
}

func stateOf(o render.Outcome) *state {
	if o.Err != nil {
		return &state{manifest: o.Subject.Object, refusal: o.Err}
	}
	return &state{
		manifest: o.Subject.Object, composite: o.Result.Composite,
		objects: lasting(o.Composed), desired: lasting(o.Composed), missing: o.StandIns,
	}
}

// lasting leaves out what verifies a backup, which is no work of an edit.
func lasting(objects []*manifest.Object) []*manifest.Object {
	return slices.DeleteFunc(slices.Clone(objects), cli.Scratch)
}
