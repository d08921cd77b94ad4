package retire

import (
	"context"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/util/csaupgrade"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/coderplane/coderplane/internal/cli/manifest"
	"github.com/coderplane/coderplane/internal/k8s"
)

const (
	// composedManager starts the name of the field manager that Crossplane has for each composite.
	composedManager = "apiextensions.crossplane.io/composed"
	helmManager     = "helm"

	// These are on each object of a release, whichever program ran Helm.
	annotationRelease   = "meta.helm.sh/release-name"
	annotationNamespace = "meta.helm.sh/release-namespace"
)

// crossplaneManager returns the manager under which Crossplane last applied o, or "".
func crossplaneManager(o *manifest.Object) string {
	var last metav1.ManagedFieldsEntry
	for _, entry := range o.GetManagedFields() {
		appliedByCrossplane := isCrossplane(entry) && entry.Operation == metav1.ManagedFieldsOperationApply
		if appliedByCrossplane && !entry.Time.Before(last.Time) {
			last = entry
		}
	}
	return last.Manager
}

func isCrossplane(entry metav1.ManagedFieldsEntry) bool {
	return strings.HasPrefix(entry.Manager, composedManager)
}

// helmManagers returns the managers that Helm wrote o under. Flux and Terraform run Helm under names of their own, so
// it goes by who owns Helm's annotation. It may add an entry to the managed fields of o.
func (r *retirer) helmManagers(ctx context.Context, o, rendered *manifest.Object) ([]string, error) {
	owners := manifest.ManagersOf(o, annotationRelease)

	// Crossplane clears all managers of an object if its first apply is refused. Helm's fields then have no owner.
	orphaned := len(owners) == 0 && o.GetAnnotations()[annotationRelease] != ""
	if orphaned {
		entries, err := r.dryRunAsHelm(ctx, rendered)
		if err != nil {
			return nil, fmt.Errorf("cannot tell which fields Helm set: %w", err)
		}
		o.SetManagedFields(append(o.GetManagedFields(), entries...))
	}

	managers := []string{helmManager}
	for _, entry := range owners {
		managers = append(managers, entry.Manager)
	}
	return managers, nil
}

// dryRunAsHelm asks the API server which fields Helm would own if it applied what it once rendered.
func (r *retirer) dryRunAsHelm(ctx context.Context, rendered *manifest.Object) ([]metav1.ManagedFieldsEntry, error) {
	o := rendered.DeepCopy()
	// Helm adds these after it has rendered.
	o.SetAnnotations(k8s.Merge(o.GetAnnotations(), map[string]string{annotationRelease: "", annotationNamespace: ""}))
	err := r.kube.Apply(ctx, client.ApplyConfigurationFromUnstructured(o),
		client.FieldOwner(helmManager), client.ForceOwnership, client.DryRunAll)
	if err != nil {
		return nil, err
	}
	notHelm := func(entry metav1.ManagedFieldsEntry) bool { return entry.Manager != helmManager }
	return slices.DeleteFunc(o.GetManagedFields(), notHelm), nil
}

// reassign makes Crossplane's manager the owner of the others' fields, and reports whether they had any.
// Its next apply then removes each field that the composite doesn't ask for.
//
// Only dropping their entries would leave those fields in place with no owner.
func reassign(o *manifest.Object, from []string) (bool, error) {
	entries := o.GetManagedFields()
	retired := sets.New[string]()
	for i := range entries {
		entry := &entries[i]
		retires := slices.Contains(from, entry.Manager) && !isCrossplane(*entry)
		// Crossplane applies no subresource, such as the status, so it has no use for those fields.
		if !retires || entry.Subresource != "" {
			continue
		}
		// csaupgrade takes one Update entry for each name. Helm 3 updates, Helm 4 applies, and a release may have seen both.
		// So each entry becomes an Update under a name of its own.
		entry.Manager = fmt.Sprint("retired-", i)
		entry.Operation = metav1.ManagedFieldsOperationUpdate
		retired.Insert(entry.Manager)
	}
	o.SetManagedFields(entries)
	err := csaupgrade.UpgradeManagedFields(o, retired, crossplaneManager(o))
	return retired.Len() > 0, err
}
