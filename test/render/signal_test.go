package render

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/coderplane/coderplane/test/fixture"
)

// TestSignal ends a render by Crossplane while its deepest process runs:
// a core that reports its process group, and hangs.
func TestSignal(t *testing.T) {
	binary := filepath.Join(t.TempDir(), "render")
	if err := build(fixture.Root(), "./hack/render", binary); err != nil {
		t.Fatal(err)
	}
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGKILL} {
		t.Run(signal.String(), func(t *testing.T) {
			t.Parallel()
			dir, temp := t.TempDir(), t.TempDir()
			report, hang := filepath.Join(dir, "pid"), filepath.Join(dir, "core")
			if err := os.WriteFile(hang, []byte("#!/bin/sh\necho $$ >\"$REPORT\"\nexec sleep 600\n"), 0o700); err != nil {
				t.Fatal(err)
			}

			cmd := exec.Command(binary, filepath.Join(fixture.Root(), quickstart))
			cmd.Env = append(os.Environ(), "CROSSPLANE_CORE="+hang, "REPORT="+report, "TMPDIR="+temp)
			if err := cmd.Start(); err != nil {
				t.Fatal(err)
			}
			var group int
			eventually(t, "the core runs", func() bool {
				content, _ := os.ReadFile(report)
				pid, err := strconv.Atoi(strings.TrimSpace(string(content)))
				if err == nil {
					group, err = syscall.Getpgid(pid)
				}
				return err == nil
			})
			if n := alive(t, group); n != 3 {
				t.Errorf("want the watchdog, the CLI and the core in one group, got %d processes", n)
			}

			if err := cmd.Process.Signal(signal); err != nil {
				t.Fatal(err)
			}
			if cmd.Wait() == nil {
				t.Error("want a failure, got success")
			}
			eventually(t, "no process and no file is left", func() bool {
				left, err := os.ReadDir(temp)
				return err == nil && len(left) == 0 && alive(t, group) == 0
			})
		})
	}
}

// alive counts the processes of a group. Zombies are left out: not every container's init reaps them.
func alive(t *testing.T, group int) int {
	t.Helper()
	out, err := exec.Command("ps", "-A", "-o", "pgid=,stat=").Output()
	if err != nil {
		t.Fatal(err)
	}
	return len(slices.DeleteFunc(strings.Split(string(out), "\n"), func(line string) bool {
		f := strings.Fields(line)
		return len(f) != 2 || f[0] != strconv.Itoa(group) || f[1][0] == 'Z'
	}))
}

func eventually(t *testing.T, what string, ok func() bool) {
	t.Helper()
	err := wait.PollUntilContextTimeout(t.Context(), 20*time.Millisecond, fixture.Patience, true, func(context.Context) (bool, error) { return ok(), nil })
	if err != nil {
		t.Fatalf("waited in vain until %s: %v", what, err)
	}
}
