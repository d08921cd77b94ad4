package main

import (
	"context"
	"fmt"
	"io/fs"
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
func build(ctx context.Context, p xpkg.Package, r xpkg.Release, platforms []v1.Platform, dir string) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	if !p.HasProgram() {
		return write(p, r, empty.Image, xpkg.File(dir, p, ""))
	}

	// A push takes every file that it finds, so those of earlier platforms must go.
	earlier, _ := fs.Glob(os.DirFS(dir), xpkg.File("", p, "*"))
	for _, file := range earlier {
		if err := os.Remove(filepath.Join(dir, file)); err != nil {
			return err
		}
	}
	for _, platform := range platforms {
		program, err := compile(ctx, p, platform, dir)
		if err != nil {
			return err
		}
		runtime, err := runtimeImage(ctx, p, program, platform)
		if err != nil {
			return err
		}
		if err := write(p, r, runtime, xpkg.File(dir, p, platform.Architecture)); err != nil {
			return err
		}
	}
	return nil
}

func compile(ctx context.Context, p xpkg.Package, platform v1.Platform, dir string) ([]byte, error) {
	// Kept between builds, so that Go links it again only when it changed.
	binary := filepath.Join(dir, "bin", platform.Architecture, strings.ToLower(p.Kind))
	cmd := exec.CommandContext(ctx, "go", "build", "-buildvcs=false", "-ldflags=-s -w", "-o", binary, mains[p.Kind])
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+platform.OS, "GOARCH="+platform.Architecture)
	cmd.Stderr = os.Stderr
	if err := cmd.Run(); err != nil {
		return nil, err
	}
	return os.ReadFile(binary)
}

func write(p xpkg.Package, r xpkg.Release, runtime v1.Image, file string) error {
	image, err := xpkg.Build(p, r, runtime)
	if err != nil {
		return err
	}
	if err := tarball.WriteToFile(file, name.MustParseReference("xpkg"), image); err != nil {
		return err
	}
	fmt.Println(file)
	return nil
}
