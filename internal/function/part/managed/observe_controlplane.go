package managed

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/function/observed"
	"github.com/coderplane/coderplane/internal/function/part/workload"
	"github.com/coderplane/coderplane/internal/k8s"
	"github.com/coderplane/coderplane/internal/names"
	"github.com/coderplane/coderplane/internal/providerkind"
)

// A ControlPlane is what a controlPlaneRef leads to. It is zero if there is no reference.
type ControlPlane struct {
	Name string
	// Status is nil if there is no control plane of that name.
	Status *v1alpha1.CoderControlPlaneStatus
	// Upgrading is true while it may have a new version that doesn't serve yet.
	Upgrading bool
}

// A controlPlaneObject is all that is read of a control plane or its claim.
type controlPlaneObject struct {
	metav1.ObjectMeta `json:"metadata"`

	Status struct {
		v1alpha1.CoderControlPlaneStatus `json:",inline"`

		Conditions []metav1.Condition `json:"conditions"`
	} `json:"status"`
}

var (
	controlPlanes      = k8s.NewKind[controlPlaneObject](v1alpha1.APIVersion, v1alpha1.KindControlPlane)
	controlPlaneClaims = k8s.NewKind[controlPlaneObject](v1alpha1.APIVersion, v1alpha1.KindControlPlane+"Claim")
)

// ObserveControlPlane finds the control plane or the claim that a reference names.
func ObserveControlPlane(cluster *observed.State, ref *v1alpha1.Reference) ControlPlane {
	if ref == nil {
		return ControlPlane{}
	}
	name := string(ref.Name)
	found := observed.Get(cluster, controlPlanes, name)
	claim := observed.Get(cluster, controlPlaneClaims, name)
	// If both exist, they want the same names for their objects. Only the one that got those has run an image.
	hasRun := found != nil && found.Status.Image != ""
	if claim != nil && !hasRun {
		found = claim
	}
	if found == nil || found.DeletionTimestamp != nil {
		return ControlPlane{Name: name}
	}
	return ControlPlane{Name: name, Status: &found.Status.CoderControlPlaneStatus, Upgrading: mayBeUpgrading(found)}
}

func mayBeUpgrading(controlPlane *controlPlaneObject) bool {
	// A suspension hides the condition.
	if controlPlane.Status.Phase == v1alpha1.PhaseSuspended {
		return true
	}
	// A refused spec turns it Unknown, so only False rules an upgrade out.
	upgrading := meta.FindStatusCondition(controlPlane.Status.Conditions, string(v1alpha1.TypeUpgrading))
	return upgrading != nil && upgrading.Status != metav1.ConditionFalse
}

// A Link ties a workload's managed resources to one Coder. A workload that is pointed at another control plane gets
// another Link, and so another ProviderConfig, so that its earlier resources can still delete what they made.
type Link struct {
	// Spec is that of the workload, with the Name of the ProviderConfig.
	workload.Spec

	// Suffix ends the keys of the ProviderConfig and of the resources. It is empty for a workload's first Link.
	Suffix string
}

// ObserveLink returns a workload's Link to a control plane. That is its first Link, unless that leads to another one.
func ObserveLink(cluster *observed.State, spec workload.Spec, controlPlane ControlPlane) Link {
	if controlPlane.Status == nil {
		return Link{Spec: spec}
	}
	suffix := "-" + names.Hash(controlPlane.Name)
	// A Link keeps its suffix once it has one, even after the first Link has gone.
	hasSuffix := slices.ContainsFunc(cluster.Keys, func(key string) bool { return strings.HasSuffix(key, suffix) })
	if !firstLinkLeadsElsewhere(cluster, controlPlane.Status.URL) && !hasSuffix {
		return Link{Spec: spec}
	}
	spec.Name = names.Object(spec.Name + suffix)
	return Link{Spec: spec, Suffix: suffix}
}

// firstLinkLeadsElsewhere reports whether the first ProviderConfig names the Service of another control plane than
// the one at a URL. Only the Services are compared, since an edit of a control plane may change its port.
func firstLinkLeadsElsewhere(cluster *observed.State, url string) bool {
	config, _ := observed.ByKey(cluster, providerkind.Configs, KeyConfig)
	if config == nil {
		return false
	}
	namespace := cluster.Composite.Namespace
	linked := serviceOf(config.Spec.URL, namespace)
	return linked != "" && linked != serviceOf(url, namespace)
}

// serviceOf returns a URL up to the end of its Service's name, or "" if it is not that of a Service in the namespace.
func serviceOf(url, namespace string) string {
	service, _, inNamespace := strings.Cut(url, "."+namespace+".svc")
	if !inNamespace {
		return ""
	}
	return service
}
