package exposure

import (
	"net"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/function/plan"
	"github.com/coderplane/coderplane/internal/k8s"
)

var certificates = k8s.NewKind[certificateObject]("cert-manager.io/v1", "Certificate")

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

func certificate(s Spec, i issue, hosts []string) plan.Desired {
	c := &certificateObject{TypeMeta: certificates.TypeMeta, ObjectMeta: s.Workload.Meta(i.Name, nil, nil)}
	c.Spec.SecretName, c.Spec.IssuerRef = i.Secret, *i.Issuer
	for _, host := range hosts {
		if net.ParseIP(host) != nil {
			c.Spec.IPAddresses = append(c.Spec.IPAddresses, host)
		} else {
			c.Spec.DNSNames = append(c.Spec.DNSNames, host)
		}
	}
	return plan.Desired{Key: i.Key, Object: c}
}
