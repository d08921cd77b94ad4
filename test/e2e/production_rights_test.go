//go:build e2e

package e2e

import (
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
)

var kindEnvironmentConfig = schema.FromAPIVersionAndKind("apiextensions.crossplane.io/v1beta1", "EnvironmentConfig")

// checkWorkspaceAccess has a team let the Coder of another namespace in, and returns the team's grant.
func checkWorkspaceAccess(ns, team *namespace) (access *object) {
	t := ns.t
	const grant = `
apiVersion: coder.com/v1alpha1
kind: CoderWorkspaceAccess
metadata: {name: coder}
spec: {controlPlaneRef: {name: coder, namespace: %s}}`
	server := ns.serviceAccountOf("coder")

	step(t, "Coder can create a pod where it was let in, and nowhere else", func() {
		must(t, denied(server.createPod(team.name)))
		access = team.apply(grant, ns.name)
		access.waitReady()
		eventually(t, "Coder can create a pod there", func() error { return server.createPod(team.name) })
		must(t, denied(server.createPod(ns.name)))
		must(t, denied(server.createPod(metav1.NamespaceDefault)))
		_, err := server.CoreV1().Secrets(team.name).List(ctx, metav1.ListOptions{})
		must(t, denied(err))
	})

	step(t, "The team can take that back", func() {
		access.delete()
		access.waitGone()
		eventually(t, "Coder is shut out", func() error { return denied(server.createPod(team.name)) })
		team.apply(grant, ns.name).waitReady()
	})
	return access
}

// checkPolicy sets a policy for the whole cluster, so it has only rules that no other story comes near.
func checkPolicy(xr, access *object) {
	ns, t := xr.ns, xr.ns.t

	step(t, "Extra rights need a policy that allows them", func() {
		_, err := ns.object(kindEnvironmentConfig, "coderplane-policy").lookup("data")
		must(t, expect(apierrors.IsNotFound(err), "this story would replace the cluster's policy: looking for it gave %v", err))

		const rules = `[{apiGroups: [""], resources: [configmaps], verbs: [list]}]`
		server := ns.serviceAccountOf("coder")
		list := func() error {
			_, err := server.CoreV1().ConfigMaps(access.ns.name).List(ctx, metav1.ListOptions{})
			return err
		}
		access.patch(`spec: {extraRules: %s}`, rules)
		access.waitCondition("SpecValid=False/PolicyViolation", "the rule extraRules")
		must(t, denied(list()))

		ns.apply(`
apiVersion: apiextensions.crossplane.io/v1beta1
kind: EnvironmentConfig
metadata: {name: coderplane-policy}
data: {maxStorage: 1Ti, extraRules: %s}`, rules)
		eventually(t, "Coder has the extra right", list)
	})

	step(t, "A breach is refused by the rule's name, and what runs is left alone", func() {
		generations := func() map[string]string {
			all := map[string]string{"pod": string(ns.pod("coder").UID)}
			for _, o := range xr.composed() {
				all[o.String()] = o.field("metadata.uid") + "/" + o.field("metadata.generation")
			}
			return all
		}
		before := generations()
		xr.patch(`spec: {database: {storage: {size: 2Ti}}, podLabels: {example.com/edit: refused}}`)
		xr.waitCondition("SpecValid=False/PolicyViolation", "the rule maxStorage", "spec.database.storage.size")
		must(t, same("objects", before, generations()))
		ns.coder("coder").signIn(firstAdmin(xr))

		xr.patch(`spec: {database: null, podLabels: null}`)
		xr.waitCondition("SpecValid=True")
		xr.waitReady()
		must(t, same("objects", before, generations()))
	})
}

// A serviceAccount is a client with the rights of a running pod.
type serviceAccount struct {
	kubernetes.Interface
	pod *corev1.Pod
}

func (ns *namespace) serviceAccountOf(deployment string) serviceAccount {
	ns.t.Helper()
	pod, as := ns.pod(deployment), rest.CopyConfig(config)
	as.Impersonate.UserName = fmt.Sprintf("system:serviceaccount:%s:%s", ns.name, pod.Spec.ServiceAccountName)
	c, err := kubernetes.NewForConfig(as)
	must(ns.t, err)
	return serviceAccount{Interface: c, pod: pod}
}

// createPod goes through authorization and admission, and stores nothing.
func (s serviceAccount) createPod(namespace string) error {
	own := s.pod.Spec.Containers[0]
	_, err := s.CoreV1().Pods(namespace).Create(ctx, &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{GenerateName: "workspace-"},
		Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "dev", Image: own.Image, SecurityContext: own.SecurityContext}}},
	}, metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}})
	return err
}

// denied passes only for a refusal by RBAC. One by Pod Security is Forbidden too.
func denied(err error) error {
	return expect(apierrors.IsForbidden(err) && strings.Contains(err.Error(), `User "system:serviceaccount:`), "want a refusal by RBAC, got %v", err)
}
