package rehearsal

import (
	"maps"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/coderplane/coderplane/internal/coderpod"
	"github.com/coderplane/coderplane/internal/function/plan"
	"github.com/coderplane/coderplane/internal/k8s"
	"github.com/coderplane/coderplane/internal/names"
)

const (
	// deadlineSeconds is how long the pod may wait for its volume. The function has no clock, so it sets this as the
	// Deployment's progress deadline. It doesn't limit the copy or the migration.
	deadlineSeconds = 180

	labelName = "app.kubernetes.io/name"
)

// Build returns the objects of a rehearsal.
func Build(spec Spec, rehearsal Rehearsal) []plan.Desired {
	var all []plan.Desired
	if !rehearsal.Empty && rehearsal.Original.Secret == "" {
		all = append(all, plan.Desired{Key: secretKey(rehearsal.KeyPrefix, rehearsal.ID), Object: secret(spec, rehearsal)})
	}
	key := deploymentKey(rehearsal.KeyPrefix, rehearsal.ID)
	if rehearsal.Begun {
		return append(all, plan.Keep(key)...)
	}
	return append(all, plan.Desired{Key: key, Object: deployment(spec, rehearsal)})
}

// Selector picks the pod of a rehearsal, which a NetworkPolicy must let reach the original.
func (r Rehearsal) Selector() *metav1.LabelSelector {
	return &metav1.LabelSelector{MatchLabels: map[string]string{coderpod.LabelDeployment: names.LabelValue(r.Name)}}
}

// secret holds the way to an original that is no Cluster.
func secret(spec Spec, rehearsal Rehearsal) *corev1.Secret {
	data := map[string][]byte{}
	for name, value := range rehearsal.Original.Variables {
		data[name] = []byte(value)
	}
	return &corev1.Secret{TypeMeta: k8s.Secrets.TypeMeta, ObjectMeta: meta(spec, rehearsal), Data: data}
}

func deployment(spec Spec, rehearsal Rehearsal) *appsv1.Deployment {
	selector := rehearsal.Selector()
	template := rehearsal.Template.DeepCopy()

	leaveOutSidecars(spec, rehearsal.Original, &template.Spec)
	// In this order, since the added containers take Coder's port and mounts from before they are changed.
	addPostgres(spec, rehearsal, &template.Spec)
	isolateCoder(&template.Spec)
	ignoreOldPod(template, selector)
	preferNodeOfOldPod(&template.Spec, rehearsal.Server)
	template.Labels = k8s.Merge(template.Labels, selector.MatchLabels, labelOutsideService(rehearsal.Server))

	return &appsv1.Deployment{
		TypeMeta:   k8s.Deployments.TypeMeta,
		ObjectMeta: meta(spec, rehearsal),
		Spec: appsv1.DeploymentSpec{
			Replicas:                new(int32(1)),
			Selector:                selector,
			ProgressDeadlineSeconds: new(int32(deadlineSeconds)),
			Template:                *template,
		},
	}
}

func meta(spec Spec, rehearsal Rehearsal) metav1.ObjectMeta {
	labels := k8s.Merge(spec.Workload.Labels, labelOutsideService(rehearsal.Server))
	return spec.Workload.Meta(rehearsal.Name, labels, nil)
}

// labelOutsideService returns another value for one label of the server's selector. The Service then leaves the pod
// out, while a policy that goes by any other label still applies to it.
func labelOutsideService(server *metav1.LabelSelector) map[string]string {
	key := labelName
	// An adopted Deployment may select by labels of its own.
	if _, selects := server.MatchLabels[key]; !selects {
		key = slices.Min(slices.Collect(maps.Keys(server.MatchLabels)))
	}
	return map[string]string{key: names.LabelValue(server.MatchLabels[key] + "-preflight")}
}
