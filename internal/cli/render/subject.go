package render

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/coderplane/coderplane/internal/cli/admission"
	"github.com/coderplane/coderplane/internal/cli/manifest"
)

const msgVariable = "If Flux fills in ${%s}, give its value with --substitute %[1]s=VALUE."

// A Subject is a composite or a claim to render.
type Subject struct {
	*manifest.Object
	*admission.Definition

	// File is where it was read.
	File string
	key  manifest.Key
	// withStatus is the manifest as it was read, if that had a status. A status speaks of composed objects, so the
	// function would take them to have vanished if it saw the status without them.
	withStatus *manifest.Object
	// admissionErr is why admission has refused it in an earlier render.
	admissionErr error

	// The rest is what a cluster holds of it already, if anything.

	// Stored is the object that it replaces.
	Stored *manifest.Object
	// Previous is its composite, as the last pass left it.
	Previous *manifest.Object
	// Observed are the objects that it has composed, and Written the Secrets of their controllers.
	Observed, Written []*manifest.Object
}

// Namespace returns where the subject's objects go.
func (s *Subject) Namespace() string {
	return cmp.Or(s.GetNamespace(), manifest.String(s.Object, "spec", "claimRef", "namespace"), metav1.NamespaceDefault)
}

// Replace makes the subject an edit of what a cluster holds. It keeps the fields that Crossplane has set there.
func (s *Subject) Replace(stored, composite *manifest.Object, composed []*manifest.Object) {
	s.Stored = stored
	s.Previous = composite
	s.Observed = composed
	s.SetGeneration(stored.GetGeneration() + 1)

	// A spec that is missing must stay so, for admission to report it.
	edited := s.Object.Object
	if edited["spec"] == nil {
		return
	}
	path := crossplaneFieldsPath(s.XRD)
	for key, value := range manifest.Child(stored.Object, path...) {
		omitted := manifest.Child(edited, path...)[key] == nil
		if omitted && s.survivesOmission(stored, key) {
			// This fails only on a spec of the wrong type, which admission reports.
			_ = unstructured.SetNestedField(edited, value, append(path, key)...)
		}
	}
}

// setByCrossplane are the fields that Crossplane fills in itself. Its others, such as a selector, are the user's.
var setByCrossplane = []string{
	"claimRef", "compositionRef", "compositionRevisionRef", "compositionUpdatePolicy", "resourceRef", "resourceRefs",
}

// survivesOmission reports whether a field of the stored object is still there after an edit that leaves it out.
func (s *Subject) survivesOmission(stored *manifest.Object, key string) bool {
	// Crossplane copies this one back to a claim from its composite.
	if key == "compositionRevisionSelector" {
		return s.IsClaim()
	}
	// An apply removes only what an earlier apply has set.
	return slices.Contains(setByCrossplane, key) && !manifest.Applied(stored, key)
}

// admit checks the subject as the API server would. It remembers a refusal, since admission prunes an unknown field and
// so would not find it again in a second render.
func (s *Subject) admit(ctx context.Context) error {
	if s.admissionErr == nil {
		s.admissionErr = s.AdmitUpdate(ctx, s.Object, s.Stored)
	}
	return s.admissionErr
}

// Refused returns an error that names the subject and its file.
func (s *Subject) Refused(err error) error {
	reasons := strings.Join(Reasons(err), "\n  ")
	return fmt.Errorf("%s: cannot render %s:\n  %s", s.File, manifest.FullName(s.Object), reasons)
}

// Reasons returns why a subject was refused, one on a line. If the error quotes a variable, a hint follows.
func Reasons(err error) []string {
	lines := strings.Split(err.Error(), "\n")
	if variables := manifest.Variables(err.Error()); len(variables) > 0 {
		lines = append(lines, fmt.Sprintf(msgVariable, variables[0]))
	}
	return lines
}
