package managed

import (
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/function/observed"
	"github.com/coderplane/coderplane/internal/function/part/workload"
	"github.com/coderplane/coderplane/internal/function/plan"
	"github.com/coderplane/coderplane/internal/k8s"
	"github.com/coderplane/coderplane/internal/providerkind"
)

// Facts are what is known of a managed resource of any kind.
type Facts struct {
	Existing plan.Existing
	// State is how it fares with the spec that it has in the cluster, which may be that from before an edit.
	State State
	// StillReady is true if it and its composite were Ready, and nobody has edited the composite since.
	StillReady bool
}

// StateOf returns how the resource fares with the desired spec. That is unknown until it has that spec.
func (f Facts) StateOf(desired plan.Desired) State {
	if !f.Existing.Matches(desired) {
		return State{}
	}
	return f.State
}

// Observe returns the composed resource with a key, or nil, and its facts.
func Observe[T any, R providerkind.Resource[T]](cluster *observed.State, kind k8s.Kind[T], key string) (R, Facts) {
	found, existing := observed.ByKey(cluster, kind, key)
	if found == nil {
		return nil, Facts{Existing: existing}
	}
	resource := R(found)
	condition, ofCurrentSpec := providerkind.Ready(resource)
	ready := condition.Status == corev1.ConditionTrue
	compositeAtRest := cluster.Composite.Last.Phase == v1alpha1.PhaseReady && cluster.Composite.Unedited()

	facts := Facts{Existing: existing, StillReady: compositeAtRest && ready}
	if !ofCurrentSpec {
		return resource, facts
	}
	facts.State = State{
		Ready:     ready,
		Reason:    v1alpha1.Reason(condition.Reason),
		Message:   condition.Message,
		Concluded: ready || resource.ManagedStatus().ObservedGeneration >= resource.GetGeneration(),
	}
	return resource, facts
}

// ConfigTaken reports whether the name of a workload's ProviderConfig is someone else's.
func ConfigTaken(cluster *observed.State, spec workload.Spec) bool {
	return cluster.Existing(providerkind.Configs.TypeMeta, spec.Name).Taken()
}

// Stored returns the value of a Secret's key, or "" if it holds nothing but space.
func Stored(secret *corev1.Secret, key string) string {
	if secret == nil {
		return ""
	}
	value := string(secret.Data[key])
	if strings.TrimSpace(value) == "" {
		return ""
	}
	return value
}
