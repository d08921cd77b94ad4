package status

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/crossplane/crossplane-runtime/v2/pkg/xcrd"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	platform "github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/cli"
	"github.com/coderplane/coderplane/internal/cli/manifest"
	"github.com/coderplane/coderplane/internal/k8s"
)

const claimSuffix = "Claim"

// kinds are those with pods, each with the short name that stands for it and for its claim.
var kinds = []struct{ kind, short string }{
	{platform.KindControlPlane, "controlplane"},
	{platform.KindWorkspaceProxy, "proxy"},
	{platform.KindProvisioner, "provisioner"},
}

// A composite is a control plane, a proxy or a provisioner, or the claim of one.
type composite struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`

	Spec struct {
		ControlPlaneRef platform.Reference `json:"controlPlaneRef"`
		ResourceRef     platform.Reference `json:"resourceRef"`
	} `json:"spec"`
	Status struct {
		platform.CoderControlPlaneStatus `json:",inline"`

		Conditions conditions `json:"conditions"`
	} `json:"status"`

	// bound are the conditions of a claim's cluster composite, if the user may read that.
	bound conditions
}

type conditions []metav1.Condition

// get returns the condition of a type, or the zero one.
func (all conditions) get(t platform.ConditionType) metav1.Condition {
	return *cmp.Or(meta.FindStatusCondition(all, string(t)), &metav1.Condition{})
}

func (xr *composite) String() string { return reference(xr.Kind, xr.Name) }

// reference names a composite as both this command and kubectl take it.
func reference(kind, name string) string { return strings.ToLower(kind) + "/" + name }

func (xr *composite) isClaim() bool { return strings.HasSuffix(xr.Kind, claimSuffix) }

// is reports whether it is of a namespaced kind, or the claim of that.
func (xr *composite) is(kind string) bool { return strings.TrimSuffix(xr.Kind, claimSuffix) == kind }

func (xr *composite) clusterKind() string { return "X" + strings.TrimSuffix(xr.Kind, claimSuffix) }

func (xr *composite) refersTo(other *composite) bool {
	return other.is(platform.KindControlPlane) && string(xr.Spec.ControlPlaneRef.Name) == other.Name
}

// controls reports whether it composed an object of its namespace. That takes no right to a claim's cluster composite.
func (xr *composite) controls(o *manifest.Object) bool {
	owner := cmp.Or(metav1.GetControllerOf(o), &metav1.OwnerReference{})
	if xr.isClaim() {
		return owner.Kind == xr.clusterKind() && o.GetLabels()[xcrd.LabelKeyClaimName] == xr.Name
	}
	return owner.Kind == xr.Kind && owner.Name == xr.Name
}

// composites returns all, by namespace and with control planes first.
func (r *reader) composites(ctx context.Context) ([]*composite, error) {
	var all []*composite
	for _, k := range kinds {
		for _, kind := range []string{k.kind, k.kind + claimSuffix} {
			every := func(*manifest.Object) bool { return true }
			all = append(all, find(ctx, r, k8s.NewKind[composite](platform.APIVersion, kind), "", every)...)
		}
	}
	if len(r.forbidden) == 2*len(kinds) {
		return nil, fmt.Errorf(msgNoAccess, r.where())
	}
	slices.SortStableFunc(all, func(a, b *composite) int { return strings.Compare(a.Namespace, b.Namespace) })
	return all, r.err
}

// get reads a composite anew.
func (k cluster) get(ctx context.Context, kind, namespace, name string) (*composite, error) {
	o := manifest.New(platform.APIVersion, kind, namespace, name)
	if err := k.kube.Get(ctx, client.ObjectKeyFromObject(o), o); err != nil {
		return nil, fmt.Errorf("cannot get %s: %w", reference(kind, name), err)
	}
	return decode[composite](o)
}

// bind adds what Crossplane tells only a claim's cluster composite. A tenant does without.
func (k cluster) bind(ctx context.Context, xr *composite) {
	if name := string(xr.Spec.ResourceRef.Name); name != "" {
		if bound, err := k.get(ctx, xr.clusterKind(), "", name); err == nil {
			xr.bound = bound.Status.Conditions
		}
	}
}

// bindAll is bind with one request for each kind.
func (k cluster) bindAll(ctx context.Context, all []*composite) {
	byKind := map[string]map[string]conditions{}
	for _, xr := range all {
		kind := xr.clusterKind()
		if xr.isClaim() && byKind[kind] == nil {
			byKind[kind] = map[string]conditions{}
			found, _ := cli.List(ctx, k.kube, schema.FromAPIVersionAndKind(platform.APIVersion, kind))
			for _, o := range found {
				byKind[kind][o.GetName()] = manifest.Conditions(o)
			}
		}
		xr.bound = byKind[kind][string(xr.Spec.ResourceRef.Name)]
	}
}
