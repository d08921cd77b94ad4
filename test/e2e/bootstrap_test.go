//go:build e2e

package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/coder/coder/v2/codersdk"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

func managedKind(kind string) schema.GroupVersionKind {
	return schema.FromAPIVersionAndKind("coder.m.crossplane.io/v1alpha1", kind)
}

func TestBootstrap(t *testing.T) {
	t.Parallel()
	ns := newNamespace(t)
	xr := ns.apply(bootstrapped)
	var admin account
	var user codersdk.User

	step(t, "One apply gives an administrator who can sign in", func() {
		xr.waitCondition("Initialized=False")
		xr.waitReady()
		must(t, same("initializers", "[]", xr.field("status.initializers")))
		checkCleanStart(ns)
		waitStatus(xr, "CoderControlPlane/coder Ready", "Pod/coder-db-1 Ready", "User/coder.admin Ready admin@example.com")
		admin = firstAdmin(xr)
		user = ns.coder("coder").signIn(admin)
		must(t, expect(isOwner(user), "the administrator has the roles %v", user.Roles))
	})

	step(t, "The administrator changes their password", func() {
		c := ns.coder("coder")
		c.signIn(admin)
		const own = "a password of their own, 4 once"
		must(t, c.UpdateUserPassword(ctx, codersdk.Me, codersdk.UpdateUserPasswordRequest{OldPassword: admin.password, Password: own}))
		admin.password = own
	})

	step(t, "A revoked operator token is replaced", func() {
		old := operator(xr)
		id, _, _ := strings.Cut(old.SessionToken(), "-")
		must(t, old.DeleteAPIKey(ctx, codersdk.Me, id))
		pollNow(ns, "OperatorAccess")
		eventually(t, "the stored token works again", func() error {
			_, err := operator(xr).User(ctx, codersdk.Me)
			return err
		})
		xr.waitReady()
	})

	step(t, "Someone removed from the list keeps their account, without the role", func() {
		const list = `spec: {bootstrap: {adminUsers: [%s{username: admin, email: admin@example.com}]}}`
		c := operator(xr)
		waitOwner := func(want bool) {
			eventually(t, fmt.Sprintf("deputy is an owner: %t", want), func() error {
				deputy, err := c.User(ctx, "deputy")
				if err != nil {
					return err
				}
				return same("owner", want, isOwner(deputy))
			})
			xr.waitReady()
		}
		xr.patch(list, "{username: deputy, email: deputy@example.com}, ")
		waitOwner(true)
		xr.patch(list, "")
		waitOwner(false)
	})

	step(t, "After a deletion and an apply, the administrator and their own password are still there", func() {
		xr.delete()
		xr.waitGone()
		waitNone(ns, append(ourKinds(), kindDeployment)...)
		ns.apply(bootstrapped).waitReady()
		again := ns.coder("coder").signIn(admin)
		must(t, same("user", user.ID, again.ID))
		must(t, expect(isOwner(again), "the administrator has the roles %v", again.Roles))
	})

	step(t, "A foreground deletion with deletionPolicy Delete leaves nothing", func() {
		xr.patch(`spec: {database: {deletionPolicy: Delete}}`)
		xr.waitReady()
		xr.delete(foreground)
		waitEmpty(ns)
	})
}

// firstAdmin returns the first of a control plane's adminUsers, with their first password.
func firstAdmin(xr *object) account {
	xr.ns.t.Helper()
	return account{
		username: xr.field("spec.bootstrap.adminUsers[0].username"),
		email:    xr.field("spec.bootstrap.adminUsers[0].email"),
		password: xr.ns.secret(xr.field("status.adminUsers[0].passwordSecretName"), "password"),
	}
}

// operator returns a client with the token that a control plane's automation uses now.
func operator(xr *object) *coder {
	xr.ns.t.Helper()
	c := xr.ns.coder(xr.name)
	c.SetSessionToken(xr.ns.secret(xr.field("status.operatorTokenSecretRef.name"), "token"))
	return c
}

func isOwner(u codersdk.User) bool {
	return slices.ContainsFunc(u.Roles, func(r codersdk.SlimRole) bool { return r.Name == codersdk.RoleOwner })
}

// pollNow spares a test the wait for the provider's next poll, since no event tells of a change in Coder.
func pollNow(ns *namespace, kind string) {
	ns.t.Helper()
	for _, u := range ns.all(managedKind(kind)) {
		ns.object(managedKind(kind), u.GetName()).patch(`metadata: {annotations: {example.com/poll: %q}}`, time.Now().Format(time.RFC3339Nano))
	}
}
