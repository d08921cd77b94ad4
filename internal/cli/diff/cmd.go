package diff

import (
	"context"
	"fmt"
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

	SkipAdmission bool `help:"Only read the cluster, and don't ask it what it would refuse."`

	render.Flags `embed:""`
}

// Help returns the long help.
func (*Cmd) Help() string {
	return `Compares two sets of manifests, or one with the cluster, which it never changes. It prints the consequences,
and then the fields that change. It takes every new pod to start. Values of Secrets never show, nor does a value whose
name suggests a secret. The provider's own kinds, such as a User, are not compared, and a warning names them.

Against the cluster, it sends the manifest, each object that changes and each new pod as a server-side dry run, so that
the API server, admission policies, webhooks and quotas have their say. A warning names what you lack the rights to try.

There, each manifest gets the revision of its Composition that Crossplane would select. A Composition among the
manifests counts as the newest, and one that --composition names has no other revisions.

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

	edits, err := editsOf(ctx, env, pairs)
	if err != nil {
		return err
	}
	if c.Output == cli.Text {
		printText(env, edits)
		if len(edits) > 1 {
			env.Progress("%s", summary(pairs, len(edits)))
		}
	} else if err := env.Print(c.Output, edits); err != nil {
		return err
	}

	switch {
	case slices.ContainsFunc(pairs, pair.refused):
		return exitRefused
	case len(edits) > 0:
		return exitChanged
	}
	return nil
}

// summary names what a reviewer must not miss among the edits of a fleet.
func summary(pairs []pair, listed int) string {
	var refused, deleted []string
	for _, p := range pairs {
		switch {
		case p.refused():
			refused = append(refused, manifest.FullName(p.after.manifest))
		case !p.after.exists():
			deleted = append(deleted, manifest.FullName(p.before.manifest))
		}
	}
	text := fmt.Sprintf(msgListed, listed, len(pairs))
	if len(refused) > 0 {
		text += fmt.Sprintf(msgSomeRefused, prose.List(refused))
	}
	if len(deleted) > 0 {
		text += fmt.Sprintf(msgSomeDeleted, prose.List(deleted))
	}
	return text
}

// editsOf returns the edits that change something. It is never nil, so that as JSON no edits are an empty list.
func editsOf(ctx context.Context, env *cli.Env, pairs []pair) ([]Edit, error) {
	meter := env.StartMeter("Comparing", len(pairs))
	defer meter.Stop()

	edits := make([]Edit, len(pairs))
	err := cli.OnAllCores(ctx, len(pairs), func(i int) {
		edits[i] = editOf(pairs[i])
		meter.Step()
	})
	return slices.DeleteFunc(edits, func(e Edit) bool { return e.changesNothing() }), err
}

// warnOfManaged names the provider's resources that aren't the same on both sides, so that silence means no change.
func warnOfManaged(env *cli.Env, old, edited []*manifest.Object) {
	before, after := manifest.NewIndex(old...), manifest.NewIndex(edited...)
	var changed []string
	for _, obj := range slices.Concat(old, edited) {
		isManaged := obj.GroupVersionKind().Group == provider.GroupName
		if isManaged && !reflect.DeepEqual(before.Find(obj), after.Find(obj)) {
			changed = append(changed, manifest.FullName(obj))
		}
	}
	if len(changed) == 0 {
		return
	}
	slices.Sort(changed)
	env.Warn(msgNotCompared, prose.List(slices.Compact(changed)))
}
