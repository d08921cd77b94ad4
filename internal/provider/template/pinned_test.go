package template

import (
	"context"
	"errors"
	"testing"

	"github.com/coder/coder/v2/codersdk"
	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	"github.com/google/uuid"
	kerrors "k8s.io/apimachinery/pkg/api/errors"
	apimeta "k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"

	ct "github.com/coderplane/coderplane/internal/provider/controllertest"
)

func TestUnpinned(t *testing.T) {
	names := []string{"pinned", "restored", "created", "free", "observed"}
	for name, tc := range map[string]struct {
		reason  string
		listErr error
		want    []string
	}{
		"Active":   {"A pin counts in any namespace and with no status, but not on a resource that only looks.", nil, names[3:]},
		"Inactive": {"Without the CRD nothing is pinned.", &apimeta.NoKindMatchError{}, names},
		"Removed":  {"Nor is it once the CRD has gone.", kerrors.NewNotFound(schema.GroupResource{}, ""), names},
		"Failing":  {"While the pins are unknown, nothing is updated.", errors.New("down"), []string{"error"}},
	} {
		t.Run(name, func(t *testing.T) {
			e := ct.New(t)
			var all []codersdk.Workspace
			for _, name := range names {
				w, cr := codersdk.Workspace{ID: uuid.New(), Name: name}, ct.Workspace(name, "alice", "starter")
				cr.Namespace, cr.Status.AtProvider.ID = "another", w.ID.String()
				if name != "free" {
					cr.Spec.ForProvider.TemplateVersion = "v1"
				}
				switch name {
				case "restored":
					cr.Status.AtProvider.ID = ""
					meta.SetExternalName(cr, w.ID.String())
				case "created":
					cr.Spec.ManagedResourceSpec = ct.Spec(xpv2.ManagementActionObserve, xpv2.ManagementActionCreate)
				case "observed":
					cr.Spec.ManagedResourceSpec = ct.Spec(xpv2.ManagementActionObserve)
				}
				e.Apply(cr)
				all = append(all, w)
			}
			list := func(ctx context.Context, c client.WithWatch, l client.ObjectList, opts ...client.ListOption) error {
				return errors.Join(tc.listErr, c.List(ctx, l, opts...))
			}
			each := func(yield func(codersdk.Workspace, error) bool) {
				for _, w := range all {
					yield(w, nil)
				}
			}
			var got []string
			for w, err := range unpinned(t.Context(), interceptor.NewClient(e.Kube, interceptor.Funcs{List: list}), each) {
				if err != nil {
					w.Name = "error"
				}
				got = append(got, w.Name)
			}
			e.Equal(tc.reason, tc.want, got)
		})
	}
}
