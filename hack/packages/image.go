package main

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"

	"github.com/coderplane/coderplane/internal/cli/xpkg"
)

const (
	imageUser        = "65532:65532"
	imageAuthorities = "etc/ssl/certs/ca-certificates.crt"
)

// parsePlatforms reads a list with commas or spaces. An empty one stands for Linux on the host's architecture.
func parsePlatforms(list string) ([]v1.Platform, error) {
	var platforms []v1.Platform
	for _, entry := range strings.Fields(strings.ReplaceAll(list, ",", " ")) {
		arch, ok := strings.CutPrefix(entry, "linux/")
		if !ok || arch == "" || strings.Contains(arch, "/") {
			return nil, fmt.Errorf("PLATFORMS has %q, which is not linux/ARCH, such as linux/arm64", entry)
		}
		platform := v1.Platform{OS: "linux", Architecture: arch}
		if !slices.ContainsFunc(platforms, platform.Equals) {
			platforms = append(platforms, platform)
		}
	}
	if len(platforms) == 0 {
		return []v1.Platform{{OS: "linux", Architecture: runtime.GOARCH}}, nil
	}
	return platforms, nil
}

// runtimeImage holds a static program and nothing else that it doesn't need. Keep the Dockerfile the same.
func runtimeImage(ctx context.Context, pkg xpkg.Package, program []byte, platform v1.Platform) (v1.Image, error) {
	entrypoint := strings.ToLower(pkg.Kind)
	files := map[string][]byte{entrypoint: program}
	// The function dials nothing, so only the provider needs certificate authorities.
	if pkg.Kind == xpkg.Provider.Kind {
		bundle, err := authorities(ctx)
		if err != nil {
			return nil, err
		}
		files[imageAuthorities] = bundle
	}
	layer, err := xpkg.Layer(files, entrypoint)
	if err != nil {
		return nil, fmt.Errorf("cannot make the image's layer: %w", err)
	}
	base, err := mutate.ConfigFile(empty.Image, &v1.ConfigFile{
		OS:           platform.OS,
		Architecture: platform.Architecture,
		RootFS:       v1.RootFS{Type: "layers"},
		Config: v1.Config{
			User:       imageUser,
			Entrypoint: []string{"/" + entrypoint},
		},
	})
	if err != nil {
		return nil, fmt.Errorf("cannot configure the image: %w", err)
	}
	return mutate.AppendLayers(base, layer)
}
