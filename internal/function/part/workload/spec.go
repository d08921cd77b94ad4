package workload

import (
	"cmp"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/coderoptions"
	"github.com/coderplane/coderplane/internal/function/plan"
	"github.com/coderplane/coderplane/internal/k8s"
	"github.com/coderplane/coderplane/internal/names"
	"github.com/coderplane/coderplane/internal/release"
)

// DefaultImage is what a new install runs if its spec names no image. Before you raise it, add it to earlierDefaults
// in migrate.go.
const DefaultImage = "ghcr.io/coder/coder:" + release.Default

// The keys of the composed resources. That of the Deployment is coderpod.DeploymentKey.
const (
	// keyServiceAccount is followed by the account's name.
	keyServiceAccount   = plan.KeyPrefix + "service-account-"
	keyDisruptionBudget = plan.KeyPrefix + "disruption-budget"
	keyMetricsService   = plan.KeyPrefix + "metrics-service"
	keyServiceMonitor   = plan.KeyPrefix + "service-monitor"
)

const (
	metricsPortName = "prometheus-http"
	metricsPort     = 2112
)

const (
	// buildGraceSeconds outlasts the 30 minutes for which Coder lets running builds finish.
	buildGraceSeconds = 31 * 60
	// drainSeconds is how long kube-proxy and an ingress controller get to notice that a pod is going.
	drainSeconds = 3
	// rollingDeadlineSeconds is the time for a new pod to become ready beside an old one, before that counts as a
	// failure. The function has no clock, so it sets this as the Deployment's progress deadline.
	rollingDeadlineSeconds = 50
)

// InUse returns the keys of those of this package's objects that pods of an earlier template may still use.
func InUse(keys plan.Keys) plan.Keys {
	return keys.With(keyServiceAccount, keyMetricsService, keyServiceMonitor)
}

// A Role is what sets servers, proxies and provisioners apart.
type Role struct {
	// App is the value of the label app.kubernetes.io/name.
	App string
	// Name derives the Deployment's name from the composite's.
	Name func(string) string
	// Args are Coder's subcommand.
	Args []string
	// Command names that subcommand in the table of Coder's options.
	Command coderoptions.Command
	// GraceSeconds is how long a pod may take to stop.
	GraceSeconds int64
	// MinReadySeconds stands in for a readiness probe where there is nothing to probe.
	MinReadySeconds int32
	// Drains is true for pods behind a Service, which must answer until that has left them.
	Drains bool
	// MayRecreate is true for a kind that has the field rollout.strategy.
	MayRecreate bool
	// Scalable leaves the number of pods to an autoscaler, unless the spec gives it.
	Scalable bool
}

// The roles.
var (
	Server = Role{
		App:          "coder-control-plane",
		Name:         names.Object,
		Args:         []string{"server"},
		Command:      coderoptions.Server,
		GraceSeconds: buildGraceSeconds,
		Drains:       true,
		MayRecreate:  true,
	}
	Proxy = Role{
		App:          "coder-workspace-proxy",
		Name:         names.Proxy,
		Args:         []string{"wsproxy", "server"},
		Command:      coderoptions.Proxy,
		GraceSeconds: 60,
		Drains:       true,
		Scalable:     true,
	}
	Provisioner = Role{
		App:             "coder-provisioner",
		Name:            names.Provisioner,
		Args:            []string{"provisioner", "start"},
		Command:         coderoptions.Provisioner,
		GraceSeconds:    buildGraceSeconds,
		MinReadySeconds: 5,
		Scalable:        true,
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
func (r Role) Spec(composite plan.Composite, fields *v1alpha1.Workload) Spec {
	return Spec{Workload: fields, Role: r, Composite: composite, Name: r.Name(composite.Name)}
}

// Meta returns the metadata of an object that goes with the Deployment.
func (s Spec) Meta(name string, labels, annotations map[string]string) metav1.ObjectMeta {
	return s.Composite.Meta(name, k8s.Merge(s.selectorLabels(), labels), annotations)
}

// selectorLabels tell this workload's objects and pods from any other's.
func (s Spec) selectorLabels() map[string]string {
	return map[string]string{
		"app.kubernetes.io/name":     s.Role.App,
		"app.kubernetes.io/instance": names.LabelValue(s.Composite.Name),
	}
}

// ServiceAccountName returns the name that the pods run as.
func (s Spec) ServiceAccountName() string { return cmp.Or(string(s.account().Name), s.Name) }

// OwnsServiceAccount reports whether the ServiceAccount is ours to make.
func (s Spec) OwnsServiceAccount() bool { return !ptr.Deref(s.account().DisableCreate, false) }

// MonitoredService returns the name of the Service that the ServiceMonitor scrapes, or "" if there is none.
func (s Spec) MonitoredService() string {
	if !s.wantsServiceMonitor() {
		return ""
	}
	return metricsName(s)
}

func (s Spec) account() v1alpha1.ServiceAccount {
	return ptr.Deref(s.ServiceAccount, v1alpha1.ServiceAccount{})
}

// autoscaled reports whether the number of pods is left to whatever scales the Deployment.
func (s Spec) autoscaled() bool { return s.Role.Scalable && s.Replicas == nil }

func (s Spec) replicas() int32 { return ptr.Deref(s.Replicas, 1) }

func (s Spec) restartsOnSecretChange() bool { return ptr.Deref(s.RestartOnSecretChange, true) }

func (s Spec) servesMetrics() bool { return s.Metrics != nil && ptr.Deref(s.Metrics.Enabled, false) }

func (s Spec) wantsServiceMonitor() bool {
	return s.servesMetrics() && s.Metrics.ServiceMonitor != nil && ptr.Deref(s.Metrics.ServiceMonitor.Enabled, true)
}
