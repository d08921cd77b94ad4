package database

import (
	"cmp"
	"fmt"
	"maps"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/annotation"
	"github.com/coderplane/coderplane/internal/cnpg"
	"github.com/coderplane/coderplane/internal/function/part/workload"
	"github.com/coderplane/coderplane/internal/function/plan"
	"github.com/coderplane/coderplane/internal/k8s"
	"github.com/coderplane/coderplane/internal/names"
	"github.com/coderplane/coderplane/internal/podstatus"
)

// trialSeconds is how long a trial may go without a result. It allows for a slow pull, and for a new volume.
const trialSeconds = 300

// A TrialDecision describes the objects of a trial.
type TrialDecision struct {
	Trial

	// Model is the Cluster as it is, and RunningImage the one that its instances have.
	Model        cnpg.ClusterSpec
	RunningImage string
	// Parameters are those that the instances would get, with CloudNativePG's defaults.
	Parameters map[string]string

	// Store is the one to try, if any. Folder is the scratch Cluster's in it, once that is known.
	Store  *cnpg.ObjectStoreSpec
	Folder string
	// AwaitsAuthority is true while no instance could start with the store, for lack of its certificate.
	AwaitsAuthority bool
	// HasScratch leaves the scratch Cluster as it is.
	HasScratch bool
}

// A verdict says what a trial has shown. The zero one is a pass.
type verdict struct {
	// held is why the Cluster doesn't get the settings, or not yet.
	held *plan.Cause
	// noRoom is what kept the trial from running, if the settings may go on without it.
	noRoom string
}

// decideTrial returns the objects of the trial that is due, or nil. They stay while it fails, so it passes by itself
// once a Secret is corrected or a node is added. They also stay until a pass is stored.
func decideTrial(s Spec, f *Facts) *TrialDecision {
	t := f.Trial
	// To ask again for what was refused would keep Crossplane from writing the status.
	if t == nil || t.Refused != "" {
		return nil
	}
	d := &TrialDecision{
		Trial: t.Trial, Model: f.Cluster.Spec, Parameters: trialParameters(f), HasScratch: t.Scratch != nil,
		RunningImage: cmp.Or(f.Cluster.Status.Image, f.Cluster.Spec.ImageName),
	}
	if !t.OfStore {
		return d
	}
	d.Store = storeSpec(s.with(t.Wanted), *storeOf(t.Wanted), f.BackupStore, f)
	d.AwaitsAuthority = t.MissingAuthority != ""
	// The plugin refuses a folder that has a log already, so even a repeat of the same trial needs another.
	if t.Timer != nil {
		d.Folder = s.name() + "-trial-" + names.Hash(string(t.Timer.UID))
	}
	return d
}

// trialParameters returns the Cluster's parameters as the edit would leave them.
func trialParameters(f *Facts) map[string]string {
	parameters := k8s.Merge(f.Cluster.Spec.PostgreSQL.Parameters)
	maps.DeleteFunc(parameters, func(name, _ string) bool {
		_, fromSpec := f.Edits.Applied.Parameters[name]
		return fromSpec || cnpg.Fixed(name)
	})
	maps.Copy(parameters, f.Trial.Wanted.Parameters)
	return parameters
}

// judgeTrial returns the verdict on all that is tried. A failure outranks a wait.
func judgeTrial(s Spec, f *Facts) verdict {
	t := f.Trial
	if t.Refused != "" {
		words := podstatus.Quote(t.Refused, nil)
		if podstatus.NoRoom(t.Refused) && !demandsMore(s, f) {
			return verdict{noRoom: words}
		}
		return failed(msgEditRefused, words, v1alpha1.AnnotationRetryRollout, t.ID)
	}
	if f.Confirmation == t.ID {
		return verdict{}
	}
	var instance, store verdict
	if t.OfInstance {
		instance = judgeInstance(s, f)
	}
	if t.OfStore {
		store = judgeStore(s, f)
	}
	held := cmp.Or(instance.held, store.held)
	if store.held != nil && held.Reason == v1alpha1.ReasonPreflight {
		held = store.held
	}
	if held != nil && held.Reason == v1alpha1.ReasonPreflightFailed {
		held.Message += fmt.Sprintf(msgEditAnyway, v1alpha1.AnnotationConfirmDatabase, t.ID)
	}
	return verdict{held: held, noRoom: cmp.Or(instance.noRoom, store.noRoom)}
}

func judgeInstance(s Spec, f *Facts) verdict {
	t, name := f.Trial, s.trialName(f.Trial.ID)
	if t.Deployment.AvailableReplicas > 0 {
		return verdict{}
	}
	overdue := podstatus.Overdue(t.Deployment) != nil
	refusal := podstatus.Refusal(t.Deployment)
	if refusal != nil {
		return judgeObstacle(s, f, refusal.Message)
	}
	if v, found := judgePods(s, f, t.Pods); found {
		return v
	}
	for _, pod := range t.Pods {
		if exit := podstatus.Judge(pod.Status).ExitOf(trialContainer); exit != nil {
			return failed(msgEditCrashes, postgresError(exit.Message))
		}
	}
	if overdue {
		return failed(msgEditOverdue, trialSeconds, "deployment/"+name)
	}
	return verdict{held: plan.Because(v1alpha1.ReasonPreflight, msgTryingInstance, name)}
}

func judgeStore(s Spec, f *Facts) verdict {
	t, name := f.Trial, s.trialName(f.Trial.ID)
	if t.MissingAuthority != "" {
		return verdict{held: workload.SourceMissing(t.MissingAuthority)}
	}
	trying := verdict{held: plan.Because(v1alpha1.ReasonPreflight, msgTryingStore, name)}
	if t.Scratch == nil {
		return trying
	}
	if archiving := meta.FindStatusCondition(t.Scratch.Status.Conditions, cnpg.ConditionArchiving); archiving != nil {
		if archiving.Status == metav1.ConditionTrue {
			return verdict{}
		}
		// At first the sidecar may lack the Role that the plugin makes for it.
		awaitsRole := strings.HasSuffix(archiving.Message, "retrying") || strings.Contains(archiving.Message, "is forbidden")
		if !awaitsRole || ended(t.Timer).Type != "" {
			return failed(msgEditNotArchived, podstatus.Quote(archiving.Message, nil), name)
		}
	}
	if v, found := judgePods(s, f, t.ScratchPods); found {
		return v
	}
	if ended(t.Timer).Type == "" {
		return trying
	}
	// CloudNativePG tells only its log of a pod or a volume that is refused, which is what a full quota does.
	if len(t.ScratchPods) == 0 && t.Scratch.CreatesPrimary() && !demandsMore(s, f) {
		return verdict{noRoom: fmt.Sprintf(msgScratchHasNoPod, name)}
	}
	return failed(msgEditOverdue, trialSeconds, "clusters.postgresql.cnpg.io/"+name)
}

// judgePods returns the verdict on a pod that can't be scheduled or started, if there is one.
func judgePods(s Spec, f *Facts, pods []*cnpg.Pod) (v verdict, found bool) {
	for _, pod := range pods {
		if pod.DeletionTimestamp != nil {
			continue
		}
		// A pod is also unschedulable for the moment that its volume takes to be made.
		findings := podstatus.Judge(pod.Status)
		noNode := findings.First(podstatus.Unschedulable)
		if noNode != nil && !strings.Contains(noNode.Message, "unbound immediate PersistentVolumeClaims") {
			return judgeObstacle(s, f, noNode.Message), true
		}
		if unstartable := findings.First(podstatus.ImageNotPulled, podstatus.NotCreated); unstartable != nil {
			return failed(msgEditUnstartable, podstatus.Quote(unstartable.Message, nil)), true
		}
	}
	return verdict{}, false
}

// judgeObstacle lets an edit through whose pod lacks only the room that the old instance will leave.
func judgeObstacle(s Spec, f *Facts, words string) verdict {
	quote := podstatus.Quote(words, nil)
	if podstatus.InTheWay(words) || podstatus.NoRoom(words) && !demandsMore(s, f) {
		return verdict{noRoom: quote}
	}
	return failed(msgEditHasNoPlace, quote)
}

// demandsMore reports whether the edit raises the requests of an instance, or changes where it may run.
func demandsMore(s Spec, f *Facts) bool {
	instance := func(settings annotation.DatabaseSettings) corev1.PodSpec {
		pod := placedPod(settings.InstanceSettings)
		if store := storeOf(settings); store != nil {
			sidecar := storeSpec(s.with(settings), *store, f.BackupStore, f).Sidecar
			pod.Containers = append(pod.Containers, corev1.Container{Resources: sidecar.Resources})
		}
		return pod
	}
	return podstatus.DemandsMore(instance(f.Trial.Wanted), instance(f.Edits.Applied))
}

// postgresError returns the line of a log that says why PostgreSQL stopped, without its time and process.
func postgresError(log string) string {
	for line := range strings.Lines(log) {
		if _, fatal, found := strings.Cut(line, "FATAL: "); found {
			return podstatus.Quote(fatal, nil)
		}
	}
	return podstatus.Quote(log, nil)
}

func failed(format string, a ...any) verdict {
	return verdict{held: plan.Because(v1alpha1.ReasonPreflightFailed, msgEditHeld+format, a...)}
}
