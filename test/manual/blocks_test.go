package manual

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/coderplane/coderplane/test/fixture"
)

const (
	starter = "examples/templates/xr.yaml"
	// These are the files of a reader who has followed the tutorial: the manifest as it runs, and as it is edited.
	running = "before.yaml"
	edited  = "coder.yaml"
)

// A reader follows one page, in a folder like that of a release.
type reader struct {
	t        *testing.T
	dir, bin string
	kube     client.Client
}

func TestBlocks(t *testing.T) {
	bin := buildCommand(t)
	kube := startAPIServer(t)
	for _, p := range pages(t) {
		t.Run(p.path, func(t *testing.T) {
			t.Parallel()
			r := reader{t: t, dir: t.TempDir(), bin: bin, kube: kube}
			must(t, os.Symlink(filepath.Join(fixture.Root(), "examples"), filepath.Join(r.dir, "examples")))
			r.write(running, r.read(starter))
			r.write(edited, r.read(starter))
			r.follow(p)
		})
	}
}

func (r reader) follow(p page) {
	for i, b := range p.blocks {
		switch b.language {
		case "yaml":
			showsRefusal := i+1 < len(p.blocks) && strings.Contains(p.blocks[i+1].text, "\nerror: ")
			r.checkYAML(b.text, showsRefusal)
		case "sh":
			r.checkScript(b.text)
		case "console":
			r.checkTranscript(b.text)
		case "":
			r.t.Errorf("a block names no language, so nothing checks it:\n%s", b.text)
		}
	}
	for _, match := range mentionedCommand.FindAllStringSubmatch(p.prose, -1) {
		r.checkFlags(match[1])
	}
}

func (r reader) read(name string) string {
	content, err := os.ReadFile(filepath.Join(r.dir, name))
	must(r.t, err)
	return string(content)
}

func (r reader) write(name, content string) {
	must(r.t, os.WriteFile(filepath.Join(r.dir, name), []byte(content), 0o600))
}

// run runs a line of the shell, which finds no cluster and no other program. It returns what a terminal would show.
func (r reader) run(line string) (output string, exitCode int) {
	cmd := exec.CommandContext(r.t.Context(), "bash", "-c", line)
	cmd.Dir = r.dir
	cmd.Env = []string{"PATH=" + r.bin, "HOME=" + r.dir}
	out, err := cmd.CombinedOutput()
	if _, exited := errors.AsType[*exec.ExitError](err); !exited {
		must(r.t, err)
	}
	return string(out), cmd.ProcessState.ExitCode()
}
