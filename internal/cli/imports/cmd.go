// Package imports prints the composites that equal a release of Coder's Helm charts. Go reserves the name import.
package imports

import (
	"context"
	"errors"
	"fmt"

	"github.com/coderplane/coderplane/internal/cli"
	"github.com/coderplane/coderplane/internal/cli/helm"
	"github.com/coderplane/coderplane/internal/cli/helm/storage"
)

const msgUsage = "name either a file or a --release, as in `coderplane import -n coder --release coder`"

// Cmd imports Helm values.
type Cmd struct {
	File    string     `arg:"" help:"File to import, or - for standard input." optional:"" predictor:"file"`
	Release string     `help:"Helm release to read from the cluster, in place of a file." placeholder:"NAME"`
	Output  cli.Format `default:"yaml" enum:"yaml,json" help:"Format: ${enum}." short:"o"`
}

// Help returns the long help.
func (*Cmd) Help() string {
	return `Reads the values of the charts coder and coder-provisioner, or of a chart that depends on them.
A file holds the values themselves, a Flux HelmRelease or an Argo CD Application. Each value that has no equal
gets a warning, which says what to do about it. Nothing in the cluster is changed.

Examples:

  # A release, at the Coder version that it runs.
  coderplane import -n coder --release coder > coder.yaml

  # A values file, with no cluster. The namespace is coder unless you name another.
  coderplane import -n dev values.yaml > coder.yaml

  # A HelmRelease with the ConfigMaps of its valuesFrom. Flux's variables stay as they are written.
  kustomize build apps/coder | coderplane import - > coder.yaml

  # An Application.
  kubectl get -n argocd application/coder -o yaml | coderplane import - > coder.yaml`
}

// Run imports.
func (c *Cmd) Run(ctx context.Context, env *cli.Env) error {
	if (c.File == "") == (c.Release == "") {
		return errors.New(msgUsage)
	}
	name, read := cli.FileName(c.File), c.readFile
	if c.Release != "" {
		name, read = fmt.Sprintf("the release %q", c.Release), c.readCluster
	}
	releases, err := read(ctx, env)
	if err != nil {
		return fmt.Errorf("cannot import %s: %w", name, err)
	}
	res, err := helm.Import(ctx, releases, env.Namespace)
	if err != nil {
		return fmt.Errorf("cannot import %s: %w", name, err)
	}
	for _, n := range res.Notes {
		env.Warn("%s", n)
	}
	for _, o := range res.Objects {
		env.WarnOfSecrets(o)
	}
	return env.PrintObjects(c.Output, res.Objects...)
}

func (c *Cmd) readFile(_ context.Context, env *cli.Env) ([]helm.Release, error) {
	content, err := env.ReadFile(c.File)
	if err != nil {
		return nil, err
	}
	return helm.Read(content)
}

func (c *Cmd) readCluster(ctx context.Context, env *cli.Env) ([]helm.Release, error) {
	kube, err := env.Connect()
	if err != nil {
		return nil, err
	}
	history, err := storage.History(ctx, kube, kube.Namespace, c.Release)
	if err != nil {
		return nil, err
	}
	return helm.ReadHistory(history)
}
