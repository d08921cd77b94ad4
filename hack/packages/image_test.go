package main

import (
	"archive/tar"
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/mutate"

	"github.com/coderplane/coderplane/internal/cli/xpkg"
)

func TestParsePlatforms(t *testing.T) {
	type want struct {
		Architectures []string
		Blames        string
	}
	cases := map[string]struct {
		reason string
		args   string
		want   want
	}{
		"None":    {reason: "The default is the host's architecture.", want: want{Architectures: []string{runtime.GOARCH}}},
		"Several": {reason: "Commas and spaces both separate, and a repeat counts once.", args: "linux/amd64,linux/arm64 linux/amd64", want: want{Architectures: []string{"amd64", "arm64"}}},
		"NoLinux": {reason: "Crossplane runs packages on Linux.", args: "darwin/arm64", want: want{Blames: "PLATFORMS"}},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			platforms, err := parsePlatforms(tc.args)
			var got want
			if err != nil {
				got.Blames = strings.Fields(err.Error())[0]
			}
			for _, p := range platforms {
				got.Architectures = append(got.Architectures, p.Architecture)
			}
			if diff := cmp.Diff(tc.want, got); diff != "" {
				t.Errorf("%s\nparsePlatforms(): -want, +got:\n%s", tc.reason, diff)
			}
		})
	}
}

func TestRuntimeImage(t *testing.T) {
	bundle := filepath.Join(t.TempDir(), "bundle.pem")
	if err := os.WriteFile(bundle, []byte("authorities"), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv("SSL_CERT_FILE", bundle)

	type want struct {
		Platform, User string
		Entrypoint     []string
		Modes          map[string]int64
	}
	cases := map[string]struct {
		reason string
		args   xpkg.Package
		want   want
	}{
		"Function": {
			reason: "The function dials nothing, so its program is all.",
			args:   xpkg.Function,
			want:   want{"linux/arm64", "65532:65532", []string{"/function"}, map[string]int64{"function": 0o755}},
		},
		"Provider": {
			reason: "The provider verifies Coder's certificate.",
			args:   xpkg.Provider,
			want:   want{"linux/arm64", "65532:65532", []string{"/provider"}, map[string]int64{"provider": 0o755, imageAuthorities: 0o644}},
		},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			platform := v1.Platform{OS: "linux", Architecture: "arm64"}
			image, err := runtimeImage(t.Context(), tc.args, []byte("program"), platform)
			if err != nil {
				t.Fatal(err)
			}
			cfg, err := image.ConfigFile()
			if err != nil {
				t.Fatal(err)
			}
			got := want{cfg.Platform().String(), cfg.Config.User, cfg.Config.Entrypoint, map[string]int64{}}
			for files := tar.NewReader(mutate.Extract(image)); ; {
				h, err := files.Next()
				if errors.Is(err, io.EOF) {
					break
				}
				if err != nil {
					t.Fatal(err)
				}
				got.Modes[h.Name] = h.Mode
			}
			if diff := cmp.Diff(tc.want, got); diff != "" {
				t.Errorf("%s\nruntimeImage(): -want, +got:\n%s", tc.reason, diff)
			}
		})
	}
}
