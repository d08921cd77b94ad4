package exposure

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/coderplane/coderplane/internal/annotation"
	"github.com/coderplane/coderplane/internal/function/part/workload"
	"github.com/coderplane/coderplane/internal/function/plan"
	"github.com/coderplane/coderplane/internal/function/rollout"
)

// A Gate is a kind's word on whether Coder may be reached from outside the cluster. A nil Gate is always open.
type Gate struct {
	// Closed is why it may not yet, or nil if it may.
	Closed *plan.Cause
	// Database is the one that Coder runs on. While the gate is open, the Service remembers it as published.
	Database annotation.DatabaseID
}

// A Decision says how a workload is to be reached. Nothing changes it once it is returned.
type Decision struct {
	// Constraints keep the pods from starting on a faulty certificate.
	Constraints []rollout.Constraint
	// Pod has the address, the ports, the probes and the certificates.
	Pod workload.Additions

	Address      Address
	Certificates []Certificate

	// Closed is why nothing may be reachable from outside yet. OpenFor is the database on which it may.
	Closed  *plan.Cause
	OpenFor annotation.DatabaseID
	// KeepsAddress closes a workload that has been published: its load balancer and its route stay, and lead to no pod.
	KeepsAddress bool
	// ProviderURL is where the provider reaches the pods.
	ProviderURL string
	// ServiceTaken keeps a route, and the provider, from being led to someone else's Service.
	ServiceTaken bool

	// ServesBoth is true if the Service can follow the spec while old pods serve, because it has their FormerPorts too.
	ServesBoth  bool
	FormerPorts []corev1.ServicePort
}

// publishes reports whether the route and the load balancer are to exist, whether or not they lead to a pod.
func (d *Decision) publishes() bool { return d.Closed == nil || d.KeepsAddress }

// Decide finds the public address, and what follows from it. It returns a Decision even with a refusal, since a kind
// that turns out to be frozen ignores the refusal.
func Decide(spec Spec, facts *Facts, gate *Gate) (*Decision, error) {
	decision := decideService(spec, facts, ptr.Deref(gate, Gate{}))
	address, err := resolveAddress(spec, facts, decision.publishes())
	if err != nil {
		return &decision, err
	}
	decision.Address = address

	var podSecrets []string
	if spec.servesTLS() {
		certificate := podCertificate(spec, facts, address)
		podSecrets = certificate.Secrets
		decision.Certificates = []Certificate{certificate}
		decision.Constraints = waitForCertificate(certificate)
	}
	decision.Certificates = append(decision.Certificates, ingressCertificates(spec, facts, address)...)
	decision.Pod = podAdditions(spec, facts, address, podSecrets)
	if err := refuseAdoptedType(spec, facts); err != nil {
		return &decision, err
	}
	return &decision, refuseAdoptedPorts(spec, facts)
}

// refuseAdoptedType keeps our default type from closing a Service that is reached from outside. A load balancer that
// is given up doesn't get its address back.
func refuseAdoptedType(spec Spec, facts *Facts) error {
	if spec.service().Type == "" && reach(facts.AdoptedType) != reachCluster {
		return plan.Invalid("spec.service.type", msgAdoptedType, spec.name(), facts.AdoptedType)
	}
	return nil
}

// decideService returns the part of the decision that doesn't depend on the address.
func decideService(spec Spec, facts *Facts, gate Gate) Decision {
	decision := Decision{
		Closed:       gate.Closed,
		KeepsAddress: gate.Closed != nil && facts.Published,
		ProviderURL:  spec.URL(),
		ServiceTaken: facts.ServiceTaken,
	}
	decision.ServesBoth, decision.FormerPorts = formerPorts(spec, facts)
	if gate.Closed == nil && spec.Outward() {
		decision.OpenFor = gate.Database
	}
	// The Service leads to no pod, so the provider needs one of its own to make the owner.
	if decision.KeepsAddress {
		decision.ProviderURL = spec.urlOf(spec.bootstrapName())
		decision.ServiceTaken = facts.ServiceTaken || facts.BootstrapServiceTaken
	}
	return decision
}

// waitForCertificate keeps pods from starting on a faulty certificate.
func waitForCertificate(certificate Certificate) []rollout.Constraint {
	// One for an address that is still to come has no Secret, and holds nothing back. The address may wait for an owner,
	// and the owner for a pod.
	if len(certificate.Secrets) == 0 {
		return nil
	}
	return rollout.KeepPods.For(certificate.Fault)
}
