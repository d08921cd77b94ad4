package retire

import (
	"bytes"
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
	for _, e := range o.GetManagedFields() {
		if strings.HasPrefix(e.Manager, composedManager) && e.Operation == metav1.ManagedFieldsOperationApply &&
			!e.Time.Before(last.Time) {
			last = e
		}
	}
	return last.Manager
}

// helmManagers returns the managers that Helm wrote o under. Flux and Terraform have names of their own.
//
// Crossplane clears all managers of an object if its first apply is refused. A dry run of what Helm
// rendered then tells which fields were Helm's, and their entry is added to o.
func (r *retirer) helmManagers(ctx context.Context, o, rendered *manifest.Object) ([]string, error) {
	var managers []string
	for _, e := range o.GetManagedFields() {
		if e.FieldsV1 != nil && bytes.Contains(e.FieldsV1.Raw, []byte(`"f:`+annotationRelease+`"`)) {
			managers = append(managers, e.Manager)
		}
	}
	if managers != nil || o.GetAnnotations()[annotationRelease] == "" {
		return append(managers, helmManager), nil
	}

	dry := rendered.DeepCopy()
	dry.SetAnnotations(k8s.Merge(dry.GetAnnotations(), map[string]string{annotationRelease: "", annotationNamespace: ""}))
	err := r.kube.Apply(ctx, client.ApplyConfigurationFromUnstructured(dry),
		client.FieldOwner(helmManager), client.ForceOwnership, client.DryRunAll)
	if err != nil {
		return nil, fmt.Errorf("cannot tell which fields Helm set: %w", err)
	}
	entries := slices.DeleteFunc(dry.GetManagedFields(), func(e metav1.ManagedFieldsEntry) bool {
		return e.Manager != helmManager
	})
	o.SetManagedFields(append(o.GetManagedFields(), entries...))
	return []string{helmManager}, nil
}

// reassign makes Crossplane's manager the owner of the others' fields, and reports whether they had any.
// Its next apply then removes each field that the composite doesn't ask for.
//
// Only dropping their entries would leave those fields in place with no owner.
func reassign(o *manifest.Object, from []string) (bool, error) {
	entries, old := o.GetManagedFields(), sets.New[string]()
	for i, e := range entries {
		if !slices.Contains(from, e.Manager) || e.Subresource != "" || strings.HasPrefix(e.Manager, composedManager) {
			continue
		}
		// csaupgrade takes one Update entry for each name. Helm 3 updates, Helm 4 applies, and a release may have seen both.
		entries[i].Manager, entries[i].Operation = fmt.Sprint("retired-", i), metav1.ManagedFieldsOperationUpdate
		old.Insert(entries[i].Manager)
	}
	o.SetManagedFields(entries)
	return old.Len() > 0, csaupgrade.UpgradeManagedFields(o, old, crossplaneManager(o))
}
