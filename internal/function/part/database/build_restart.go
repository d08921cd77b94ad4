package database

import (
	"slices"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/coderplane/coderplane/internal/env"
	"github.com/coderplane/coderplane/internal/function/plan"
	"github.com/coderplane/coderplane/internal/k8s"
	"github.com/coderplane/coderplane/internal/names"
)

var (
	roles        = k8s.NewKind[rbacv1.Role]("rbac.authorization.k8s.io/v1", "Role")
	roleBindings = k8s.NewKind[rbacv1.RoleBinding]("rbac.authorization.k8s.io/v1", "RoleBinding")
)

// deleteScript deletes one pod as kubectl would, unless another has taken its name. PostgreSQL's images have no HTTP
// client, but Debian's packages of it depend on openssl. printf is part of the shell, so the token is in no argument.
const deleteScript = `account=/var/run/secrets/kubernetes.io/serviceaccount
body="{\"preconditions\":{\"uid\":\"$POD_UID\"}}"
{
  printf 'DELETE /api/v1/namespaces/%s/pods/%s HTTP/1.0\r\n' "$POD_NAMESPACE" "$POD_NAME"
  printf 'Host: kubernetes.default.svc\r\nAuthorization: Bearer '
  cat "$account/token"
  printf '\r\nContent-Type: application/json\r\nContent-Length: %s\r\n\r\n%s' "${#body}" "$body"
} | timeout 20 openssl s_client -quiet -connect "kubernetes.default.svc:$KUBERNETES_SERVICE_PORT" \
  -CAfile "$account/ca.crt" -verify_hostname kubernetes.default.svc -verify_return_error |
  grep -E '^HTTP/1\.[01] (20.|404|409)'`

// buildRestart returns the objects that see the instances through to new settings.
func buildRestart(spec Spec, restart *RestartDecision) []plan.Desired {
	var all []plan.Desired
	if restart.TimerSeconds > 0 {
		job := timer(spec, spec.restartName(restart.ID), restart.Image, restart.TimerSeconds)
		all = append(all, unawaited(keyRestartTimer+restart.ID, job))
	}
	if restart.Stuck != nil {
		all = append(all, replacement(spec, restart)...)
	}
	return all
}

// replacement returns a Job that deletes the pod of a stuck instance, with the right to that and no other.
// CloudNativePG then makes a new pod on the same volume. By itself it replaces only a pod that is ready or has no
// node, and a stuck one heeds neither a restart, nor fencing, nor hibernation. Crossplane deletes only what it owns.
func replacement(spec Spec, restart *RestartDecision) []plan.Desired {
	id := names.Hash(restart.ID, string(restart.Stuck.UID))
	name := spec.restartName(id)
	account := &corev1.ServiceAccount{TypeMeta: k8s.ServiceAccounts.TypeMeta, ObjectMeta: spec.meta(name)}
	role := &rbacv1.Role{
		TypeMeta:   roles.TypeMeta,
		ObjectMeta: spec.meta(name),
		Rules: []rbacv1.PolicyRule{{
			APIGroups:     []string{""},
			Resources:     []string{"pods"},
			Verbs:         []string{"delete"},
			ResourceNames: []string{restart.Stuck.Name},
		}},
	}
	binding := &rbacv1.RoleBinding{
		TypeMeta:   roleBindings.TypeMeta,
		ObjectMeta: spec.meta(name),
		RoleRef:    rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: roles.Kind, Name: name},
		Subjects:   []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Name: name, Namespace: account.Namespace}},
	}
	all := []plan.Desired{
		unawaited(keyReplacement+"account-"+id, account),
		unawaited(keyReplacement+"role-"+id, role),
	}
	// Crossplane applies objects in no order, and may bind only a Role that exists.
	if !slices.Contains(restart.Composed, keyReplacement+"role-"+id) {
		return all
	}
	return append(all,
		unawaited(keyReplacement+"binding-"+id, binding),
		unawaited(keyReplacement+"job-"+id, deleteJob(spec, restart, name)),
	)
}

func deleteJob(spec Spec, restart *RestartDecision, name string) *batchv1.Job {
	pod := corev1.PodSpec{
		RestartPolicy:                 corev1.RestartPolicyOnFailure,
		TerminationGracePeriodSeconds: new(int64(1)),
		ServiceAccountName:            name,
		ImagePullSecrets:              pullSecrets(spec),
		NodeSelector:                  spec.NodeSelector,
		Tolerations:                   spec.Tolerations,
		Containers: []corev1.Container{{
			Name:    "delete",
			Image:   restart.Image,
			Command: []string{"sh", "-c", deleteScript},
			Env: []corev1.EnvVar{
				env.Text("POD_NAMESPACE", spec.Workload.Composite.Namespace),
				env.Text("POD_NAME", restart.Stuck.Name),
				env.Text("POD_UID", string(restart.Stuck.UID)),
			},
			Resources:       sidecarResources(spec.Resources),
			SecurityContext: scratchSecurity(spec, restart.Model),
		}},
	}
	job := &batchv1.Job{TypeMeta: jobs.TypeMeta, ObjectMeta: spec.meta(name)}
	job.Spec.Template.Labels = spec.PodLabels
	job.Spec.Template.Spec = pod
	return job
}
