//go:build e2e

package e2e

import (
	"cmp"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/coder/coder/v2/codersdk"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/coderplane/coderplane/internal/provider/coder/codertest"
)

var kindPrometheusRule = schema.FromAPIVersionAndKind("monitoring.coreos.com/v1", "PrometheusRule")

// unscraped are the metrics that nothing on the node serves, and why.
var unscraped = map[string]string{
	"up":                                   "Prometheus makes it",
	"ALERTS":                               "Prometheus makes it",
	"kubelet_volume_stats_available_bytes": "a kubelet measures no volume that is a folder",
	"kubelet_volume_stats_capacity_bytes":  "a kubelet measures no volume that is a folder",
}

// Every selector in the rules and the dashboard has braces.
var selectedMetric = regexp.MustCompile(`(\w+)\{\w+=`)

// checkAlertMetrics fails unless the pods serve each metric that the rules and the dashboard name. It needs a ready
// control plane with alerts, both monitors, bootstrap and a backup in an object store.
func checkAlertMetrics(xr *object) {
	ns, t := xr.ns, xr.ns.t
	rules := ns.object(kindPrometheusRule, xr.name).field("spec.groups")
	for _, alert := range []string{"CoderDown", "CoderBuildsFailing", "CoderArchivingFailing", "CoderBackupStale"} {
		must(t, expect(strings.Contains(rules, alert), "the rules lack %s: %s", alert, rules))
	}
	dashboard, err := os.ReadFile("../../package/monitoring/dashboard.json")
	must(t, err)

	// These two have a series only while there is something to tell of, and rules go by their labels.
	removeWorkspace, removeLicense := failedWorkspace(xr), fakeLicense(ns)
	wanted := []string{
		`coderd_workspace_latest_build_status\{status="failed",template_name="broken",.*\} 1$`,
		`coderplane_license_expiry_timestamp_seconds\{license_name="fake",license_namespace="` + ns.name + `"\} [1-9]`,
		`barman_cloud_cloudnative_pg_io_last_available_backup_timestamp [1-9]`,
		`coder_pubsub_connected 1$`,
	}
	for _, m := range selectedMetric.FindAllStringSubmatch(rules+string(dashboard), -1) {
		if unscraped[m[1]] == "" {
			wanted = append(wanted, m[1]+`[{ ]`)
		}
	}
	eventually(t, "the pods serve each metric", func() error {
		server, err1 := scrapePods(ns.name, "coder.com/deployment", xr.name, "prometheus-http")
		database, err2 := scrapePods(ns.name, "cnpg.io/instanceName", xr.name+"-db-1", "metrics")
		provider, err3 := scrapePods("crossplane-system", "pkg.crossplane.io/provider", "coderplane-provider", "metrics")
		wanted = slices.DeleteFunc(wanted, func(series string) bool {
			return regexp.MustCompile(`(?m)^` + series).MatchString(server + database + provider)
		})
		return cmp.Or(err1, err2, err3, expect(len(wanted) == 0, "none serves %q", wanted))
	})
	removeWorkspace()
	removeLicense()
}

// scrapePods returns the metrics of the pods with a label, from the port of that name, as a monitor finds it.
func scrapePods(namespace, label, value, port string) (all string, err error) {
	var pods corev1.PodList
	if err := kube.List(ctx, &pods, client.InNamespace(namespace), client.MatchingLabels{label: value}); err != nil {
		return "", err
	}
	for _, pod := range pods.Items {
		for _, p := range pod.Spec.Containers[0].Ports {
			if p.Name != port {
				continue
			}
			number := strconv.Itoa(int(p.ContainerPort))
			page, err := clientset.CoreV1().Pods(namespace).ProxyGet("http", pod.Name, number, "/metrics", nil).DoRaw(ctx)
			if err != nil {
				return "", fmt.Errorf("cannot scrape %s: %w", pod.Name, err)
			}
			all += string(page)
		}
	}
	return all, expect(all != "", "no pod with %s=%s has a port %s", label, value, port)
}

func failedWorkspace(xr *object) (remove func()) {
	template := xr.ns.apply(`
apiVersion: coder.m.crossplane.io/v1alpha1
kind: Template
metadata: {name: broken}
spec:
  providerConfigRef: {kind: ProviderConfig, name: %s}
  forProvider:
    name: broken
    files:
      main.tf: |
        resource "terraform_data" "broken" {
          provisioner "local-exec" { command = "exit 1" }
        }`, xr.name)
	template.waitReady()
	c := operator(xr)
	w := c.createWorkspace("broken", "broken")
	c.waitBuild(w.LatestBuild.ID, codersdk.WorkspaceStatusFailed)
	return func() {
		c.build(w, codersdk.WorkspaceTransitionDelete, codersdk.WorkspaceStatusDeleted)
		template.delete()
		template.waitGone()
	}
}

// fakeLicense goes to the fake, since the tests have no licence that a real Coder accepts.
func fakeLicense(ns *namespace) (remove func()) {
	fake := ns.fakeCoder()
	license := ns.apply(`
apiVersion: v1
kind: Secret
metadata: {name: fake-license}
stringData: {license: %q}
---
apiVersion: coder.m.crossplane.io/v1alpha1
kind: ProviderConfig
metadata: {name: fake}
spec: {url: %q, tokenSecretRef: {name: fake}}
---
apiVersion: coder.m.crossplane.io/v1alpha1
kind: License
metadata: {name: fake}
spec:
  providerConfigRef: {kind: ProviderConfig, name: fake}
  forProvider: {secretRef: {name: fake-license}}`, codertest.NewLicense(time.Now(), time.Now().Add(time.Hour)), fake.url)
	license.waitReady()
	return func() {
		license.delete()
		license.waitGone()
	}
}
