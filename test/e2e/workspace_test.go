//go:build e2e

package e2e

// checkWorkspaceResource takes a Workspace through its life on real pods. It needs the ProviderConfig coder, the User
// coder.admin and the Template coder.pod, with an active version that works, and leaves nothing behind.
func checkWorkspaceResource(ns *namespace) {
	var workspace *object
	var name string

	step(ns.t, "A Workspace is Ready once its agent is", func() {
		workspace = ns.apply(`
apiVersion: coder.m.crossplane.io/v1alpha1
kind: Workspace
metadata: {name: declared}
spec:
  providerConfigRef: {kind: ProviderConfig, name: coder}
  forProvider:
    name: declared
    userRef: {name: coder.admin}
    templateRef: {name: coder.pod}
    running: true
    deletionPolicy: Delete`)
		workspace.waitReady()
		name = "workspace-" + workspace.field("status.atProvider.id")
		must(ns.t, same("its owner", "admin", workspace.field("status.atProvider.user")))
		must(ns.t, same("what its pod says", "hello\n", ns.exec(ns.pod(name), "echo", "hello")))
	})

	step(ns.t, "It stops with one build, and keeps its volume", func() {
		workspace.patch(`spec: {forProvider: {running: false}}`)
		workspace.waitReady()
		must(ns.t, same("its status", "stopped", workspace.field("status.atProvider.status")))
		must(ns.t, same("its builds", "2", workspace.field("status.atProvider.buildNumber")))
		ns.object(kindDeployment, name).waitGone()
		must(ns.t, expect(ns.object(kindVolumeClaim, name).get().GetDeletionTimestamp() == nil, "its volume is being deleted"))
	})

	step(ns.t, "It is deleted with its volume", func() {
		workspace.delete()
		workspace.waitGone()
		ns.object(kindVolumeClaim, name).waitGone()
	})
}
