//go:build e2e

// Package e2e tests coderplane as its users meet it: on a cluster, with real pods.
// The files named harness_* hold what the stories share; docs/contributing/testing.md says how to run them.
package e2e

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"testing"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"
)

const interval = 500 * time.Millisecond

var (
	// patience bounds every wait. It is long, since only a failing test or a starved machine uses it up.
	patience = 8 * time.Minute

	// ctx outlives each test, because cleaning up needs it.
	ctx = context.Background()

	config    *rest.Config
	kube      client.Client
	clientset *kubernetes.Clientset

	// onNode is false on a cluster of the user's own.
	onNode = os.Getenv("E2E_REGISTRY") == ""
)

func TestMain(m *testing.M) {
	if err := connect(); err != nil {
		log.Fatal(err)
	}
	code := m.Run()
	if err := deleteShared(); err != nil {
		log.Fatal(err)
	}
	os.Exit(code)
}

func connect() (err error) {
	// A bare `go test` must never reach whichever cluster happens to be current.
	if onNode && os.Getenv("NODE_DIR") == "" {
		return errors.New("run these tests with `make e2e`, or `make dev` and `make dev-test`")
	}
	if p := os.Getenv("E2E_PATIENCE"); p != "" {
		patience, err = time.ParseDuration(p)
		if err != nil {
			return fmt.Errorf("cannot read E2E_PATIENCE: %w", err)
		}
	}
	ctrllog.SetLogger(logr.Discard())
	config, err = clientcmd.NewNonInteractiveDeferredLoadingClientConfig(clientcmd.NewDefaultClientConfigLoadingRules(), nil).ClientConfig()
	if err != nil {
		return fmt.Errorf("cannot find the cluster: %w", err)
	}
	config.QPS = -1
	config.WarningHandler = rest.NoWarnings{}
	clientset, err = kubernetes.NewForConfig(config)
	if err != nil {
		return err
	}
	kube, err = client.New(config, client.Options{FieldOwner: "e2e", FieldValidation: "Strict"})
	return err
}

// eventually waits until check passes, and otherwise ends the test with what it said last.
func eventually(t testing.TB, what string, check func() error) {
	t.Helper()
	start := time.Now()
	if err := poll(check); err != nil {
		t.Fatalf("gave up waiting until %s: %v", what, err)
	}
	t.Logf("%5.1fs until %s", time.Since(start).Seconds(), what)
}

func poll(check func() error) error {
	for deadline := time.Now().Add(patience); ; time.Sleep(interval) {
		if err := check(); err == nil || time.Now().After(deadline) {
			return err
		}
	}
}

// consistently ends the test if check fails at any time within the period.
func consistently(t testing.TB, period time.Duration, what string, check func() error) {
	t.Helper()
	for start := time.Now(); time.Since(start) < period; time.Sleep(2 * interval) {
		if err := check(); err != nil {
			t.Fatalf("after %s it is no longer true that %s: %v", time.Since(start).Round(time.Second), what, err)
		}
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// step runs one part of a story. The later parts build on it, so its failure ends the story.
func step(t testing.TB, name string, run func()) {
	t.Helper()
	t.Logf("--- %s", name)
	run()
	if t.Failed() {
		t.FailNow()
	}
}
