package crossplane

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"sync"
	"syscall"
	"time"

	"google.golang.org/grpc"
)

// A Session is a set of running functions. Nothing of it outlives the process that started it.
type Session struct {
	// cli and core are the paths of Crossplane's binaries. The CLI starts the core, which has the reconciler.
	cli, core string
	// dir holds the session's files.
	dir string
	// functions has the address of each function, by the name that a pipeline calls it.
	functions map[string]string

	watchdog *watchdog
	// server serves our function from this process.
	server *grpc.Server
	// running counts the goroutines that serve a function or wait for one.
	running sync.WaitGroup
}

// NewSession returns a session that uses the given binaries of Crossplane's CLI and core, and serves our function.
func NewSession(cli, core string) (*Session, error) {
	dir, err := os.MkdirTemp("", "coderplane-render-")
	if err != nil {
		return nil, fmt.Errorf("cannot make a working directory: %w", err)
	}
	watchdog, err := startWatchdog(dir)
	if err != nil {
		_ = os.Remove(dir)
		return nil, fmt.Errorf("cannot start a shell: %w", err)
	}

	s := &Session{cli: cli, core: core, dir: dir, functions: map[string]string{}, watchdog: watchdog}
	if err := s.serveOurFunction(); err != nil {
		watchdog.cleanUp()
		return nil, err
	}
	return s, nil
}

// Close ends every process of the session, and removes its files.
func (s *Session) Close() {
	s.server.Stop()
	s.watchdog.cleanUp()
	s.running.Wait()
}

// command returns one that runs in the watchdog's process group, and so ends with the session.
func (s *Session) command(ctx context.Context, name string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: s.watchdog.shell.Process.Pid}
	// The core inherits the CLI's output, and would keep Wait from returning after the CLI has been killed.
	cmd.WaitDelay = time.Second
	return cmd
}

// A watchdog is a shell that cleans up after a session, even if this process is killed. It waits for its input to
// close, which happens however this process ends. Then it removes a folder, and kills its own process group.
type watchdog struct {
	shell *exec.Cmd
	stdin io.Closer
}

func startWatchdog(dir string) (*watchdog, error) {
	const script = `read -r line; rm -rf -- "$1"; kill -s KILL 0`
	shell := exec.Command("sh", "-c", script, "watchdog", dir)
	shell.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	stdin, err := shell.StdinPipe()
	if err != nil {
		return nil, err
	}
	if err := shell.Start(); err != nil {
		return nil, err
	}
	return &watchdog{shell: shell, stdin: stdin}, nil
}

// cleanUp has the watchdog do its work now, and waits until it is done.
func (w *watchdog) cleanUp() {
	_ = w.stdin.Close()
	_ = w.shell.Wait() // It ends by killing itself, which counts as an error.
}
