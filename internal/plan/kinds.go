package plan

import (
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// The kinds that several parts use.
var (
	ConfigMaps  = NewKind[corev1.ConfigMap]("v1", "ConfigMap")
	Deployments = NewKind[appsv1.Deployment]("apps/v1", "Deployment")
	Namespaces  = NewKind[metav1.PartialObjectMetadata]("v1", "Namespace")
	Secrets     = NewKind[corev1.Secret]("v1", "Secret")
	Services    = NewKind[corev1.Service]("v1", "Service")
)
