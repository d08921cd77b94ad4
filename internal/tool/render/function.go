package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"

	"github.com/coderplane/coderplane/internal/tool/crossplane"
)

const (
	functionName = "coderplane-function"

	// The binary is kept, so that Go links it again only after a change.
	functionBinary = "_output/render/function"
)

// serveFunction builds the function of this checkout, and starts it.
func serveFunction(ctx context.Context, s *crossplane.Session, stderr io.Writer) error {
	// One render must not start the binary while another is writing it.
	dir := filepath.Dir(functionBinary)
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return fmt.Errorf("cannot build the function: %w", err)
	}
	lock, err := os.Open(dir)
	if err != nil {
		return fmt.Errorf("cannot build the function: %w", err)
	}
	defer lock.Close()
	if err := syscall.Flock(int(lock.Fd()), syscall.LOCK_EX); err != nil {
		return fmt.Errorf("cannot lock %s: %w", dir, err)
	}

	notice := time.AfterFunc(5*time.Second, func() {
		fmt.Fprintln(stderr, "Building the function. The first time takes a few minutes.")
	})
	cmd := exec.CommandContext(ctx, "go", "build", "-buildvcs=false", "-ldflags=-s -w", "-o", functionBinary, "./fn")
	// An interrupt lets Go wait for its compilers, where a kill would orphan them.
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
	out, err := cmd.CombinedOutput()
	notice.Stop()
	if err != nil {
		return fmt.Errorf("cannot build the function: %w\n%s", err, out)
	}
	return s.Serve(ctx, functionName, functionBinary, "--metrics-address=")
}
