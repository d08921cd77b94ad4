package workspaces

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/coderplane/coderplane/internal/inventory"
	"github.com/coderplane/coderplane/internal/podstatus"
)

// These are the problems that podstatus has no word for.
const (
	problemQuota       = "QuotaExceeded"
	problemPodRefused  = "PodRefused"
	problemUnbound     = "VolumeUnbound"
	problemPending     = "PodPending"
	problemOutOfMemory = "OutOfMemory"
)

// bindingTime is how long a volume claim may wait to be bound before that alone counts as a problem.
const bindingTime = 2 * time.Minute

// A cluster holds the objects of the namespaces in which some workspace doesn't start.
type cluster struct {
	now         time.Time
	deployments map[inventory.Ref]*appsv1.Deployment
	volumes     map[inventory.Ref]*corev1.PersistentVolumeClaim
	pods        map[inventory.Ref][]*corev1.Pod // By workload.
	warnings    map[inventory.Ref]*corev1.Event // The last on each object.
}

// readCluster reads the namespaces of some objects. That takes four requests for each, however many objects there are.
func readCluster(ctx context.Context, kube client.Reader, objects []inventory.Ref) (*cluster, error) {
	c := &cluster{
		now:         time.Now(),
		deployments: map[inventory.Ref]*appsv1.Deployment{},
		volumes:     map[inventory.Ref]*corev1.PersistentVolumeClaim{},
		pods:        map[inventory.Ref][]*corev1.Pod{},
		warnings:    map[inventory.Ref]*corev1.Event{},
	}
	isRead := map[string]bool{}
	for _, object := range objects {
		if isRead[object.Namespace] {
			continue
		}
		isRead[object.Namespace] = true
		if err := c.read(ctx, kube, object.Namespace); err != nil {
			return nil, fmt.Errorf("cannot read the namespace %s: %w", object.Namespace, err)
		}
	}
	return c, nil
}

func (c *cluster) read(ctx context.Context, kube client.Reader, namespace string) error {
	var (
		deployments appsv1.DeploymentList
		volumes     corev1.PersistentVolumeClaimList
		pods        corev1.PodList
		events      corev1.EventList
	)
	here := client.InNamespace(namespace)
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return kube.List(ctx, &deployments, here) })
	group.Go(func() error { return kube.List(ctx, &volumes, here) })
	group.Go(func() error { return kube.List(ctx, &pods, here) })
	group.Go(func() error {
		return kube.List(ctx, &events, here, client.MatchingFields{"type": corev1.EventTypeWarning})
	})
	if err := group.Wait(); err != nil {
		return err
	}

	for i, each := range deployments.Items {
		ref := inventory.Ref{Kind: inventory.KindDeployment, Namespace: namespace, Name: each.Name}
		c.deployments[ref] = &deployments.Items[i]
	}
	for i, each := range volumes.Items {
		ref := inventory.Ref{Kind: inventory.KindVolume, Namespace: namespace, Name: each.Name}
		c.volumes[ref] = &volumes.Items[i]
	}
	for i := range pods.Items {
		if pod := &pods.Items[i]; pod.DeletionTimestamp == nil {
			workload := inventory.WorkloadOf(pod)
			c.pods[workload] = append(c.pods[workload], pod)
		}
	}
	for i, event := range events.Items {
		about := inventory.Ref{Kind: event.InvolvedObject.Kind, Namespace: namespace, Name: event.InvolvedObject.Name}
		last := c.warnings[about]
		if last == nil || last.LastTimestamp.Before(&event.LastTimestamp) {
			c.warnings[about] = &events.Items[i]
		}
	}
	return nil
}

// causes returns what Kubernetes says about the workloads of a workspace. If it has none yet, Terraform may be waiting
// for a volume.
func (c *cluster) causes(w *inventory.Workspace, objects []inventory.Ref) []fault {
	var faults []fault
	var volumes []inventory.Ref
	for _, object := range objects {
		if object.IsVolume() {
			volumes = append(volumes, object)
		} else {
			faults = append(faults, c.workloadFaults(w.ID, object)...)
		}
	}
	if len(volumes) == len(objects) && w.Build.Status == "starting" {
		return c.volumeFaults(w.ID, volumes, false)
	}
	return faults
}

func (c *cluster) workloadFaults(workspaceID string, workload inventory.Ref) []fault {
	if deployment := c.deployments[workload]; deployment != nil {
		if refusal := podstatus.Refusal(deployment.Status); refusal != nil {
			problem := problemOfRefusal(refusal.Message, problemPodRefused)
			return []fault{faultf(problem, msgPodsRefused, workload, inventory.Quote(refusal.Message, workspaceID, nil))}
		}
	}
	pods := c.pods[workload]
	if len(pods) == 0 {
		// A StatefulSet tells of a refused pod only in an event.
		if event := c.warnings[workload]; event != nil && workload.Kind == inventory.KindStatefulSet {
			problem := problemOfRefusal(event.Message, problemPodRefused)
			return []fault{faultf(problem, msgPodsRefused, workload, inventory.Quote(event.Message, workspaceID, nil))}
		}
		return nil
	}
	// An evicted pod stays beside the one that has replaced it.
	newest := slices.MaxFunc(pods, func(a, b *corev1.Pod) int {
		return a.CreationTimestamp.Compare(b.CreationTimestamp.Time)
	})
	return c.podFaults(workspaceID, newest)
}

func (c *cluster) podFaults(workspaceID string, pod *corev1.Pod) []fault {
	name := inventory.Ref{Kind: inventory.KindPod, Namespace: pod.Namespace, Name: pod.Name}
	say := func(message string) string { return inventory.Quote(message, workspaceID, inventory.SecretsOf(pod)) }
	findings := podstatus.Judge(pod.Status)

	// A claim may wait for its pod to be scheduled. So it is the cause only if the scheduler names no other.
	unschedulable := findings.First(podstatus.Unschedulable)
	blamesVolume := unschedulable != nil && strings.Contains(unschedulable.Message, "PersistentVolumeClaim")
	if unschedulable == nil || blamesVolume {
		if faults := c.volumeFaults(workspaceID, inventory.VolumesOf(pod.Namespace, pod.Spec), blamesVolume); faults != nil {
			return faults
		}
	}
	for _, finding := range findings {
		if finding.Exit != nil && finding.Exit.Reason == "OOMKilled" {
			return []fault{faultf(problemOutOfMemory, msgOutOfMemory, finding.Container.Name, name)}
		}
	}

	finding := cmp.Or(findings.First(podstatus.Evicted), findings.Failure())
	warning := c.warnings[name]
	switch {
	case finding != nil:
		return []fault{{string(finding.Problem), describe(name, *finding, say(finding.Message))}}
	case pod.Status.Phase == corev1.PodPending && warning != nil:
		return []fault{faultf(problemPending, msgPodPending, name, say(warning.Message))}
	case pod.Status.Phase == corev1.PodPending:
		return []fault{faultf("", msgPodPending, name, "its containers are being made")}
	case pod.Status.Phase == corev1.PodRunning:
		return []fault{faultf("", msgPodRuns, name)}
	}
	return nil
}

func describe(pod inventory.Ref, finding podstatus.Finding, why string) string {
	switch finding.Problem {
	case podstatus.Unschedulable:
		return fmt.Sprintf(msgPodPending, pod, why)
	case podstatus.Evicted:
		return fmt.Sprintf(msgPodEvicted, pod, why)
	case podstatus.ImageNotPulled:
		return fmt.Sprintf(msgImage, pod, finding.Container.Image, why)
	default:
		return fmt.Sprintf(msgContainer, finding.Container.Name, pod, why)
	}
}

// volumeFaults returns the first claim that isn't bound, and doesn't just need time. blamed is true if the scheduler
// has given up on a pod for its claims.
func (c *cluster) volumeFaults(workspaceID string, volumes []inventory.Ref, blamed bool) []fault {
	for _, ref := range volumes {
		claim := c.volumes[ref]
		if claim == nil || claim.Status.Phase == corev1.ClaimBound {
			continue
		}
		warning := c.warnings[ref]
		isOverdue := c.now.Sub(claim.CreationTimestamp.Time) > bindingTime
		if warning != nil {
			why := inventory.Quote(warning.Message, workspaceID, nil)
			return []fault{faultf(problemUnbound, msgUnbound, ref, claim.Status.Phase, why)}
		}
		if blamed || isOverdue {
			return []fault{faultf(problemUnbound, msgUnbound, ref, claim.Status.Phase, msgNoEvent)}
		}
	}
	return nil
}
