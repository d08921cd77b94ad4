// Command retire ends Helm's hold on objects that a composite has adopted, and deletes none of them.
// `make retire` runs it; docs/helm.md describes its variables.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/go-logr/logr"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/config"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"
)

// timeout outlasts several of Crossplane's polls.
const timeout = 5 * time.Minute

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "error:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context) error {
	namespace, keep := os.Getenv("NAMESPACE"), os.Getenv("KEEP")
	release, manager := os.Getenv("RELEASE"), os.Getenv("MANAGER")
	if namespace == "" || (release == "") == (manager == "") {
		return errors.New(msgUsage)
	}
	if keep != "" && keep != "1" {
		return fmt.Errorf("KEEP is %q: use 1, or leave it out", keep)
	}

	ctrllog.SetLogger(logr.Discard())
	cfg, err := config.GetConfig()
	if err != nil {
		return fmt.Errorf(msgNoCluster, err)
	}
	kube, err := client.New(cfg, client.Options{})
	if err != nil {
		return fmt.Errorf("cannot connect to %s: %w", cfg.Host, err)
	}
	fmt.Fprintf(os.Stderr, "Using the cluster at %s.\n", cfg.Host)

	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	r := &retirer{kube: kube, namespace: namespace, keep: keep != "", log: os.Stderr}
	if manager != "" {
		return r.retireManager(ctx, manager)
	}
	return r.retireRelease(ctx, release)
}
