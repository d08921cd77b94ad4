package managed

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/function/observed"
	"github.com/coderplane/coderplane/internal/function/part/workload"
	"github.com/coderplane/coderplane/internal/function/plan"
	"github.com/coderplane/coderplane/internal/k8s"
	"github.com/coderplane/coderplane/internal/names"
	"github.com/coderplane/coderplane/internal/providerkind"
)

// Facts are what is known of a managed resource of any kind.
type Facts struct {
	Existing plan.Existing
	// State is that under the spec that it has in the cluster.
	State State
	// StillReady is true if it and its composite were Ready, and nobody has edited the composite since.
	StillReady bool
}

// Observe returns the composed resource with a key or nil, and its facts.
func Observe[T any, R providerkind.Resource[T]](o *observed.State, kind k8s.Kind[T], key string) (r R, f Facts) {
	if r, f.Existing = observed.ByKey(o, kind, key); r == nil {
		return nil, f
	}
	c, current := providerkind.Ready(r)
	atRest := o.Composite.Last.Phase == v1alpha1.PhaseReady && o.Composite.Unedited()
	f.StillReady = atRest && c.Status == corev1.ConditionTrue
	if current {
		f.State = State{Ready: c.Status == corev1.ConditionTrue, Reason: v1alpha1.Reason(c.Reason), Message: c.Message}
		f.State.Concluded = f.State.Ready || r.ManagedStatus().ObservedGeneration >= r.GetGeneration()
	}
	return r, f
}

// ObserveLink returns the Link to a control plane. That is the first one, unless another control plane has it.
func ObserveLink(o *observed.State, w workload.Spec, cp ControlPlane) Link {
	if cp.Status == nil {
		return Link{Spec: w}
	}
	service := func(url string) string {
		name, _, inCluster := strings.Cut(url, "."+o.Composite.Namespace+".svc")
		if !inCluster {
			return ""
		}
		return name
	}
	suffix := "-" + names.Hash(cp.Name)
	first, _ := observed.ByKey(o, providerkind.Configs, KeyConfig)
	taken := first != nil && !slices.Contains([]string{"", service(cp.Status.URL)}, service(first.Spec.URL))
	if !taken && !slices.ContainsFunc(o.Keys, func(key string) bool { return strings.HasSuffix(key, suffix) }) {
		return Link{Spec: w}
	}
	w.Name = names.Object(w.Name + suffix)
	return Link{Spec: w, Suffix: suffix}
}

// ConfigTaken reports whether the name of a workload's ProviderConfig is someone else's.
func ConfigTaken(o *observed.State, w workload.Spec) bool {
	return o.Existing(providerkind.Configs.TypeMeta, w.Name).Taken()
}

// Stored returns the value of a Secret's key, or "" if it holds nothing but space.
func Stored(secret *corev1.Secret, key string) string {
	if secret == nil || strings.TrimSpace(string(secret.Data[key])) == "" {
		return ""
	}
	return string(secret.Data[key])
}

// A ControlPlane is what a controlPlaneRef leads to. It is zero if there is no reference.
type ControlPlane struct {
	Name string
	// Status is nil if there is none of that name.
	Status *v1alpha1.CoderControlPlaneStatus
	// Upgrading is true while it may have a new version that doesn't serve yet.
	Upgrading bool
}

type controlPlane struct {
	metav1.ObjectMeta `json:"metadata"`

	Status struct {
		v1alpha1.CoderControlPlaneStatus `json:",inline"`

		Conditions []metav1.Condition `json:"conditions"`
	} `json:"status"`
}

// ObserveControlPlane finds the control plane or the claim that a reference names.
func ObserveControlPlane(o *observed.State, ref *v1alpha1.Reference) ControlPlane {
	if ref == nil {
		return ControlPlane{}
	}
	var found *controlPlane
	for _, kind := range []string{v1alpha1.KindControlPlane, v1alpha1.KindControlPlane + "Claim"} {
		// If both exist, only the one that got the names has run.
		cp := observed.Get(o, k8s.NewKind[controlPlane](v1alpha1.APIVersion, kind), string(ref.Name))
		if cp != nil && (found == nil || found.Status.Image == "") {
			found = cp
		}
	}
	if found == nil || found.DeletionTimestamp != nil {
		return ControlPlane{Name: string(ref.Name)}
	}
	// A refused spec turns the condition Unknown, and a suspension hides it.
	c := meta.FindStatusCondition(found.Status.Conditions, string(v1alpha1.TypeUpgrading))
	upgrading := c != nil && c.Status != metav1.ConditionFalse || found.Status.Phase == v1alpha1.PhaseSuspended
	return ControlPlane{Name: string(ref.Name), Status: &found.Status.CoderControlPlaneStatus, Upgrading: upgrading}
}
