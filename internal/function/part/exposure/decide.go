package exposure

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/coderplane/coderplane/internal/annotation"
	"github.com/coderplane/coderplane/internal/function/part/workload"
	"github.com/coderplane/coderplane/internal/function/plan"
	"github.com/coderplane/coderplane/internal/function/rollout"
)

// A Decision says how a workload is to be reached.
type Decision struct {
	Constraints []rollout.Constraint
	// Pod has the address, the ports, the probes and the certificates.
	Pod workload.Additions

	Address Address
	// Closed is why nothing may be reachable from outside yet. OpenFor is the database on which it may.
	Closed  *plan.Cause
	OpenFor annotation.DatabaseID
	// KeepsAddress closes a workload that has been published: its load balancer and its route stay, and lead to no pod.
	KeepsAddress bool
	// ServesBoth is true if the Service can follow the spec while old pods serve, because it has their FormerPorts too.
	ServesBoth  bool
	FormerPorts []corev1.ServicePort
	// ProviderURL is where the provider reaches the pods.
	ProviderURL string
	// ServiceTaken keeps a route from leading to someone else's Service.
	ServiceTaken bool
	Certificates []Certificate
}

func (d *Decision) publishes() bool { return d.Closed == nil || d.KeepsAddress }

// Decide finds the public address, and what follows from it. It returns a Decision even with a refusal.
func Decide(s Spec, f *Facts, closed *plan.Cause) (d *Decision, err error) {
	d = &Decision{Closed: closed, KeepsAddress: closed != nil && f.Published}
	d.ProviderURL, d.ServiceTaken = s.URL(), f.ServiceTaken
	d.ServesBoth, d.FormerPorts = formerPorts(s, f)
	if d.KeepsAddress {
		d.ProviderURL, d.ServiceTaken = s.urlOf(s.bootstrapName()), f.ServiceTaken || f.BootstrapServiceTaken
	}
	if d.Address, err = resolveAddress(s, f, d.publishes()); err != nil {
		return d, err
	}
	var secrets []string
	if s.servesTLS() {
		c := podCertificate(s, f, d.Address)
		d.Certificates, secrets = []Certificate{c}, c.Secrets
		d.Constraints = waitForCertificate(c)
	}
	d.Certificates = append(d.Certificates, ingressCertificates(s, f, d.Address)...)
	d.Pod = podAdditions(s, f.Workload.Env, d.Address, f.IPv6, secrets)
	return d, refuseAdoptedPorts(s, f)
}

// formerPorts returns those that the spec has dropped, for as long as old pods or their clients may use them. It says
// false for a Service with node ports, which a second port would have to give up.
func formerPorts(s Spec, f *Facts) (servesBoth bool, ports []corev1.ServicePort) {
	current := f.Entrances.Service
	if current == nil || reach(current.Spec.Type) >= 0 || s.serviceType() != corev1.ServiceTypeClusterIP {
		return false, nil
	}
	clientsMoved := f.LastServiceURL == s.URL() && (!f.Entrances.HTTPRoute || f.RouteAccepted)
	if clientsMoved && f.PodsMoved {
		return true, nil
	}
	return true, droppedPorts(s, current.Spec.Ports)
}

// droppedPorts returns those of ours whose number the spec no longer has.
func droppedPorts(s Spec, current []corev1.ServicePort) (dropped []corev1.ServicePort) {
	wanted := servicePorts(s, corev1.ServiceTypeClusterIP)
	for _, port := range current {
		ours := port.Name == portHTTP || port.Name == portHTTPS
		sameNumber := func(p corev1.ServicePort) bool { return p.Port == port.Port }
		if ours && !slices.ContainsFunc(wanted, sameNumber) {
			dropped = append(dropped, port)
		}
	}
	return dropped
}

// Pods can't start on a faulty certificate. One for an address that is still to come holds nothing
// back: the address may wait for an owner, and the owner for a pod.
func waitForCertificate(c Certificate) []rollout.Constraint {
	if len(c.Secrets) == 0 {
		return nil
	}
	return rollout.KeepPods.For(c.Fault)
}

// refuseAdoptedPorts refuses what the API server would: ports merge by number, so a name would appear twice.
func refuseAdoptedPorts(s Spec, f *Facts) error {
	ours := servicePorts(s, corev1.ServiceTypeClusterIP)
	for _, theirs := range f.AdoptedPorts {
		sameName := func(p corev1.ServicePort) bool { return p.Name == cmp.Or(theirs.Name, p.Name) }
		sameNumber := func(p corev1.ServicePort) bool { return p.Port == theirs.Port }
		if slices.ContainsFunc(ours, sameName) && !slices.ContainsFunc(ours, sameNumber) {
			return plan.Invalid("spec.service.port", msgAdoptedPort, s.name(), theirs.Port)
		}
	}
	return nil
}
