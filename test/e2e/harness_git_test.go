//go:build e2e

package e2e

import (
	"bytes"
	"crypto/tls"
	"crypto/x509"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"

	"sigs.k8s.io/yaml"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider/source/sourcetest"
)

// serveGit serves a repository on the node's address, with its credentials in the Secret "git".
func (ns *namespace) serveGit() (repository *sourcetest.Git, address string) {
	t := ns.t
	t.Helper()
	listener := ns.listenOnNode()
	repository = sourcetest.NewGit(t)
	inner, roots := sure(url.Parse(repository.URL)), x509.NewCertPool()
	roots.AppendCertsFromPEM(repository.CA)
	proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: inner.Scheme, Host: inner.Host})
	proxy.Transport = &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}}

	host := listener.Addr().(*net.TCPAddr).IP.String()
	company := newAuthority()
	server := &httptest.Server{Listener: listener, Config: &http.Server{Handler: proxy}, TLS: company.issue(host).serverConfig()}
	server.StartTLS()
	t.Cleanup(server.Close)
	ns.apply(`{apiVersion: v1, kind: Secret, metadata: {name: git}, stringData: {username: %s, password: %s, ca.crt: %q}}`,
		sourcetest.Username, sourcetest.Password, company.rootPEM())
	return repository, server.URL + inner.Path
}

// starterTemplate returns the main.tf of the example.
func starterTemplate() string {
	example := sure(os.ReadFile(filepath.Join("..", "..", "examples", "templates", "xr.yaml")))
	documents := bytes.Split(example, []byte("\n---\n"))
	var xr v1alpha1.CoderControlPlane
	if err := yaml.Unmarshal(documents[len(documents)-1], &xr); err != nil {
		panic(err)
	}
	return xr.Spec.Templates[0].Files["main.tf"]
}

// followGit applies the example that follows a repository, whose first commit is the starter template.
func (ns *namespace) followGit(timeout string) (repository *sourcetest.Git, xr, template *object) {
	ns.t.Helper()
	repository, address := ns.serveGit()
	xr = ns.applyStarter("examples/templates/git.yaml", "interval: 1m", "interval: 10s",
		"timeout: 10m", "timeout: "+timeout, "https://git.example.com/platform/templates.git", address)
	repository.Commit("Add the starter", map[string]string{"pod/main.tf": starterTemplate()})
	return repository, xr, ns.object(managedKind("Template"), "coder.pod")
}
