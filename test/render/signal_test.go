package render

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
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
			temp := t.TempDir()
			report := filepath.Join(t.TempDir(), "pid")
			hang := filepath.Join(t.TempDir(), "core")
			if err := os.WriteFile(hang, []byte("#!/bin/sh\necho $$ >\"$REPORT\"\nexec sleep 600\n"), 0o700); err != nil {
				t.Fatal(err)
			}

			cmd := exec.Command(binary, filepath.Join(fixture.Root(), quickstart))
			cmd.Env = append(os.Environ(), "CROSSPLANE_CORE="+hang, "REPORT="+report, "TMPDIR="+temp)
			if err := cmd.Start(); err != nil {
				t.Fatal(err)
			}
			group := reportedGroup(t, report)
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

// reportedGroup waits until a process has written its ID to a file, and returns its process group.
func reportedGroup(t *testing.T, report string) int {
	t.Helper()
	var group int
	eventually(t, "the core runs", func() bool {
		content, _ := os.ReadFile(report) // A file that is missing or still empty doesn't parse.
		pid, err := strconv.Atoi(strings.TrimSpace(string(content)))
		if err != nil {
			return false
		}
		group, err = syscall.Getpgid(pid)
		return err == nil
	})
	return group
}

// alive counts the processes of a group. Zombies are left out: not every container's init reaps them.
func alive(t *testing.T, group int) int {
	t.Helper()
	out, err := exec.Command("ps", "-A", "-o", "pgid=,stat=").Output()
	if err != nil {
		t.Fatal(err)
	}
	count := 0
	for line := range strings.Lines(string(out)) {
		pgid, state, _ := strings.Cut(strings.TrimSpace(line), " ")
		zombie := strings.HasPrefix(strings.TrimSpace(state), "Z")
		if pgid == strconv.Itoa(group) && !zombie {
			count++
		}
	}
	return count
}

func eventually(t *testing.T, what string, ok func() bool) {
	t.Helper()
	err := wait.PollUntilContextTimeout(t.Context(), 20*time.Millisecond, fixture.Patience, true, func(context.Context) (bool, error) { return ok(), nil })
	if err != nil {
		t.Fatalf("waited in vain until %s: %v", what, err)
	}
}
