package proxy

import (
	"testing"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/function/part/exposure"
	"github.com/coderplane/coderplane/internal/function/part/managed"
	"github.com/coderplane/coderplane/internal/function/part/workload"
	"github.com/coderplane/coderplane/internal/function/plan"
	"github.com/coderplane/coderplane/test/table"
)

func TestToken(t *testing.T) {
	const (
		given     = "{primaryAccessURL: 'https://a', proxySessionTokenSecretRef: {name: t}}"
		bootstrap = "bootstrap: {coderURL: 'https://a', credentialsSecretRef: {name: c}}"
		joins     = "controlPlaneRef: {name: main}"
		always    = "ServiceAccount Deployment"
		registers = "Service ProviderConfig ProxyRegistration "
		until     = "until:provider-config until:registration "
	)
	noOperator := managed.ControlPlane{Name: "main", Status: table.Parse[*v1alpha1.CoderControlPlaneStatus](t, "{url: u, image: i}")}
	for reason, tc := range map[string]struct {
		spec         string
		facts        proxyFacts
		cause, built string
	}{
		"a given token is awaited":      {given, proxyFacts{}, "SourceMissing", "Service "},
		"and used":                      {given, proxyFacts{secret: secretFacts{userProvided: true}}, "none", "Service "},
		"else the proxy registers":      {bootstrap, proxyFacts{}, "Registering", registers},
		"and stores what it gets":       {bootstrap, proxyFacts{registration: registrationFacts{token: "a"}}, "Registering", registers + "Secret "},
		"before its pods start":         {bootstrap, proxyFacts{registration: registrationFacts{token: "a"}, secret: secretFacts{token: "a"}}, "none", registers + "Secret "},
		"but not in another's Secret":   {bootstrap, proxyFacts{registration: registrationFacts{token: "a"}, secret: secretFacts{token: "a", taken: true}}, "Registering", registers + "Secret "},
		"nor with another's config":     {bootstrap, proxyFacts{registration: registrationFacts{configTaken: true}}, "Registering", "Service ProviderConfig "},
		"nor over the user's own token": {bootstrap, proxyFacts{secret: secretFacts{userProvided: true}}, "none", "Service "},
		"a control plane lends a token": {joins, proxyFacts{controlPlane: noOperator}, "ControlPlaneUnready", "Service " + until},
		"which is needed only the once": {joins, proxyFacts{controlPlane: noOperator, registration: registrationFacts{token: "a"}, secret: secretFacts{token: "a"}}, "none", "Service keep:provider-config keep:registration " + until + "Secret "},
	} {
		t.Run(reason, func(t *testing.T) {
			s := newSpec(input{Composite: table.XR, Spec: table.Parse[v1alpha1.WorkspaceProxySpec](t, tc.spec)}, managed.Link{})
			tc.facts.workload = &workload.Facts{}
			if tc.facts.controlPlane.Name != "" {
				tc.facts.workload.Keys = plan.Keys{managed.KeyConfig, keyRegistration}
			}
			tc.facts.exposure = &exposure.Facts{Workload: tc.facts.workload}
			d, err := decide(s, tc.facts)
			if err != nil {
				t.Fatal(err)
			}
			table.Check(t, reason, []string{tc.cause, tc.built + always}, []string{table.Reason(d.token.Cause), table.Kinds(build(s, d))})
		})
	}
}
