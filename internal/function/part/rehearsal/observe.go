package rehearsal

import (
	"cmp"
	"strings"

	appsv1 "k8s.io/api/apps/v1"

	"github.com/coderplane/coderplane/internal/function/observed"
	"github.com/coderplane/coderplane/internal/function/part/workload"
	"github.com/coderplane/coderplane/internal/k8s"
	"github.com/coderplane/coderplane/internal/podstatus"
)

// annotationUserRange is on each namespace of OpenShift, and holds the user IDs that its pods may have.
const annotationUserRange = "openshift.io/sa.scc.uid-range"

// Facts are what is known of one rehearsal. They are zero for one that has yet to begin.
type Facts struct {
	// Begun is true if its Deployment exists.
	Begun  bool
	Status appsv1.DeploymentStatus
	Pods   []workload.Pod
	// Refused is the API server's answer, if it didn't take one of the objects.
	Refused string
}

// Observe returns the facts of each rehearsal whose keys have a prefix, by its ID.
func Observe(cluster *observed.State, server *workload.Facts, keyPrefix string) map[string]Facts {
	all := map[string]Facts{}
	for _, key := range server.Keys.With(keyPrefix) {
		deployment, _ := observed.ByKey(cluster, k8s.Deployments, key)
		if deployment == nil || deployment.DeletionTimestamp != nil {
			continue
		}
		all[idOf(key)] = Facts{
			Begun:  true,
			Status: deployment.Status,
			Pods:   workload.ObservePods(cluster, workload.Spec{Name: deployment.Name}, server),
		}
	}

	// An object that the API server refused shows only in Crossplane's report of its last pass. After a transient error,
	// such as that of a webhook which is down, Crossplane simply tries again.
	if key, answer := cluster.Refusal(keyPrefix); key != "" && !podstatus.Transient(answer) {
		all[idOf(key)] = Facts{Refused: cmp.Or(answer, msgInvalid)}
	}
	return all
}

// ObserveAssignsUsers reports whether the cluster gives each pod of the namespace its user and group IDs.
func ObserveAssignsUsers(cluster *observed.State) bool {
	namespace := observed.GetIn(cluster, k8s.Namespaces, "", cluster.Composite.Namespace)
	return namespace != nil && namespace.Annotations[annotationUserRange] != ""
}

// idOf returns the ID at the end of a key.
func idOf(key string) string { return key[strings.LastIndex(key, "-")+1:] }
