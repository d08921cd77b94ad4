package provider_test

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/coderplane/coderplane/internal/cnpg"
	"github.com/coderplane/coderplane/internal/coderpod"
	"github.com/coderplane/coderplane/internal/podreport"
	ct "github.com/coderplane/coderplane/internal/provider/controllertest"
)

// reportPods takes pods through their lives. This cluster has no garbage collector.
func reportPods(c *cluster) {
	newPod := func(name string, labels map[string]string) *corev1.Pod {
		pod := &corev1.Pod{ObjectMeta: ct.Meta(name)}
		pod.Labels = labels
		pod.Spec.Containers = []corev1.Container{{Name: "a", Image: "a"}}
		return pod
	}
	reports := func() []corev1.Secret {
		var list corev1.SecretList
		c.must(c.List(c.Context(), &list, client.HasLabels{podreport.LabelDigest}))
		return list.Items
	}
	awaitReportsOf := func(pods ...string) {
		c.Helper()
		c.eventually("the reports of "+strings.Join(pods, " and "), func() bool {
			var owners []string
			for _, report := range reports() {
				owners = append(owners, report.OwnerReferences[0].Name)
			}
			return slices.Equal(owners, pods)
		})
	}

	server := newPod("coder", map[string]string{coderpod.LabelDeployment: "coder"})
	c.create(
		newPod("another-database", map[string]string{cnpg.LabelCluster: "another"}),
		newPod("database", map[string]string{cnpg.LabelCluster: "coder-db", podreport.LabelWanted: "true"}),
		server,
	)
	awaitReportsOf("coder", "database")

	server.Status.Message = "The node was low on memory."
	c.must(c.Status().Update(c.Context(), server))
	c.eventually("the pod's status in its report", func() bool {
		return strings.Contains(string(reports()[0].Data[podreport.Key]), server.Status.Message)
	})

	c.must(c.Delete(c.Context(), &reports()[0]))
	awaitReportsOf("coder", "database")

	c.must(c.Delete(c.Context(), server))
	awaitReportsOf("database")
}
