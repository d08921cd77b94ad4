package podreport_test

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"github.com/coderplane/coderplane/internal/podreport"
)

// The stories in fn show that a report keeps all that the function reads. This shows what it leaves out.
func TestReportChangesOnlyWithNews(t *testing.T) {
	const scheduled = "conditions: [{type: PodScheduled, status: 'True'}]"
	steps := []struct {
		status string
		isNews bool
	}{
		{"{phase: Pending}", true},
		{"{phase: Pending, " + scheduled + "}", false},
		{"{phase: Pending, podIP: 192.0.2.1, containerStatuses: [{name: coder, state: {waiting: {reason: ContainerCreating}}}]}", false},
		{"{phase: Pending, containerStatuses: [{name: coder, state: {waiting: {reason: ErrImagePull}}}]}", true},
		{"{phase: Running, containerStatuses: [{name: coder, state: {running: {}}}]}", true},
		{"{phase: Running, containerStatuses: [{name: coder, started: true, state: {running: {}}}]}", false},
		{"{phase: Running, conditions: [{type: Ready, status: 'True'}], containerStatuses: [{name: coder, ready: true, state: {running: {}}}]}", false},
		{"{phase: Running, containerStatuses: [{name: coder, restartCount: 1, state: {running: {}}}]}", true},
		{"{phase: Running, containerStatuses: [{name: coder, restartCount: 1, ready: true, state: {running: {}}}]}", true},
	}

	var before string
	for _, step := range steps {
		var pod corev1.Pod
		if err := yaml.UnmarshalStrict([]byte("{metadata: {name: a}, status: "+step.status+"}"), &pod); err != nil {
			t.Fatal(err)
		}
		report, err := podreport.Of(&pod)
		if err != nil {
			t.Fatal(err)
		}
		digest := report.Labels[podreport.LabelDigest]
		if changed := digest != before; changed != step.isNews {
			t.Errorf("the status %s changes the report: %t, want %t", step.status, changed, step.isNews)
		}
		before = digest
	}
}
