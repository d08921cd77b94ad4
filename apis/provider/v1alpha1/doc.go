// Package v1alpha1 holds the managed kinds of coder.m.crossplane.io.
//
// The function imports this package, so it depends on neither codersdk nor controller-runtime.
//
// +kubebuilder:object:generate=true
// +groupName=coder.m.crossplane.io
// +versionName=v1alpha1
package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

//go:generate go run ../methods

// The API group and version of the managed kinds.
const (
	Group      = "coder.m.crossplane.io"
	Version    = "v1alpha1"
	APIVersion = Group + "/" + Version
)

// The provider's kinds.
const (
	KindProviderConfig        = "ProviderConfig"
	KindClusterProviderConfig = "ClusterProviderConfig"
	KindOperatorAccess        = "OperatorAccess"
	KindUser                  = "User"
	KindLicense               = "License"
	KindProxyRegistration     = "ProxyRegistration"
	KindProvisionerKey        = "ProvisionerKey"
	KindTemplate              = "Template"
)

// GroupVersion is the group and version of every kind here.
var GroupVersion = schema.GroupVersion{Group: Group, Version: Version}

// AddToScheme registers the provider's kinds.
func AddToScheme(s *runtime.Scheme) error {
	s.AddKnownTypes(GroupVersion,
		&ProviderConfig{}, &ProviderConfigList{},
		&ClusterProviderConfig{}, &ClusterProviderConfigList{},
		&OperatorAccess{}, &OperatorAccessList{},
		&User{}, &UserList{},
		&License{}, &LicenseList{},
		&ProxyRegistration{}, &ProxyRegistrationList{},
		&ProvisionerKey{}, &ProvisionerKeyList{},
		&Template{}, &TemplateList{},
	)
	metav1.AddToGroupVersion(s, GroupVersion)
	return nil
}
