//go:build e2e

package e2e

import (
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/coder/coder/v2/codersdk"
)

// TestMigration upgrades the oldest supported Coder to the newest that runs here, while people have work in it.
// The two are different programs, so the database is really migrated, and a running agent meets a newer server.
func TestMigration(t *testing.T) {
	t.Parallel()
	const from, to = oldestVersion, newestVersion
	ns := newNamespace(t)
	xr := ns.applyStarter("examples/templates/xr.yaml", "\n  bootstrap:", "\n  image: "+coderRepository+from+"\n  bootstrap:")
	xr.waitReady()

	// The developer keeps one API token throughout, and the administrator one session.
	admin, developer := ns.coder("coder"), ns.coder("coder")
	developerAccount := account{"dana", "dana@example.com", "a password of her own, 4 work"}
	var running, stopped codersdk.Workspace
	checkVersion := func(want string) {
		t.Helper()
		info, err := admin.BuildInfo(ctx)
		must(t, err)
		must(t, expect(strings.HasPrefix(info.Version, want), "the server is %s, and not %s", info.Version, want))
	}

	step(t, "On the old version a developer has a token, and a file in a running and in a stopped workspace", func() {
		checkVersion(from)
		_, err := admin.CreateUserWithOrgs(ctx, codersdk.CreateUserRequestWithOrgs{
			OrganizationIDs: admin.signIn(firstAdmin(xr)).OrganizationIDs,
			Username:        developerAccount.username, Email: developerAccount.email, Password: developerAccount.password,
		})
		must(t, err)
		developer.signIn(developerAccount)
		token, err := developer.CreateToken(ctx, codersdk.Me, codersdk.CreateTokenRequest{TokenName: "laptop", Lifetime: 24 * time.Hour})
		must(t, err)
		developer.SetSessionToken(token.Key)

		running, stopped = developer.createWorkspace("running", "pod"), developer.createWorkspace("stopped", "pod")
		for _, w := range []codersdk.Workspace{running, stopped} {
			developer.waitAgent(developer.waitBuild(w.LatestBuild.ID, codersdk.WorkspaceStatusRunning).ID)
			developer.ssh(w.Name, fmt.Sprintf("echo written in %s >~/note", w.Name))
		}
		developer.build(stopped, codersdk.WorkspaceTransitionStop, codersdk.WorkspaceStatusStopped)
	})

	// unchanged is all that the upgrade must leave as it is.
	unchanged := func() map[string]string {
		t.Helper()
		pod := ns.pod("workspace-" + running.ID.String())
		facts := map[string]string{
			"the running workspace's pod": fmt.Sprint(pod.UID, " with restarts: ", restarts(pod)),
			"the template's version":      admin.template("pod").ActiveVersionID.String(),
			"the operator's token":        sure(operator(xr).User(ctx, codersdk.Me)).ID.String(),
			"the developer's token":       sure(developer.User(ctx, codersdk.Me)).ID.String(),
		}
		for _, user := range sure(admin.Users(ctx, codersdk.UsersRequest{})).Users {
			facts["user "+user.Username] = fmt.Sprint(user.ID, " is an owner: ", isOwner(user))
		}
		for _, w := range sure(admin.Workspaces(ctx, codersdk.WorkspaceFilter{})).Workspaces {
			facts["workspace "+w.Name] = fmt.Sprint(w.LatestBuild.ID, " is ", w.LatestBuild.Status)
		}
		return facts
	}
	before, oldSchema := unchanged(), sure(strconv.Atoi(sql(xr, schemaVersion)))

	step(t, "With no backup, the old version serves until someone confirms the upgrade", func() {
		pod := ns.pod("coder").UID
		xr.patch(`spec: {image: %q}`, coderRepository+to)
		xr.waitCondition("Upgrading=True/UpgradeUnconfirmed", "coder.com/confirm-upgrade", to)
		must(t, same("Coder's pod", pod, ns.pod("coder").UID))
		checkVersion(from)
	})

	step(t, "The upgrade migrates the database", func() {
		xr.patch(`metadata: {annotations: {coder.com/confirm-upgrade: %s}}`, to)
		xr.waitField("status.image", coderRepository+to)
		xr.waitReady()
		must(t, same("restarts", 0, restarts(ns.pod("coder"))))
		admin.waitAnswers()
		checkVersion(to)
		newSchema := sure(strconv.Atoi(sql(xr, schemaVersion)))
		must(t, expect(newSchema > oldSchema, "the schema went from migration %d to %d", oldSchema, newSchema))
	})

	step(t, "Users, passwords, sessions, tokens and workspaces are as they were", func() {
		must(t, same("what should be unchanged", before, unchanged()))
		ns.coder("coder").signIn(developerAccount)
	})

	step(t, "Both workspaces have their file", func() {
		must(t, same("the note", "written in running\n", developer.ssh("running", "cat ~/note")))
		developer.build(stopped, codersdk.WorkspaceTransitionStart, codersdk.WorkspaceStatusRunning)
		developer.waitAgent(sure(developer.Workspace(ctx, stopped.ID)).LatestBuild.ID)
		must(t, same("the note", "written in stopped\n", developer.ssh("stopped", "cat ~/note")))
	})

	step(t, "The provider goes on managing what it made on the old version", func() {
		xr.patch(`spec: {bootstrap: {adminUsers: [{username: admin, email: admin@example.com}, {username: deputy, email: deputy@example.com}]}}`)
		xr.waitReady()
		xr.waitCondition("CoderSynced=True")
		must(t, expect(isOwner(sure(admin.User(ctx, "deputy"))), "the new administrator is no owner"))
		must(t, same("the template's version", before["the template's version"], admin.template("pod").ActiveVersionID.String()))
	})
}
