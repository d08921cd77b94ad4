package workload

import (
	"reflect"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/coderplane/coderplane/internal/annotation"
	"github.com/coderplane/coderplane/internal/coderpod"
	"github.com/coderplane/coderplane/internal/function/plan"
)

// revision counts the releases of coderplane that make other objects of the same spec. Raise it with the first such
// change after a release. TestReleased fails if a pod template changes and this hasn't.
const revision = 3

// A release of coderplane never changes a running pod template by itself. When it first meets a Deployment that
// runs the spec, it notes that the template there stands for the one that it would make. The note holds until either
// changes, so whatever the release corrects arrives with the next edit.

// standsFor is the note that ties the running template to the wanted one.
func standsFor(running, wanted corev1.PodTemplateSpec) string {
	return plan.Hash([]corev1.PodTemplateSpec{running, wanted})
}

// onlyReleaseChanged reports whether nothing but coderplane has changed since an earlier release rolled the pods out.
func onlyReleaseChanged(s Spec, f *Facts, wanted corev1.PodTemplateSpec, urgent []string) bool {
	if f.Revision == revision || !f.EverUnpaused() || f.Foreign || f.EditPending {
		return false
	}
	running := f.Deployment.Spec.Template
	return s.Composite.Unedited() && sameInputs(running, wanted) && sameVariables(running, wanted, urgent)
}

// sameInputs reports whether two templates agree on what they take from outside the spec.
func sameInputs(a, b corev1.PodTemplateSpec) bool {
	inputs := []string{
		string(annotation.Image), string(annotation.Database), string(annotation.SecretsHash),
		string(annotation.DatabaseSecretHash), string(annotation.ProvisionerKey),
	}
	return !slices.ContainsFunc(inputs, func(key string) bool { return a.Annotations[key] != b.Annotations[key] })
}

func sameVariables(a, b corev1.PodTemplateSpec, names []string) bool {
	differs := func(name string) bool { return !reflect.DeepEqual(variable(a, name), variable(b, name)) }
	return !slices.ContainsFunc(names, differs)
}

func variable(t corev1.PodTemplateSpec, name string) corev1.EnvVar {
	vars := coderpod.Container(&t).Env
	if i := slices.IndexFunc(vars, func(e corev1.EnvVar) bool { return e.Name == name }); i >= 0 {
		return vars[i]
	}
	return corev1.EnvVar{}
}

// corrections names the variables that the wanted template sets otherwise than the running one.
func corrections(running, wanted corev1.PodTemplateSpec) (names []string) {
	for _, e := range slices.Concat(coderpod.Container(&running).Env, coderpod.Container(&wanted).Env) {
		if variable(running, e.Name).Value != variable(wanted, e.Name).Value {
			names = append(names, e.Name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
