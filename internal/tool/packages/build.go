package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/tarball"

	"github.com/coderplane/coderplane/internal/tool/manifest"
)

// A builder makes .xpkg files with Go and the Crossplane CLI, and no Docker engine.
type builder struct {
	release   release
	platforms []v1.Platform
	output    string
	cli       string
}

// publish builds all packages before it pushes any.
func (b *builder) publish(ctx context.Context) error {
	files := make([][]string, len(allPackages))
	for i, p := range allPackages {
		var err error
		if files[i], err = b.build(ctx, p); err != nil {
			return err
		}
	}
	for i, p := range allPackages {
		ref := b.release.reference(p)
		log.Printf("Pushing %s.", ref)
		push := exec.CommandContext(ctx, b.cli, "xpkg", "push", ref)
		// The CLI splits its list of files at commas, which the folder's path may have.
		push.Dir = b.output
		for _, f := range files[i] {
			push.Args = append(push.Args, "--package-files", filepath.Base(f))
		}
		if err := run(push); err != nil {
			return fmt.Errorf("cannot push %s (credentials come from `docker login`): %w", ref, err)
		}
	}
	return nil
}

// build returns the files of a package: one for each platform, if it has a program.
func (b *builder) build(ctx context.Context, p pkg) ([]string, error) {
	log.Printf("Building %s %s.", p.repository, b.release.version)
	work, err := os.MkdirTemp("", "coderplane-package")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(work)

	root := filepath.Join(work, "package")
	if err := b.stage(p, root); err != nil {
		return nil, fmt.Errorf("cannot gather the contents of %s: %w", p.repository, err)
	}
	if p.main == "" {
		file := filepath.Join(b.output, p.repository+".xpkg")
		return []string{file}, b.pack(ctx, root, file)
	}

	var files []string
	for _, platform := range b.platforms {
		image := filepath.Join(work, "runtime.tar")
		if err := b.writeRuntime(ctx, p, platform, image); err != nil {
			return nil, fmt.Errorf("cannot build %s for %s: %w", p.repository, platform, err)
		}
		file := filepath.Join(b.output, p.repository+"-"+platform.Architecture+".xpkg")
		if err := b.pack(ctx, root, file, "--embed-runtime-image-tarball", image); err != nil {
			return nil, err
		}
		files = append(files, file)
	}
	return files, nil
}

func (b *builder) stage(p pkg, root string) error {
	objs, err := contents(os.DirFS("."), p, b.release)
	if err != nil {
		return err
	}
	stream, err := manifest.Marshal(objs...)
	if err != nil {
		return err
	}
	if err := os.Mkdir(root, 0o755); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(root, "crossplane.yaml"), stream, 0o644)
}

func (b *builder) writeRuntime(ctx context.Context, p pkg, platform v1.Platform, file string) error {
	// Kept between builds, so that Go links it again only when it changed.
	binary := filepath.Join(b.output, "bin", platform.Architecture, strings.ToLower(p.kind))
	compile := exec.CommandContext(ctx, "go", "build", "-buildvcs=false", "-ldflags=-s -w", "-o", binary, p.main)
	compile.Env = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+platform.OS, "GOARCH="+platform.Architecture)
	if err := run(compile); err != nil {
		return err
	}
	program, err := os.ReadFile(binary)
	if err != nil {
		return err
	}
	image, err := runtimeImage(ctx, p, program, platform, b.release.version)
	if err != nil {
		return err
	}
	return tarball.WriteToFile(file, name.MustParseReference("runtime"), image)
}

func (b *builder) pack(ctx context.Context, root, file string, flags ...string) error {
	if err := os.MkdirAll(b.output, 0o755); err != nil {
		return err
	}
	// There is no such folder of examples. Left unnamed, it would be the repository's, in every package.
	args := []string{
		"xpkg", "build", "--package-root", root, "--examples-root", filepath.Join(root, "examples"), "--package-file", file,
	}
	if err := run(exec.CommandContext(ctx, b.cli, append(args, flags...)...)); err != nil {
		return fmt.Errorf("cannot build %s: %w", file, err)
	}
	return nil
}

// run keeps standard output free for results.
func run(cmd *exec.Cmd) error {
	cmd.Stdout, cmd.Stderr = os.Stderr, os.Stderr
	return cmd.Run()
}
