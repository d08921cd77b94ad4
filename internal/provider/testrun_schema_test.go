package provider_test

import (
	"strings"

	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	ct "github.com/coderplane/coderplane/internal/provider/controllertest"
)

// testRunSchema checks that the API server refuses a bad run with these phrases, and takes the largest archive.
func testRunSchema(c *cluster) {
	type spec = *v1alpha1.TemplateTestRunSpec
	create := func(change func(spec)) error {
		run := &v1alpha1.TemplateTestRun{ObjectMeta: ct.Meta("run")}
		run.Spec.ForProvider.Archive = make([]byte, v1alpha1.MaxTestRunArchive)
		change(&run.Spec)
		return c.Create(c.Context(), run, client.DryRunAll)
	}
	for phrase, change := range map[string]func(spec){
		"forProvider.archive":          func(s spec) { s.ForProvider.Archive = append(s.ForProvider.Archive, 0) },
		"forProvider.templateID":       func(s spec) { s.ForProvider.TemplateID = "pod" },
		"leave managementPolicies out": func(s spec) { s.ManagedResourceSpec = ct.Spec(xpv2.ManagementActionObserve) },
		"only one of organization": func(s spec) {
			s.ForProvider.Organization, s.ForProvider.OrganizationRef = "a", &v1alpha1.Reference{Name: "a"}
		},
	} {
		if err := create(change); err == nil || !strings.Contains(err.Error(), phrase) {
			c.Errorf("got %.300v, want a refusal with %q", err, phrase)
		}
	}
	c.must(create(func(spec) {}))
}
