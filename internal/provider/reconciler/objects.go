package reconciler

import (
	"context"

	"github.com/crossplane/crossplane-runtime/v2/pkg/resource"
	apimeta "k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
)

// Object returns an empty object of one of the provider's kinds.
func Object(s *runtime.Scheme, kind string) client.Object {
	return resource.MustCreateObject(v1alpha1.GroupVersion.WithKind(kind), s).(client.Object)
}

// List returns a kind's resources in a namespace, or in all. They belong to the cache: don't change them.
func List(ctx context.Context, c client.Client, kind, namespace string) (all []Managed, err error) {
	list := resource.MustCreateObject(v1alpha1.GroupVersion.WithKind(kind+"List"), c.Scheme()).(client.ObjectList)
	if err := c.List(ctx, list, client.InNamespace(namespace), client.UnsafeDisableDeepCopy); err != nil {
		return nil, Wrap(err, "list "+kind+" resources")
	}
	err = apimeta.EachListItem(list, func(o runtime.Object) error {
		all = append(all, o.(Managed))
		return nil
	})
	return all, err
}
