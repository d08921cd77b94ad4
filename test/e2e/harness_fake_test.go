//go:build e2e

package e2e

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"strings"
	"sync/atomic"
	"time"

	"github.com/coder/coder/v2/codersdk"
	corev1 "k8s.io/api/core/v1"

	"github.com/coderplane/coderplane/internal/provider/coder/codertest"
)

const ownerToken = "owner-token"

// A fakeCoder is codertest, served from this process to the pods of the node. It is the only Coder that a real proxy
// or provisioner ever joins in these tests, since a real one would need a licence.
type fakeCoder struct {
	*codertest.Pods

	ns     *namespace
	server *httptest.Server
	// url is that of its Service.
	url string
	// company has issued its certificate, if it serves HTTPS, and it trusts no other authority for a proxy's.
	company *authority
	// cutOff keeps it from reaching any proxy.
	cutOff atomic.Bool
}

// fakeCoder serves HTTP behind the Service "fake", with no licence yet. The Secret "fake" has its owner's token, and
// its authority as ca.crt.
func (ns *namespace) fakeCoder() *fakeCoder {
	ns.t.Helper()
	return ns.serveFake("http", 80)
}

// fakeCoderOverHTTPS is fakeCoder with a certificate that only those trust who have been given its authority.
func (ns *namespace) fakeCoderOverHTTPS() *fakeCoder {
	ns.t.Helper()
	return ns.serveFake("https", 443)
}

func (ns *namespace) serveFake(scheme string, port int) *fakeCoder {
	t := ns.t
	t.Helper()
	host := fmt.Sprintf("fake.%s.svc", ns.name)
	f := &fakeCoder{ns: ns, url: scheme + "://" + host, company: newAuthority()}

	roots := x509.NewCertPool()
	roots.AddCert(f.company.root)
	f.Pods = codertest.New().ForPods(&http.Client{Timeout: 30 * time.Second, Transport: &http.Transport{
		DialContext:       f.dialProxy,
		TLSClientConfig:   &tls.Config{RootCAs: roots, MinVersion: tls.VersionTLS12},
		DisableKeepAlives: true,
	}})
	f.SeedOwner(ownerToken)

	listener := ns.listenOnNode()
	f.server = &httptest.Server{Listener: listener, Config: &http.Server{Handler: f.Pods}}
	if scheme == "https" {
		f.server.TLS = f.company.issue(host).serverConfig()
		f.server.StartTLS()
	} else {
		f.server.Start()
	}
	ns.afterDeletion(f.server.Close)

	address := listener.Addr().(*net.TCPAddr)
	ns.apply(`
apiVersion: v1
kind: Secret
metadata: {name: fake}
stringData: {token: %q, ca.crt: %q}
---
apiVersion: v1
kind: Service
metadata: {name: fake}
spec:
  ports: [{port: %d}]
---
apiVersion: discovery.k8s.io/v1
kind: EndpointSlice
metadata: {name: fake, labels: {kubernetes.io/service-name: fake}}
addressType: IPv4
endpoints: [{addresses: [%q]}]
ports: [{name: "", port: %d}]`, ownerToken, f.company.rootPEM(), port, address.IP.String(), address.Port)
	return f
}

// asOwner returns a client of the fake.
func (f *fakeCoder) asOwner() *codersdk.Client {
	c := codersdk.New(sure(url.Parse(f.server.URL)))
	c.SetSessionToken(ownerToken)
	c.HTTPClient = &http.Client{Transport: roundTripper(func(r *http.Request) (*http.Response, error) {
		// A server's handler counts on a body.
		if r.Body == nil {
			r.Body = http.NoBody
		}
		answer := httptest.NewRecorder()
		f.ServeHTTP(answer, r)
		res := answer.Result()
		res.Request = r
		return res, nil
	})}
	return c
}

// dialProxy stands in for DNS. Both wsproxy-eu.NAMESPACE.svc and eu.example.com lead to the Service wsproxy-eu of the
// fake's namespace, or of the one that the name has.
func (f *fakeCoder) dialProxy(ctx context.Context, network, address string) (net.Conn, error) {
	if f.cutOff.Load() {
		return nil, errors.New("the test has cut the connection")
	}
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return nil, err
	}

	labels := strings.Split(host, ".")
	service := f.ns.object(kindService, "wsproxy-"+labels[0])
	if inCluster := len(labels) > 2 && labels[2] == "svc"; inCluster {
		service = (&namespace{name: labels[1]}).object(kindService, labels[0])
	}
	found := &corev1.Service{}
	if err := service.read(found); err != nil {
		return nil, err
	}
	return (&net.Dialer{}).DialContext(ctx, network, net.JoinHostPort(found.Spec.ClusterIP, port))
}

// listenOnNode opens a port that pods can reach, in the node's sealed network.
func (ns *namespace) listenOnNode() net.Listener {
	t := ns.t
	t.Helper()
	if !onNode {
		t.Skip("only pods on the test node can reach a server in this process")
	}
	host, _, err := net.SplitHostPort(os.Getenv("REGISTRY"))
	must(t, err)
	listener, err := net.Listen("tcp", net.JoinHostPort(host, "0"))
	must(t, err)
	return listener
}
