package crossplane

import (
	"bytes"
	"context"
	"fmt"
	"math"
	"net"
	"strings"
	"time"

	"github.com/crossplane/crossplane-runtime/v2/pkg/logging"
	xpextv1 "github.com/crossplane/crossplane/apis/v2/apiextensions/v1"
	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/grpc"

	"github.com/coderplane/coderplane/internal/cli/engine"
	"github.com/coderplane/coderplane/internal/cli/manifest"
	"github.com/coderplane/coderplane/internal/function"
)

func listenOnLoopback() (net.Listener, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, fmt.Errorf("cannot find a free port: %w", err)
	}
	return listener, nil
}

func (s *Session) serveOurFunction() error {
	listener, err := listenOnLoopback()
	if err != nil {
		return err
	}
	s.functions[engine.FunctionName] = listener.Addr().String()

	s.server = grpc.NewServer(grpc.MaxRecvMsgSize(math.MaxInt32))
	fnv1.RegisterFunctionRunnerServiceServer(s.server, function.New(logging.NewNopLogger()))
	s.running.Go(func() { _ = s.server.Serve(listener) }) // Close ends it.
	return nil
}

// Serve starts another function's binary on a free loopback port, and returns once it listens. Steps
// whose functionRef has that name go to it.
func (s *Session) Serve(ctx context.Context, name, binary string, args ...string) error {
	// A function can't report which port it has got, so this finds one and leaves it to the function.
	listener, err := listenOnLoopback()
	if err != nil {
		return err
	}
	address := listener.Addr().String()
	_ = listener.Close()

	var stderr bytes.Buffer
	cmd := s.command(ctx, binary, append([]string{"--insecure", "--address=" + address}, args...)...)
	cmd.Stderr = &stderr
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
			return fmt.Errorf("cannot start function %s: %s: %w", name, strings.TrimSpace(stderr.String()), err)
		case <-time.After(5 * time.Millisecond):
		}
	}
}

// functionManifests returns a Function for each step of a pipeline. Its annotations tell the CLI to dial one that runs
// already, where it would otherwise start a container.
func (s *Session) functionManifests(composition *xpextv1.Composition) ([]*manifest.Object, error) {
	var all []*manifest.Object
	for _, step := range composition.Spec.Pipeline {
		name := step.FunctionRef.Name
		address, served := s.functions[name]
		if !served {
			return nil, fmt.Errorf(engine.MsgOtherFunction, step.Step, composition.Name, name)
		}
		fn := manifest.New("pkg.crossplane.io/v1", "Function", "", name)
		fn.SetAnnotations(map[string]string{
			"render.crossplane.io/runtime":                    "Development",
			"render.crossplane.io/runtime-development-target": address,
		})
		all = append(all, fn)
	}
	return all, nil
}
