// Package workload composes the Deployment of a server, a proxy or a provisioner, and what goes with it.
package workload

import (
	"cmp"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/function/plan"
	"github.com/coderplane/coderplane/internal/k8s"
	"github.com/coderplane/coderplane/internal/names"
	"github.com/coderplane/coderplane/internal/release"
)

// DefaultImage is what a new install runs if its spec names no image. Before you raise it, add it to earlierDefaults.
const DefaultImage = "ghcr.io/coder/coder:" + release.Default

var earlierDefaults = []string{"ghcr.io/coder/coder:v2.30.0"}

// InUse returns the keys of what pods of an earlier template may use, beside the objects of other parts.
func InUse(keys plan.Keys) plan.Keys {
	return keys.With(keyServiceAccount, keyMetricsService, keyServiceMonitor)
}

const (
	keyServiceAccount   = plan.KeyPrefix + "service-account-"
	keyDisruptionBudget = plan.KeyPrefix + "disruption-budget"
	keyMetricsService   = plan.KeyPrefix + "metrics-service"
	keyServiceMonitor   = plan.KeyPrefix + "service-monitor"

	portMetrics = "prometheus-http"
	metricsPort = 2112

	// buildGrace outlasts the 30 minutes for which Coder lets running builds finish.
	buildGrace = 31 * 60
	// drainSeconds is how long kube-proxy and an ingress controller get to notice that a pod is going.
	drainSeconds = 3
	// successorDeadline is the time in seconds for a new pod to become ready beside an old one, before that counts as a
	// failure. The function has no clock, so it reads the Deployment's.
	successorDeadline = 50
)

// A Role is what sets servers, proxies and provisioners apart.
type Role struct {
	// App is the value of the label app.kubernetes.io/name.
	App string
	// Name derives the Deployment's name from the composite's.
	Name func(string) string
	// Args are Coder's subcommand.
	Args []string
	// GraceSeconds is how long a pod may take to stop.
	GraceSeconds int64
	// MinReadySeconds stands in for a readiness probe where there is nothing to probe.
	MinReadySeconds int32
	// Drains is for pods behind a Service. MayRecreate is for a kind that has the field rollout.strategy.
	Drains, MayRecreate bool
	// Scalable leaves the number of pods to an autoscaler, unless the spec gives it.
	Scalable bool
}

// The roles.
var (
	Server = Role{
		App: "coder-control-plane", Name: names.Object, Args: []string{"server"},
		GraceSeconds: buildGrace, Drains: true, MayRecreate: true,
	}
	Proxy = Role{
		App: "coder-workspace-proxy", Name: names.Proxy, Args: []string{"wsproxy", "server"},
		GraceSeconds: 60, Drains: true, Scalable: true,
	}
	Provisioner = Role{
		App: "coder-provisioner", Name: names.Provisioner, Args: []string{"provisioner", "start"},
		GraceSeconds: buildGrace, MinReadySeconds: 5, Scalable: true,
	}
)

// A Spec describes the workload of a composite.
type Spec struct {
	*v1alpha1.Workload

	Role      Role
	Composite plan.Composite
	// Name is that of the Deployment, and of most objects that go with it.
	Name string
}

// Spec returns that of a composite's workload in this role.
func (r Role) Spec(xr plan.Composite, w *v1alpha1.Workload) Spec {
	return Spec{Workload: w, Role: r, Composite: xr, Name: r.Name(xr.Name)}
}

// Meta returns the metadata of an object that goes with the Deployment.
func (s Spec) Meta(name string, labels, annotations map[string]string) metav1.ObjectMeta {
	return s.Composite.Meta(name, k8s.Merge(s.identity(), labels), annotations)
}

func (s Spec) identity() map[string]string {
	return map[string]string{
		"app.kubernetes.io/name":     s.Role.App,
		"app.kubernetes.io/instance": names.LabelValue(s.Composite.Name),
	}
}

// ServiceAccountName returns the name that the pods run as.
func (s Spec) ServiceAccountName() string { return cmp.Or(string(s.account().Name), s.Name) }

// OwnsServiceAccount reports whether the ServiceAccount is ours to make.
func (s Spec) OwnsServiceAccount() bool { return !ptr.Deref(s.account().DisableCreate, false) }

func (s Spec) account() v1alpha1.ServiceAccount {
	return ptr.Deref(s.ServiceAccount, v1alpha1.ServiceAccount{})
}

func (s Spec) autoscaled() bool { return s.Role.Scalable && s.Replicas == nil }

func (s Spec) servesMetrics() bool { return s.Metrics != nil && ptr.Deref(s.Metrics.Enabled, false) }
