// Command packages builds the .xpkg files from this checkout. It runs at the root of the repository.
package main

import (
	"cmp"
	"context"
	"fmt"
	"log"
	"os"
	"os/signal"

	"github.com/alecthomas/kong"

	"github.com/coderplane/coderplane/internal/cli/xpkg"
)

// An empty value counts as none, since make exports every variable.
type cli struct {
	Version string `env:"VERSION" help:"Version of the packages. By default it comes from Git."`

	Build buildCmd   `cmd:"" help:"Build the .xpkg files, and print their paths."`
	Print versionCmd `cmd:"" help:"Print the version." name:"version"`
}

func main() {
	log.SetFlags(0)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	c := &cli{}
	err := kong.Parse(c, kong.BindTo(ctx, (*context.Context)(nil))).Run(c)
	stop()
	if err != nil {
		log.Fatal("error: ", err)
	}
}

func (c *cli) version(ctx context.Context) (string, error) {
	if c.Version != "" {
		return c.Version, nil
	}
	v, err := gitVersion(ctx, ".")
	if err != nil {
		return "", fmt.Errorf("cannot take a version from Git, so set VERSION, such as VERSION=v0.1.0: %w", err)
	}
	return v, nil
}

type versionCmd struct{}

func (versionCmd) Run(ctx context.Context, c *cli) error {
	v, err := c.version(ctx)
	if err == nil {
		fmt.Println(v)
	}
	return err
}

type buildCmd struct {
	Registry  string `env:"REGISTRY"  help:"Registry in which the Configuration looks for the other two. By default an example."`
	Platforms string `env:"PLATFORMS" help:"Platforms to build for, such as linux/amd64,linux/arm64. By default that of the host."`
	Output    string `env:"OUTPUT"    help:"Folder for the .xpkg files." required:""`
}

func (b *buildCmd) Run(ctx context.Context, c *cli) error {
	version, err := c.version(ctx)
	if err != nil {
		return err
	}
	r, err := xpkg.NewRelease(cmp.Or(b.Registry, "registry.example.com"), version)
	if err != nil {
		return err
	}
	platforms, err := parsePlatforms(b.Platforms)
	if err != nil {
		return err
	}
	for _, p := range xpkg.Packages {
		log.Printf("Building %s %s.", p.Repository, version)
		if err := build(ctx, p, r, platforms, b.Output); err != nil {
			return fmt.Errorf("cannot build %s: %w", p.Repository, err)
		}
	}
	return nil
}
