package converge

import (
	"crypto/ed25519"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"math/big"
	"net"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/coderplane/coderplane/internal/cli/engine"
	"github.com/coderplane/coderplane/internal/cli/manifest"
	"github.com/coderplane/coderplane/internal/env"
)

const (
	// placeholder takes the place of a value that only a real cluster knows.
	placeholder = env.Placeholder
	// loadBalancerHost is under a domain that never resolves.
	loadBalancerHost = "load-balancer.invalid"
)

// never is the expiry of every token, licence and certificate.
var never = metav1.Date(9999, time.December, 31, 23, 59, 59, 0, time.UTC)

// placeholders returns the data of a Secret with the given keys.
func placeholders(keys ...string) map[string]string {
	data := map[string]string{}
	for _, key := range keys {
		data[key] = placeholder
	}
	return data
}

func newSecret(namespace, name string, data map[string]string) *manifest.Object {
	encoded := manifest.Fields{}
	for key, value := range data {
		encoded[key] = base64.StdEncoding.EncodeToString([]byte(value))
	}
	secret := manifest.New("v1", "Secret", namespace, name)
	secret.Object["data"] = encoded
	return secret
}

func newConfigMap(namespace, name string, data map[string]string) *manifest.Object {
	plain := manifest.Fields{}
	for key, value := range data {
		plain[key] = value
	}
	configMap := manifest.New("v1", "ConfigMap", namespace, name)
	configMap.Object["data"] = plain
	return configMap
}

// redacted returns a Secret's name and keys, with nothing that could be taken for a real value.
func redacted(secret *manifest.Object) *manifest.Object {
	data := manifest.Fields{}
	for key := range manifest.Child(secret.Object, "data") {
		data[key] = placeholder
	}
	printed := manifest.New("v1", "Secret", secret.GetNamespace(), secret.GetName())
	printed.Object["stringData"] = data
	return printed
}

// keyPair returns the entries of a TLS Secret for some hosts. Ed25519 signs without randomness, so
// the digest that the function stamps on the pods is the same in each render. The key is never printed.
func keyPair(hosts []string) (map[string]string, error) {
	cert := &x509.Certificate{SerialNumber: big.NewInt(1), NotBefore: engine.Now.Time, NotAfter: never.Time}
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
