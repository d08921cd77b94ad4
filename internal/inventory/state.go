package inventory

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// AnnotationOtherCluster is one that a template sets to "true" on an object that it makes in another cluster. A state
// doesn't say where its objects are, so in a namespace that this cluster has too they would seem to be missing.
const AnnotationOtherCluster = "coder.com/other-cluster"

// errBadState takes the place of the decoder's own error, which may quote the state.
var errBadState = errors.New("it is not a state of Terraform's")

// kindsByType has the resources of Terraform's Kubernetes provider that are compared. Each has a twin that ends in _v1.
var kindsByType = map[string]string{
	"kubernetes_persistent_volume_claim": KindVolume,
	"kubernetes_pod":                     KindPod,
	"kubernetes_deployment":              KindDeployment,
	"kubernetes_stateful_set":            KindStatefulSet,
}

// These resources make an object of any kind.
const (
	typeManifest        = "kubernetes_manifest"
	typeKubectlManifest = "kubectl_manifest"
)

func kindOfType(resourceType string) string {
	return kindsByType[strings.TrimSuffix(resourceType, "_v1")]
}

// A Record is an object that Terraform's state says a workspace has.
type Record struct {
	Ref
	// UID is empty if the state doesn't tell.
	UID types.UID
	// ScaledToZero is true of a workload that is kept without pods while its workspace is stopped.
	ScaledToZero bool
}

// ReadState returns the objects that a build has left its workspace with.
func ReadState(ctx context.Context, coder Coder, buildID string) ([]Record, error) {
	state, err := coder.Read(ctx, "/api/v2/workspacebuilds/"+url.PathEscape(buildID)+"/state")
	if err != nil {
		return nil, fmt.Errorf("cannot read the state of the build %s: %w", buildID, err)
	}
	records, err := parseState(state)
	if err != nil {
		return nil, fmt.Errorf("cannot read the state of the build %s: %w", buildID, errBadState)
	}
	return records, nil
}

func parseState(raw []byte) ([]Record, error) {
	// A workspace has no state until Terraform has made something.
	if len(bytes.TrimSpace(raw)) == 0 {
		return nil, nil
	}
	var state struct {
		Resources []struct {
			Mode, Type string
			Instances  []struct{ Attributes json.RawMessage }
		}
	}
	if err := json.Unmarshal(raw, &state); err != nil {
		return nil, err
	}

	var records []Record
	for _, resource := range state.Resources {
		if resource.Mode != "managed" {
			continue
		}
		for _, instance := range resource.Instances {
			object, err := parseInstance(resource.Type, instance.Attributes)
			if err != nil {
				return nil, err
			}
			if object.isCompared() {
				records = append(records, object.record())
			}
		}
	}
	return records, nil
}

// A stateObject has the few attributes that are read, whichever resource they are from.
type stateObject struct {
	Kind     string
	Metadata stateMetadata
	Spec     stateSpec
}

type stateMetadata struct {
	Name, Namespace string
	UID             types.UID
	// Annotations are as the template has written them, which need not be as strings.
	Annotations map[string]json.RawMessage
}

type stateSpec struct {
	// Replicas is a string in some resources, and a number in others.
	Replicas json.RawMessage
}

func (o stateObject) isCompared() bool {
	_, knownKind := apiVersions[o.Kind]
	elsewhere := strings.Trim(string(o.Metadata.Annotations[AnnotationOtherCluster]), `"`) == "true"
	return knownKind && o.Metadata.Name != "" && !elsewhere
}

func (o stateObject) record() Record {
	namespace := cmp.Or(o.Metadata.Namespace, metav1.NamespaceDefault)
	return Record{
		Ref:          Ref{Kind: o.Kind, Namespace: namespace, Name: o.Metadata.Name},
		UID:          o.Metadata.UID,
		ScaledToZero: strings.Trim(string(o.Spec.Replicas), `"`) == "0",
	}
}

// parseInstance returns the zero object for a resource that isn't in Kubernetes.
func parseInstance(resourceType string, attributes []byte) (stateObject, error) {
	switch {
	case kindOfType(resourceType) != "":
		return parseTyped(kindOfType(resourceType), attributes)
	case resourceType == typeManifest:
		// Terraform stores an attribute that may have any type as its value beside its type.
		var resource struct{ Manifest struct{ Value stateObject } }
		err := json.Unmarshal(attributes, &resource)
		return resource.Manifest.Value, err
	case resourceType == typeKubectlManifest:
		var resource struct{ Kind, Name, Namespace string }
		err := json.Unmarshal(attributes, &resource)
		metadata := stateMetadata{Name: resource.Name, Namespace: resource.Namespace}
		return stateObject{Kind: resource.Kind, Metadata: metadata}, err
	}
	return stateObject{}, nil
}

// parseTyped reads a resource that is for one kind. Terraform stores each of its blocks as a list of one.
func parseTyped(kind string, attributes []byte) (stateObject, error) {
	var resource struct {
		Metadata [1]stateMetadata
		Spec     [1]stateSpec
	}
	err := json.Unmarshal(attributes, &resource)
	return stateObject{Kind: kind, Metadata: resource.Metadata[0], Spec: resource.Spec[0]}, err
}
