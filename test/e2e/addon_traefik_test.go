//go:build e2e

package e2e

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"strings"
	"testing"

	"github.com/coder/coder/v2/codersdk"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

var kindGateway = schema.FromAPIVersionAndKind("gateway.networking.k8s.io/v1", "Gateway")

const (
	ingress = `
  expose:
    ingress:
      className: traefik
      host: coder.example.com
      wildcardHost: "*.coder.example.com"
      tls: {secretName: coder-tls}`

	gateway = `
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata: {name: public}
spec:
  gatewayClassName: traefik
  listeners: [{name: https, port: 8443, protocol: HTTPS, tls: {certificateRefs: [{name: coder-tls}]}}]`

	// app goes before the agent in the starter template.
	app = `resource "coder_app" "web" {
            agent_id  = coder_agent.dev.id
            slug      = "web"
            url       = "http://localhost:8000"
            subdomain = true
          }
          resource "coder_agent" "dev" {
            startup_script = "cd; echo from the workspace >index.html; python3 -m http.server >/dev/null 2>&1 &"`
)

func TestAddOnTraefik(t *testing.T) {
	t.Parallel()
	needAddOn(t, "Traefik with Gateway API", kindGateway)
	ns, traefik, company := newNamespace(t), &namespace{t: t, name: "traefik"}, newAuthority()
	ns.storeCertificate(company.issue(publicHost, "*."+publicHost))
	xr := ns.applyStarter("examples/templates/xr.yaml", "\n  bootstrap:", ingress+"\n  bootstrap:",
		`resource "coder_agent" "dev" {`, app,
		// The public name doesn't resolve in the cluster.
		"coder_agent.dev.init_script", fmt.Sprintf(`replace(coder_agent.dev.init_script, "https://%s", "http://coder")`, publicHost))

	// checkApp does as a browser does: it signs in, and follows the app's redirects with its cookies.
	checkApp := func() {
		t.Helper()
		c := ns.overHTTPSThrough(company, traefik, "traefik")
		c.HTTPClient.Jar = sure(cookiejar.New(nil))
		c.signIn(firstAdmin(xr))
		eventually(t, "the app answers", func() error {
			res, err := c.HTTPClient.Get("https://web--first--admin." + publicHost)
			if err != nil {
				return err
			}
			defer res.Body.Close()
			page, err := io.ReadAll(res.Body)
			return errors.Join(err, expect(res.StatusCode == http.StatusOK && strings.HasPrefix(string(page), "from the workspace"), "%s: %.300s", res.Status, page))
		})
	}

	step(t, "An administrator reaches a workspace's app through the Ingress", func() {
		xr.waitReady()
		xr.waitCondition("Exposed=True/Available")
		c := ns.overHTTPSThrough(company, traefik, "traefik")
		c.signIn(firstAdmin(xr))
		c.waitAgent(c.waitBuild(c.createWorkspace("first", "pod").LatestBuild.ID, codersdk.WorkspaceStatusRunning).ID)
		checkApp()
	})

	step(t, "A route to a Gateway that doesn't exist is not Ready", func() {
		xr.patch(`spec: {expose: {ingress: null, gateway: {host: %s, wildcardHost: "*.%[1]s", parentRefs: [{name: public}]}}}`, publicHost)
		ns.object(kindIngress, "coder").waitGone()
		xr.waitCondition("Exposed=False/Waiting", "parentRefs")
		xr.waitCondition("Ready=False")
	})

	step(t, "Once the Gateway accepts it, the app is reached that way", func() {
		ns.apply(gateway)
		xr.waitReady()
		checkApp()
		checkRollouts(ns, 1)
	})
}
