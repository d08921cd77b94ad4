// Package install has the subcommands that put coderplane into a cluster, and take it out.
package install

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	v1 "github.com/google/go-containerregistry/pkg/v1"

	"github.com/coderplane/coderplane/internal/cli"
	"github.com/coderplane/coderplane/internal/cli/xpkg"
)

// ReleaseFlags name the packages in a registry.
type ReleaseFlags struct {
	Registry string `help:"Registry, with an optional path, that you can push to and the cluster can pull from." placeholder:"HOST/PATH"`
	Version  string `help:"Version of the packages, if you built them yourself. By default it is that of this command." placeholder:"VERSION"`
}

func (f ReleaseFlags) release() (xpkg.Release, error) {
	if f.Registry == "" {
		return xpkg.Release{}, errors.New(msgNoRegistry)
	}
	return xpkg.NewRelease(f.Registry, cmp.Or(f.Version, cli.Version()))
}

// PushCmd pushes the packages.
type PushCmd struct {
	ReleaseFlags `embed:""`

	Packages string `help:"Folder with the .xpkg files. By default it is the folder packages beside this command." placeholder:"FOLDER" predictor:"file"`
}

// Help returns the long help.
func (*PushCmd) Help() string {
	return `Pushes the function and the provider of this release, and a Configuration that it builds for your registry.
Credentials come from Docker's configuration file, as "docker login" writes it.

Examples:

  # Push, and let a GitOps tool install.
  coderplane push --registry registry.example.com/platform
  coderplane manifests --registry registry.example.com/platform > coderplane.yaml`
}

// Run pushes.
func (c *PushCmd) Run(ctx context.Context, env *cli.Env) error {
	r, err := c.release()
	if err != nil {
		return err
	}
	return c.push(ctx, env, r)
}

// push reads all packages before it pushes any.
func (c *PushCmd) push(ctx context.Context, env *cli.Env, r xpkg.Release) error {
	dir, err := c.folder()
	if err != nil {
		return err
	}
	images := make([][]v1.Image, len(xpkg.Packages))
	for i, p := range xpkg.Packages {
		if images[i], err = xpkg.Load(dir, p, r); err != nil {
			return err
		}
	}
	for i, p := range xpkg.Packages {
		env.Progress("Pushing %s.", r.Reference(p))
		if err := xpkg.Push(ctx, p, r, images[i]); err != nil {
			return err
		}
	}
	return nil
}

func (c *PushCmd) folder() (string, error) {
	if c.Packages != "" {
		return c.Packages, nil
	}
	self, err := os.Executable()
	if err == nil {
		self, err = filepath.EvalSymlinks(self)
	}
	if err != nil {
		return "", fmt.Errorf("cannot find the folder of this command: pass --packages: %w", err)
	}
	return filepath.Join(filepath.Dir(self), "packages"), nil
}

// Cmd installs or upgrades.
type Cmd struct {
	Push    PushCmd       `embed:""`
	Timeout time.Duration `default:"10m" help:"How long to wait for the cluster."`
}

// Help returns the long help.
func (*Cmd) Help() string {
	return `Checks the cluster for Crossplane, CloudNativePG and a default storage class. Then it pushes the packages as
"push" does, applies what "manifests" prints, and waits until the kinds can be used. An upgrade is the same command
from a later release.

Examples:

  coderplane install --registry registry.example.com/platform
  coderplane install --registry registry.example.com/platform --context staging`
}

// Run installs.
func (c *Cmd) Run(ctx context.Context, env *cli.Env) error {
	r, err := c.Push.release()
	if err != nil {
		return err
	}
	k, err := connect(env, c.Timeout)
	if err != nil {
		return err
	}
	warnings, err := k.preflight(ctx, r)
	for _, w := range warnings {
		env.Warn("%s", w)
	}
	if err != nil {
		return err
	}
	if err := c.Push.push(ctx, env, r); err != nil {
		return err
	}
	if err := k.install(ctx, r); err != nil {
		return err
	}
	env.Progress("coderplane %s is installed and healthy.", r.Version)
	return nil
}

// ManifestsCmd prints the install.
type ManifestsCmd struct {
	ReleaseFlags `embed:""`

	Output cli.Format `default:"yaml" enum:"yaml,json" help:"Format: ${enum}." short:"o"`
}

// Help returns the long help.
func (*ManifestsCmd) Help() string {
	return `Prints the RBAC and the three packages, each marked for Argo CD, Flux and Helm never to prune it.
It needs no cluster, and so checks none.

Examples:

  coderplane manifests --registry registry.example.com/platform > coderplane.yaml`
}

// Run prints.
func (c *ManifestsCmd) Run(env *cli.Env) error {
	r, err := c.release()
	if err != nil {
		return err
	}
	objects, err := xpkg.Manifests(r)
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

// Run uninstalls.
func (c *UninstallCmd) Run(ctx context.Context, env *cli.Env) error {
	k, err := connect(env, c.Timeout)
	if err != nil {
		return err
	}
	return k.uninstall(ctx)
}
