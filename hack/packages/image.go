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

func parsePlatforms(list string) ([]v1.Platform, error) {
	var platforms []v1.Platform
	for _, s := range strings.Fields(strings.ReplaceAll(list, ",", " ")) {
		arch, ok := strings.CutPrefix(s, "linux/")
		if !ok || arch == "" || strings.Contains(arch, "/") {
			return nil, fmt.Errorf("PLATFORMS has %q, which is not linux/ARCH, such as linux/arm64", s)
		}
		if p := (v1.Platform{OS: "linux", Architecture: arch}); !slices.ContainsFunc(platforms, p.Equals) {
			platforms = append(platforms, p)
		}
	}
	if len(platforms) == 0 {
		return []v1.Platform{{OS: "linux", Architecture: runtime.GOARCH}}, nil
	}
	return platforms, nil
}

// runtimeImage holds a static program and nothing else that it doesn't need. Keep the Dockerfile the same.
func runtimeImage(ctx context.Context, p xpkg.Package, program []byte, platform v1.Platform) (v1.Image, error) {
	entrypoint := strings.ToLower(p.Kind)
	files := map[string][]byte{entrypoint: program}
	if p.Kind == xpkg.Provider.Kind { // The function dials nothing.
		var err error
		if files[imageAuthorities], err = authorities(ctx); err != nil {
			return nil, err
		}
	}
	l, err := xpkg.Layer(files, entrypoint)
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
	return mutate.AppendLayers(base, l)
}
