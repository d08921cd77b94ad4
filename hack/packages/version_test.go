package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/coderplane/coderplane/internal/cli/xpkg"
)

func TestGitVersion(t *testing.T) {
	dir := t.TempDir()
	run := func(args ...string) {
		t.Helper()
		identity := []string{"-c", "user.name=admin", "-c", "user.email=admin@example.com", "-c", "commit.gpgSign=false", "-c", "tag.gpgSign=false"}
		if _, err := git(t.Context(), dir, append(identity, args...)...); err != nil {
			t.Fatal(err)
		}
	}
	write := func(file, content string) {
		t.Helper()
		if err := os.WriteFile(filepath.Join(dir, file), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	version := func() string {
		t.Helper()
		v, err := gitVersion(t.Context(), dir)
		if err != nil {
			t.Fatal(err)
		}
		if _, err := xpkg.NewRelease("example.com", v); err != nil {
			t.Fatal(err)
		}
		return v
	}

	run("init")
	seen := map[string]string{}
	for _, step := range []struct {
		name   string
		change func()
	}{
		{"a commit", func() { write("a", "1"); run("add", "a"); run("commit", "-m", "a") }},
		{"a tag", func() { run("tag", "v1.2.3"); run("tag", "other") }},
		{"an edit", func() { write("a", "2") }},
		{"another edit", func() { write("a", "3") }},
		{"a new file", func() { write("b", "1") }},
		{"an edit of the new file", func() { write("b", "2") }},
	} {
		step.change()
		v := version()
		if earlier, ok := seen[v]; ok {
			t.Errorf("after %s the version is %s, as after %s", step.name, v, earlier)
		}
		if again := version(); again != v {
			t.Errorf("after %s the version is %s, then %s", step.name, v, again)
		}
		seen[v] = step.name
	}
	before := version()
	if write("install.yaml", ""); version() != before {
		t.Error("the file that make manifests is redirected to changes the version")
	}
	if seen["v1.2.3"] != "a tag" {
		t.Errorf("the tagged commit is not v1.2.3: %v", seen)
	}
}
