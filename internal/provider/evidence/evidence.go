// Package evidence keeps what Kubernetes knows of a test workspace that has failed, before the workspace is deleted.
// Coder says only that an agent never connected. Why not is in the events and in the containers' logs.
package evidence

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/coder/coder/v2/codersdk"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/tools/pager"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/coderplane/coderplane/internal/env"
	"github.com/coderplane/coderplane/internal/inventory"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
)

// These keep a result small enough for a status.
const (
	maxLines    = 10
	maxLogBytes = 64 << 10
)

// Evidence has the last events of a workspace's objects, and the last lines of its containers, with secrets masked.
type Evidence struct{ Events, Log []string }

// A collector gathers the evidence of one workspace.
type collector struct {
	scope       *reconciler.Scope
	core        corev1client.CoreV1Interface
	workspaceID string
	// records are the objects in the workspace's state.
	records []inventory.Record
}

// Collect looks only where that Coder may run workspaces. With an error it returns as much as it has found.
func Collect(ctx context.Context, scope *reconciler.Scope, w codersdk.Workspace) (Evidence, error) {
	var found Evidence
	if scope.CoderNamespace == "" {
		return found, nil
	}
	reach, err := inventory.FindReach(ctx, scope.APIReader(), scope.CoderNamespace)
	if err != nil {
		return found, err
	}
	records, err := inventory.ReadState(ctx, scope.Coder, w.LatestBuild.ID.String())
	if err != nil {
		return found, err
	}
	core, err := scope.CoreClient()
	if err != nil {
		return found, err
	}

	c := collector{scope: scope, core: core, workspaceID: w.ID.String(), records: records}
	for _, namespace := range reach.Namespaces {
		if err := c.collect(ctx, namespace, &found); err != nil {
			return found, err
		}
	}
	return found, nil
}

func (c collector) collect(ctx context.Context, namespace string, found *Evidence) error {
	events, err := c.events(ctx, namespace)
	if err != nil {
		return err
	}
	pods, err := c.pods(ctx, namespace)
	if err != nil {
		return err
	}
	// Nothing is quoted unless all that it may repeat is known.
	secrets, err := c.secrets(ctx, pods)
	if err != nil {
		return err
	}
	quote := func(text string) string { return inventory.Quote(c.scope.Redact(text), c.workspaceID, secrets) }

	for _, event := range events {
		line := fmt.Sprintf("%s %s: %s", event.InvolvedObject.Kind, event.Reason, quote(event.Message))
		found.Events = appendLast(found.Events, line)
	}
	for _, pod := range pods {
		for _, container := range slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers) {
			for line := range strings.Lines(c.log(ctx, pod, container.Name)) {
				found.Log = appendLast(found.Log, container.Name+": "+quote(line))
			}
		}
	}
	return nil
}

// appendLast keeps only the last lines.
func appendLast(lines []string, line string) []string {
	lines = append(lines, line)
	return lines[max(0, len(lines)-maxLines):]
}

// isOurs reports whether an object is the workspace's, or was made for one that is, as a Deployment's pod is. A build
// that has failed may have left it out of the state, so the ID in a name counts too.
func (c collector) isOurs(namespace, name string) bool {
	isNamedFor := func(record inventory.Record) bool {
		return record.Namespace == namespace && (name == record.Name || isMadeFor(name, record))
	}
	return strings.Contains(name, c.workspaceID) || slices.ContainsFunc(c.records, isNamedFor)
}

// isMadeFor reports whether a name is one that Kubernetes gives the ReplicaSet or the pod of a workload.
func isMadeFor(name string, workload inventory.Record) bool {
	// Kubernetes cuts the start of a name that it generates to this length.
	const maxPrefix = 58
	prefix := workload.Name + "-"
	return !workload.IsVolume() && strings.HasPrefix(name, prefix[:min(len(prefix), maxPrefix)])
}

// events returns those of the workspace's objects, oldest first.
func (c collector) events(ctx context.Context, namespace string) ([]corev1.Event, error) {
	var ours []corev1.Event
	list := func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
		return c.core.Events(namespace).List(ctx, options)
	}
	err := pager.New(list).EachListItem(ctx, metav1.ListOptions{}, func(item runtime.Object) error {
		if event := item.(*corev1.Event); c.isOurs(namespace, event.InvolvedObject.Name) {
			ours = append(ours, *event)
		}
		return nil
	})
	slices.SortStableFunc(ours, func(a, b corev1.Event) int {
		return cmp.Or(a.LastTimestamp.Time, a.EventTime.Time).Compare(cmp.Or(b.LastTimestamp.Time, b.EventTime.Time))
	})
	return ours, reconciler.Wrap(err, "list the events")
}

func (c collector) pods(ctx context.Context, namespace string) ([]corev1.Pod, error) {
	var ours []corev1.Pod
	list := func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
		return c.core.Pods(namespace).List(ctx, options)
	}
	err := pager.New(list).EachListItem(ctx, metav1.ListOptions{}, func(item runtime.Object) error {
		if pod := item.(*corev1.Pod); c.isOurs(namespace, inventory.WorkloadOf(pod).Name) {
			ours = append(ours, *pod)
		}
		return nil
	})
	return ours, reconciler.Wrap(err, "list the pods")
}

// secrets returns the values that some pods have in their variables, or take from Secrets.
func (c collector) secrets(ctx context.Context, pods []corev1.Pod) ([]string, error) {
	var values []string
	for _, pod := range pods {
		values = append(values, inventory.SecretsOf(&pod)...)
		for _, use := range env.UsesOfPod(pod.Spec) {
			if use.ConfigMap {
				continue
			}
			var secret corev1.Secret
			err := c.scope.APIReader().Get(ctx, client.ObjectKey{Namespace: pod.Namespace, Name: use.Name}, &secret)
			if client.IgnoreNotFound(err) != nil {
				return nil, reconciler.Wrap(err, "read a Secret whose values must be masked")
			}
			for _, value := range secret.Data {
				values = append(values, string(value))
			}
		}
	}
	return values, nil
}

// log returns the last whole lines of a container. One that has never run has none, and the events say why.
func (c collector) log(ctx context.Context, pod corev1.Pod, container string) string {
	options := &corev1.PodLogOptions{
		Container:  container,
		TailLines:  new(int64(maxLines)),
		LimitBytes: new(int64(maxLogBytes)),
	}
	log, err := c.core.Pods(pod.Namespace).GetLogs(pod.Name, options).DoRaw(ctx)
	if err != nil {
		return ""
	}
	// A line that was cut may end in the middle of a secret, which then couldn't be masked.
	return string(log[:strings.LastIndexByte(string(log), '\n')+1])
}
