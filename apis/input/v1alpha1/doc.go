// Package v1alpha1 holds what a platform team writes: the function's Settings and the cluster's Policy.
// sources.go applies the one rule of the Policy that the function and the provider both enforce.
//
// +kubebuilder:object:generate=true
// +groupName=fn.coder.com
// +versionName=v1alpha1
package v1alpha1

// The type of the function's input.
const (
	APIVersion   = "fn.coder.com/v1alpha1"
	KindSettings = "Settings"
)
