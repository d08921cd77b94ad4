package inventory

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	kerrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// The kinds that are compared. All but the first are workloads.
const (
	KindVolume      = "PersistentVolumeClaim"
	KindPod         = "Pod"
	KindDeployment  = "Deployment"
	KindStatefulSet = "StatefulSet"
)

var apiVersions = map[string]string{
	KindVolume: "v1", KindPod: "v1", KindDeployment: "apps/v1", KindStatefulSet: "apps/v1",
}

// These are labels that Coder's own templates set.
const (
	labelWorkspaceID   = "com.coder.workspace.id"
	labelWorkspaceName = "com.coder.workspace.name"
	labelUsername      = "com.coder.user.username"
)

const (
	// objectsPerPage bounds how much of other people's objects is in memory at once.
	objectsPerPage = 500
	envAgentToken  = "CODER_AGENT_TOKEN"
)

var (
	// terraformManagers are the names under which Terraform's Kubernetes provider shows in managedFields.
	terraformManagers = []string{"HashiCorp", "Terraform"}
	anyID             = regexp.MustCompile(`[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}`)
)

// A Ref names an object of a kind that is compared.
type Ref struct {
	Kind      string `json:"kind"`
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
}

func (r Ref) String() string { return r.Kind + " " + r.Key().String() }

// Key returns the namespace and the name.
func (r Ref) Key() client.ObjectKey { return client.ObjectKey{Namespace: r.Namespace, Name: r.Name} }

// IsVolume reports whether the object is a volume claim.
func (r Ref) IsVolume() bool { return r.Kind == KindVolume }

// Metadata returns an object with which a client can get or delete the one that is named.
func (r Ref) Metadata() *metav1.PartialObjectMetadata {
	return &metav1.PartialObjectMetadata{
		TypeMeta:   metav1.TypeMeta{APIVersion: apiVersions[r.Kind], Kind: r.Kind},
		ObjectMeta: metav1.ObjectMeta{Namespace: r.Namespace, Name: r.Name},
	}
}

// An Object is a volume claim or a workload in the cluster. One that is being deleted counts as gone.
type Object struct {
	Ref
	UID types.UID
	// Owners are the objects with which Kubernetes would delete this one.
	Owners []types.UID

	created     time.Time
	byTerraform bool
	controlled  bool
	hasPods     bool
	// labelledID and labelledName are those of its workspace, if it has Coder's usual labels.
	labelledID, labelledName string
	// runsAgent and mounts are read only of a workload that nothing else explains.
	runsAgent bool
	mounts    []Ref
}

// namedID returns the ID of the workspace that an object says it belongs to, by a label or in its name, or "".
func (o *Object) namedID(known map[string]*Workspace) string {
	if o.controlled {
		return ""
	}
	if o.labelledID != "" || !o.byTerraform {
		return o.labelledID
	}
	// A name may have the ID of the owner too.
	ids := IDs(o.Name)
	for _, id := range ids {
		if known[id] != nil {
			return id
		}
	}
	// Anyone's Terraform may put an ID in a name. A repair would delete such a workload, so it takes an agent to tell.
	if len(ids) == 0 || !o.IsVolume() {
		return ""
	}
	return ids[0]
}

// IDs returns all in a text that has the form of Coder's IDs.
func IDs(text string) []string { return anyID.FindAllString(text, -1) }

// WorkloadOf returns what a pod is part of: its Deployment or StatefulSet, or else the pod itself.
func WorkloadOf(pod metav1.Object) Ref {
	workload := Ref{Kind: KindPod, Namespace: pod.GetNamespace(), Name: pod.GetName()}
	controller := metav1.GetControllerOf(pod)
	switch {
	case controller == nil:
	case controller.Kind == KindStatefulSet:
		workload.Kind = KindStatefulSet
		workload.Name = controller.Name
	case controller.Kind == "ReplicaSet":
		// A ReplicaSet is named for its Deployment and this hash, so it needn't be read.
		hash := pod.GetLabels()[appsv1.DefaultDeploymentUniqueLabelKey]
		workload.Kind = KindDeployment
		workload.Name = strings.TrimSuffix(controller.Name, "-"+hash)
	}
	return workload
}

// listObjects returns the objects in some namespaces. It asks only for their metadata, a page at a time.
func listObjects(ctx context.Context, kube client.Reader, namespaces []string) (map[Ref]*Object, error) {
	objects := map[Ref]*Object{}
	// Pods come last, so that each finds its workload.
	for _, kind := range []string{KindVolume, KindDeployment, KindStatefulSet, KindPod} {
		add := func(item *metav1.PartialObjectMetadata) {
			if kind != KindPod || metav1.GetControllerOf(item) == nil {
				object := newObject(kind, item)
				objects[object.Ref] = object
			} else if workload := objects[WorkloadOf(item)]; workload != nil {
				workload.hasPods = true
			}
		}
		for _, namespace := range namespaces {
			if err := eachObject(ctx, kube, kind, namespace, add); err != nil {
				return nil, fmt.Errorf("cannot list each %s in the namespace %s: %w", kind, namespace, err)
			}
		}
	}
	return objects, nil
}

// eachObject visits the objects of a kind that aren't being deleted.
func eachObject(
	ctx context.Context, kube client.Reader, kind, namespace string, visit func(*metav1.PartialObjectMetadata),
) error {
	var next string
	for {
		list := &metav1.PartialObjectMetadataList{}
		list.SetGroupVersionKind(schema.FromAPIVersionAndKind(apiVersions[kind], kind+"List"))
		err := kube.List(ctx, list, client.InNamespace(namespace), client.Limit(objectsPerPage), client.Continue(next))
		if err != nil {
			return err
		}
		for i := range list.Items {
			if list.Items[i].DeletionTimestamp == nil {
				visit(&list.Items[i])
			}
		}
		next = list.Continue
		if next == "" {
			return nil
		}
	}
}

// eachPod visits whole pods, a page at a time.
func eachPod(ctx context.Context, kube client.Reader, namespace string, visit func(*corev1.Pod)) error {
	var next string
	for {
		var list corev1.PodList
		err := kube.List(ctx, &list, client.InNamespace(namespace), client.Limit(objectsPerPage), client.Continue(next))
		if err != nil {
			return fmt.Errorf("cannot list the pods in the namespace %s: %w", namespace, err)
		}
		for i := range list.Items {
			visit(&list.Items[i])
		}
		next = list.Continue
		if next == "" {
			return nil
		}
	}
}

func newObject(kind string, item *metav1.PartialObjectMetadata) *Object {
	isTerraform := func(entry metav1.ManagedFieldsEntry) bool { return slices.Contains(terraformManagers, entry.Manager) }
	object := &Object{
		Ref:         Ref{Kind: kind, Namespace: item.Namespace, Name: item.Name},
		UID:         item.UID,
		created:     item.CreationTimestamp.Time,
		byTerraform: slices.ContainsFunc(item.ManagedFields, isTerraform),
		controlled:  metav1.GetControllerOf(item) != nil,
		labelledID:  item.Labels[labelWorkspaceID],
	}
	if owner, name := item.Labels[labelUsername], item.Labels[labelWorkspaceName]; owner != "" && name != "" {
		object.labelledName = owner + "/" + name
	}
	for _, owner := range item.OwnerReferences {
		object.Owners = append(object.Owners, owner.UID)
	}
	return object
}

// inspect reads whether a workload runs Coder's agent, and which volumes it mounts.
func inspect(ctx context.Context, kube client.Reader, workload *Object) error {
	pod, err := getPodSpec(ctx, kube, workload.Ref)
	if kerrors.IsNotFound(err) {
		return nil
	}
	if err != nil {
		return fmt.Errorf("cannot get the %s: %w", workload, err)
	}
	for _, container := range pod.Containers {
		hasToken := slices.ContainsFunc(container.Env, func(v corev1.EnvVar) bool { return v.Name == envAgentToken })
		workload.runsAgent = workload.runsAgent || hasToken
	}
	workload.mounts = VolumesOf(workload.Namespace, pod)
	return nil
}

// VolumesOf returns the volume claims that a pod in a namespace mounts.
func VolumesOf(namespace string, pod corev1.PodSpec) []Ref {
	var claims []Ref
	for _, volume := range pod.Volumes {
		if claim := volume.PersistentVolumeClaim; claim != nil {
			claims = append(claims, Ref{Kind: KindVolume, Namespace: namespace, Name: claim.ClaimName})
		}
	}
	return claims
}

func getPodSpec(ctx context.Context, kube client.Reader, workload Ref) (corev1.PodSpec, error) {
	switch workload.Kind {
	case KindDeployment:
		var deployment appsv1.Deployment
		err := kube.Get(ctx, workload.Key(), &deployment)
		return deployment.Spec.Template.Spec, err
	case KindStatefulSet:
		var set appsv1.StatefulSet
		err := kube.Get(ctx, workload.Key(), &set)
		return set.Spec.Template.Spec, err
	default:
		var pod corev1.Pod
		err := kube.Get(ctx, workload.Key(), &pod)
		return pod.Spec, err
	}
}

// Exists reports whether an object is in the cluster, and isn't being deleted.
func Exists(ctx context.Context, kube client.Reader, ref Ref) (bool, error) {
	object := ref.Metadata()
	err := kube.Get(ctx, ref.Key(), object)
	if kerrors.IsNotFound(err) {
		return false, nil
	}
	if err != nil {
		return false, fmt.Errorf("cannot get the %s: %w", ref, err)
	}
	return object.DeletionTimestamp == nil, nil
}
