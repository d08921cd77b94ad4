//go:build e2e

package e2e

import (
	"bufio"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/coder/coder/v2/codersdk"
)

// A folderTest is a `coderplane template test` that is under way.
type folderTest struct {
	t       *testing.T
	cmd     *exec.Cmd
	lines   *bufio.Scanner
	printed strings.Builder
}

// startFolderTest tests the starter template with some replacements.
func startFolderTest(t *testing.T, command string, ns *namespace, replacements ...string) *folderTest {
	t.Helper()
	folder := filepath.Join(t.TempDir(), "pod")
	must(t, os.Mkdir(folder, 0o755))
	text := replace(t, "the starter template", starterTemplate(), replacements...)
	must(t, os.WriteFile(filepath.Join(folder, "main.tf"), []byte(text), 0o644))

	cmd := exec.CommandContext(t.Context(), command, "template", "test", folder, "--namespace", ns.name, "--timeout", "10m")
	output := sure(cmd.StdoutPipe())
	cmd.Stderr = cmd.Stdout
	must(t, cmd.Start())
	return &folderTest{t: t, cmd: cmd, lines: bufio.NewScanner(output)}
}

// readUntil reads up to a line with a phrase, and reports whether there was one.
func (f *folderTest) readUntil(phrase string) bool {
	for f.lines.Scan() {
		f.printed.WriteString(f.lines.Text() + "\n")
		if phrase != "" && strings.Contains(f.lines.Text(), phrase) {
			return true
		}
	}
	return false
}

func (f *folderTest) signalAt(phrase string, signal os.Signal) {
	f.t.Helper()
	must(f.t, expect(f.readUntil(phrase), "the command never says %q:\n%s", phrase, &f.printed))
	must(f.t, f.cmd.Process.Signal(signal))
}

func (f *folderTest) expectEnd(code int, phrases ...string) {
	f.t.Helper()
	f.readUntil("")
	_ = f.cmd.Wait() // The exit code tells.
	f.t.Log("\n" + f.printed.String())
	must(f.t, same("the exit code", code, f.cmd.ProcessState.ExitCode()))
	for _, phrase := range phrases {
		must(f.t, expect(strings.Contains(f.printed.String(), phrase), "the output lacks %q", phrase))
	}
}

// TestTemplateTest tests changes of the starter template as the CI of pull requests would.
func TestTemplateTest(t *testing.T) {
	t.Parallel()
	ns := newNamespace(t)
	xr := ns.applyStarter("examples/templates/xr.yaml", "defaultTTL: 8h", "defaultTTL: 8h\n      test: {timeout: 60s}")
	command := filepath.Join(t.TempDir(), "coderplane")
	helmRun(t, "go", "build", "-o", command, "./cmd/coderplane")
	xr.waitReady()
	c := ns.coder("coder")
	c.signIn(firstAdmin(xr))
	template := c.template("pod")

	const agent = `resource "coder_agent" "dev" {`
	greeting := []string{agent, agent + "\nstartup_script = \"echo hello\""}
	start := func(replacements ...string) *folderTest { return startFolderTest(t, command, ns, replacements...) }
	expectNothingLeft := func() {
		t.Helper()
		eventually(t, "only the active version isn't archived", func() error {
			shown, err := c.TemplateVersionsByTemplate(ctx, codersdk.TemplateVersionsByTemplateRequest{TemplateID: template.ID})
			if err != nil {
				return err
			}
			return same("versions", 1, len(shown))
		})
		must(t, same("the active version", template.ActiveVersionID, c.template("pod").ActiveVersionID))
		must(t, same("workspaces", 0, sure(c.Workspaces(ctx, codersdk.WorkspaceFilter{})).Count))
		eventually(t, "no volume is left", func() error {
			return same("volumes, with that of the database", 1, len(ns.all(kindVolumeClaim)))
		})
	}

	step(t, "A good change passes while one that renames the volume is refused", func() {
		good := start(greeting...)
		bad := start(`"home" {`, `"data" {`, "_v1.home.", "_v1.data.")
		good.expectEnd(0, "Importing", "Building a workspace", "Deleting the workspace", "Passed")
		bad.expectEnd(1, "Refused (DestroysData)", "kubernetes_persistent_volume_claim_v1.home")
		expectNothingLeft()
		waitNone(ns, managedKind("TemplateTestRun"))
	})

	step(t, "A workspace that doesn't start leaves its events and its last lines", func() {
		crashing := start(`coder_agent.dev.init_script`, `"echo my token is $CODER_AGENT_TOKEN; exit 1"`)
		crashing.expectEnd(1, "Refused (TestFailed)", "Pod BackOff: Back-off restarting", "my token is [secret]")
		expectNothingLeft()
	})

	step(t, "Neither Ctrl-C nor a kill leaves anything in Coder", func() {
		interrupted, killed := start(greeting...), start(greeting...)
		killed.signalAt("Importing", os.Kill)
		interrupted.signalAt("Stopping", os.Interrupt)
		killed.expectEnd(-1)
		interrupted.expectEnd(2, "interrupted")
		expectNothingLeft()
	})
}
