package provider_test

import (
	"context"
	"net/http"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	"github.com/crossplane/crossplane-runtime/v2/pkg/logging"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	"github.com/go-logr/logr"
	"github.com/prometheus/client_golang/prometheus"
	corev1 "k8s.io/api/core/v1"
	kerrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/config"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider"
	"github.com/coderplane/coderplane/internal/provider/coder"
	ct "github.com/coderplane/coderplane/internal/provider/controllertest"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
)

// A cluster is a real API server with the whole provider running against it, and no CRDs yet.
type cluster struct {
	testing.TB
	client.Client
	env     *envtest.Environment
	metrics *prometheus.Registry
	// requests counts those that the provider has sent to the API server.
	requests atomic.Int64
}

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

func (c *cluster) countRequests(next http.RoundTripper) http.RoundTripper {
	return roundTripper(func(r *http.Request) (*http.Response, error) {
		c.requests.Add(1)
		return next.RoundTrip(r)
	})
}

func startCluster(t testing.TB, dialer *coder.Dialer, deletionTimeout time.Duration) *cluster {
	t.Helper()
	if os.Getenv("KUBEBUILDER_ASSETS") == "" {
		t.Fatal("KUBEBUILDER_ASSETS is not set: run `make test`")
	}
	ctrl.SetLogger(logr.Discard())
	c := &cluster{
		TB:      t,
		metrics: prometheus.NewRegistry(),
		env: &envtest.Environment{
			UseExistingCluster:       new(false),
			ControlPlaneStartTimeout: 3 * time.Minute,
			ControlPlaneStopTimeout:  time.Minute,
		},
	}
	rest, err := c.env.Start()
	c.must(err)
	t.Cleanup(func() { c.must(c.env.Stop()) })

	counted := *rest
	counted.Wrap(c.countRequests)
	mgr, err := provider.NewManager(&counted, ctrl.Options{
		Metrics:    metricsserver.Options{BindAddress: "0"},
		Controller: config.Controller{SkipNameValidation: new(true)},
	})
	c.must(err)
	c.Client, err = client.New(rest, client.Options{Scheme: mgr.GetScheme()})
	c.must(err)
	// With this poll, only a watch can trigger a reconcile of a resource at rest.
	options := reconciler.Options{
		Logger:          logging.NewNopLogger(),
		Dialer:          dialer,
		Namespace:       metav1.NamespaceSystem,
		Poll:            time.Hour,
		DeletionTimeout: deletionTimeout,
		Workers:         10,
	}
	c.must(provider.Setup(mgr, options, c.metrics))
	stopped := make(chan error)
	go func() { stopped <- mgr.Start(t.Context()) }()
	t.Cleanup(func() { c.must(<-stopped) })

	c.create(&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: ct.Namespace}})
	return c
}

func (c *cluster) must(err error) {
	c.Helper()
	if err != nil {
		c.Fatal(err)
	}
}

// activate installs the CRDs whose plural names match.
func (c *cluster) activate(patterns ...string) {
	c.Helper()
	for _, pattern := range patterns {
		paths, err := filepath.Glob("../../package/provider/crds/*" + pattern + ".yaml")
		c.must(err)
		_, err = envtest.InstallCRDs(c.env.Config, envtest.CRDInstallOptions{Paths: paths, MaxTime: time.Minute})
		c.must(err)
	}
}

func (c *cluster) create(objs ...client.Object) {
	c.Helper()
	for _, obj := range objs {
		c.must(c.Create(c.Context(), obj))
	}
}

func (c *cluster) connect(url string) *v1alpha1.ProviderConfig {
	pc := &v1alpha1.ProviderConfig{
		ObjectMeta: ct.Meta(ct.Config),
		Spec:       v1alpha1.ProviderConfigSpec{URL: url, TokenSecretRef: v1alpha1.SecretKeyReference{Name: ct.Config}},
	}
	c.create(pc)
	return pc
}

func (c *cluster) eventually(what string, done func() bool) {
	c.Helper()
	poll := func(context.Context) (bool, error) { return done(), nil }
	if err := wait.PollUntilContextTimeout(c.Context(), 50*time.Millisecond, 3*time.Minute, true, poll); err != nil {
		c.Fatalf("gave up waiting for %s", what)
	}
}

// exists also reads the object again.
func (c *cluster) exists(obj client.Object) bool {
	c.Helper()
	err := c.Get(c.Context(), client.ObjectKeyFromObject(obj), obj)
	c.must(client.IgnoreNotFound(err))
	return !kerrors.IsNotFound(err)
}

// await waits until Ready has that reason on each resource, for its current generation.
func (c *cluster) await(reason string, all ...reconciler.Managed) {
	c.Helper()
	for _, mg := range all {
		c.eventually(mg.GetName()+" to be "+reason, func() bool {
			if !c.exists(mg) {
				return false
			}
			ready := mg.GetCondition(xpv2.TypeReady)
			return string(ready.Reason) == reason && ready.ObservedGeneration == mg.GetGeneration()
		})
	}
}
