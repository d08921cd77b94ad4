// Package k8s is what the function and the command both say about Kubernetes objects in general. kind.go ties kinds
// to their Go types, and labels.go has the labels by which composed objects are found.
package k8s

import (
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// An Object is a Kubernetes object, as any struct that embeds TypeMeta and ObjectMeta is.
type Object interface {
	metav1.Object
	GetObjectKind() schema.ObjectKind
}

// TypeOf returns an object's kind.
func TypeOf(obj Object) metav1.TypeMeta {
	apiVersion, kind := obj.GetObjectKind().GroupVersionKind().ToAPIVersionAndKind()
	return metav1.TypeMeta{APIVersion: apiVersion, Kind: kind}
}

// A Kind ties a kind of object to its Go type.
type Kind[T any] struct{ metav1.TypeMeta }

// NewKind returns the Kind whose objects decode into T.
func NewKind[T any](apiVersion, kind string) Kind[T] {
	return Kind[T]{metav1.TypeMeta{APIVersion: apiVersion, Kind: kind}}
}

// The kinds that several parts use.
var (
	ConfigMaps  = NewKind[corev1.ConfigMap]("v1", "ConfigMap")
	Deployments = NewKind[appsv1.Deployment]("apps/v1", "Deployment")
	Namespaces  = NewKind[metav1.PartialObjectMetadata]("v1", "Namespace")
	Secrets     = NewKind[corev1.Secret]("v1", "Secret")
	Services    = NewKind[corev1.Service]("v1", "Service")

	ServiceAccounts = NewKind[corev1.ServiceAccount]("v1", "ServiceAccount")
)
