// Command packages builds, pushes, installs and removes coderplane's Crossplane packages.
// It runs at the root of the repository.
package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"os/signal"
	"time"

	"github.com/alecthomas/kong"

	"github.com/coderplane/coderplane/internal/tool/manifest"
)

// exampleRegistry stands in for REGISTRY in a build that is not pushed.
const exampleRegistry = "registry.example.com"

// An empty value counts as none, since make exports every variable.
type cli struct {
	Registry  string `env:"REGISTRY"       help:"Registry, with an optional path, that holds the packages."`
	Version   string `env:"VERSION"        help:"Version of the packages. By default it comes from Git."`
	Platforms string `env:"PLATFORMS"      help:"Platforms to build for, such as linux/amd64,linux/arm64. By default that of the host."`
	Output    string `env:"OUTPUT"         help:"Folder for the .xpkg files. By default _output/packages."`
	Timeout   string `env:"TIMEOUT"        help:"How long to wait for the cluster. By default 10m."`
	CLI       string `env:"CROSSPLANE_CLI" help:"Path of the Crossplane CLI."`

	Build     buildCmd     `cmd:"" help:"Build the .xpkg files, and print their paths."`
	Push      pushCmd      `cmd:"" help:"Build and push the packages."`
	Install   installCmd   `cmd:"" help:"Build, push and install the packages, and wait until they are healthy."`
	Manifests manifestsCmd `cmd:"" help:"Print the install as YAML."`
	Uninstall uninstallCmd `cmd:"" help:"Remove the install, once nothing uses it."`
}

func main() {
	log.SetFlags(0)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	c := &cli{}
	k := kong.Parse(c, kong.BindTo(ctx, (*context.Context)(nil)))
	err := k.Run(c)
	stop()
	if err != nil {
		log.Fatal("error: ", err)
	}
}

func (c *cli) release(ctx context.Context) (release, error) {
	if c.Registry == "" {
		return release{}, errors.New(msgNoRegistry)
	}
	if c.Version != "" {
		return newRelease(c.Registry, c.Version)
	}
	v, err := gitVersion(ctx, ".")
	if err != nil {
		return release{}, fmt.Errorf("cannot take a version from Git, so set VERSION, such as VERSION=v0.1.0: %w", err)
	}
	return newRelease(c.Registry, v)
}

func (c *cli) builder(ctx context.Context) (*builder, error) {
	r, err := c.release(ctx)
	if err != nil {
		return nil, err
	}
	platforms, err := parsePlatforms(c.Platforms)
	if err != nil {
		return nil, err
	}
	return &builder{
		release:   r,
		platforms: platforms,
		output:    cmp.Or(c.Output, "_output/packages"),
		cli:       cmp.Or(c.CLI, "crossplane"),
	}, nil
}

func (c *cli) cluster() (*cluster, error) {
	timeout, err := time.ParseDuration(cmp.Or(c.Timeout, "10m"))
	if err != nil || timeout <= 0 {
		return nil, fmt.Errorf("TIMEOUT %q is not a duration, such as 10m", c.Timeout)
	}
	return connect(os.DirFS("."), timeout)
}

type buildCmd struct{}

func (buildCmd) Run(ctx context.Context, c *cli) error {
	if c.Registry == "" {
		c.Registry = exampleRegistry
		log.Printf("REGISTRY is not set, so the configuration looks for its function and provider in %s.", exampleRegistry)
	}
	b, err := c.builder(ctx)
	if err != nil {
		return err
	}
	for _, p := range allPackages {
		files, err := b.build(ctx, p)
		if err != nil {
			return err
		}
		for _, f := range files {
			fmt.Println(f)
		}
	}
	return nil
}

type pushCmd struct{}

func (pushCmd) Run(ctx context.Context, c *cli) error {
	b, err := c.builder(ctx)
	if err != nil {
		return err
	}
	return b.publish(ctx)
}

type installCmd struct{}

func (installCmd) Run(ctx context.Context, c *cli) error {
	b, err := c.builder(ctx)
	if err != nil {
		return err
	}
	k, err := c.cluster()
	if err != nil {
		return err
	}
	warnings, err := k.preflight(ctx, b.release)
	if err != nil {
		return err
	}
	if err := b.publish(ctx); err != nil {
		return err
	}
	if err := k.install(ctx, b.release); err != nil {
		return err
	}
	log.Printf("coderplane %s is installed and healthy.", b.release.version)
	for _, w := range warnings {
		log.Print("warning: ", w)
	}
	return nil
}

type manifestsCmd struct{}

func (manifestsCmd) Run(ctx context.Context, c *cli) error {
	r, err := c.release(ctx)
	if err != nil {
		return err
	}
	objs, err := manifests(os.DirFS("."), r)
	if err != nil {
		return err
	}
	stream, err := manifest.Marshal(objs...)
	if err != nil {
		return err
	}
	_, err = os.Stdout.Write(stream)
	return err
}

type uninstallCmd struct{}

func (uninstallCmd) Run(ctx context.Context, c *cli) error {
	k, err := c.cluster()
	if err != nil {
		return err
	}
	return k.uninstall(ctx)
}
