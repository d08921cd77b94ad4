package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"
)

const checkout = "../.."

func TestCheckout(t *testing.T) {
	out, err := generate(checkout)
	if err != nil {
		t.Fatal(err)
	}
	stale, err := out.stale(checkout)
	if err != nil {
		t.Fatal(err)
	}
	if len(stale) > 0 {
		t.Errorf("run `make generate`: stale files: %s", strings.Join(stale, ", "))
	}

	// `kubectl apply` copies the object into an annotation.
	const annotationLimit = 256 << 10
	for path, content := range out {
		if filepath.Ext(path) != ".yaml" {
			continue
		}
		if doc, err := yaml.YAMLToJSON(content); err != nil || len(doc) > annotationLimit {
			t.Errorf("%s: want at most %d bytes of JSON, got %d and error %v", path, annotationLimit, len(doc), err)
		}
	}
}

func TestFieldNeedsDescription(t *testing.T) {
	src, err := load(".", "./testdata/undescribed")
	if err != nil {
		t.Fatal(err)
	}
	if _, err := definitions(src); err != nil {
		t.Fatal(err)
	}
	if err := src.err(); err == nil || !strings.Contains(err.Error(), "field colour of") {
		t.Errorf("want an error that names the field colour, got %v", err)
	}
}

func TestWrite(t *testing.T) {
	root := t.TempDir()
	before := files{
		dirXRDs + "/changed.yaml":   []byte("old"),
		dirXRDs + "/removed.yaml":   []byte("old"),
		dirXRDs + "/definitions.go": []byte("kept"),
	}
	after := files{dirXRDs + "/changed.yaml": []byte("new"), dirCRDs + "/added.yaml": []byte("new")}
	for _, f := range []files{before, after} {
		if err := f.write(root); err != nil {
			t.Fatal(err)
		}
	}

	got := map[string]string{}
	for _, path := range []string{
		dirXRDs + "/changed.yaml", dirXRDs + "/removed.yaml", dirXRDs + "/definitions.go", dirCRDs + "/added.yaml",
	} {
		if content, err := os.ReadFile(filepath.Join(root, path)); err == nil {
			got[filepath.Base(path)] = string(content)
		}
	}
	if diff := cmp.Diff(
		map[string]string{"changed.yaml": "new", "added.yaml": "new", "definitions.go": "kept"},
		got,
	); diff != "" {
		t.Errorf("files: -want, +got:\n%s", diff)
	}
}
