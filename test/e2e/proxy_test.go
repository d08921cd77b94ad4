//go:build e2e

package e2e

import (
	"errors"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/coderplane/coderplane/internal/controller/reconciler"
)

// bootstrapProxy takes a name, an image and Coder's URL.
const bootstrapProxy = `
apiVersion: coder.com/v1alpha1
kind: WorkspaceProxy
metadata: {name: %[1]s}
spec:
  image: %[2]q
  derpOnly: true
  bootstrap:
    coderURL: %[3]q
    credentialsSecretRef: {name: session}
    proxyName: %[1]s`

const sessionSecret = `{apiVersion: v1, kind: Secret, metadata: {name: session}, stringData: {token: %q}}`

func TestProxy(t *testing.T) {
	t.Parallel()
	ns := newNamespace(t)
	fake, url := ns.fakeCoder()
	session := ns.apply(sessionSecret, "not-a-token")
	xr := ns.apply(bootstrapProxy, "eu", standInImage(t), url)
	secret := ns.object(kindSecret, "eu-proxy-token")

	// waitToken waits until the proxy's pod has the token that Coder accepts, which is not the old one.
	waitToken := func(old string) (valid string) {
		t.Helper()
		proxy := ns.coder("wsproxy-eu")
		eventually(t, "the pod has the valid token", func() (err error) {
			inPod, podErr := proxy.ask("env/CODER_PROXY_SESSION_TOKEN")
			valid, err = fake.ask("proxy-token/eu")
			return errors.Join(podErr, err, expect(valid != "" && valid != old, "Coder has no new token"), expect(inPod == valid, "the pod has another"))
		})
		xr.waitReady()
		return valid
	}
	var token string

	step(t, "It says why it can't register, and starts no pod", func() {
		xr.waitCondition("TokenReady=False/NotEntitled")
		_, err := fake.ask("license")
		must(t, err)
		pollNow(ns, "ProxyRegistration")
		xr.waitCondition("TokenReady=False/CredentialsRefused")
		xr.waitCondition("Ready=False")
		must(t, same("ReplicaSets", 0, len(ns.all(kindReplicaSet))))
	})

	step(t, "It registers, and its pod gets the token", func() {
		ns.apply(sessionSecret, "owner-token\n")
		xr.waitReady()
		token = waitToken("")
		must(t, same("registered", "true", xr.field("status.registered")))
		checkCleanStart(ns)
	})

	step(t, "A deleted token Secret comes back with no rotation", func() {
		pod := ns.pod("wsproxy-eu").UID
		secret.replace()
		must(t, expect(ns.secret(secret.name, "token") == token, "the Secret has another token"))
		must(t, expect(waitToken("") == token, "Coder has another token"))
		must(t, same("pod", pod, ns.pod("wsproxy-eu").UID))
	})

	step(t, "It is not Ready while Coder finds it unreachable", func() {
		_, err := fake.ask("unreachable/eu")
		must(t, err)
		pollNow(ns, "ProxyRegistration")
		xr.waitCondition("Connected=False/Unhealthy")
		xr.waitCondition("Ready=False")
	})

	step(t, "A new token rolls the pod", func() {
		registration := ns.all(managedKind("ProxyRegistration"))[0]
		ns.object(managedKind("ProxyRegistration"), registration.GetName()).patch(`metadata: {annotations: {coder.m.crossplane.io/regenerate-token: "1"}}`)
		token = waitToken(token)
	})

	step(t, "It stays Ready without the credentials", func() {
		session.delete()
		pollNow(ns, "ProxyRegistration")
		xr.waitCondition("CoderSynced=False/CredentialsMissing")
		_, err := xr.hasCondition("Ready=True")
		must(t, err)
		ns.apply(sessionSecret, "owner-token")
		xr.waitCondition("CoderSynced=True")
	})

	step(t, "An autoscaler's number of pods stands", func() {
		scale := sure(clientset.AppsV1().Deployments(ns.name).GetScale(ctx, "wsproxy-eu", metav1.GetOptions{}))
		scale.ResourceVersion, scale.Spec.Replicas = "", 2
		sure(clientset.AppsV1().Deployments(ns.name).UpdateScale(ctx, scale.Name, scale, metav1.UpdateOptions{}))
		xr.waitField("status.readyReplicas", "2")
		xr.patch(`spec: {podLabels: {example.com/edited: "yes"}}`)
		xr.waitReady()
		must(t, same("replicas", "2", ns.object(kindDeployment, "wsproxy-eu").field("spec.replicas")))
	})

	step(t, "Deleting it deregisters it", func() {
		xr.delete()
		waitNone(ns, append(ourKinds(), kindDeployment)...)
		secret.waitGone()
		left, err := fake.ask("proxy-token/eu")
		must(t, err)
		must(t, expect(left == "", "Coder still has the proxy"))
	})
}

// A registered proxy must not hold up a deletion for ever, whatever has gone before it.
func TestProxyOutlivesCoder(t *testing.T) {
	t.Parallel()
	ns, doomed := newNamespace(t), newNamespace(t)
	fake, url := ns.fakeCoder()
	_, err := fake.ask("license")
	must(t, err)
	ns.apply(sessionSecret, "owner-token")
	doomed.apply(sessionSecret, "owner-token")
	xr := ns.apply(bootstrapProxy, "eu", standInImage(t), url)
	doomed.apply(bootstrapProxy, "us", standInImage(t), url).waitReady()
	xr.waitReady()

	step(t, "With Coder gone it says so, and stays Ready", func() {
		pod := ns.object(kindPod, "fake")
		pod.delete()
		pod.waitGone()
		pollNow(ns, "ProxyRegistration")
		xr.waitCondition("CoderSynced=False/Unreachable")
		_, err := xr.hasCondition("Ready=True")
		must(t, err)
	})

	step(t, "The proxy, or its whole namespace, lets go in the end", func() {
		xr.delete(foreground)
		must(t, deleteNamespace(doomed.name))
		waitNone(ns, ourKinds()...)
		eventually(t, "a warning says so", func() error {
			var events corev1.EventList
			ns.list(&events)
			return expect(slices.ContainsFunc(events.Items, func(e corev1.Event) bool {
				return e.Type == corev1.EventTypeWarning && e.Reason == string(reconciler.EventAbandoned)
			}), "there is none")
		})
	})
}
