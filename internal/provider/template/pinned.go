package template

import (
	"cmp"
	"context"
	"iter"
	"slices"
	"strings"

	"github.com/coder/coder/v2/codersdk"
	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	"github.com/google/uuid"
	kerrors "k8s.io/apimachinery/pkg/api/errors"
	apimeta "k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
)

type workspaces = iter.Seq2[codersdk.Workspace, error]

// unpinned leaves out the workspaces that a Workspace resource pins to a version.
func unpinned(ctx context.Context, kube client.Client, all workspaces) workspaces {
	return func(yield func(codersdk.Workspace, error) bool) {
		pins, err := pinned(ctx, kube)
		if err != nil {
			yield(codersdk.Workspace{}, err)
			return
		}
		for w, err := range all {
			if !pins[w.ID.String()] && !yield(w, err) {
				return
			}
		}
	}
}

// pinned returns the IDs of those workspaces. It looks in every namespace, since several may use one Coder.
func pinned(ctx context.Context, kube client.Client) (map[string]bool, error) {
	all, err := listActive(ctx, kube, v1alpha1.KindWorkspace)
	ids := map[string]bool{}
	for _, mg := range all {
		w := mg.(*v1alpha1.Workspace)
		builds := reconciler.Allows(w, xpv2.ManagementActionCreate) || reconciler.Allows(w, xpv2.ManagementActionUpdate)
		if w.Spec.ForProvider.TemplateVersion != "" && builds {
			// A restore from a backup drops the status.
			ids[cmp.Or(w.Status.AtProvider.ID, meta.GetExternalName(w))] = true
		}
	}
	return ids, err
}

// listActive returns a kind's resources in every namespace. An inactive kind has none.
func listActive(ctx context.Context, kube client.Client, kind string) ([]reconciler.Managed, error) {
	all, err := reconciler.List(ctx, kube, kind, "")
	if apimeta.IsNoMatchError(err) || kerrors.IsNotFound(err) {
		return nil, nil
	}
	return all, err
}

// pinRehearsals returns those that pinned Workspaces wait for, in an order that stays the same. A Workspace asks in its
// own status, and reads the result in the Template's.
func pinRehearsals(
	ctx context.Context, kube client.Client, cr *v1alpha1.Template, templateID uuid.UUID,
) (wanted []*rehearsal, err error) {
	if cr.Spec.ForProvider.SkipRehearsal {
		return nil, nil
	}
	all, err := listActive(ctx, kube, v1alpha1.KindWorkspace)
	if err != nil {
		return nil, err
	}
	for _, mg := range all {
		update := mg.(*v1alpha1.Workspace).Status.AtProvider.PendingUpdate
		mayMove := reconciler.Allows(mg, xpv2.ManagementActionUpdate)
		if update == nil || update.TemplateID != templateID.String() || !mayMove {
			continue
		}
		manager, err := Manager(ctx, kube, mg, update.TemplateID)
		if err != nil {
			return nil, err
		}
		if manager != nil && client.ObjectKeyFromObject(manager) == client.ObjectKeyFromObject(cr) {
			wanted = append(wanted, rehearsalOf(factsOf(cr), *update))
		}
	}
	slices.SortFunc(wanted, func(a, b *rehearsal) int { return strings.Compare(a.key, b.key) })
	return wanted, nil
}

// nextPinRehearsal returns one that has no result yet, or nil. One that is under way goes on.
func nextPinRehearsal(f facts) (next *rehearsal) {
	for _, r := range f.pins {
		if resultOf(f, r) == nil && (next == nil || begun(f, r)) {
			next = r
		}
	}
	return next
}

func rehearsalOf(f facts, update v1alpha1.PendingUpdate) *rehearsal {
	from, _ := uuid.Parse(update.FromID) // The provider wrote both.
	to, _ := uuid.Parse(update.ToID)
	return newRehearsal(f, version{id: from, name: update.From}, version{id: to, name: update.To})
}

// Result returns what a Template's rehearsal of an update has shown under its present spec, or nil.
func Result(cr *v1alpha1.Template, update v1alpha1.PendingUpdate) *v1alpha1.Rehearsal {
	f := factsOf(cr)
	return resultOf(f, rehearsalOf(f, update))
}

// Manager returns the Template that rehearses a Workspace's updates within the template of an ID, or nil. It belongs to
// the cache.
//
// A clone or a restore of a database has the same IDs, so Templates of several Coders may show this one. Then only the
// one with the Workspace's own configuration is known to be about the same Coder.
func Manager(
	ctx context.Context, kube client.Client, workspace reconciler.Managed, id string,
) (*v1alpha1.Template, error) {
	all, err := listActive(ctx, kube, v1alpha1.KindTemplate)
	if err != nil {
		return nil, err
	}
	var managers []*v1alpha1.Template
	for _, mg := range all {
		cr := mg.(*v1alpha1.Template)
		if cr.Status.AtProvider.ID == id && reconciler.Allows(cr, xpv2.ManagementActionUpdate) {
			managers = append(managers, cr)
		}
	}
	if len(managers) > 1 {
		managers = slices.DeleteFunc(managers, func(cr *v1alpha1.Template) bool { return !shareConfig(cr, workspace) })
	}
	if len(managers) != 1 {
		return nil, nil
	}
	return managers[0], nil
}
