// Package controller assembles the provider's controllers.
package controller

import (
	"errors"
	"slices"
	"strings"
	"time"

	xpcontroller "github.com/crossplane/crossplane-runtime/v2/pkg/controller"
	"github.com/crossplane/crossplane-runtime/v2/pkg/event"
	"github.com/crossplane/crossplane-runtime/v2/pkg/gate"
	"github.com/crossplane/crossplane-runtime/v2/pkg/logging"
	"github.com/crossplane/crossplane-runtime/v2/pkg/reconciler/customresourcesgate"
	"github.com/crossplane/crossplane-runtime/v2/pkg/reconciler/managed"
	"github.com/crossplane/crossplane-runtime/v2/pkg/statemetrics"
	"github.com/prometheus/client_golang/prometheus"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/coder"
	"github.com/coderplane/coderplane/internal/controller/config"
	"github.com/coderplane/coderplane/internal/controller/license"
	"github.com/coderplane/coderplane/internal/controller/operatoraccess"
	"github.com/coderplane/coderplane/internal/controller/provisionerkey"
	"github.com/coderplane/coderplane/internal/controller/proxyregistration"
	"github.com/coderplane/coderplane/internal/controller/reconciler"
	"github.com/coderplane/coderplane/internal/controller/template"
	"github.com/coderplane/coderplane/internal/controller/user"
)

// Kinds are the managed kinds.
var Kinds = []reconciler.Kind{operatoraccess.Kind, user.Kind, license.Kind, proxyregistration.Kind, provisionerkey.Kind, template.Kind}

var configKinds = []string{v1alpha1.KindProviderConfig, v1alpha1.KindClusterProviderConfig}

// Options configure the controllers.
type Options struct {
	Logger  logging.Logger
	Dialer  *coder.Dialer
	Metrics prometheus.Registerer

	// Poll is how often a resource at rest is compared with Coder.
	Poll time.Duration
	// DeletionTimeout is how long a deletion tries before it lets go.
	DeletionTimeout time.Duration
	// Workers is how many resources of each kind are reconciled at once.
	Workers int
}

// NewScheme returns a scheme with every kind that the provider reads.
func NewScheme() (*runtime.Scheme, error) {
	s := runtime.NewScheme()
	return s, errors.Join(corev1.AddToScheme(s), apiextensionsv1.AddToScheme(s), v1alpha1.AddToScheme(s))
}

// Setup adds the controllers to a manager. Each managed kind starts once its CRD is established,
// which is Crossplane's safe-start. fail hears of one that then can't be set up.
func Setup(mgr manager.Manager, o Options, fail func(error)) error {
	live, err := client.New(mgr.GetConfig(), client.Options{Scheme: mgr.GetScheme(), Mapper: mgr.GetRESTMapper(), HTTPClient: mgr.GetHTTPClient()})
	if err != nil {
		return reconciler.Wrap(err, "create a Kubernetes client")
	}
	timings, states := managed.NewMRMetricRecorder(), statemetrics.NewMRStateMetrics()
	if err := errors.Join(o.Metrics.Register(timings), o.Metrics.Register(states)); err != nil {
		return reconciler.Wrap(err, "register the metrics")
	}

	crds := new(gate.Gate[schema.GroupVersionKind])
	when := func(start func() error, kinds ...string) {
		var gvks []schema.GroupVersionKind
		for _, kind := range slices.Concat(kinds, configKinds) {
			gvks = append(gvks, v1alpha1.GroupVersion.WithKind(kind))
		}
		crds.Register(func() {
			if err := start(); err != nil {
				fail(reconciler.Wrap(err, "start a controller"))
			}
		}, gvks...)
	}

	for _, kind := range configKinds {
		r := &config.Reconciler{Client: mgr.GetClient(), Kind: kind, Users: Kinds, Timeout: o.DeletionTimeout, Now: time.Now}
		when(func() error { return r.Setup(mgr, when) })
	}
	for _, kind := range Kinds {
		options := reconciler.Options{
			Client:          live,
			Dialer:          o.Dialer,
			Logger:          o.Logger.WithValues("kind", kind.Name),
			Recorder:        event.NewAPIRecorder(mgr.GetEventRecorderFor("managed/" + strings.ToLower(kind.Name))),
			Metrics:         timings,
			Now:             time.Now,
			Poll:            o.Poll,
			DeletionTimeout: o.DeletionTimeout,
		}
		when(func() error {
			return errors.Join(mgr.Add(counter(mgr.GetClient(), kind.Name, states)), reconciler.Setup(mgr, kind, options, o.Workers, when))
		}, kind.Name)
	}
	return customresourcesgate.Setup(mgr, xpcontroller.Options{Logger: logging.NewNopLogger(), Gate: crds})
}

// Slim is a cache transform that drops what the provider never reads: the schemas of the cluster's
// CRDs, and annotations of Secrets and ConfigMaps, in which kubectl keeps a copy of the data.
func Slim(obj any) (any, error) {
	switch o := obj.(type) {
	case *apiextensionsv1.CustomResourceDefinition:
		o.Annotations, o.ManagedFields = nil, nil
		for i := range o.Spec.Versions {
			o.Spec.Versions[i].Schema = nil
		}
	case *metav1.PartialObjectMetadata:
		o.Annotations, o.ManagedFields = nil, nil
	}
	return obj, nil
}
