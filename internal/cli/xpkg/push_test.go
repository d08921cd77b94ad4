package xpkg

import (
	"archive/tar"
	"fmt"
	"io"
	"log"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/registry"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/tarball"

	"github.com/coderplane/coderplane/internal/cli/manifest"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// folder returns one with the function's package for some architectures.
func folder(t *testing.T, r Release, architectures ...string) string {
	dir := t.TempDir()
	for _, arch := range architectures {
		runtime := must(mutate.ConfigFile(empty.Image, &v1.ConfigFile{OS: "linux", Architecture: arch}))
		runtime = must(mutate.AppendLayers(runtime, must(Layer(map[string][]byte{"function": []byte(arch)}, "function"))))
		if err := tarball.WriteToFile(File(dir, Function, arch), name.MustParseReference("xpkg"), must(Build(Function, r, runtime))); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

// TestPush reads a package back as Crossplane does: by platform, and then the one layer that is marked.
func TestPush(t *testing.T) {
	t.Setenv("DOCKER_CONFIG", t.TempDir())
	server := httptest.NewServer(registry.New(registry.Logger(log.New(io.Discard, "", 0))))
	defer server.Close()
	r := must(NewRelease(server.Listener.Addr().String()+"/team", "v1.2.3"))
	if _, err := Push(t.Context(), Function, r, must(Load(folder(t, r, "amd64", "arm64"), Function, r))); err != nil {
		t.Fatal(err)
	}

	for _, arch := range []string{"amd64", "arm64"} {
		image := must(remote.Image(must(name.NewTag(r.Reference(Function))), remote.WithPlatform(v1.Platform{OS: "linux", Architecture: arch})))
		got := []string{must(image.ConfigFile()).Architecture}
		for _, l := range must(image.Manifest()).Layers {
			files := tar.NewReader(must(must(image.LayerByDigest(l.Digest)).Uncompressed()))
			got = append(got, must(files.Next()).Name)
			if l.Annotations["io.crossplane.xpkg"] == "base" {
				got = append(got, must(manifest.Parse(must(io.ReadAll(files))))[0].GetKind())
			}
		}
		if diff := cmp.Diff([]string{arch, "function", "package.yaml", "Function"}, got); diff != "" {
			t.Errorf("-want, +got:\n%s", diff)
		}
	}
}

func TestLoadRefuses(t *testing.T) {
	older := team
	torn := folder(t, team, "amd64")
	older.Version = "v1.0.0"
	if err := os.Truncate(File(torn, Function, "amd64"), 100); err != nil {
		t.Fatal(err)
	}
	cases := map[string]struct{ reason, args, want string }{
		"None":         {"A command from go install has no packages beside it.", t.TempDir(), "as --packages"},
		"OtherRelease": {"The XRDs in the command must be those that the function was built with.", folder(t, older, "amd64"), `is of version "v1.0.0", and this command installs v1.2.3`},
		"Torn":         {"A download may end early.", torn, "download it again"},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			if _, err := Load(tc.args, Function, team); !strings.Contains(fmt.Sprint(err), tc.want) {
				t.Errorf("%s\nLoad(): want an error with %q, got %v", tc.reason, tc.want, err)
			}
		})
	}
}
