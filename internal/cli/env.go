// Package cli holds what the subcommands of coderplane share. Each has a package of its own below this one.
package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/coderplane/coderplane/internal/cli/manifest"
)

// An Env is the flags that every subcommand takes, and the standard streams.
type Env struct {
	Namespace  string `help:"Namespace to work in, and that of a manifest which names none." placeholder:"NAME" short:"n"`
	Context    string `help:"Context of the kubeconfig to use." placeholder:"NAME"`
	Kubeconfig string `help:"Kubeconfig to use, in place of KUBECONFIG and ~/.kube/config." placeholder:"FILE" predictor:"file"`

	In io.Reader `kong:"-"`
	// Out takes results, and Err progress and warnings.
	Out io.Writer `kong:"-"`
	Err io.Writer `kong:"-"`

	// Patience is how long a request to the cluster may take, if not a minute.
	Patience time.Duration `kong:"-"`
}

// A Cluster is a connection to the cluster that the flags choose.
type Cluster struct {
	client.Client

	Config *rest.Config
	// Namespace is that of the flag, or else of the context.
	Namespace string
}

// Connect finds the cluster as kubectl does.
func (e *Env) Connect() (*Cluster, error) {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath = e.Kubeconfig
	overrides := &clientcmd.ConfigOverrides{CurrentContext: e.Context}
	overrides.Context.Namespace = e.Namespace
	loader := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, overrides)

	c := &Cluster{}
	var err error
	if c.Config, err = loader.ClientConfig(); err == nil {
		c.Namespace, _, err = loader.Namespace()
	}
	if clientcmd.IsEmptyConfig(err) {
		return nil, ErrNoCluster
	}
	if err != nil {
		return nil, fmt.Errorf("cannot use the kubeconfig: %w", err)
	}
	c.Config.Timeout, c.Config.QPS, c.Config.WarningHandler = cmp.Or(e.Patience, time.Minute), -1, rest.NoWarnings{}

	ctrllog.SetLogger(logr.Discard())
	if c.Client, err = client.New(c.Config, client.Options{}); err != nil {
		return nil, fmt.Errorf("cannot connect to %s: %w", c.Config.Host, err)
	}
	return c, nil
}

// List returns the objects of a kind, and none if the cluster doesn't have that kind.
func List(
	ctx context.Context, kube client.Reader, kind schema.GroupVersionKind, opts ...client.ListOption,
) ([]*manifest.Object, error) {
	list := &unstructured.UnstructuredList{}
	list.SetGroupVersionKind(kind)
	if err := kube.List(ctx, list, opts...); client.IgnoreNotFound(err) != nil && !meta.IsNoMatchError(err) {
		return nil, fmt.Errorf("cannot list each %s: %w", kind.Kind, err)
	}
	var all []*manifest.Object
	for i := range list.Items {
		all = append(all, &list.Items[i])
	}
	return all, nil
}
