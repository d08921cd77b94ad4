// Package install has the subcommands that put coderplane into a cluster, and take it out: install, push,
// manifests and uninstall.
//
// cmd.go has their flags and help. An install checks the cluster (preflight.go), pushes the packages (push.go), and
// then applies them and waits (install.go). uninstall.go removes them, and cluster.go has the connection that all of
// these share. What the packages hold and how they are named is in the package xpkg.
package install

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/coderplane/coderplane/internal/cli"
	"github.com/coderplane/coderplane/internal/cli/xpkg"
)

// ReleaseFlags name the packages in a registry.
type ReleaseFlags struct {
	Registry string `help:"A registry of your own, with an optional path. By default it is the one where this release is published." placeholder:"HOST/PATH"`
	Version  string `help:"Version of the packages, if you built them yourself. By default it is that of this command." placeholder:"VERSION"`
}

func (f ReleaseFlags) release() (xpkg.Release, error) {
	registry := cmp.Or(f.Registry, cli.Registry())
	if registry == "" {
		return xpkg.Release{}, errors.New(msgNoRegistry)
	}
	return xpkg.NewRelease(registry, cmp.Or(f.Version, cli.Version()))
}

// PushCmd pushes the packages.
type PushCmd struct {
	ReleaseFlags `embed:""`

	Packages string `help:"Folder with the .xpkg files. By default it is the folder packages beside this command." placeholder:"FOLDER" predictor:"file"`
}

// Help returns the long help.
func (*PushCmd) Help() string {
	return `Pushes the function and the provider of this release, and a Configuration that it builds for your registry.
Credentials come from Docker's configuration file, as "docker login" writes it. It prints each package with its digest.

Examples:

  # Push, and let a GitOps tool install.
  coderplane push --registry registry.example.com/platform
  coderplane manifests --registry registry.example.com/platform > coderplane.yaml`
}

// Run pushes the packages to the registry.
func (c *PushCmd) Run(ctx context.Context, env *cli.Env) error {
	if c.Registry == "" {
		return errors.New(msgPushWhere)
	}
	release, err := c.release()
	if err != nil {
		return err
	}
	pushed, err := c.push(ctx, env, release)
	for _, reference := range pushed {
		fmt.Fprintln(env.Out, reference)
	}
	return err
}

// Cmd installs or upgrades.
type Cmd struct {
	Push    PushCmd       `embed:""`
	Timeout time.Duration `default:"10m" help:"How long to wait for the cluster."`
}

// Help returns the long help.
func (*Cmd) Help() string {
	return `Checks the cluster for Crossplane, CloudNativePG and a default storage class. Then it applies what
"manifests" prints, and waits until the kinds can be used. An upgrade is the same command from a later release.

A published release installs from the registry that it was published to. With --registry, the packages are first pushed
to yours as "push" does, and the cluster pulls them from there.

Examples:

  coderplane install
  coderplane install --registry registry.example.com/platform --context staging`
}

// Run checks the cluster before it pushes, so that a refusal leaves the registry as it was too.
func (c *Cmd) Run(ctx context.Context, env *cli.Env) error {
	if c.Push.Packages != "" && c.Push.Registry == "" {
		return errors.New(msgPushWhere)
	}
	release, err := c.Push.release()
	if err != nil {
		return err
	}
	target, err := connect(env, c.Timeout)
	if err != nil {
		return err
	}
	warnings, err := target.preflight(ctx, release)
	for _, warning := range warnings {
		env.Warn("%s", warning)
	}
	if err != nil {
		return err
	}
	if c.Push.Registry != "" {
		if _, err := c.Push.push(ctx, env, release); err != nil {
			return err
		}
	}
	if err := target.install(ctx, release); err != nil {
		return err
	}
	env.Progress("coderplane %s is installed and healthy.", release.Version)
	return nil
}

// ManifestsCmd prints the install.
type ManifestsCmd struct {
	ReleaseFlags `embed:""`

	CrossplaneNamespace string     `default:"crossplane-system" help:"Namespace in which Crossplane runs. Default: ${default}." placeholder:"NAME"`
	Output              cli.Format `default:"yaml" enum:"yaml,json" help:"Format: ${enum}." short:"o"`
}

// Help returns the long help.
func (*ManifestsCmd) Help() string {
	return `Prints the RBAC and the three packages, each marked for Argo CD, Flux and Helm never to prune it.
It needs no cluster, and so checks none.

Examples:

  coderplane manifests > coderplane.yaml
  coderplane manifests --registry registry.example.com/platform > coderplane.yaml`
}

// Run prints the objects that an install would apply.
func (c *ManifestsCmd) Run(env *cli.Env) error {
	release, err := c.release()
	if err != nil {
		return err
	}
	if len(validation.IsDNS1123Label(c.CrossplaneNamespace)) > 0 {
		return fmt.Errorf("--crossplane-namespace %q is not the name of a namespace", c.CrossplaneNamespace)
	}
	objects, err := xpkg.Manifests(release, c.CrossplaneNamespace)
	if err != nil {
		return err
	}
	return env.PrintObjects(c.Output, objects...)
}

// UninstallCmd removes the install.
type UninstallCmd struct {
	Timeout time.Duration `default:"10m" help:"How long to wait for the cluster."`
}

// Help returns the long help.
func (*UninstallCmd) Help() string {
	return `Removing a kind deletes all its instances, so this refuses, and lists them, while any exists. Crossplane,
CloudNativePG and retained databases stay.

Examples:

  coderplane uninstall --context staging`
}

// Run removes coderplane from the cluster.
func (c *UninstallCmd) Run(ctx context.Context, env *cli.Env) error {
	target, err := connect(env, c.Timeout)
	if err != nil {
		return err
	}
	return target.uninstall(ctx)
}
