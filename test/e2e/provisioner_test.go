//go:build e2e

package e2e

import (
	"archive/tar"
	"bytes"
	"context"
	"strings"
	"testing"
	"testing/fstest"

	appsv1 "k8s.io/api/apps/v1"
)

func TestProvisionerWithoutLicense(t *testing.T) {
	t.Parallel()
	ns, _ := sharedControlPlane(t)
	provisioner := ns.apply(`
apiVersion: coder.com/v1alpha1
kind: CoderProvisioner
metadata: {name: builds}
spec: {controlPlaneRef: {name: coder}}`)

	step(t, "It says so, and starts no pod", func() {
		provisioner.waitCondition("KeyReady=False/NotEntitled", "licen")
		provisioner.waitCondition("Ready=False")
		deployment := &appsv1.Deployment{}
		must(t, ns.object(kindDeployment, "provisioner-builds").read(deployment))
		must(t, same("paused", true, deployment.Spec.Paused))
		must(t, same("pods", 0, deployment.Status.Replicas))
	})

	step(t, "Its deletion is not held up by a key that never was", func() {
		composed := provisioner.composed()
		provisioner.delete()
		for _, o := range composed {
			o.waitGone()
		}
	})
}

// TestProvisioner runs the real `coder provisioner start`, with a read-only root, against the fake over HTTPS.
func TestProvisioner(t *testing.T) {
	t.Parallel()
	ns := newNamespace(t)
	fake := ns.fakeCoderOverHTTPS()
	fake.SeedLicense()
	key := ns.apply(`
apiVersion: coder.m.crossplane.io/v1alpha1
kind: ProviderConfig
metadata: {name: fake}
spec: {url: %q, tokenSecretRef: {name: fake}, caBundleSecretRef: {name: fake}}
---
apiVersion: coder.m.crossplane.io/v1alpha1
kind: ProvisionerKey
metadata: {name: builds}
spec:
  providerConfigRef: {kind: ProviderConfig, name: fake}
  writeConnectionSecretToRef: {name: key}
  forProvider: {name: builds, tags: {region: eu}}`, fake.url)
	xr := ns.apply(`
apiVersion: coder.com/v1alpha1
kind: CoderProvisioner
metadata: {name: builds}
spec:
  coderURL: %q
  key: {secretName: key}
  certs: {secrets: [{name: fake, key: ca.crt}]}
  metrics: {enabled: true}
  securityContext: {readOnlyRootFilesystem: true, runAsUser: 1000, runAsGroup: 1000}`, fake.url)
	const deployment = "provisioner-builds"

	// waitJoined waits until Coder lists the current pod, by the name that the condition Connected looks for.
	waitJoined := func() {
		t.Helper()
		xr.waitReady()
		pod := ns.pod(deployment).Name
		eventually(t, "Coder has seen "+pod, func() error {
			pollNow(ns, "ProvisionerKey")
			daemons := key.field("status.atProvider.daemons")
			return expect(strings.Contains(daemons, pod), "it has seen %s", daemons)
		})
	}

	step(t, "It joins with its key, and serves metrics", func() {
		waitJoined()
		checkCleanStart(ns)
		checkReadOnlyRoot(ns, deployment)
		checkServesMetric(ns, deployment, "coderd_provisionerd_num_daemons")
	})

	step(t, "It runs Terraform, with providers that it has to install", func() {
		must(t, same("the resources", []string{"terraform_data.workspace"}, fake.importTemplate(`
terraform {
  required_providers {
    coder = { source = "coder/coder" }
  }
}
data "coder_workspace" "this" {}
resource "terraform_data" "workspace" {
  input = data.coder_workspace.this.name
}`)))
	})

	step(t, "A key that was revoked is replaced, and so is the pod, which doesn't use up its grace period", func() {
		old := ns.pod(deployment).Name
		owner := fake.asOwner()
		must(t, owner.DeleteProvisionerKey(ctx, sure(owner.OrganizationByName(ctx, "coder")).ID, "builds"))
		pollNow(ns, "ProvisionerKey")
		ns.object(kindPod, old).waitGone()
		waitJoined()
	})

	step(t, "With a key that Coder doesn't know, it is not Ready", func() {
		ns.apply(`{apiVersion: v1, kind: Secret, metadata: {name: wrong}, stringData: {key: %q}}`, strings.Repeat("x", 43))
		serving := ns.pod(deployment).Name
		xr.patch(`spec: {key: {secretName: wrong}}`)
		t.Log(xr.waitCondition("WorkloadReady=False/CrashLooping").Message)
		xr.waitCondition("Ready=False")
		must(t, same("deletion of the pod that works", nil, ns.object(kindPod, serving).get().GetDeletionTimestamp()))
	})

	step(t, "Deleting the key revokes it", func() {
		xr.delete()
		key.delete()
		key.waitGone()
		must(t, expect(fake.ProvisionerKey("builds") == "", "Coder still has the key"))
	})
}

// importTemplate has a provisioner import a main.tf, and returns the resources that Terraform plans.
func (f *fakeCoder) importTemplate(text string) []string {
	t := f.ns.t
	t.Helper()
	var archive bytes.Buffer
	w := tar.NewWriter(&archive)
	must(t, w.AddFS(fstest.MapFS{"main.tf": {Data: []byte(text), Mode: 0o644}}))
	must(t, w.Close())

	limited, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	resources, err := f.Import(limited, archive.Bytes())
	must(t, err)
	return resources
}

// checkServesMetric scrapes the pods of a Deployment as a PodMonitor would.
func checkServesMetric(ns *namespace, deployment, metric string) {
	ns.t.Helper()
	page, err := scrapePods(ns.name, "coder.com/deployment", deployment, "prometheus-http")
	must(ns.t, err)
	must(ns.t, expect(strings.Contains(page, "\n"+metric), "%s doesn't serve %s:\n%s", deployment, metric, page))
}
