//go:build e2e

package e2e

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/coder/coder/v2/codersdk"
	"k8s.io/client-go/tools/portforward"
	"k8s.io/client-go/transport/spdy"
)

func (ns *namespace) storeCertificate(c certificate) {
	ns.t.Helper()
	ns.apply(`{apiVersion: v1, kind: Secret, metadata: {name: coder-tls}, type: kubernetes.io/tls, stringData: {tls.crt: %q, tls.key: %q}}`, c.chain, c.key)
}

// overHTTPS returns a client that asks for the public name, and trusts the authority alone.
func (ns *namespace) overHTTPS(a *authority) *coder {
	ns.t.Helper()
	return ns.overHTTPSThrough(a, ns, "coder")
}

// overHTTPSThrough is overHTTPS with every name resolving to a Service in another namespace.
func (ns *namespace) overHTTPSThrough(a *authority, other *namespace, service string) *coder {
	ns.t.Helper()
	address := net.JoinHostPort(other.object(kindService, service).field("spec.clusterIP"), "443")
	if !onNode {
		address = other.forward(other.pod(service).Name, 8443)
	}
	roots := x509.NewCertPool()
	roots.AddCert(a.root)

	c := &coder{ns: ns, Client: codersdk.New(&url.URL{Scheme: "https", Host: publicHost})}
	c.HTTPClient = &http.Client{Timeout: time.Minute, Transport: &http.Transport{
		TLSClientConfig:   &tls.Config{RootCAs: roots, MinVersion: tls.VersionTLS12},
		DisableKeepAlives: true,
		DialContext: func(ctx context.Context, network, _ string) (net.Conn, error) {
			return (&net.Dialer{}).DialContext(ctx, network, address)
		},
	}}
	eventually(ns.t, "Coder answers HTTPS as "+publicHost, func() error { return c.page("/healthz") })
	return c
}

// certificateExpiry is that of the certificate that the server presents.
func (c *coder) certificateExpiry() string {
	c.ns.t.Helper()
	res, err := c.Request(ctx, http.MethodGet, "/healthz", nil)
	must(c.ns.t, err)
	defer res.Body.Close()
	return expiryOf(res.TLS.PeerCertificates[0])
}

// forward returns a loopback address for a pod's port. The API server's proxy won't do, since it ends TLS itself.
func (ns *namespace) forward(pod string, port int) string {
	t := ns.t
	t.Helper()
	transport, upgrader, err := spdy.RoundTripperFor(config)
	must(t, err)
	u := clientset.CoreV1().RESTClient().Post().Namespace(ns.name).Resource("pods").Name(pod).SubResource("portforward").URL()
	ready, failed := make(chan struct{}), make(chan error, 1)
	f, err := portforward.NewOnAddresses(spdy.NewDialer(upgrader, &http.Client{Transport: transport}, http.MethodPost, u),
		[]string{"127.0.0.1"}, []string{":" + strconv.Itoa(port)}, t.Context().Done(), ready, nil, nil)
	must(t, err)
	go func() { failed <- f.ForwardPorts() }()
	select {
	case <-ready:
	case err := <-failed:
		t.Fatalf("cannot forward port %d of %s: %v", port, pod, err)
	}
	ports, err := f.GetPorts()
	must(t, err)
	return net.JoinHostPort("127.0.0.1", strconv.Itoa(int(ports[0].Local)))
}
