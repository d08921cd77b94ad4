package template

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/coder/coder/v2/codersdk"
	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	"github.com/google/uuid"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
)

// facts are what every part of a reconcile knows. Nothing changes them once observe has returned.
type facts struct {
	now time.Time

	// These come from the resource.
	spec        v1alpha1.TemplateParameters
	stored      v1alpha1.TemplateObservation // The status as the last reconcile left it.
	lastReady   xpv2.Condition
	rolledOut   bool // The condition RolledOut was true.
	deleting    bool
	mark        string // See markOf.
	retryImport string // The value of the annotation that asks for another import.
	retryTest   string // The value of the annotation that asks for another test.
	run         string // Identifies a TemplateTestRun. Empty for a Template.

	// These come from the spec's source. A deletion doesn't read it.
	content content
	source  *sourceState // Nil if the source wasn't asked.

	// These come from Coder.
	org           uuid.UUID
	template      *codersdk.Template        // Nil if it is yet to be made.
	owned         bool                      // The template is this resource's to change.
	active        codersdk.TemplateVersion  // The version that people get.
	candidate     *codersdk.TemplateVersion // The latest version with the spec's content. At rest it is the active one.
	testWorkspace *codersdk.Workspace

	// pins are the rehearsals that pinned Workspaces wait for.
	pins []*rehearsal
}

// factsOf returns the facts that the resource itself holds.
func factsOf(cr *v1alpha1.Template) facts {
	return facts{
		spec:        cr.Spec.ForProvider,
		stored:      *cr.Status.AtProvider.DeepCopy(),
		lastReady:   cr.GetCondition(xpv2.TypeReady),
		rolledOut:   cr.GetCondition(v1alpha1.ConditionRolledOut).Status == corev1.ConditionTrue,
		deleting:    meta.WasDeleted(cr),
		mark:        markOf(cr),
		retryImport: cr.GetAnnotations()[v1alpha1.AnnotationRetryImport],
		retryTest:   cr.GetAnnotations()[v1alpha1.AnnotationRetryTest],
	}
}

// candidateIsActive reports whether the active version has the spec's content.
func (f facts) candidateIsActive() bool { return f.candidate != nil && f.candidate.ID == f.active.ID }

// untested reports whether the active version is a first one that has yet to pass its test.
func (f facts) untested() bool { return withoutUntestedLine(f.active.Message) != f.active.Message }

// hidden reports whether the template is closed to users until its first version has passed.
func (f facts) hidden() bool { return strings.HasSuffix(f.active.Message, lineHidden) }

// test returns the spec's test, or the defaults for a rehearsal that the spec doesn't ask for.
func (f facts) test() v1alpha1.TemplateTest { return ptr.Deref(f.spec.Test, v1alpha1.TemplateTest{}) }

// identify returns a short hash of values.
func identify(values ...any) string {
	h := sha256.New()
	_ = json.NewEncoder(h).Encode(values) // They are plain data.
	return fmt.Sprintf("%x", h.Sum(nil)[:8])
}
