package exposure

import (
	"net"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/part/names"
	"github.com/coderplane/coderplane/internal/plan"
)

const (
	keyPodCertificate     = plan.KeyPrefix + "pod-certificate"
	keyIngressCertificate = plan.KeyPrefix + "ingress-certificate"

	// annotationIssuedFor is how cert-manager marks the Secret of a Certificate.
	annotationIssuedFor = "cert-manager.io/certificate-name"
)

var certificates = plan.NewKind[certificate]("cert-manager.io/v1", "Certificate")

type certificate struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`

	Spec   certificateSpec `json:"spec"`
	Status struct {
		Conditions []metav1.Condition `json:"conditions"`
		NotAfter   string             `json:"notAfter"`
	} `json:"status,omitzero"`
}

type certificateSpec struct {
	SecretName  string             `json:"secretName"`
	DNSNames    []string           `json:"dnsNames,omitempty"`
	IPAddresses []string           `json:"ipAddresses,omitempty"`
	IssuerRef   v1alpha1.IssuerRef `json:"issuerRef"`
}

// issue puts a Certificate, and reports whether cert-manager has issued it as it now is.
func (e *Exposure) issue(key, name, secret string, issuer v1alpha1.IssuerRef, hosts []string) plan.Condition {
	const t = v1alpha1.TypeCertificateReady
	name = names.Object(name)
	existing := certificates.Ours(e.w.Plan, name)

	// cert-manager overwrites whatever Secret it is pointed at.
	if s := plan.Secrets.Get(e.w.Observed, secret); s != nil && s.Annotations[annotationIssuedFor] != name && !e.w.Adopt &&
		(existing == nil || existing.Spec.SecretName != secret) {
		e.w.Keep(key)
		return plan.Unmet(t, v1alpha1.ReasonNameTaken, "Secret %q exists and is not ours: remove it, or set spec.adoptExisting to true to have it overwritten.", secret)
	}

	spec := certificateSpec{SecretName: secret, IssuerRef: issuer}
	for _, host := range hosts {
		if net.ParseIP(host) != nil {
			spec.IPAddresses = append(spec.IPAddresses, host)
		} else {
			spec.DNSNames = append(spec.DNSNames, host)
		}
	}
	d := e.w.Put(key, &certificate{TypeMeta: certificates.TypeMeta, ObjectMeta: e.w.Meta(name, nil, nil), Spec: spec})

	if existing != nil && d.Applied {
		c := meta.FindStatusCondition(existing.Status.Conditions, "Ready")
		if c != nil && c.Status == metav1.ConditionTrue && c.ObservedGeneration >= existing.Generation {
			e.expires(existing.Status.NotAfter)
			return plan.Met(t)
		}
	}
	d.ReadyIf(false)
	return plan.Unmet(t, v1alpha1.ReasonIssuing, "Waiting for cert-manager. If this lasts, kubectl describe certificate/%s says why.", name)
}

// expires keeps the earliest of some times, which sort as text since all are in UTC.
func (e *Exposure) expires(at string) {
	if at != "" && (e.Status.CertificateExpiry == "" || at < e.Status.CertificateExpiry) {
		e.Status.CertificateExpiry = at
	}
}
