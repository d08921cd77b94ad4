package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/tarball"

	"github.com/coderplane/coderplane/internal/cli/xpkg"
)

// mains are the Go packages of the programs, by the kind of their package.
var mains = map[string]string{xpkg.Function.Kind: "./fn", xpkg.Provider.Kind: "./provider"}

// build writes the files of a package, and prints their paths. It needs no Docker engine.
func build(ctx context.Context, pkg xpkg.Package, release xpkg.Release, platforms []v1.Platform, dir string) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	if !pkg.HasProgram() {
		return write(pkg, release, empty.Image, xpkg.File(dir, pkg, ""))
	}

	// A push takes every file that it finds, so those of earlier platforms must go.
	for _, file := range xpkg.Files(dir, pkg) {
		if err := os.Remove(file); err != nil {
			return err
		}
	}
	for _, platform := range platforms {
		program, err := compile(ctx, pkg, platform, dir)
		if err != nil {
			return err
		}
		runtime, err := runtimeImage(ctx, pkg, program, platform)
		if err != nil {
			return err
		}
		if err := write(pkg, release, runtime, xpkg.File(dir, pkg, platform.Architecture)); err != nil {
			return err
		}
	}
	return nil
}

// compile returns the program of a package as a static binary. Other flags of the build, such as -trimpath, are left to
// GOFLAGS.
func compile(ctx context.Context, pkg xpkg.Package, platform v1.Platform, dir string) ([]byte, error) {
	// The binary is kept between builds, so that Go links it again only when it changed.
	binary := filepath.Join(dir, "bin", platform.Architecture, strings.ToLower(pkg.Kind))
	cmd := exec.CommandContext(ctx, "go", "build", "-buildvcs=false", "-ldflags=-s -w", "-o", binary, mains[pkg.Kind])
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+platform.OS, "GOARCH="+platform.Architecture)
	cmd.Stderr = os.Stderr
	if err := cmd.Run(); err != nil {
		return nil, err
	}
	return os.ReadFile(binary)
}

// write adds a package's YAML to the image of its program, and saves the result as an .xpkg file.
func write(pkg xpkg.Package, release xpkg.Release, runtime v1.Image, file string) error {
	image, err := xpkg.Build(pkg, release, runtime)
	if err != nil {
		return err
	}
	if err := tarball.WriteToFile(file, name.MustParseReference("xpkg"), image); err != nil {
		return err
	}
	fmt.Println(file)
	return nil
}
