package status

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/crossplane/crossplane-runtime/v2/pkg/xcrd"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	platform "github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/cli"
	"github.com/coderplane/coderplane/internal/cli/manifest"
	"github.com/coderplane/coderplane/internal/k8s"
)

const claimSuffix = "Claim"

// A compositeKind is a namespaced kind, with the short name that stands for it and for its claim.
type compositeKind struct{ name, short string }

// compositeKinds are the kinds that have pods.
var compositeKinds = []compositeKind{
	{name: platform.KindControlPlane, short: "controlplane"},
	{name: platform.KindWorkspaceProxy, short: "proxy"},
	{name: platform.KindProvisioner, short: "provisioner"},
}

// withClaim returns the names of the kind and of its claim.
func (k compositeKind) withClaim() []string { return []string{k.name, k.name + claimSuffix} }

// A composite is a control plane, a proxy or a provisioner, or the claim of one.
type composite struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`

	Spec struct {
		ControlPlaneRef platform.Reference `json:"controlPlaneRef"`
		// ResourceRef names the cluster-scoped composite that a claim is bound to.
		ResourceRef platform.Reference `json:"resourceRef"`
	} `json:"spec"`
	Status struct {
		// A control plane's status has every field that is read from the other kinds.
		platform.CoderControlPlaneStatus `json:",inline"`

		Conditions conditions `json:"conditions"`
	} `json:"status"`

	// boundConditions are those of the composite that a claim is bound to, if the user may read that. Crossplane tells
	// of its own errors only there.
	boundConditions conditions
}

func (xr *composite) String() string { return reference(xr.Kind, xr.Name) }

// reference names a composite as both this command and kubectl take it.
func reference(kind, name string) string { return strings.ToLower(kind) + "/" + name }

func (xr *composite) isClaim() bool { return strings.HasSuffix(xr.Kind, claimSuffix) }

// is reports whether the composite is of a namespaced kind, or is the claim of that kind.
func (xr *composite) is(kind string) bool { return strings.TrimSuffix(xr.Kind, claimSuffix) == kind }

// boundKind returns the kind of the composite that a claim is bound to.
func (xr *composite) boundKind() string { return "X" + strings.TrimSuffix(xr.Kind, claimSuffix) }

// boundName returns the name of the composite that a claim is bound to, or "".
func (xr *composite) boundName() string { return string(xr.Spec.ResourceRef.Name) }

// hasBootstrap reports whether the provider works in a control plane's Coder. Only then is there a condition
// Initialized.
func (xr *composite) hasBootstrap() bool {
	return xr.Status.Conditions.get(platform.TypeInitialized).Type != ""
}

// refersTo reports whether the composite is a proxy or a provisioner of another.
func (xr *composite) refersTo(other *composite) bool {
	return other.is(platform.KindControlPlane) && string(xr.Spec.ControlPlaneRef.Name) == other.Name
}

// controls reports whether the composite has composed an object of its namespace.
func (xr *composite) controls(object *manifest.Object) bool {
	owner := metav1.GetControllerOf(object)
	if owner == nil {
		return false
	}
	// The label spares a tenant the right to read the composite that the claim is bound to.
	if xr.isClaim() {
		return owner.Kind == xr.boundKind() && object.GetLabels()[xcrd.LabelKeyClaimName] == xr.Name
	}
	return owner.Kind == xr.Kind && owner.Name == xr.Name
}

// composites returns all, by namespace and with control planes first.
func (r *reader) composites(ctx context.Context) ([]*composite, error) {
	var kinds []string
	for _, kind := range compositeKinds {
		kinds = append(kinds, kind.withClaim()...)
	}

	var all []*composite
	every := func(*manifest.Object) bool { return true }
	for _, kind := range kinds {
		all = append(all, find(ctx, r, k8s.NewKind[composite](platform.APIVersion, kind), "", every)...)
	}
	if len(r.forbidden) == len(kinds) {
		return nil, fmt.Errorf(msgNoAccess, r.where())
	}
	slices.SortStableFunc(all, func(a, b *composite) int { return strings.Compare(a.Namespace, b.Namespace) })
	return all, r.err
}

// getComposite reads a composite anew.
func (c cluster) getComposite(ctx context.Context, kind, namespace, name string) (*composite, error) {
	object := manifest.New(platform.APIVersion, kind, namespace, name)
	if err := c.kube.Get(ctx, client.ObjectKeyFromObject(object), object); err != nil {
		return nil, fmt.Errorf("cannot get %s: %w", reference(kind, name), err)
	}
	return decode[composite](object)
}

// readBoundConditions fills in those of a claim. A failure is no error, since a tenant may not read them.
func (c cluster) readBoundConditions(ctx context.Context, xr *composite) {
	if xr.boundName() == "" {
		return
	}
	if bound, err := c.getComposite(ctx, xr.boundKind(), "", xr.boundName()); err == nil {
		xr.boundConditions = bound.Status.Conditions
	}
}

// readAllBoundConditions is readBoundConditions with one request for each kind, however many claims there are.
func (c cluster) readAllBoundConditions(ctx context.Context, all []*composite) {
	byKind := map[string]map[string]conditions{}
	for _, xr := range all {
		if !xr.isClaim() {
			continue
		}
		kind := xr.boundKind()
		if byKind[kind] == nil {
			byKind[kind] = c.conditionsByName(ctx, kind)
		}
		xr.boundConditions = byKind[kind][xr.boundName()]
	}
}

// conditionsByName returns the conditions of each composite of a cluster-scoped kind, as far as they can be read.
func (c cluster) conditionsByName(ctx context.Context, kind string) map[string]conditions {
	objects, _ := cli.List(ctx, c.kube, schema.FromAPIVersionAndKind(platform.APIVersion, kind))
	byName := map[string]conditions{}
	for _, object := range objects {
		byName[object.GetName()] = manifest.Conditions(object)
	}
	return byName
}
