package controllertest

import (
	"testing"

	"github.com/coder/coder/v2/codersdk"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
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

// Get returns a value from a call that must succeed: Get(e.Admin.User(ctx, name))(e).
func Get[T any](value T, err error) func(*Env) T {
	return func(e *Env) T {
		e.Helper()
		e.Must(err)
		return value
	}
}

// SignIn signs in with the email and password in a Secret, and returns the session's token.
func (e *Env) SignIn(secret string) string {
	e.Helper()
	s := e.Secret(secret)
	req := codersdk.LoginWithPasswordRequest{Email: s.Value(v1alpha1.KeyEmail), Password: s.Value(v1alpha1.KeyPassword)}
	return Get(e.Admin.As("").LoginWithPassword(e.Context(), req))(e).SessionToken
}

// A Story is a test that takes a resource through several states.
type Story struct {
	Reason string
	Run    func(e *Env)
}

// Run runs each story against each version of Coder, in an Env of its own.
func Run(t *testing.T, newEnv func(testing.TB) *Env, stories map[string]Story) {
	for name, s := range stories {
		for _, version := range versions {
			t.Run(name+"/"+version, func(t *testing.T) {
				t.Log(s.Reason)
				s.Run(newEnv(t).in(version))
			})
		}
	}
}
