package controllertest

import (
	"github.com/coder/coder/v2/codersdk"
	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
)

// The Secrets that the resources below write or read.
const (
	PasswordSecret   = "first-password"
	LicenseSecret    = "license"
	ConnectionSecret = "connection"
)

// MainTF is a template that real Terraform imports and builds with no provider to download.
const MainTF = `
variable "greeting" {
  type      = string
  default   = "hello"
  sensitive = true
}
resource "terraform_data" "workspace" {
  input = var.greeting
}
`

// OperatorAccess returns one that writes the ProviderConfig's Secret.
func OperatorAccess() *v1alpha1.OperatorAccess {
	return &v1alpha1.OperatorAccess{ObjectMeta: Meta("operator"), Spec: v1alpha1.OperatorAccessSpec{
		ManagedResourceSpec: Spec(),
		ForProvider:         v1alpha1.OperatorAccessParameters{SecretName: Config},
	}}
}

// User returns an owner with a generated password.
func User(name string) *v1alpha1.User {
	return &v1alpha1.User{ObjectMeta: Meta(name), Spec: v1alpha1.UserSpec{
		ManagedResourceSpec: Spec(),
		ForProvider: v1alpha1.UserParameters{
			Username: name, Email: name + "@example.com", Roles: &[]string{codersdk.RoleOwner},
			GeneratedPasswordSecretName: PasswordSecret,
		},
	}}
}

// License returns one that reads LicenseSecret.
func License() *v1alpha1.License {
	return &v1alpha1.License{ObjectMeta: Meta("license"), Spec: v1alpha1.LicenseSpec{
		ManagedResourceSpec: Spec(),
		ForProvider:         v1alpha1.LicenseParameters{SecretRef: v1alpha1.SecretKeyReference{Name: LicenseSecret}},
	}}
}

// ProxyRegistration returns one that writes ConnectionSecret.
func ProxyRegistration(name string) *v1alpha1.ProxyRegistration {
	return &v1alpha1.ProxyRegistration{ObjectMeta: Meta(name), Spec: v1alpha1.ProxyRegistrationSpec{
		ManagedResourceSpec: connected(),
		ForProvider:         v1alpha1.ProxyRegistrationParameters{Name: name},
	}}
}

// ProvisionerKey returns one that writes ConnectionSecret.
func ProvisionerKey(name string) *v1alpha1.ProvisionerKey {
	return &v1alpha1.ProvisionerKey{ObjectMeta: Meta(name), Spec: v1alpha1.ProvisionerKeySpec{
		ManagedResourceSpec: connected(),
		ForProvider:         v1alpha1.ProvisionerKeyParameters{Name: name},
	}}
}

// Template returns one with MainTF.
func Template(name string) *v1alpha1.Template {
	return &v1alpha1.Template{ObjectMeta: Meta(name), Spec: v1alpha1.TemplateSpec{
		ManagedResourceSpec: Spec(),
		ForProvider:         v1alpha1.TemplateParameters{Name: name, Files: map[string]string{"main.tf": MainTF}},
	}}
}

// AllSettings gives each setting of a template a value that isn't its default.
func AllSettings() v1alpha1.TemplateSettings {
	return v1alpha1.TemplateSettings{
		ActivityBump: "2h", CORSBehavior: "passthru", UseClassicParameterFlow: new(true),
		AllowUserCancelWorkspaceJobs: new(true), AllowUserAutostart: new(false), AllowUserAutostop: new(false),
		AutostartRequirement: &v1alpha1.AutostartRequirement{DaysOfWeek: []v1alpha1.Weekday{"friday", "monday", "friday"}},
		AutostopRequirement:  &v1alpha1.AutostopRequirement{DaysOfWeek: []v1alpha1.Weekday{"sunday"}, Weeks: new(int32(2))},
		FailureTTL:           "3h", TimeTilDormant: "4h", TimeTilDormantAutoDelete: "5h",
		RequireActiveVersion: new(true), DeprecationMessage: new("Use another."), MaxPortShareLevel: "authenticated",
	}
}

func connected() xpv2.ManagedResourceSpec {
	spec := Spec()
	spec.WriteConnectionSecretToReference = &xpv2.LocalSecretReference{Name: ConnectionSecret}
	return spec
}

// Meta names an object in the namespace.
func Meta(name string) metav1.ObjectMeta { return metav1.ObjectMeta{Namespace: Namespace, Name: name} }

// Spec uses the ProviderConfig, under these management policies or all.
func Spec(policies ...xpv2.ManagementAction) xpv2.ManagedResourceSpec {
	if len(policies) == 0 {
		policies = xpv2.ManagementPolicies{xpv2.ManagementActionAll}
	}
	return xpv2.ManagedResourceSpec{
		ProviderConfigReference: &xpv2.ProviderConfigReference{Kind: v1alpha1.KindProviderConfig, Name: Config},
		ManagementPolicies:      policies,
	}
}

// Imported gives a resource an external name.
func Imported[T reconciler.Managed](mg T, id string) T {
	meta.SetExternalName(mg, id)
	return mg
}
