package template

import (
	"reflect"
	"testing"
	"time"

	"github.com/coder/coder/v2/codersdk"
	"github.com/google/go-cmp/cmp"
	"github.com/google/uuid"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
)

// The tables of the pure decisions start from these facts, and each case changes what it is about.

var (
	testNow    = time.Date(2026, 1, 1, 12, 0, 0, 0, time.UTC)
	longAgo    = testNow.Add(-time.Hour)
	oldVersion = version{id: uuid.UUID{1}, name: "old-1"}
	newVersion = version{id: uuid.UUID{2}, name: "new-1"}
)

func importedVersion(v version) codersdk.TemplateVersion {
	return codersdk.TemplateVersion{
		ID: v.id, Name: v.name, Message: "mark", Job: codersdk.ProvisionerJob{Status: codersdk.ProvisionerJobSucceeded},
	}
}

// editedTemplate has a test, the old version active, and the new one imported.
func editedTemplate() facts {
	return facts{
		now:       testNow,
		mark:      "mark",
		spec:      v1alpha1.TemplateParameters{Name: "starter", Test: &v1alpha1.TemplateTest{}},
		content:   content{prefix: "new-"},
		template:  &codersdk.Template{},
		active:    importedVersion(oldVersion),
		candidate: new(importedVersion(newVersion)),
	}
}

// storeResult gives the update from the old version to the new one a result.
func storeResult(f *facts, reason string) {
	key := newRehearsal(*f, oldVersion, newVersion).key
	f.stored.Rehearsals = []v1alpha1.Rehearsal{{Key: key, From: oldVersion.name, To: newVersion.name, Reason: reason}}
}

func reasonOf(p *reconciler.Problem) string {
	if p == nil {
		return ""
	}
	return p.Reason
}

func nameOf(r *rehearsal) string {
	if r == nil {
		return ""
	}
	return r.from.name + " > " + r.to.name
}

func expectEqual(t *testing.T, want, got any) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmp.Exporter(func(reflect.Type) bool { return true })); diff != "" {
		t.Errorf("-want, +got:\n%s", diff)
	}
}
