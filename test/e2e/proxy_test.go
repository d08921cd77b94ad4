//go:build e2e

package e2e

import (
	"errors"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/coderplane/coderplane/internal/provider/reconciler"
)

// bootstrapProxy takes a name and Coder's URL.
const bootstrapProxy = `
apiVersion: coder.com/v1alpha1
kind: WorkspaceProxy
metadata: {name: %[1]s}
spec:
  derpOnly: true
  bootstrap:
    coderURL: %[2]q
    credentialsSecretRef: {name: session}
    proxyName: %[1]s`

const sessionSecret = `{apiVersion: v1, kind: Secret, metadata: {name: session}, stringData: {token: %q}}`

// TestProxy runs the real `coder wsproxy server` against the fake.
func TestProxy(t *testing.T) {
	t.Parallel()
	ns := newNamespace(t)
	fake := ns.fakeCoder()
	session := ns.apply(sessionSecret, "not-a-token")
	xr := ns.apply(bootstrapProxy, "eu", fake.url)
	secret := ns.object(kindSecret, "eu-proxy-token")

	// waitToken waits until the proxy's pod has the token that Coder accepts, which is not the old one.
	waitToken := func(old string) (valid string) {
		t.Helper()
		eventually(t, "the pod has the valid token", func() error {
			valid = fake.ProxyToken("eu")
			if valid == "" || valid == old {
				return errors.New("there is no new token")
			}
			inPod, err := ns.tryExec(ns.pod("wsproxy-eu"), "printenv", "CODER_PROXY_SESSION_TOKEN")
			return errors.Join(err, expect(inPod == valid+"\n", "the pod has another"))
		})
		fake.waitHealthy(ns, "eu")
		xr.waitReady()
		return valid
	}
	var token string

	step(t, "It says why it can't register, and starts no pod", func() {
		xr.waitCondition("TokenReady=False/NotEntitled")
		fake.SeedLicense()
		pollNow(ns, "ProxyRegistration")
		xr.waitCondition("TokenReady=False/CredentialsRefused")
		xr.waitCondition("Ready=False")
		must(t, same("ReplicaSets", 0, len(ns.all(kindReplicaSet))))
	})

	step(t, "It registers, and its pod gets the token", func() {
		ns.apply(sessionSecret, ownerToken+"\n")
		token = waitToken("")
		must(t, same("registered", "true", xr.field("status.registered")))
		checkCleanStart(ns)
		replica := fake.ProxyReplicas("eu")[0]
		must(t, expect(replica.DERPOnly, "it serves more than the relay: %+v", replica))
	})

	step(t, "A deleted token Secret comes back with no rotation", func() {
		pod := ns.pod("wsproxy-eu").UID
		secret.replace()
		must(t, expect(ns.secret(secret.name, "token") == token, "the Secret has another token"))
		must(t, expect(waitToken("") == token, "Coder has another token"))
		must(t, same("pod", pod, ns.pod("wsproxy-eu").UID))
	})

	step(t, "It is not Ready while Coder finds it unreachable", func() {
		fake.cutOff.Store(true)
		eventually(t, "it has noticed", func() error {
			pollNow(ns, "ProxyRegistration")
			_, err := xr.hasCondition("Connected=False/Unhealthy")
			return err
		})
		xr.waitCondition("Ready=False")
		fake.cutOff.Store(false)
	})

	step(t, "A new token rolls the pod", func() {
		registration := ns.all(managedKind("ProxyRegistration"))[0]
		ns.object(managedKind("ProxyRegistration"), registration.GetName()).patch(`metadata: {annotations: {coder.m.crossplane.io/regenerate-token: "1"}}`)
		token = waitToken(token)
	})

	step(t, "A token that is revoked in Coder is replaced", func() {
		fake.revokeProxyToken("eu")
		unknown := fake.ProxyToken("eu")
		pollNow(ns, "ProxyRegistration")
		token = waitToken(unknown)
	})

	step(t, "It stays Ready without the credentials", func() {
		session.delete()
		pollNow(ns, "ProxyRegistration")
		xr.waitCondition("CoderSynced=False/CredentialsMissing")
		_, err := xr.hasCondition("Ready=True")
		must(t, err)
		ns.apply(sessionSecret, ownerToken)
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
		must(t, expect(fake.ProxyToken("eu") == "", "Coder still has the proxy"))
	})
}

// A registered proxy must not hold up a deletion for ever, whatever has gone before it.
func TestProxyOutlivesCoder(t *testing.T) {
	t.Parallel()
	ns, doomed := newNamespace(t), newNamespace(t)
	fake := ns.fakeCoder()
	fake.SeedLicense()
	ns.apply(sessionSecret, ownerToken)
	doomed.apply(sessionSecret, ownerToken)
	xr := ns.apply(bootstrapProxy, "eu", fake.url)
	doomed.apply(bootstrapProxy, "us", fake.url).waitReady()
	xr.waitReady()

	// The real proxy gives up on a Coder that has been gone for about a minute, and its pod is then no longer ready.
	step(t, "With Coder gone it says so", func() {
		fake.server.Close()
		pollNow(ns, "ProxyRegistration")
		xr.waitCondition("CoderSynced=False/Unreachable")
	})

	step(t, "The proxy, or its whole namespace, lets go in the end", func() {
		xr.delete(foreground)
		must(t, deleteNamespace(doomed.name))
		waitNone(ns, ourKinds()...)
		eventually(t, "a warning says so", func() error {
			var events corev1.EventList
			ns.list(&events)
			return expect(slices.ContainsFunc(events.Items, func(e corev1.Event) bool {
				return e.Type == corev1.EventTypeWarning && e.Reason == string(reconciler.EventRevocationPending)
			}), "there is none")
		})
	})
}
