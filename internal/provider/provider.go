// Package provider assembles the provider's controllers into one manager.
//
// provider.go builds the manager and starts each controller, and metrics.go counts resources for Crossplane's gauges.
//
// Each managed kind has a package below this one, and is listed in Kinds. They stand on these packages:
//
//   - reconciler runs a kind, and has all that the kinds share. Read it first.
//   - coder is the client of Coder, and source reads templates from Git and from registries.
//   - licensed has what the kinds for organizations, groups, access lists and syncs share.
//   - volumes keeps templates and workspaces from building a workspace whose volume is missing.
//   - evidence keeps the events and logs of a test workspace that has failed.
//   - podreporter tells the function about our pods.
//   - config is the controller of ProviderConfig and ClusterProviderConfig.
//   - controllertest and coder/codertest are the harness and the fake Coder with which kinds are tested.
package provider

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	xpcontroller "github.com/crossplane/crossplane-runtime/v2/pkg/controller"
	"github.com/crossplane/crossplane-runtime/v2/pkg/gate"
	"github.com/crossplane/crossplane-runtime/v2/pkg/logging"
	"github.com/crossplane/crossplane-runtime/v2/pkg/reconciler/customresourcesgate"
	"github.com/crossplane/crossplane-runtime/v2/pkg/reconciler/managed"
	"github.com/crossplane/crossplane-runtime/v2/pkg/statemetrics"
	"github.com/prometheus/client_golang/prometheus"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider/config"
	"github.com/coderplane/coderplane/internal/provider/firstuser"
	"github.com/coderplane/coderplane/internal/provider/group"
	"github.com/coderplane/coderplane/internal/provider/idpsync"
	"github.com/coderplane/coderplane/internal/provider/license"
	"github.com/coderplane/coderplane/internal/provider/operatoraccess"
	"github.com/coderplane/coderplane/internal/provider/organization"
	"github.com/coderplane/coderplane/internal/provider/podreporter"
	"github.com/coderplane/coderplane/internal/provider/provisionerkey"
	"github.com/coderplane/coderplane/internal/provider/proxyregistration"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
	"github.com/coderplane/coderplane/internal/provider/template"
	"github.com/coderplane/coderplane/internal/provider/templateacl"
	"github.com/coderplane/coderplane/internal/provider/token"
	"github.com/coderplane/coderplane/internal/provider/user"
	"github.com/coderplane/coderplane/internal/provider/workspace"
)

// Kinds are the managed kinds.
var Kinds = []reconciler.Kind{
	operatoraccess.Kind,
	firstuser.Kind,
	user.Kind,
	license.Kind,
	proxyregistration.Kind,
	provisionerkey.Kind,
	template.Kind,
	template.TestRunKind,
	organization.Kind,
	group.Kind,
	templateacl.Kind,
	idpsync.GroupKind,
	idpsync.RoleKind,
	idpsync.OrganizationKind,
	token.Kind,
	workspace.Kind,
}

var configKinds = []string{v1alpha1.KindProviderConfig, v1alpha1.KindClusterProviderConfig}

// NewManager returns a manager with the scheme, cache and client that the controllers need.
func NewManager(cfg *rest.Config, options manager.Options) (manager.Manager, error) {
	scheme := runtime.NewScheme()
	builder := runtime.NewSchemeBuilder(
		corev1.AddToScheme, appsv1.AddToScheme, apiextensionsv1.AddToScheme, v1alpha1.AddToScheme,
	)
	if err := builder.AddToScheme(scheme); err != nil {
		return nil, reconciler.Wrap(err, "build the scheme")
	}
	options.Scheme = scheme
	options.Cache.DefaultTransform = dropUnreadFields
	// Only the metadata of Secrets and ConfigMaps is cached, so the client must read them from the API server.
	options.Client.Cache = &client.CacheOptions{DisableFor: []client.Object{&corev1.Secret{}, &corev1.ConfigMap{}}}
	options.NewClient = func(cfg *rest.Config, o client.Options) (client.Client, error) {
		c, err := client.New(cfg, o)
		return reconciler.RuntimeAdapter{Client: c}, err
	}
	return manager.New(cfg, options)
}

// Setup adds the controllers to a manager from NewManager. Each kind starts once its CRD is established, which is
// Crossplane's safe-start.
func Setup(mgr manager.Manager, options reconciler.Options, metrics prometheus.Registerer) error {
	timings := managed.NewMRMetricRecorder()
	states := statemetrics.NewMRStateMetrics()
	if err := errors.Join(metrics.Register(timings), metrics.Register(states)); err != nil {
		return reconciler.Wrap(err, "register the metrics")
	}
	options.Metrics = timings
	options.Now = time.Now

	if err := podreporter.Setup(mgr, options.Workers); err != nil {
		return err
	}

	crds := new(gate.Gate[schema.GroupVersionKind])
	when := whenEstablished(mgr, crds)
	for _, kind := range configKinds {
		r := &config.Reconciler{Options: options, Client: mgr.GetClient(), Kind: kind, Users: Kinds}
		when(func() error { return r.Setup(mgr, when) })
	}
	for _, kind := range Kinds {
		r := reconciler.New(mgr, kind, options)
		count := counter(mgr.GetClient(), kind.Name, states)
		when(func() error { return errors.Join(r.Setup(when), mgr.Add(count)) }, kind.Name)
	}
	when(func() error { return metrics.Register(license.Expiries{Cache: mgr.GetClient()}) }, v1alpha1.KindLicense)

	// This controller watches the CRDs, and opens the gate for each.
	return customresourcesgate.Setup(mgr, xpcontroller.Options{Logger: logging.NewNopLogger(), Gate: crds})
}

// whenEstablished returns a Gate that waits for the CRDs of some kinds. It always waits for those of the two
// configurations as well, which every controller watches.
func whenEstablished(mgr manager.Manager, crds *gate.Gate[schema.GroupVersionKind]) reconciler.Gate {
	return func(start func() error, kinds ...string) {
		var gvks []schema.GroupVersionKind
		for _, kind := range slices.Concat(kinds, configKinds) {
			gvks = append(gvks, v1alpha1.GroupVersion.WithKind(kind))
		}
		// As a Runnable, a start that fails stops the manager. Add fails only if that is stopping already.
		run := func(context.Context) error { return reconciler.Wrap(start(), "start a controller") }
		crds.Register(func() { _ = mgr.Add(manager.RunnableFunc(run)) }, gvks...)
	}
}

// dropUnreadFields is a cache transform that saves memory. It drops the schemas of the cluster's CRDs, and the
// annotations of Secrets and ConfigMaps, in which kubectl keeps a copy of the data.
func dropUnreadFields(obj any) (any, error) {
	switch o := obj.(type) {
	case *apiextensionsv1.CustomResourceDefinition:
		o.Annotations = nil
		o.ManagedFields = nil
		for i := range o.Spec.Versions {
			o.Spec.Versions[i].Schema = nil
		}
	case *metav1.PartialObjectMetadata:
		o.ManagedFields = nil
		// One annotation says which resource to reconcile when a revocation's ConfigMap changes, and one is a deed.
		maps.DeleteFunc(o.Annotations, func(key, _ string) bool {
			return key != v1alpha1.AnnotationWrittenBy && key != v1alpha1.AnnotationDeed
		})
	}
	return obj, nil
}
