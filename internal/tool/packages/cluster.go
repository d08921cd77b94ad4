package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log"
	"strings"
	"time"

	pkgv1 "github.com/crossplane/crossplane/apis/v2/pkg/v1"
	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/config"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/coderplane/coderplane/internal/tool/manifest"
)

var crdKind = schema.GroupVersionKind{Group: "apiextensions.k8s.io", Version: "v1", Kind: "CustomResourceDefinition"}

// A cluster is where coderplane is installed.
type cluster struct {
	kube    client.Client
	repo    fs.FS
	timeout time.Duration
}

func connect(repo fs.FS, timeout time.Duration) (*cluster, error) {
	ctrllog.SetLogger(logr.Discard())
	cfg, err := config.GetConfig()
	if err != nil {
		return nil, fmt.Errorf("cannot find a cluster: set KUBECONFIG, or choose a context with kubectl: %w", err)
	}
	cfg.Timeout = time.Minute
	kube, err := client.New(cfg, client.Options{})
	if err != nil {
		return nil, fmt.Errorf("cannot connect to %s: %w", cfg.Host, err)
	}
	log.Printf("Using the cluster at %s.", cfg.Host)
	return &cluster{kube: kube, repo: repo, timeout: timeout}, nil
}

func (c *cluster) get(ctx context.Context, kind schema.GroupVersionKind, name string) (*manifest.Object, error) {
	o := &manifest.Object{}
	o.SetGroupVersionKind(kind)
	return o, c.kube.Get(ctx, client.ObjectKey{Name: name}, o)
}

// list finds nothing of a kind that the cluster doesn't have.
func (c *cluster) list(
	ctx context.Context, kind schema.GroupVersionKind, opts ...client.ListOption,
) ([]manifest.Object, error) {
	l := &unstructured.UnstructuredList{}
	l.SetGroupVersionKind(kind)
	if err := c.kube.List(ctx, l, opts...); client.IgnoreNotFound(err) != nil && !meta.IsNoMatchError(err) {
		return nil, fmt.Errorf("cannot list each %s: %w", kind.Kind, err)
	}
	return l.Items, nil
}

// installed finds a package in the cluster, whichever registry it came from.
func (c *cluster) installed(ctx context.Context, p pkg) ([]*manifest.Object, error) {
	all, err := c.list(ctx, pkgv1.SchemeGroupVersion.WithKind(p.kind))
	if err != nil {
		return nil, err
	}
	var ours []*manifest.Object
	for _, o := range all {
		ref := manifest.String(&o, "spec", "package")
		if strings.Contains(ref, "/"+p.repository+":") || strings.Contains(ref, "/"+p.repository+"@") {
			ours = append(ours, &o)
		}
	}
	return ours, nil
}

// await polls until check passes, and fails with what check said last.
func (c *cluster) await(ctx context.Context, check func(context.Context) error) error {
	last := errors.New("no answer from the cluster")
	err := wait.PollUntilContextTimeout(ctx, time.Second, c.timeout, true, func(ctx context.Context) (bool, error) {
		err := check(ctx)
		if err != nil && ctx.Err() == nil && err.Error() != last.Error() {
			last = err
			log.Printf("Waiting: %v", err)
		}
		return err == nil, nil
	})
	if errors.Is(err, context.DeadlineExceeded) {
		return fmt.Errorf("gave up after TIMEOUT=%s: %w", c.timeout, last)
	}
	return err
}
