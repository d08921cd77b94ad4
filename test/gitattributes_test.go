// Package test checks the checkout as a whole.
package test

import (
	"os/exec"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestGeneratedFilesAreMarked(t *testing.T) {
	// An empty repository over the checkout, which may have none of its own.
	t.Setenv("GIT_DIR", t.TempDir())
	t.Setenv("GIT_WORK_TREE", ".")
	git := func(args ...string) string {
		out, err := exec.Command("git", append([]string{"-C", ".."}, args...)...).CombinedOutput()
		if err != nil {
			t.Fatalf("git %s: %v: %s", args[0], err, out)
		}
		return string(out)
	}
	git("init")
	git("add", "--intent-to-add", ".")
	generated := git("grep", "-lE", `^(//|#|<!--) Code generated .*DO NOT EDIT`)
	marked := git("ls-files", ":(attr:linguist-generated)")
	if diff := cmp.Diff(generated, marked); diff != "" {
		t.Errorf("-files that say they are generated, +files that .gitattributes marks:\n%s", diff)
	}
}
