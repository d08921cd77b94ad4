package diff

import (
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/coderplane/coderplane/internal/cli/manifest"
	"github.com/coderplane/coderplane/internal/cnpg"
	"github.com/coderplane/coderplane/internal/edit"
)

// The verbs of a request, as RBAC names them. A patch is a server-side apply.
const (
	verbCreate = "create"
	verbUpdate = "update"
	verbPatch  = "patch"
)

// crossplaneManager starts the name of the field manager with which Crossplane applies what it composes.
const crossplaneManager = "apiextensions.crossplane.io/composed"

// A request is one write that an edit leads to.
type request struct {
	object *manifest.Object
	// subject names the object in a message.
	subject string
	verb    string
	// manager is the field manager of an apply.
	manager string
	isNew   bool

	// mayGetRoom is true for a pod that replaces others, whose share of a quota it may get.
	mayGetRoom bool
	// standIn is true for a pod that has no more in common with the real one than its resources and its priority.
	standIn bool
}

// requestsOf returns the writes of an edit: the manifest, each composed object that changes, and each new kind of pod.
func requestsOf(p pair) []request {
	if p.after.refusal != nil {
		return nil
	}
	var requests []request
	if !p.before.exists() || len(p.manifestChanges()) > 0 {
		requests = append(requests, manifestRequest(p))
	}
	for _, wanted := range p.after.desired {
		stored := p.stored(wanted)
		changed := slices.DeleteFunc(p.changes(wanted), isFunctionNote)
		if stored != nil && len(changed) == 0 {
			continue
		}
		requests = append(requests, composedRequest(wanted, stored))

		switch wanted.GetKind() {
		case "Deployment":
			if stored == nil || changesAny(changed, "spec.template", "spec.replicas") {
				requests = append(requests, podRequests(p, wanted)...)
			}
		case cnpg.Clusters.Kind:
			if stored == nil || changesAny(changed, "spec.resources", "spec.priorityClassName") {
				requests = append(requests, instanceRequest(wanted, stored != nil))
			}
		}
	}
	return requests
}

func isFunctionNote(field Field) bool { return strings.Contains(field.Path, functionNotes) }

func changesAny(changed []Field, paths ...string) bool {
	return slices.ContainsFunc(changed, func(field Field) bool {
		return slices.ContainsFunc(paths, func(path string) bool { return isWithin(field.Path, path) })
	})
}

// refused returns what follows from the cluster's refusal of a request.
func (r request) refused(err error) []edit.Consequence {
	text := err.Error()
	if r.standIn && !concernsResources(text) {
		return nil
	}
	// The pod is tried with the default ServiceAccount while its own is missing, and a new namespace has none yet.
	if strings.Contains(text, `serviceaccount "default" not found`) {
		return nil
	}
	if r.mayGetRoom && strings.Contains(text, "exceeded quota") {
		return []edit.Consequence{edit.Warns.Saying(msgNoRoom, r.subject, text)}
	}
	return []edit.Consequence{edit.Refused.Saying(msgClusterRefuses, r.subject, text)}
}

// concernsResources reports whether a refusal is that of a ResourceQuota, a LimitRange or a missing PriorityClass.
func concernsResources(refusal string) bool {
	phrases := []string{"failed quota", "exceeded quota", " usage per ", "limit to request ratio", "no PriorityClass"}
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(refusal, phrase) })
}

// manifestRequest replaces the stored manifest whole. An apply would keep the fields that the edit removes, unless it
// had the field manager of whichever tool the user applies with.
func manifestRequest(p pair) request {
	obj := toSend(p.after.manifest, p.before.manifest)
	if !p.before.exists() {
		return request{object: obj, subject: manifest.Name(obj), verb: verbCreate, isNew: true}
	}
	obj.SetResourceVersion(p.before.manifest.GetResourceVersion())
	obj.SetFinalizers(p.before.manifest.GetFinalizers())
	return request{object: obj, subject: manifest.Name(obj), verb: verbUpdate}
}

// composedRequest applies an object as Crossplane does, and under its name, so that a field which goes is removed.
func composedRequest(wanted, stored *manifest.Object) request {
	obj := toSend(wanted, stored)
	// Webhooks and the audit log see a dry run too, so a Secret goes with its keys and without its values.
	if obj.GetKind() == "Secret" {
		for _, field := range []string{"data", "stringData"} {
			values := manifest.Child(obj.Object, field)
			for key := range values {
				values[key] = ""
			}
		}
	}
	return request{
		object:  obj,
		subject: manifest.Name(obj),
		verb:    verbPatch,
		manager: managerOf(stored),
		isNew:   stored == nil,
	}
}

func managerOf(stored *manifest.Object) string {
	if stored == nil {
		return crossplaneManager
	}
	for _, entry := range stored.GetManagedFields() {
		if entry.Operation == metav1.ManagedFieldsOperationApply && strings.HasPrefix(entry.Manager, crossplaneManager) {
			return entry.Manager
		}
	}
	return crossplaneManager
}

// toSend returns a copy of an object without what a render has made up: its status, its UID and its owners'. It keeps
// the owners that the stored one has, since some clusters demand further rights of whoever changes those.
func toSend(wanted, stored *manifest.Object) *manifest.Object {
	obj := wanted.DeepCopy()
	delete(obj.Object, "status")
	delete(obj.Object, "metadata")
	obj.SetNamespace(wanted.GetNamespace())
	obj.SetName(wanted.GetName())
	obj.SetLabels(wanted.GetLabels())
	obj.SetAnnotations(wanted.GetAnnotations())
	if stored != nil {
		obj.SetOwnerReferences(stored.GetOwnerReferences())
	}
	return obj
}

// podRequests creates a pod of a Deployment, unless that is to have none. Pod Security, quotas and many policies judge
// only pods, so the Deployment is taken and then never rolls out.
func podRequests(p pair, deployment *manifest.Object) []request {
	replicas, isSet, _ := unstructured.NestedNumberAsFloat64(deployment.Object, "spec", "replicas")
	if isSet && replicas == 0 {
		return nil
	}
	pod := &manifest.Object{Object: manifest.Child(deployment.DeepCopy().Object, "spec", "template")}
	nameAfter(pod, deployment)

	// The API server refuses a pod whose ServiceAccount is missing, and a dry run has made none.
	account := manifest.New("v1", "ServiceAccount", pod.GetNamespace(), manifest.String(pod, "spec", "serviceAccountName"))
	if manifest.Find(p.after.desired, account) != nil && p.stored(account) == nil {
		unstructured.RemoveNestedField(pod.Object, "spec", "serviceAccountName")
		unstructured.RemoveNestedField(pod.Object, "spec", "serviceAccount")
	}
	return []request{podRequest(pod, deployment, p.stored(deployment) != nil)}
}

// instanceRequest creates a pod that asks for as much as an instance of a Cluster will. CloudNativePG builds the real
// one, and its webhook knows nothing of the namespace's quota. The stand-in is restricted, to get that far.
func instanceRequest(cluster *manifest.Object, replacesOthers bool) request {
	container := manifest.Fields{
		"name":      "postgres",
		"image":     "ghcr.io/cloudnative-pg/postgresql",
		"resources": manifest.Child(cluster.Object, "spec", "resources"),
		"securityContext": manifest.Fields{
			"allowPrivilegeEscalation": false,
			"capabilities":             manifest.Fields{"drop": []any{"ALL"}},
			"runAsNonRoot":             true,
			"seccompProfile":           manifest.Fields{"type": "RuntimeDefault"},
		},
	}
	pod := &manifest.Object{Object: manifest.Fields{"spec": manifest.Fields{
		"containers":        []any{container},
		"priorityClassName": manifest.String(cluster, "spec", "priorityClassName"),
	}}}
	nameAfter(pod, cluster)

	req := podRequest(pod, cluster, replacesOthers)
	req.standIn = true
	return req
}

// nameAfter gives a pod a fixed name, so that the same edit gets the same answer.
func nameAfter(pod, owner *manifest.Object) {
	pod.SetAPIVersion("v1")
	pod.SetKind("Pod")
	pod.SetNamespace(owner.GetNamespace())
	pod.SetName(strings.TrimRight(owner.GetName()[:min(len(owner.GetName()), 50)], "-.") + "-dry-run")
}

func podRequest(pod, owner *manifest.Object, replacesOthers bool) request {
	subject := "a pod of " + manifest.Name(owner)
	return request{object: pod, subject: subject, verb: verbCreate, isNew: true, mayGetRoom: replacesOthers}
}
