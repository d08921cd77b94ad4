//go:build e2e

package e2e

import (
	"fmt"
	"io"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const logLines = 30

// explain logs the namespace's conditions, events and logs. It shows what it can, and ignores errors.
func (ns *namespace) explain() {
	var b strings.Builder
	fmt.Fprintf(&b, "The namespace %s:\n== Conditions\n", ns.name)
	for _, kind := range append(ourKinds(), kindCluster, kindDeployment, kindPod) {
		l := &unstructured.UnstructuredList{}
		l.SetGroupVersionKind(kind)
		_ = kube.List(ctx, l, client.InNamespace(ns.name))
		for _, u := range l.Items {
			fmt.Fprintf(&b, "%s %s (generation %d, finalizers %v)%s\n", kind.Kind, u.GetName(), u.GetGeneration(), u.GetFinalizers(), format(conditions(&u)))
		}
	}

	backups := &unstructured.UnstructuredList{}
	backups.SetGroupVersionKind(kindBackup)
	_ = kube.List(ctx, backups, client.InNamespace(ns.name))
	for _, u := range backups.Items {
		fmt.Fprintf(&b, "Backup %s: %v\n", u.GetName(), u.Object["status"])
	}

	b.WriteString("== Events\n")
	var events corev1.EventList
	_ = kube.List(ctx, &events, client.InNamespace(ns.name))
	slices.SortStableFunc(events.Items, func(a, b corev1.Event) int { return a.CreationTimestamp.Compare(b.CreationTimestamp.Time) })
	for _, e := range events.Items {
		fmt.Fprintf(&b, "%s %s %s/%s %s (x%d): %s\n", e.CreationTimestamp.Format("15:04:05"), e.Type, e.InvolvedObject.Kind, e.InvolvedObject.Name, e.Reason, e.Count, e.Message)
	}

	writeLogs(&b, ns.name, logLines, "")
	writeLogs(&b, "crossplane-system", 50*logLines, ns.name)
	ns.t.Log(b.String())
}

// ourKinds returns the namespaced composite and managed kinds.
func ourKinds() []schema.GroupVersionKind {
	var kinds []schema.GroupVersionKind
	for _, apiVersion := range []string{"coder.com/v1alpha1", "coder.m.crossplane.io/v1alpha1"} {
		resources, err := clientset.Discovery().ServerResourcesForGroupVersion(apiVersion)
		if err != nil {
			continue
		}
		for _, r := range resources.APIResources {
			if r.Namespaced && !strings.Contains(r.Name, "/") {
				kinds = append(kinds, schema.FromAPIVersionAndKind(apiVersion, r.Kind))
			}
		}
	}
	return kinds
}

// writeLogs writes, of the last lines of each container, those that have the word.
func writeLogs(w io.Writer, namespace string, tail int64, word string) {
	pods, err := clientset.CoreV1().Pods(namespace).List(ctx, metav1.ListOptions{})
	if err != nil {
		return
	}
	for _, p := range pods.Items {
		for _, s := range slices.Concat(p.Status.InitContainerStatuses, p.Status.ContainerStatuses) {
			opts := &corev1.PodLogOptions{Container: s.Name, TailLines: &tail, Previous: s.State.Running == nil && s.RestartCount > 0}
			log, _ := clientset.CoreV1().Pods(namespace).GetLogs(p.Name, opts).DoRaw(ctx)
			lines := slices.DeleteFunc(slices.Collect(strings.Lines(string(log))), func(l string) bool { return !strings.Contains(l, word) })
			fmt.Fprintf(w, "== Log of %s/%s (%d restarts)\n", p.Name, s.Name, s.RestartCount)
			for _, l := range lines[max(0, len(lines)-logLines):] {
				fmt.Fprintf(w, "%.600s\n", strings.TrimSpace(l))
			}
		}
	}
}
