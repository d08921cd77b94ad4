package cli

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/go-logr/logr"
	kerrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/coderplane/coderplane/internal/cli/manifest"
)

// A Cluster is a connection to the cluster that the flags choose.
type Cluster struct {
	client.Client

	Config *rest.Config
	// Namespace is that of the flag, or else of the context.
	Namespace string
}

// Connect finds the cluster as kubectl does. It returns ErrNoCluster if no kubeconfig names one.
func (e *Env) Connect() (*Cluster, error) {
	config, namespace, err := e.loadKubeconfig()
	if clientcmd.IsEmptyConfig(err) {
		return nil, ErrNoCluster
	}
	if err != nil {
		return nil, fmt.Errorf("cannot use the kubeconfig: %w", err)
	}
	config.Timeout = cmp.Or(e.RequestTimeout, time.Minute)
	// A subcommand sends its requests in one burst, which the client's own rate limit would only slow down.
	config.QPS = -1

	// The libraries' warnings and logs would come between our own lines on standard error.
	config.WarningHandler = rest.NoWarnings{}
	ctrllog.SetLogger(logr.Discard())

	kube, err := client.New(config, client.Options{})
	if err != nil {
		return nil, fmt.Errorf("cannot connect to %s: %w", config.Host, err)
	}
	return &Cluster{Client: kube, Config: config, Namespace: namespace}, nil
}

func (e *Env) loadKubeconfig() (config *rest.Config, namespace string, err error) {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath = e.Kubeconfig
	overrides := &clientcmd.ConfigOverrides{CurrentContext: e.Context}
	overrides.Context.Namespace = e.Namespace
	loader := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, overrides)

	config, err = loader.ClientConfig()
	if err != nil {
		return nil, "", err
	}
	namespace, _, err = loader.Namespace()
	return config, namespace, err
}

// List returns the objects of a kind, and none if the cluster doesn't have that kind.
func List(
	ctx context.Context, kube client.Reader, kind schema.GroupVersionKind, opts ...client.ListOption,
) ([]*manifest.Object, error) {
	list := &unstructured.UnstructuredList{}
	list.SetGroupVersionKind(kind)
	err := kube.List(ctx, list, opts...)
	if kerrors.IsNotFound(err) || meta.IsNoMatchError(err) {
		return nil, nil
	}
	if err != nil {
		return nil, fmt.Errorf("cannot list each %s: %w", kind.Kind, err)
	}
	var all []*manifest.Object
	for i := range list.Items {
		all = append(all, &list.Items[i])
	}
	return all, nil
}
