package database

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/part/env"
	"github.com/coderplane/coderplane/internal/part/names"
	"github.com/coderplane/coderplane/internal/plan"
)

const keyRecord = plan.KeyPrefix + "database-record"

// useExternal runs Coder on the user's own database, whose Record lives on a ConfigMap.
func (d *Database) useExternal(url env.Value) error {
	if url.Missing != "" {
		return d.undecided(url.Missing)
	}
	d.ID = externalID(url.Text)
	if err := d.guard(); err != nil {
		return err
	}

	name := names.Object(d.name + "-record")
	if existing := plan.ConfigMaps.Ours(d.w.Plan, name); existing != nil && existing.Annotations[annotationID] == string(d.ID) {
		d.Record = recordOf(existing.Annotations)
	}
	record := &corev1.ConfigMap{TypeMeta: plan.ConfigMaps.TypeMeta, ObjectMeta: d.w.Meta(name, nil, nil)}
	d.w.Retain(record, true) // The data stays, whatever the deletion policy.
	d.holder = d.w.Put(keyRecord, record)
	d.holder.Note(annotationID, string(d.ID))

	d.report(plan.Condition{
		Type: v1alpha1.TypeDatabaseReady, True: true, Reason: v1alpha1.ReasonExternal,
		Message: "The database is your own. Its health shows only when a pod starts.",
	})
	return nil
}
