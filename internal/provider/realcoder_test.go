//go:build realcoder

package provider_test

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
)

// A realCoder is the server in $CODER, of any version and either build, with a PostgreSQL of its own. Both listen on
// loopback.
type realCoder struct {
	testing.TB
	url      string
	dir      string
	database string
	stop     func()
}

func tool(t testing.TB, variable string) string {
	t.Helper()
	path := os.Getenv(variable)
	if _, err := os.Stat(path); err != nil {
		t.Fatalf("$%s names no file: run `make test-coder`", variable)
	}
	return path
}

func freePort(t testing.TB) string {
	t.Helper()
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer l.Close()
	return strconv.Itoa(l.Addr().(*net.TCPAddr).Port)
}

func startCoder(t testing.TB) *realCoder {
	t.Helper()
	c := &realCoder{TB: t, dir: t.TempDir(), url: "http://127.0.0.1:" + freePort(t)}
	c.startPostgres()
	c.start()
	return c
}

func (c *realCoder) run(cmd *exec.Cmd) {
	c.Helper()
	if out, err := cmd.CombinedOutput(); err != nil {
		c.Fatalf("%s: %v\n%s", cmd, err, out)
	}
}

// background starts a server, and returns what stops it.
func (c *realCoder) background(cmd *exec.Cmd, signal os.Signal) func() {
	c.Helper()
	log, err := os.Create(filepath.Join(c.dir, filepath.Base(cmd.Path)+".log"))
	if err != nil {
		c.Fatal(err)
	}
	cmd.Stdout, cmd.Stderr = log, log
	if err := cmd.Start(); err != nil {
		c.Fatal(err)
	}
	stop := func() {
		_ = cmd.Process.Signal(signal)
		_ = cmd.Wait()
	}
	c.Cleanup(func() {
		stop()
		_ = log.Close()
		if out, _ := os.ReadFile(log.Name()); c.Failed() {
			c.Logf("the end of %s:\n%s", log.Name(), out[max(0, len(out)-1500):])
		}
	})
	return stop
}

func (c *realCoder) startPostgres() {
	command := func(name string, args ...string) *exec.Cmd {
		argv := append(
			[]string{filepath.Join(filepath.Dir(tool(c, "POSTGRES")), name), "-D", filepath.Join(c.dir, "data")},
			args...)
		if os.Geteuid() == 0 {
			// PostgreSQL refuses root. In a user namespace it is nobody, and can still read the tool cache.
			argv = append([]string{"unshare", "--map-user=65534", "--map-group=65534"}, argv...)
		}
		return exec.Command(argv[0], argv[1:]...)
	}
	port := freePort(c)
	c.run(command("initdb", "--no-sync", "--auth=trust", "--username=coder", "--encoding=UTF8", "--locale=C"))
	c.background(command("postgres", "-F", "-h", "127.0.0.1", "-p", port, "-k", ""), syscall.SIGQUIT)
	c.database = fmt.Sprintf("postgres://coder@127.0.0.1:%s/postgres?sslmode=disable", port)
}

// sql runs a statement behind Coder's back.
func (c *realCoder) sql(statement string) {
	c.run(exec.Command(filepath.Join(filepath.Dir(tool(c, "POSTGRES")), "psql"), c.database, "-c", statement))
}

// start starts the server, or starts it again on the same database with other settings.
func (c *realCoder) start(settings ...string) {
	c.Helper()
	if c.stop != nil {
		c.stop()
	}
	cmd := exec.Command(tool(c, "CODER"), "server")
	cmd.Env = append(cmd.Env, settings...)
	cmd.Env = append(cmd.Env,
		"HOME="+c.dir,
		"PATH="+filepath.Dir(tool(c, "TERRAFORM"))+":/usr/bin:/bin",
		"CHECKPOINT_DISABLE=1",
		"CODER_PG_CONNECTION_URL="+c.database,
		"CODER_ACCESS_URL="+c.url,
		"CODER_HTTP_ADDRESS="+c.url[len("http://"):],
		"CODER_TELEMETRY_ENABLE=false",
		"CODER_UPDATE_CHECK=false",
		"CODER_DERP_SERVER_STUN_ADDRESSES=disable",
		"CODER_OAUTH2_GITHUB_DEFAULT_PROVIDER_ENABLE=false",
	)
	c.stop = c.background(cmd, os.Kill)
	err := wait.PollUntilContextTimeout(
		c.Context(),
		100*time.Millisecond,
		3*time.Minute,
		true,
		func(context.Context) (bool, error) {
			res, err := (&http.Client{Timeout: 5 * time.Second}).Get(c.url + "/healthz")
			return err == nil && res.Body.Close() == nil && res.StatusCode == http.StatusOK, nil
		},
	)
	if err != nil {
		c.Fatalf("Coder doesn't start: %v", err)
	}
}
