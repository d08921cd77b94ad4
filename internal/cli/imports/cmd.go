// Package imports prints the composites that equal a release of Coder's Helm charts. Go reserves the name import.
//
// It has only the flags, and fetches the input from a file or a cluster. The package helm does the work.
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

// Run prints the manifests, and a warning for each value that they lack.
func (c *Cmd) Run(ctx context.Context, env *cli.Env) error {
	namesExactlyOne := (c.File == "") != (c.Release == "")
	if !namesExactlyOne {
		return errors.New(msgUsage)
	}
	releases, err := c.read(ctx, env)
	if err != nil {
		return fmt.Errorf("cannot import %s: %w", c.inputName(), err)
	}
	result, err := helm.Import(ctx, releases, env.Namespace)
	if err != nil {
		return fmt.Errorf("cannot import %s: %w", c.inputName(), err)
	}
	for _, note := range result.Notes {
		env.Warn("%s", note)
	}
	for _, o := range result.Objects {
		env.WarnOfSecrets(o)
	}
	return env.PrintObjects(c.Output, result.Objects...)
}

// inputName names what is imported in an error.
func (c *Cmd) inputName() string {
	if c.Release != "" {
		return fmt.Sprintf("the release %q", c.Release)
	}
	return cli.FileName(c.File)
}

// read returns the releases in the input.
func (c *Cmd) read(ctx context.Context, env *cli.Env) ([]helm.Release, error) {
	if c.Release != "" {
		return c.readCluster(ctx, env)
	}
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
