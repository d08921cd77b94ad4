package converge

import (
	"crypto/ed25519"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"math/big"
	"net"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/coderplane/coderplane/internal/cli/manifest"
)

// placeholder takes the place of a value that only a real cluster knows.
const placeholder = "<placeholder>"

func placeholders(keys ...string) map[string]string {
	data := map[string]string{}
	for _, key := range keys {
		data[key] = placeholder
	}
	return data
}

func secret(namespace, name string, data map[string]string) *manifest.Object {
	encoded := map[string]any{}
	for key, value := range data {
		encoded[key] = base64.StdEncoding.EncodeToString([]byte(value))
	}
	s := manifest.New("v1", "Secret", namespace, name)
	s.Object["data"] = encoded
	return s
}

// redacted returns a Secret's name and keys, with nothing that could be taken for a real value.
func redacted(s *manifest.Object) *manifest.Object {
	data, _, _ := unstructured.NestedMap(s.Object, "data")
	for key := range data {
		data[key] = placeholder
	}
	out := manifest.New("v1", "Secret", s.GetNamespace(), s.GetName())
	out.Object["stringData"] = data
	return out
}

// keyPair returns the entries of a TLS Secret for some hosts. Ed25519 signs without randomness, so
// the digest that the function stamps on the pods is the same in each render. The key is never printed.
func keyPair(hosts []string) (map[string]string, error) {
	cert := &x509.Certificate{SerialNumber: big.NewInt(1), NotBefore: now.Time, NotAfter: never.Time}
	for _, host := range hosts {
		if ip := net.ParseIP(host); ip != nil {
			cert.IPAddresses = append(cert.IPAddresses, ip)
		} else {
			cert.DNSNames = append(cert.DNSNames, host)
		}
	}
	key := ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))
	certDER, err := x509.CreateCertificate(nil, cert, cert, key.Public(), key)
	if err != nil {
		return nil, fmt.Errorf("cannot make a placeholder certificate: %w", err)
	}
	keyDER, err := x509.MarshalPKCS8PrivateKey(key)
	if err != nil {
		return nil, fmt.Errorf("cannot make a placeholder key: %w", err)
	}
	return map[string]string{
		corev1.TLSCertKey:       string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certDER})),
		corev1.TLSPrivateKeyKey: string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: keyDER})),
	}, nil
}
