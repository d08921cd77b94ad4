//go:build e2e

package e2e

import (
	"net/http"
	"testing"
	"time"
)

func TestPublishing(t *testing.T) {
	t.Parallel()
	ns := newNamespace(t)
	xr := ns.apply(`
apiVersion: coder.com/v1alpha1
kind: CoderControlPlane
metadata: {name: coder}
spec:
  service: {type: NodePort}
  expose: {ingress: {host: coder.example.com}}`)
	service, route := ns.object(kindService, "coder"), ns.object(kindIngress, "coder")
	var pod string

	step(t, "A Coder with no owner serves, but not outside the cluster", func() {
		xr.waitCondition("WorkloadReady=True")
		ns.object(managedKind("FirstUser"), "coder-first-user").waitCondition("Ready=False/NotFound")
		xr.waitCondition("Exposed=False/WaitingForOwner", "spec.bootstrap.adminUsers")
		xr.waitCondition("Ready=False")
		must(t, same("the Service's type", "ClusterIP", service.field("spec.type")))
		must(t, same("routes", 0, len(ns.all(kindIngress))))
		pod = ns.pod("coder").Name
	})

	step(t, "One field publishes it all the same", func() {
		xr.patch(`spec: {publishWithoutOwner: true}`)
		xr.waitReady()
		service.waitField("spec.type", "NodePort")
		route.waitField("spec.rules[0].host", "coder.example.com")
	})

	step(t, "What is published with no owner is closed, and keeps its address", func() {
		nodePort, stranger := service.field("spec.ports[0].nodePort"), ns.coder("coder")
		stranger.HTTPClient = &http.Client{Timeout: 3 * time.Second, Transport: stranger.HTTPClient.Transport}
		xr.patch(`spec: {publishWithoutOwner: null}`)
		xr.waitCondition("Exposed=False/WaitingForOwner")
		eventually(t, "the Service leads nowhere", func() error { return expect(stranger.page("/healthz") != nil, "it answers") })
		must(t, same("the node port", nodePort, service.field("spec.ports[0].nodePort")))
	})

	step(t, "It opens once a person has set it up", func() {
		ns.coder("coder-bootstrap").setUp(firstUser)
		xr.waitReady()
		ns.coder("coder").signIn(firstUser)
	})

	step(t, "A refused spec says what it leaves open", func() {
		xr.patch(`spec: {expose: null, service: null, oidc: {clientID: coder}}`)
		xr.waitCondition("SpecValid=False", `Ingress "coder" still routes traffic, Service "coder" is still a NodePort`)
	})

	step(t, "An edit that waits for a Secret closes the way in at once", func() {
		xr.patch(`spec: {oidc: null, extraEnv: [{name: A, valueFrom: {secretKeyRef: {name: missing, key: a}}}]}`)
		xr.waitCondition("WorkloadReady=False/SourceMissing")
		route.waitGone()
		service.waitField("spec.type", "ClusterIP")
		ns.coder("coder").signIn(firstUser)
		must(t, same("the pod", pod, ns.pod("coder").Name))
	})
}
