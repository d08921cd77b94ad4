// Command packages builds the .xpkg files from this checkout. It runs at the root of the repository.
//
// build.go compiles the function and the provider, and writes each package. image.go puts a program into an image, to
// which authorities.go adds the certificates that the provider trusts. version.go takes a version from Git.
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

// cli is the command line. An empty value counts as none, since make exports every variable.
type cli struct {
	Version string `env:"VERSION" help:"Version of the packages. By default it comes from Git."`

	Build buildCmd   `cmd:"" help:"Build the .xpkg files, and print their paths."`
	Print versionCmd `cmd:"" help:"Print the version." name:"version"`
}

func main() {
	log.SetFlags(0)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	root := &cli{}
	command := kong.Parse(root, kong.BindTo(ctx, (*context.Context)(nil)))
	err := command.Run(root)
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
	version, err := c.version(ctx)
	if err != nil {
		return err
	}
	fmt.Println(version)
	return nil
}

type buildCmd struct {
	Registry  string `env:"REGISTRY"  help:"Registry in which the Configuration looks for the other two. By default an example."`
	Platforms string `env:"PLATFORMS" help:"Platforms to build for, such as linux/amd64,linux/arm64. By default that of the host."`
	Output    string `env:"OUTPUT"    help:"Folder for the .xpkg files." required:""`
}

func (b *buildCmd) Run(ctx context.Context, root *cli) error {
	version, err := root.version(ctx)
	if err != nil {
		return err
	}
	release, err := xpkg.NewRelease(cmp.Or(b.Registry, "registry.example.com"), version)
	if err != nil {
		return err
	}
	platforms, err := parsePlatforms(b.Platforms)
	if err != nil {
		return err
	}
	for _, pkg := range xpkg.Packages {
		log.Printf("Building %s %s.", pkg.Repository, version)
		if err := build(ctx, pkg, release, platforms, b.Output); err != nil {
			return fmt.Errorf("cannot build %s: %w", pkg.Repository, err)
		}
	}
	return nil
}
