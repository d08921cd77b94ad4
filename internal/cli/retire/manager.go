package retire

import (
	"context"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/coderplane/coderplane/internal/cli"
	"github.com/coderplane/coderplane/internal/cli/manifest"
	"github.com/coderplane/coderplane/internal/k8s"
)

// adoptableKinds are those that another installer of Coder makes.
var adoptableKinds = []schema.GroupVersionKind{
	{Group: "apps", Version: "v1", Kind: "Deployment"},
	{Group: "gateway.networking.k8s.io", Version: "v1", Kind: "HTTPRoute"},
	{Group: "networking.k8s.io", Version: "v1", Kind: "Ingress"},
	{Group: "rbac.authorization.k8s.io", Version: "v1", Kind: "Role"},
	{Group: "rbac.authorization.k8s.io", Version: "v1", Kind: "RoleBinding"},
	{Version: "v1", Kind: "Service"},
	{Version: "v1", Kind: "ServiceAccount"},
}

// retireManager is for an installer that keeps no release, such as Argo CD or an operator.
func (r *retirer) retireManager(ctx context.Context, manager string) error {
	objects, err := r.adoptedFrom(ctx, manager)
	if err != nil {
		return err
	}
	if len(objects) == 0 {
		return fmt.Errorf(msgNoFields, manager, r.namespace)
	}
	if err := r.checkReady(ctx, objects); err != nil {
		return err
	}
	return r.handOver(ctx, objects, func(*manifest.Object) ([]string, error) { return []string{manager}, nil })
}

// adoptedFrom returns the adopted objects in the namespace of which a manager still owns fields.
func (r *retirer) adoptedFrom(ctx context.Context, manager string) ([]*manifest.Object, error) {
	ours := client.MatchingLabels{k8s.LabelManagedBy: k8s.ManagedBy}
	isManager := func(entry metav1.ManagedFieldsEntry) bool { return entry.Manager == manager }
	var objects []*manifest.Object
	for _, kind := range adoptableKinds {
		found, err := cli.List(ctx, r.kube, kind, client.InNamespace(r.namespace), ours)
		if err != nil {
			return nil, err
		}
		for _, o := range found {
			if adopted(o) && slices.ContainsFunc(o.GetManagedFields(), isManager) {
				objects = append(objects, o)
			}
		}
	}
	return objects, nil
}
