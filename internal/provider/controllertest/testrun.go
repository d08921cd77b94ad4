package controllertest

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/rand"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/templatefiles"
)

// TestRun returns a run of one file as the next version of a Template, or as a first version if that is nil.
func (e *Env) TestRun(of *v1alpha1.Template, mainTF string) *v1alpha1.TemplateTestRun {
	run := &v1alpha1.TemplateTestRun{ObjectMeta: Meta("run-" + rand.String(8))}
	run.CreationTimestamp = metav1.NewTime(e.Now())
	run.Spec.ManagedResourceSpec = Spec()
	spec := &run.Spec.ForProvider
	spec.Archive = Get(templatefiles.Compress(templatefiles.Inline(map[string]string{"main.tf": mainTF}, nil)))(e)
	if of != nil {
		spec.TemplateID = of.Status.AtProvider.ID
		spec.Variables = of.Spec.ForProvider.Variables
	}
	return run
}
