// Package crossplane runs the real `crossplane render` against functions on this machine.
package crossplane

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"math"
	"net"
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/crossplane/crossplane-runtime/v2/pkg/logging"
	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/grpc"

	"github.com/coderplane/coderplane/internal/cli/engine"
	"github.com/coderplane/coderplane/internal/function"
)

// watchdog waits for its input to close, which happens however its parent ends, and then removes
// the session's files and its process group. That group includes the core, which the CLI starts.
const watchdog = `read -r line; rm -rf -- "$1"; kill -s KILL 0`

// A Session is a set of running functions. Nothing of it outlives the process that started it.
type Session struct {
	cli, core string
	dir       string
	functions map[string]string

	watchdog *exec.Cmd
	leash    io.Closer
	running  sync.WaitGroup
	server   *grpc.Server
}

// NewSession returns a session that uses the given binaries of Crossplane's CLI and core, and serves our function.
func NewSession(cli, core string) (*Session, error) {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, fmt.Errorf("cannot find a free port: %w", err)
	}
	dir, err := os.MkdirTemp("", "coderplane-render-")
	if err != nil {
		return nil, fmt.Errorf("cannot make a working directory: %w", err)
	}
	s := &Session{cli: cli, core: core, dir: dir, functions: map[string]string{engine.FunctionName: l.Addr().String()}}
	s.watchdog = exec.Command("sh", "-c", watchdog, "watchdog", dir)
	s.watchdog.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if s.leash, err = s.watchdog.StdinPipe(); err == nil {
		err = s.watchdog.Start()
	}
	if err != nil {
		_ = os.Remove(dir)
		return nil, fmt.Errorf("cannot start a shell: %w", err)
	}
	s.server = grpc.NewServer(grpc.MaxRecvMsgSize(math.MaxInt32))
	fnv1.RegisterFunctionRunnerServiceServer(s.server, function.New(logging.NewNopLogger()))
	s.running.Go(func() { _ = s.server.Serve(l) }) // Close ends it.
	return s, nil
}

// Close ends every process of the session, and removes its files.
func (s *Session) Close() {
	s.server.Stop()
	_ = s.leash.Close()
	_ = s.watchdog.Wait() // It ends by killing itself.
	s.running.Wait()
}

func (s *Session) command(ctx context.Context, name string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: s.watchdog.Process.Pid}
	cmd.WaitDelay = time.Second
	return cmd
}

// Serve starts another function's binary on a free loopback port, and returns once it listens. Steps
// whose functionRef has that name go to it.
func (s *Session) Serve(ctx context.Context, name, binary string, args ...string) error {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return fmt.Errorf("cannot find a free port: %w", err)
	}
	address := l.Addr().String()
	_ = l.Close()

	var log bytes.Buffer
	cmd := s.command(ctx, binary, append([]string{"--insecure", "--address=" + address}, args...)...)
	cmd.Stderr = &log
	if err := cmd.Start(); err != nil {
		return fmt.Errorf("cannot start function %s: %w", name, err)
	}
	exited := make(chan error, 1)
	s.running.Go(func() { exited <- cmd.Wait() })

	for {
		if conn, err := net.Dial("tcp", address); err == nil {
			s.functions[name] = address
			return conn.Close()
		}
		select {
		case err := <-exited:
			return fmt.Errorf("cannot start function %s: %s: %w", name, strings.TrimSpace(log.String()), err)
		case <-time.After(5 * time.Millisecond):
		}
	}
}
