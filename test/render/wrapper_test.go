package render

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	xpextv1 "github.com/crossplane/crossplane/apis/v2/apiextensions/v1"
	"github.com/google/go-cmp/cmp"

	"github.com/coderplane/coderplane/internal/cli/engine"
	"github.com/coderplane/coderplane/internal/cli/manifest"
	"github.com/coderplane/coderplane/test/fixture"
)

const (
	patchAndTransform        = "github.com/crossplane-contrib/function-patch-and-transform"
	patchAndTransformVersion = "v0.11.3"
)

// buildPatchAndTransform builds that function from a copy of its source, with two changes. It has no
// flag to stop its metrics server, which listens on every interface. And it gets our go.mod, whose
// module graph pins all that it imports, so that little is compiled a second time.
func buildPatchAndTransform(t *testing.T) string {
	t.Helper()
	source, err := fixture.Module(patchAndTransform, patchAndTransformVersion)
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS(source)); err != nil {
		t.Fatal(err)
	}

	copyReplacing := func(from, name, before, after string) {
		content, err := os.ReadFile(filepath.Join(from, name))
		if err != nil {
			t.Fatal(err)
		}
		if !strings.Contains(string(content), before) {
			t.Fatalf("cannot find %s in %s", before, name)
		}
		writeFile(t, filepath.Join(dir, name), strings.Replace(string(content), before, after, 1))
	}
	copyReplacing(source, "main.go", "function.Insecure(", `function.WithMetricsServer(""), function.Insecure(`)
	copyReplacing(fixture.Root(), "go.mod", "github.com/coderplane/coderplane", patchAndTransform)
	copyReplacing(fixture.Root(), "go.sum", "", "")

	binary := filepath.Join(dir, "function")
	if err := build(dir, ".", binary, "-mod=mod"); err != nil {
		t.Fatal(err)
	}
	return binary
}

// TestWrapper renders a platform team's XR, then the control plane that it composes, and then the
// team's XR again, with that control plane as it comes to rest.
func TestWrapper(t *testing.T) {
	t.Parallel()
	session := newSession(t)
	if err := session.Serve(t.Context(), "function-patch-and-transform", buildPatchAndTransform(t)); err != nil {
		t.Fatal(err)
	}

	read := func(name string) *manifest.Object {
		objects, err := manifest.Read(filepath.Join(fixture.Root(), "examples", "wrapper", name))
		if err != nil {
			t.Fatal(err)
		}
		return objects[0]
	}
	req := engine.Request{XR: read("xr.yaml"), XRD: &xpextv1.CompositeResourceDefinition{}, Composition: &xpextv1.Composition{}}
	if err := errors.Join(manifest.Decode(read("definition.yaml"), req.XRD), manifest.Decode(read("composition.yaml"), req.Composition)); err != nil {
		t.Fatal(err)
	}

	first, err := session.Render(t.Context(), req)
	if err != nil {
		t.Fatal(err)
	}
	inner, err := manifest.Marshal(first.Composed...)
	if err != nil {
		t.Fatal(err)
	}
	objects := invocation{xr: file(t, string(inner)), converged: true}.run(t).objects(t)

	req.Observed = objects[:1]
	last, err := session.Render(t.Context(), req)
	if err != nil {
		t.Fatal(err)
	}

	type outcome struct {
		ReadyAtFirst, ReadyAtLast bool
		URL, Storage, Admin       string
	}
	got := outcome{ReadyAtFirst: ready(first.Composite), ReadyAtLast: ready(last.Composite), URL: manifest.String(last.Composite, "status", "url")}
	for _, o := range objects {
		switch o.GetKind() {
		case "Cluster":
			got.Storage = manifest.String(o, "spec", "storage", "size")
		case "User":
			got.Admin = manifest.String(o, "spec", "forProvider", "email")
		}
	}
	want := outcome{ReadyAtLast: true, URL: "https://dev.team-a.coder.example.com", Storage: "100Gi", Admin: "admin@example.com"}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("-want, +got:\n%s", diff)
	}
}
