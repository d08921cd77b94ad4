package provider_test

import (
	"strings"

	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	ct "github.com/coderplane/coderplane/internal/provider/controllertest"
)

// tokenSchema checks that the API server refuses a bad Token with these phrases, and takes one that only observes.
func tokenSchema(c *cluster) {
	type spec = *v1alpha1.TokenSpec
	create := func(change func(spec)) error {
		cr := ct.Token("ci")
		change(&cr.Spec)
		return c.Create(c.Context(), cr, client.DryRunAll)
	}
	for phrase, change := range map[string]func(spec){
		"exactly one of user":      func(s spec) { s.ForProvider.User = "" },
		"userRef and userSelector": func(s spec) { s.ForProvider.UserRef = &v1alpha1.Reference{Name: "ci"} },
		"at least 10m":             func(s spec) { s.ForProvider.Lifetime = "9m" },
		"overlap must be":          func(s spec) { s.ForProvider.Overlap = "85h" },
		"half of lifetime":         func(s spec) { s.ForProvider.Lifetime, s.ForProvider.Overlap = "1h", "31m" },
		"forProvider.scopes":       func(s spec) { s.ForProvider.Scopes = []string{"all"} },
		"only once":                func(s spec) { s.WriteConnectionSecretToReference = nil },
	} {
		if err := create(change); err == nil || !strings.Contains(err.Error(), phrase) {
			c.Errorf("got %v, want a refusal with %q", err, phrase)
		}
	}
	c.must(create(func(s spec) { s.ManagedResourceSpec = ct.Spec(xpv2.ManagementActionObserve) }))
}
