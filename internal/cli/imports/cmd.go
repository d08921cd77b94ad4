// Package imports prints the composites that equal a release of Coder's Helm charts. Go reserves the name import.
//
// It has only the flags, and fetches the input from files or a cluster. The package helm does the work.
package imports

import (
	"context"
	"errors"
	"fmt"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/coderplane/coderplane/internal/cli"
	"github.com/coderplane/coderplane/internal/cli/helm"
	"github.com/coderplane/coderplane/internal/cli/helm/storage"
	"github.com/coderplane/coderplane/internal/cli/manifest"
	"github.com/coderplane/coderplane/internal/prose"
)

const (
	msgUsage   = "name either files or a --release, as in `coderplane import -n coder --release coder`"
	msgTooMuch = "it has more than %d files or %d MiB: name only the folders that Coder's release needs"
)

// These leave room for the whole repository of a few clusters.
const (
	maxFiles = 5000
	maxSize  = 32 << 20
)

// Cmd imports Helm values.
type Cmd struct {
	Files   []string   `arg:"" help:"Files or folders to import together, or - for standard input." name:"file" optional:"" predictor:"file"`
	Release string     `help:"Helm release to read from the cluster, in place of files." placeholder:"NAME"`
	Output  cli.Format `default:"yaml" enum:"yaml,json" help:"Format: ${enum}." short:"o"`
}

// Help returns the long help.
func (*Cmd) Help() string {
	return `Reads the values of the charts coder and coder-provisioner, or of a chart that depends on them.
The files hold the values themselves, a Flux HelmRelease, an Argo CD Application or a Deployment, with whatever
those refer to. A folder is read with the folders in it. Each value that has no equal gets a warning, which says
what to do about it. Nothing in the cluster is changed.

Examples:

  # A release, at the Coder version that it runs.
  coderplane import -n coder --release coder > coder.yaml

  # Values files, with no cluster. A later one outranks an earlier one.
  coderplane import -n dev values.yaml values-dev.yaml > coder.yaml

  # A HelmRelease with the ConfigMaps of its valuesFrom. Flux's variables stay as they are written.
  coderplane import apps/coder > coder.yaml

  # An Application, and the file that its valueFiles names.
  kubectl get -n argocd application/coder -o yaml | coderplane import - values.yaml > coder.yaml`
}

// Run prints the manifests, and a warning for each value that they lack.
func (c *Cmd) Run(ctx context.Context, env *cli.Env) error {
	namesExactlyOne := (len(c.Files) == 0) != (c.Release == "")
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
	var names []string
	for _, path := range c.Files {
		names = append(names, cli.FileName(path))
	}
	return prose.List(names)
}

// read returns the releases in the input.
func (c *Cmd) read(ctx context.Context, env *cli.Env) ([]helm.Release, error) {
	if c.Release != "" {
		return c.readCluster(ctx, env)
	}
	var files []helm.File
	size := 0
	for _, argument := range c.Files {
		paths, err := manifest.Files(argument, true)
		if err != nil {
			return nil, err
		}
		for _, path := range paths {
			file := helm.File{Path: cli.FileName(path)}
			if path != argument {
				file.Folder = argument
			}
			file.Content, err = env.ReadFile(path)
			if err != nil {
				return nil, err
			}
			files = append(files, file)
			size += len(file.Content)
			if len(files) > maxFiles || size > maxSize {
				return nil, fmt.Errorf(msgTooMuch, maxFiles, maxSize>>20)
			}
		}
	}
	return helm.Read(files...)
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

	// A release whose chart makes no Service may have one of the user's own, which ours would take over.
	var services []*manifest.Object
	service := manifest.New("v1", "Service", kube.Namespace, helm.ChartServer)
	// If it can't be read, a warning says that it is missing.
	if kube.Get(ctx, client.ObjectKeyFromObject(service), service) == nil {
		services = append(services, service)
	}
	return helm.ReadHistory(history, services)
}
