package main

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/crossplane/function-sdk-go/logging"
	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"golang.org/x/sync/errgroup"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"

	"github.com/coderplane/coderplane/internal/cli/manifest"
	"github.com/coderplane/coderplane/internal/function"
)

// captured returns a Ready production control plane as a real cluster returned it, managedFields and all.
func captured(b testing.TB) *cluster {
	c := newCluster(b, controlPlane, "coder", "")
	c.load(filepath.Join("testdata", "production.json"))
	c.useComposition("../compositions/production/codercontrolplane.yaml")

	// Its Secrets were blanked, and the function has changed since. So it comes to rest again, and the objects that
	// were captured are put back with what the function now remembers in them.
	delete(c.objects, "Deployment/coder")
	c.settle()
	original := newCluster(b, controlPlane, "coder", "")
	original.load(filepath.Join("testdata", "production.json"))
	for _, name := range original.composed {
		o, settled := original.objects[name], c.objects[name]
		o.SetAnnotations(settled.GetAnnotations())
		if o.GetKind() == "Deployment" {
			manifest.Child(o.Object, "spec")["template"] = manifest.Child(settled.Object, "spec", "template")
		}
		c.objects[name] = o
	}

	c.call(c.request())
	if phase := text(child(c.rsp.GetDesired().GetComposite().GetResource(), "status"), "phase"); phase != "Ready" {
		b.Fatalf("the phase is %q: %s %v", phase, fatal(c.rsp), c.rsp.GetConditions())
	}
	return c
}

// The benchmarks run seldom, so this notices when their input no longer works.
func TestCaptured(t *testing.T) { captured(t) }

// canned returns a ready-made response, and so costs only what gRPC does.
type canned struct {
	fnv1.UnimplementedFunctionRunnerServiceServer

	rsp *fnv1.RunFunctionResponse
}

func (c *canned) RunFunction(context.Context, *fnv1.RunFunctionRequest) (*fnv1.RunFunctionResponse, error) {
	return c.rsp, nil
}

func (c *cluster) dial(target string) fnv1.FunctionRunnerServiceClient {
	conn, err := grpc.NewClient(target, grpc.WithTransportCredentials(insecure.NewCredentials()))
	c.must(err)
	c.t.Cleanup(func() { conn.Close() })
	return fnv1.NewFunctionRunnerServiceClient(conn)
}

func (c *cluster) serve(fn fnv1.FunctionRunnerServiceServer) fnv1.FunctionRunnerServiceClient {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	c.must(err)
	server := grpc.NewServer()
	fnv1.RegisterFunctionRunnerServiceServer(server, fn)
	go func() { _ = server.Serve(listener) }() // It returns when it is stopped.
	c.t.Cleanup(server.Stop)
	return c.dial(listener.Addr().String())
}

// compare times two calls in turns, so that the machine's noise hits both alike.
func compare(b *testing.B, baseName, otherName string, base, other func()) {
	const callsPerTurn = 20
	turn := func(call func()) time.Duration {
		start := time.Now()
		for range callsPerTurn {
			call()
		}
		return time.Since(start)
	}

	var baseTotal, otherTotal time.Duration
	for b.Loop() {
		baseTotal += turn(base)
		otherTotal += turn(other)
	}

	calls := float64(callsPerTurn * b.N)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(baseTotal.Microseconds())/calls, baseName+"-µs")
	b.ReportMetric(float64(otherTotal.Microseconds())/calls, otherName+"-µs")
	b.ReportMetric(float64(otherTotal)/float64(baseTotal), "ratio")
}

func BenchmarkOverGRPC(b *testing.B) {
	c := captured(b)
	call := func(client fnv1.FunctionRunnerServiceClient) func() {
		return func() {
			_, err := client.RunFunction(b.Context(), c.req)
			c.must(err)
		}
	}
	compare(b, "canned", "function", call(c.serve(&canned{rsp: c.rsp})), call(c.serve(function.New(logging.NewNopLogger()))))
}

func BenchmarkRunFunction(b *testing.B) {
	c := captured(b)
	for b.Loop() {
		run(b, c.req)
	}
}

// BenchmarkTenTimes compares 20 variables, volumes and users with 200 of each. Linear growth gives at most 10.
func BenchmarkTenTimes(b *testing.B) {
	sized := func(n int) func() {
		each := func(format string) string {
			var items strings.Builder
			for i := range n {
				fmt.Fprintf(&items, format+",", i)
			}
			return "[" + items.String() + "]"
		}
		c := production(b, "extraEnv: "+each("{name: V%d, value: v}")+", volumes: "+each("{name: v%d, emptyDir: {}}")+
			", volumeMounts: "+each("{name: v%d, mountPath: /v%[1]d}")+", bootstrap: {adminUsers: "+each("{username: u%d, email: u%[1]d@example.com}")+"}")
		return func() { run(b, c.req) }
	}
	compare(b, "20", "200", sized(20), sized(200))
}

// BenchmarkMemory reports the peak resident memory of the real binary under 16 calls at once. It needs Linux.
func BenchmarkMemory(b *testing.B) {
	c, dir := captured(b), b.TempDir()
	binary, socket := filepath.Join(dir, "fn"), filepath.Join(dir, "s")
	c.must(exec.CommandContext(b.Context(), "go", "build", "-o", binary, ".").Run())
	server := exec.CommandContext(b.Context(), binary, "--insecure", "--network=unix", "--address="+socket, "--metrics-address=")
	c.must(server.Start())
	b.Cleanup(func() { _ = server.Wait() }) // The context has killed it by then.

	client := c.dial("unix://" + socket)
	for b.Loop() {
		var callers errgroup.Group
		for range 16 {
			callers.Go(func() error {
				for range 100 {
					if _, err := client.RunFunction(b.Context(), c.req, grpc.WaitForReady(true)); err != nil {
						return err
					}
				}
				return nil
			})
		}
		c.must(callers.Wait())
	}

	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", server.Process.Pid))
	c.must(err)
	peak, err := strconv.ParseFloat(string(regexp.MustCompile(`VmHWM:\s*(\d+)`).FindSubmatch(status)[1]), 64)
	c.must(err)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(peak/1024, "peak-MiB")
}
