package inventory

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"

	kerrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	platform "github.com/coderplane/coderplane/apis/platform/v1alpha1"
)

var (
	accessKinds       = []string{platform.KindWorkspaceAccess}
	provisionerKinds  = []string{platform.KindProvisioner, platform.KindProvisioner + "Claim"}
	controlPlaneKinds = []string{platform.KindControlPlane, platform.KindControlPlane + "Claim"}
)

// A Reach is where a Coder runs workspaces: its own namespace, those of its provisioners, and those that have let one
// of them in with a CoderWorkspaceAccess. Each of these trusts that Coder's templates, so to tell it about their pods
// and volumes gives nothing away. A state can name any namespace, and that alone is never a reason to read there.
type Reach struct {
	// Home is the namespace of the Coder itself.
	Home       string
	Namespaces []string

	provisioners []platform.NamespacedReference
}

// A composite has those fields of a provisioner and of a CoderWorkspaceAccess that say which Coder it is for.
type composite struct {
	metav1.ObjectMeta `json:"metadata"`

	Spec struct {
		ControlPlaneRef *platform.NamespacedReference `json:"controlPlaneRef"`
		ProvisionerRef  *platform.NamespacedReference `json:"provisionerRef"`
		CoderURL        string                        `json:"coderURL"`
	} `json:"spec"`
}

// Service returns the name and the namespace of the Service that a URL leads to. Both are empty for any other URL.
func Service(address string) (name, namespace string) {
	parsed, err := url.Parse(address)
	if err != nil {
		return "", ""
	}
	labels := strings.Split(parsed.Hostname(), ".")
	if len(labels) < 3 || labels[2] != "svc" {
		return "", ""
	}
	return labels[0], labels[1]
}

// FindReach returns that of the Coder in a namespace. With an error it returns as much as it has found.
func FindReach(ctx context.Context, kube client.Reader, home string) (Reach, error) {
	reach := Reach{Home: home, Namespaces: []string{home}}
	provisioners, err := listComposites(ctx, kube, metav1.NamespaceAll, provisionerKinds)
	if err != nil {
		return reach, err
	}
	for _, provisioner := range provisioners {
		if reach.hasProvisioner(provisioner) {
			name := platform.ObjectName(provisioner.Name)
			ref := platform.NamespacedReference{Namespace: provisioner.Namespace, Name: name}
			reach.provisioners = append(reach.provisioners, ref)
			reach.Add(provisioner.Namespace)
		}
	}

	accesses, err := listComposites(ctx, kube, metav1.NamespaceAll, accessKinds)
	for _, access := range accesses {
		if reach.isLetIn(access) {
			reach.Add(access.Namespace)
		}
	}
	return reach, err
}

// Add puts a namespace within reach.
func (r *Reach) Add(namespace string) {
	if !r.Has(namespace) {
		r.Namespaces = append(r.Namespaces, namespace)
	}
}

// Has reports whether a namespace is within reach.
func (r Reach) Has(namespace string) bool { return slices.Contains(r.Namespaces, namespace) }

func (r Reach) hasProvisioner(provisioner composite) bool {
	if provisioner.Spec.ControlPlaneRef != nil {
		return provisioner.Namespace == r.Home
	}
	_, namespace := Service(provisioner.Spec.CoderURL)
	return namespace == r.Home
}

func (r Reach) isLetIn(access composite) bool {
	if ref := access.Spec.ControlPlaneRef; ref != nil {
		return ref.Namespace == r.Home
	}
	ref := access.Spec.ProvisionerRef
	return ref != nil && slices.Contains(r.provisioners, *ref)
}

// isShared reports whether another Coder may run workspaces in a namespace too. What we may not read counts as one.
func (r Reach) isShared(ctx context.Context, kube client.Reader, namespace string) (bool, error) {
	others, err := r.countOthers(ctx, kube, namespace)
	if kerrors.IsForbidden(err) {
		return true, nil
	}
	return others > 0, err
}

// countOthers counts the composites that speak of another Coder in a namespace.
func (r Reach) countOthers(ctx context.Context, kube client.Reader, namespace string) (int, error) {
	var controlPlanes []composite
	for _, each := range slices.Compact([]string{r.Home, namespace}) {
		found, err := listComposites(ctx, kube, each, controlPlaneKinds)
		if err != nil {
			return 0, err
		}
		controlPlanes = append(controlPlanes, found...)
	}
	provisioners, err := listComposites(ctx, kube, namespace, provisionerKinds)
	if err != nil {
		return 0, err
	}
	accesses, err := listComposites(ctx, kube, namespace, accessKinds)

	otherControlPlanes := max(0, len(controlPlanes)-1)
	otherProvisioners := slices.DeleteFunc(provisioners, r.hasProvisioner)
	otherAccesses := slices.DeleteFunc(accesses, r.isLetIn)
	return otherControlPlanes + len(otherProvisioners) + len(otherAccesses), err
}

// listComposites passes over a kind that the cluster doesn't have, since the provider can be installed alone.
func listComposites(ctx context.Context, kube client.Reader, namespace string, kinds []string) ([]composite, error) {
	var all []composite
	for _, kind := range kinds {
		list := &unstructured.UnstructuredList{}
		list.SetGroupVersionKind(schema.FromAPIVersionAndKind(platform.APIVersion, kind+"List"))
		err := kube.List(ctx, list, client.InNamespace(namespace))
		if meta.IsNoMatchError(err) || kerrors.IsNotFound(err) {
			continue
		}
		if err != nil {
			return nil, fmt.Errorf("cannot list each %s: %w", kind, err)
		}
		for _, item := range list.Items {
			var each composite
			if err := runtime.DefaultUnstructuredConverter.FromUnstructured(item.Object, &each); err != nil {
				return nil, fmt.Errorf("cannot read a %s: %w", kind, err)
			}
			all = append(all, each)
		}
	}
	return all, nil
}
