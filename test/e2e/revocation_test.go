//go:build e2e

package e2e

import (
	"errors"
	"net/http"
	"testing"

	"github.com/coder/coder/v2/codersdk"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	provider "github.com/coderplane/coderplane/apis/provider/v1alpha1"
)

const (
	revokedUser = `
apiVersion: coder.m.crossplane.io/v1alpha1
kind: User
metadata: {name: ci}
spec:
  providerConfigRef: {kind: ProviderConfig, name: coder}
  forProvider: {username: ci, email: ci@example.com, generatedPasswordSecretName: ci-password}`

	revokedToken = `
apiVersion: coder.m.crossplane.io/v1alpha1
kind: Token
metadata: {name: %[1]s}
spec:
  providerConfigRef: {kind: ProviderConfig, name: coder}
  writeConnectionSecretToRef: {name: %[1]s-token}
  forProvider: {%[2]s}`
)

func TestRevocation(t *testing.T) {
	t.Parallel()
	ns := newNamespace(t)
	xr := ns.apply(bootstrapped)
	xr.waitReady()
	grants := []*object{
		ns.apply(revokedUser),
		ns.apply(revokedToken, "ci", "userRef: {name: ci}"),
		ns.apply(revokedToken, "admin", "user: admin"),
	}
	for _, grant := range grants {
		grant.waitReady()
	}

	ci := account{"ci", "ci@example.com", ns.secret("ci-password", provider.KeyPassword)}
	withToken := func(secret string) func(*coder) error {
		token := ns.secret(secret, provider.KeyCoderSessionToken)
		return func(c *coder) error {
			c.SetSessionToken(token)
			_, err := c.User(ctx, codersdk.Me)
			return err
		}
	}
	withPassword := func(c *coder) error {
		_, err := c.trySignIn(ci)
		return err
	}
	waysIn := map[string]func(*coder) error{
		"the user's token": withToken("ci-token"), "an owner's token": withToken("admin-token"), "the password": withPassword,
	}
	revocations := func() int {
		var all corev1.ConfigMapList
		ns.list(&all, client.HasLabels{provider.LabelRevocation})
		return len(all.Items)
	}

	step(t, "The tokens and the password work", func() {
		for _, signIn := range waysIn {
			must(t, signIn(ns.coder("coder")))
		}
	})

	step(t, "Resources that were lost find their account again, and revoke the lost token", func() {
		id := grants[0].field("status.atProvider.id")
		for _, grant := range grants[:2] {
			grant.patch(`metadata: {annotations: {crossplane.io/paused: "true"}}`)
			grant.waitCondition("Synced=False/ReconcilePaused")
			grant.patch(`metadata: {finalizers: null}`)
			grant.delete()
			grant.waitGone()
		}
		for _, name := range []string{"ci-password", "ci-token"} {
			secret := &corev1.Secret{}
			secret.Namespace, secret.Name = ns.name, name
			must(t, client.IgnoreNotFound(kube.Delete(ctx, secret)))
		}

		grants[0] = ns.apply(revokedUser)
		grants[1] = ns.apply(revokedToken, "ci", "userRef: {name: ci}")
		grants[1].waitReady()
		must(t, same("the account", id, grants[0].field("status.atProvider.id")))
		must(t, expect(waysIn["the user's token"](ns.coder("coder")) != nil, "the lost token still works"))
		waysIn["the user's token"] = withToken("ci-token")
		must(t, waysIn["the user's token"](ns.coder("coder")))
	})

	step(t, "Deleted during a suspension, the resources go and are remembered", func() {
		xr.patch(`spec: {suspended: true}`)
		xr.waitCondition("DatabaseReady=False/Suspended")
		waitNone(ns, kindPod)
		for _, grant := range grants {
			grant.delete()
		}
		for _, grant := range grants {
			grant.waitGone()
		}
		must(t, same("revocations", len(grants), revocations()))
	})

	step(t, "They don't hold up the deletion of the control plane", func() {
		xr.delete(foreground)
		xr.waitGone()
	})

	step(t, "Once Coder runs on the retained database, none of them works", func() {
		ns.apply(bootstrapped).waitReady()
		eventually(t, "the revocations are carried out", func() error { return same("revocations", 0, revocations()) })
		for what, signIn := range waysIn {
			err := signIn(ns.coder("coder"))
			refusal, ok := errors.AsType[*codersdk.Error](err)
			must(t, expect(ok && refusal.StatusCode() == http.StatusUnauthorized, "%s gives %v, want 401", what, err))
		}
		ns.coder("coder").signIn(firstAdmin(xr))
	})
}
