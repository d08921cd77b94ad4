package exposure

import (
	"crypto/tls"
	"crypto/x509"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/coderplane/coderplane/internal/function/observed"
	"github.com/coderplane/coderplane/internal/function/plan"
	"github.com/coderplane/coderplane/internal/k8s"
)

// annotationIssuedFor is how cert-manager marks the Secret of a Certificate.
const annotationIssuedFor = "cert-manager.io/certificate-name"

// A KeyPair is the certificate that one of the user's Secrets holds.
type KeyPair struct {
	// Leaf is nil if the Secret holds no usable pair of a certificate and its key.
	Leaf *x509.Certificate
	// Mismatch is true if that is because the key is another certificate's.
	Mismatch bool
}

// Issued is how a Certificate of cert-manager's fares.
type Issued struct {
	// SecretExists is true if its Secret does, and SecretTaken if that is someone else's and would be overwritten.
	SecretExists, SecretTaken bool
	// Existing tells whether the Certificate in the cluster is the one that is desired.
	Existing plan.Existing
	// Ready is true if cert-manager has issued it as it now is. NotAfter is when it expires.
	Ready    bool
	NotAfter string
}

// observeKeyPairs reads the Secrets that the user fills, rather than cert-manager. One that doesn't exist is left out.
func observeKeyPairs(state *observed.State, spec Spec) map[string]KeyPair {
	secrets := []string{string(spec.ingressTLS().WildcardSecretName)}
	if request := spec.ingressRequest(); request.Issuer == nil {
		secrets = append(secrets, request.Secret)
	}
	if spec.podIssuer() == nil {
		secrets = append(secrets, spec.podSecretNames()...)
	}

	pairs := map[string]KeyPair{}
	for _, name := range secrets {
		if name == "" {
			continue
		}
		secret := observed.Get(state, k8s.Secrets, name)
		if secret == nil {
			continue
		}
		// Coder loads them the same way. The error can quote the Secret, so it is only classified.
		pair, err := tls.X509KeyPair(secret.Data[corev1.TLSCertKey], secret.Data[corev1.TLSPrivateKeyKey])
		mismatch := err != nil && strings.Contains(err.Error(), "does not match")
		pairs[name] = KeyPair{Leaf: pair.Leaf, Mismatch: mismatch}
	}
	return pairs
}

// observeRequests returns how each Certificate that the spec asks cert-manager for fares.
func observeRequests(state *observed.State, spec Spec) map[string]Issued {
	all := map[string]Issued{}
	for _, request := range []certificateRequest{spec.ingressRequest(), spec.podRequest()} {
		if request.Issuer != nil {
			all[request.Key] = observeRequest(state, request)
		}
	}
	return all
}

func observeRequest(state *observed.State, request certificateRequest) Issued {
	secret := observed.Get(state, k8s.Secrets, request.Secret)
	facts := Issued{SecretExists: secret != nil}

	// A Secret without cert-manager's mark is still ours if our Certificate names it already.
	unmarked := secret != nil && secret.Annotations[annotationIssuedFor] != request.Name
	if unmarked && !state.Composite.Adopt {
		ours, _ := observed.Ours(state, certificates, request.Name)
		facts.SecretTaken = ours == nil || ours.Spec.SecretName != request.Secret
	}

	if composed, existing := observed.ByKey(state, certificates, request.Key); composed != nil {
		ready := currentCondition(composed.Status.Conditions, "Ready", composed.Generation)
		facts.Existing = existing
		facts.Ready = ready.Status == metav1.ConditionTrue
		facts.NotAfter = composed.Status.NotAfter
	}
	return facts
}
