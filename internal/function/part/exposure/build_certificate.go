package exposure

import (
	"net"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/function/plan"
	"github.com/coderplane/coderplane/internal/k8s"
)

var certificates = k8s.NewKind[certificateObject]("cert-manager.io/v1", "Certificate")

// certificateObject has the fields that we use of cert-manager's Certificate.
type certificateObject struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`

	Spec struct {
		SecretName  string             `json:"secretName"`
		DNSNames    []string           `json:"dnsNames,omitempty"`
		IPAddresses []string           `json:"ipAddresses,omitempty"`
		IssuerRef   v1alpha1.IssuerRef `json:"issuerRef"`
	} `json:"spec"`
	Status struct {
		Conditions []metav1.Condition `json:"conditions"`
		NotAfter   string             `json:"notAfter"`
	} `json:"status,omitzero"`
}

func buildCertificate(spec Spec, request certificateRequest, hosts []string) plan.Desired {
	certificate := &certificateObject{
		TypeMeta:   certificates.TypeMeta,
		ObjectMeta: spec.Workload.Meta(request.Name, nil, nil),
	}
	certificate.Spec.SecretName = request.Secret
	certificate.Spec.IssuerRef = *request.Issuer
	for _, host := range hosts {
		if net.ParseIP(host) != nil {
			certificate.Spec.IPAddresses = append(certificate.Spec.IPAddresses, host)
		} else {
			certificate.Spec.DNSNames = append(certificate.Spec.DNSNames, host)
		}
	}
	return plan.Desired{Key: request.Key, Object: certificate}
}
