package controlplane

import (
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	provider "github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/env"
	"github.com/coderplane/coderplane/test/table"
)

func TestSignOn(t *testing.T) {
	for spec, want := range map[string]string{
		"": "",
		"oidc: {clientID: 'a$(B)', scopes: [openid, 'a,b'], allowSignups: false, clientSecretRef: {name: s}}": `
			{name: CODER_OIDC_CLIENT_ID, value: a$$(B)},
			{name: CODER_OIDC_CLIENT_SECRET, valueFrom: {secretKeyRef: {name: s, key: clientSecret}}},
			{name: CODER_OIDC_SCOPES, value: 'openid,"a,b"'}, {name: CODER_OIDC_ALLOW_SIGNUPS, value: 'false'}`,
		"externalAuth: [{id: a}, {id: b, scopes: [c, d]}]": `{name: CODER_EXTERNAL_AUTH_0_ID, value: a},
			{name: CODER_EXTERNAL_AUTH_1_ID, value: b}, {name: CODER_EXTERNAL_AUTH_1_SCOPES, value: c d}`,
		"bootstrap: {adminGroups: [a]}": `{name: CODER_OIDC_USER_ROLE_FIELD, value: groups},
			{name: CODER_OIDC_USER_ROLE_MAPPING, value: '{"a":["owner"],"auditor":[],"owner":[],"template-admin":[],"user-admin":[]}'}`,
		"bootstrap: {adminGroups: [owner]}": `{name: CODER_OIDC_USER_ROLE_FIELD, value: groups},
			{name: CODER_OIDC_USER_ROLE_MAPPING, value: '{"auditor":[],"owner":["owner"],"template-admin":[],"user-admin":[]}'}`,
		"bootstrap: {adminGroups: [a], enabled: false}": "",
	} {
		const always = "{name: CODER_OAUTH2_GITHUB_DEFAULT_PROVIDER_ENABLE, value: 'false'}, "
		_, got := env.User{}.Merge(signOnVariables(specOf(t, spec), 1))
		table.Check(t, spec, table.Parse[[]corev1.EnvVar](t, "["+always+want+"]"), got)
	}
}

func TestOperatorAccess(t *testing.T) {
	const clone = "database: {recovery: {controlPlaneRef: {name: source}}}"
	for spec, want := range map[string]*provider.Reference{
		"bootstrap: {}":                  nil,
		"{bootstrap: {}, " + clone + "}": {Name: "source-operator"},
		"{bootstrap: {operatorSecretRef: {name: own}}, " + clone + "}": {Name: "own"},
	} {
		got := buildOperatorAccess(specOf(t, spec), nil).Object.(*provider.OperatorAccess).Spec.ForProvider
		table.Check(t, spec, provider.OperatorAccessParameters{SecretName: "coder-operator", CredentialsSecretRef: want}, got)
	}
}

func TestAdmin(t *testing.T) {
	for user, want := range map[string]string{
		"username: Ann":                    "loginType: password, generatedPasswordSecretName: coder-admin-ann, secretOwner: {name: db}",
		"{username: Ann, loginType: oidc}": "loginType: oidc",
	} {
		got := buildAdmin(specOf(t, ""), table.Parse[v1alpha1.AdminUser](t, user), &provider.SecretOwner{Name: "db"})
		table.Check(t, user, table.Parse[provider.User](t, `spec: {managementPolicies: [Observe, Create, Update],
			providerConfigRef: {kind: ProviderConfig, name: coder}, forProvider: {username: Ann, roles: [owner], adoptExisting: true, `+want+"}}").Spec,
			got.Object.(*provider.User).Spec)
	}
}
