package exposure

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/annotation"
	"github.com/coderplane/coderplane/internal/coderpod"
	"github.com/coderplane/coderplane/internal/env"
	"github.com/coderplane/coderplane/internal/function/observed"
	"github.com/coderplane/coderplane/internal/function/part/workload"
	"github.com/coderplane/coderplane/internal/function/plan"
	"github.com/coderplane/coderplane/internal/k8s"
)

// annotationIssuedFor is how cert-manager marks the Secret of a Certificate.
const annotationIssuedFor = "cert-manager.io/certificate-name"

// Facts are what is known of how a workload is reached.
type Facts struct {
	Workload *workload.Facts

	Entrances                           Entrances
	ServiceTaken, BootstrapServiceTaken bool
	// Published is true if there is a route, or a Service with an address outside the cluster.
	Published bool
	// LeadsNowhere is true while the Service selects no pod, because it waits for an owner.
	LeadsNowhere bool
	// AdoptedPorts are those of a Service that is about to be adopted.
	AdoptedPorts []corev1.ServicePort
	// Offered are the load balancer's host names, then its IP addresses. LastAddress is the one in use.
	Offered     []string
	LastAddress string
	// OpenFor is the database on which the workload has been reachable from outside.
	OpenFor annotation.DatabaseID
	// LastURL is the access URL that has been in use.
	LastURL string
	// LastServiceURL is the in-cluster URL that the status shows.
	LastServiceURL string
	// PodsMoved is true if no pod is left that may use a port which the spec has dropped.
	PodsMoved bool
	// IPv6 is true if that is the cluster's first address family.
	IPv6 bool

	// KeyPairs are the user's own by Secret, and Issued cert-manager's by key.
	KeyPairs map[string]KeyPair
	Issued   map[string]Issued
	// RefusingGateway is one that refuses the HTTPRoute, for the RefusalReason.
	RefusingGateway, RefusalReason string
	// RouteAccepted is true if any Gateway has accepted the HTTPRoute as it now is.
	RouteAccepted bool
	// ListenersProgrammed is true once the Gateway serves the ListenerSet as it now is. ListenersRefused is why it won't.
	ListenersProgrammed bool
	ListenersRefused    string
	// IngressAddressed is true if a controller has given the Ingress an address.
	IngressAddressed bool
}

// A KeyPair is what a Secret holds.
type KeyPair struct {
	// Leaf is nil if the pair is unusable, which it is if the key is a Mismatch.
	Leaf     *x509.Certificate
	Mismatch bool
}

// Issued is how a Certificate fares.
type Issued struct {
	// SecretTaken is true if cert-manager would overwrite someone else's.
	SecretTaken, SecretExists bool
	Existing                  plan.Existing
	Ready                     bool
	NotAfter                  string
}

// Observe gathers the facts of a Service, its routes and its certificates.
func Observe(o *observed.State, s Spec, w *workload.Facts, last v1alpha1.AddressStatus) *Facts {
	f := &Facts{Workload: w, LastURL: last.AccessURL, KeyPairs: map[string]KeyPair{}, Issued: map[string]Issued{}}
	f.Entrances = ObserveEntrances(o)
	f.LastServiceURL = last.URL
	if service := f.Entrances.Service; service != nil && len(droppedPorts(s, service.Spec.Ports)) > 0 {
		f.PodsMoved = !w.OldPodsServe() && !workload.ObserveEarlierPods(o, s.Workload, w) && podsFollowPorts(s, w)
	}
	f.observeService(o, s)
	f.observeRoute(o)
	f.observeListenerSet(o)
	f.BootstrapServiceTaken = s.MayClose && f.Published && o.Existing(k8s.Services.TypeMeta, s.bootstrapName()).Taken()
	// Pods that were adopted or restored have no status to tell of theirs.
	if f.LastURL == "" && w.EverUnpaused() {
		current, _ := workload.ObserveCurrentEnv(o, w).Given(env.AccessURL)
		f.LastURL = current.Text
	}

	own := []string{string(s.ingressTLS().WildcardSecretName)}
	if i := s.ingressIssue(); i.Issuer != nil {
		f.Issued[i.Key] = observeIssued(o, i)
	} else {
		own = append(own, i.Secret)
	}
	if i := s.podIssue(); i.Issuer != nil {
		f.Issued[i.Key] = observeIssued(o, i)
	} else {
		for _, use := range s.Secrets() {
			own = append(own, use.Name)
		}
	}
	for _, name := range slices.DeleteFunc(own, func(name string) bool { return name == "" }) {
		if secret := observed.Get(o, k8s.Secrets, name); secret != nil {
			// Coder loads them the same way. The error can quote the Secret, so it is only classified.
			pair, err := tls.X509KeyPair(secret.Data[corev1.TLSCertKey], secret.Data[corev1.TLSPrivateKeyKey])
			f.KeyPairs[name] = KeyPair{Leaf: pair.Leaf, Mismatch: err != nil && strings.Contains(err.Error(), "does not match")}
		}
	}
	return f
}

// podsFollowPorts reports whether the current template has given up HTTPS, if the spec has.
func podsFollowPorts(s Spec, w *workload.Facts) bool {
	ports := coderpod.Container(&w.Deployment.Spec.Template).Ports
	return s.servesTLS() || !slices.ContainsFunc(ports, func(p corev1.ContainerPort) bool { return p.Name == portHTTPS })
}

// ObserveEntrances looks only at composed objects, so it asks Crossplane for nothing, and works for a refused spec.
func ObserveEntrances(o *observed.State) Entrances {
	e := Entrances{Ingress: slices.Contains(o.Keys, keyIngress), HTTPRoute: slices.Contains(o.Keys, keyHTTPRoute)}
	if service, _ := observed.ByKey(o, k8s.Services, keyService); service != nil {
		e.Service = &ComposedService{
			Spec:                service.Spec,
			LoadBalancerAddress: annotation.LoadBalancerAddress.Read(service),
			OpenFor:             annotation.OpenFor.Read(service),
		}
	}
	return e
}

func (f *Facts) observeService(o *observed.State, s Spec) {
	service, existing := observed.Ours(o, k8s.Services, s.name())
	f.ServiceTaken, f.IPv6 = existing.Taken(), isIPv6(service)
	if service == nil || len(service.Spec.IPFamilies) == 0 {
		// Until our own Service shows the family, the API server's does, so that the first pod is right.
		f.IPv6 = f.IPv6 || isIPv6(observed.GetIn(o, k8s.Services, metav1.NamespaceDefault, "kubernetes"))
	}
	if service == nil {
		return
	}
	f.Published = cmp.Or(service.Spec.Type, corev1.ServiceTypeClusterIP) != corev1.ServiceTypeClusterIP
	f.LeadsNowhere = service.Spec.Selector[labelOfNoPod] != ""
	f.OpenFor = annotation.OpenFor.Read(service)
	if annotation.SpecHash.Read(service) == "" && o.Composite.Adopt {
		f.AdoptedPorts = service.Spec.Ports
	}
	var hosts, ips []string
	for _, in := range service.Status.LoadBalancer.Ingress {
		hosts, ips = append(hosts, in.Hostname), append(ips, in.IP)
	}
	f.Offered = slices.DeleteFunc(append(hosts, ips...), func(s string) bool { return s == "" })
	f.LastAddress = annotation.LoadBalancerAddress.Read(service)
}

func isIPv6(s *corev1.Service) bool {
	if s != nil && len(s.Spec.IPFamilies) > 0 {
		return s.Spec.IPFamilies[0] == corev1.IPv6Protocol
	}
	return s != nil && strings.Contains(s.Spec.ClusterIP, ":")
}

func (f *Facts) observeRoute(o *observed.State) {
	in, _ := observed.ByKey(o, ingresses, keyIngress)
	route, _ := observed.ByKey(o, httpRoutes, keyHTTPRoute)
	f.Published = f.Published || in != nil || route != nil
	f.IngressAddressed = in != nil && len(in.Status.LoadBalancer.Ingress) > 0
	if route == nil {
		return
	}
	for _, parent := range route.Status.Parents {
		c := meta.FindStatusCondition(parent.Conditions, "Accepted")
		switch {
		case c == nil || c.ObservedGeneration < route.Generation:
		case c.Status == metav1.ConditionTrue:
			f.RouteAccepted = true
		case c.Status == metav1.ConditionFalse && f.RefusingGateway == "":
			f.RefusingGateway, f.RefusalReason = string(parent.ParentRef.Name), c.Reason
		}
	}
}

func (f *Facts) observeListenerSet(o *observed.State) {
	l, _ := observed.ByKey(o, listenerSets, keyListenerSet)
	if l == nil {
		return
	}
	for _, c := range l.Status.Conditions {
		switch {
		case c.ObservedGeneration < l.Generation:
		case c.Type == "Programmed" && c.Status == metav1.ConditionTrue:
			f.ListenersProgrammed = true
		case c.Type == "Accepted" && c.Status == metav1.ConditionFalse && c.Reason != "Pending":
			f.ListenersRefused = c.Reason
		}
	}
}

func observeIssued(o *observed.State, i issue) (f Issued) {
	secret := observed.Get(o, k8s.Secrets, i.Secret)
	f.SecretExists = secret != nil
	if secret != nil && secret.Annotations[annotationIssuedFor] != i.Name && !o.Composite.Adopt {
		c, _ := observed.Ours(o, certificates, i.Name)
		f.SecretTaken = c == nil || c.Spec.SecretName != i.Secret
	}
	if c, existing := observed.ByKey(o, certificates, i.Key); c != nil {
		ready := meta.FindStatusCondition(c.Status.Conditions, "Ready")
		f.Ready = ready != nil && ready.Status == metav1.ConditionTrue && ready.ObservedGeneration >= c.Generation
		f.Existing, f.NotAfter = existing, c.Status.NotAfter
	}
	return f
}
