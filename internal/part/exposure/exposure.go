// Package exposure makes a server or a proxy reachable: its Service, its routes, its certificates,
// and the one public address that follows from them.
package exposure

import (
	"cmp"
	"net/url"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/part/names"
	"github.com/coderplane/coderplane/internal/part/workload"
	"github.com/coderplane/coderplane/internal/plan"
)

// Options say what only the kind of composite knows.
type Options struct {
	// ClusterDomain is the DNS suffix of Services.
	ClusterDomain string
	// Closed, if set, is why nothing may be reachable from outside yet.
	Closed *plan.Condition
	// NeedsPublicURL refuses to fall back on the in-cluster URL.
	NeedsPublicURL bool
}

// An Exposure is how a workload is reached.
type Exposure struct {
	// Status holds the addresses.
	Status v1alpha1.AddressStatus
	// Service is the desired Service.
	Service *plan.Desired
	// Hosts are the public names that the user chose, by the field that gives each.
	Hosts map[string]string

	w       *workload.Workload
	spec    *v1alpha1.Address
	options Options

	name     string
	service  v1alpha1.Service
	existing *corev1.Service

	// public is nil while only the in-cluster URL is known.
	public   *url.URL
	wildcard string
	route    v1alpha1.Hosts
}

// ServiceName returns the name of a workload's Service.
func ServiceName(w *workload.Workload) string { return names.Service(w.DeploymentName) }

// Compose puts the Service, routes and certificates, and sets the workload's address, ports and probes.
func Compose(w *workload.Workload, spec *v1alpha1.Address, o Options) (*Exposure, error) {
	e := &Exposure{
		Hosts: map[string]string{},
		w:     w, spec: spec, options: o,
		name:    ServiceName(w),
		service: ptr.Deref(spec.Service, v1alpha1.Service{}),
	}
	e.options.ClusterDomain = cmp.Or(o.ClusterDomain, "cluster.local")
	e.existing = plan.Services.Ours(w.Plan, e.name)

	if err := e.resolveAddress(); err != nil {
		return nil, err
	}
	e.listen()
	if err := e.putService(); err != nil {
		return nil, err
	}
	e.putCertificates()
	e.putRoutes()
	return e, nil
}

// Outward reports whether the spec asks for a way in from outside the cluster.
func (e *Exposure) Outward() bool {
	return e.ingress() != nil || e.gateway() != nil || e.service.Type != "" && e.service.Type != corev1.ServiceTypeClusterIP
}

func (e *Exposure) ingress() *v1alpha1.Ingress {
	return ptr.Deref(e.spec.Expose, v1alpha1.Expose{}).Ingress
}

func (e *Exposure) gateway() *v1alpha1.Gateway {
	return ptr.Deref(e.spec.Expose, v1alpha1.Expose{}).Gateway
}

// servesTLS reports whether the pods end HTTPS themselves.
func (e *Exposure) servesTLS() bool {
	t := e.spec.TLS
	return t != nil && (len(t.SecretNames) > 0 || t.IssuerRef != nil)
}
