package render

import (
	"bytes"
	"os/exec"
	"strings"
	"syscall"
	"testing"
)

// readers are the subcommands that read a file, each with its arguments for one.
func readers(path string) map[string][]string {
	return map[string][]string{"render": {"render", path}, "diff": {"diff", path, path}, "import": {"import", path}}
}

func TestPastTheLimits(t *testing.T) {
	t.Parallel()
	for want, content := range map[string]string{
		"more than 32 MiB":    "a: &a " + strings.Repeat("x", 1<<20) + "\nb:\n" + strings.Repeat("- *a\n", 3000),
		"more than 2 million": "a:\n" + strings.Repeat("- a\n", 30<<20/4),
		"more than 100 deep":  "coder: " + strings.Repeat("{a: ", 9000) + strings.Repeat("}", 9000),
	} {
		for name, args := range readers(file(t, content)) {
			got := capture(t, exec.CommandContext(t.Context(), coderplane, args...))
			if !got.failed || !strings.Contains(got.stderr, want) || strings.Count(got.stderr, "\n") != 1 {
				t.Errorf("%s: want one line with %q, got %.500q", name, want, got.stderr)
			}
		}
	}
}

// TestInterrupt signals each subcommand while it waits for the rest of its input, where no context can reach it.
func TestInterrupt(t *testing.T) {
	t.Parallel()
	for name, args := range readers("-") {
		for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM} {
			var stderr bytes.Buffer
			cmd := exec.CommandContext(t.Context(), coderplane, args...)
			cmd.Stderr = &stderr
			stdin, err := cmd.StdinPipe()
			if err != nil {
				t.Fatal(err)
			}
			if err := cmd.Start(); err != nil {
				t.Fatal(err)
			}
			// This is more than a pipe holds, so the write returns only once the command is reading.
			if _, err := stdin.Write(bytes.Repeat([]byte("\n"), 2<<20)); err != nil {
				t.Fatal(err)
			}
			if err := cmd.Process.Signal(signal); err != nil {
				t.Fatal(err)
			}

			_ = cmd.Wait() // The exit code is checked.
			want := "error: " + signal.String() + " signal received\n"
			if code := cmd.ProcessState.ExitCode(); code != 2 || stderr.String() != want {
				t.Errorf("%s: want exit code 2 and %q, got %d and %q", name, want, code, &stderr)
			}
		}
	}
}
