package template_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/coder/coder/v2/codersdk"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider/coder/codertest"
	ct "github.com/coderplane/coderplane/internal/provider/controllertest"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
)

func TestSettingsFaults(t *testing.T) {
	ct.Matrix(t, newEnv, map[string]ct.Scenario{"Licensed": {
		Arrange: func(e *ct.Env) reconciler.Managed {
			e.Fake.SeedLicense()
			cr := ready(e)
			cr.Spec.ForProvider.TemplateSettings = ct.AllSettings()
			return e.Apply(cr)
		},
		Assert: func(e *ct.Env) {
			got := ct.Get(e.Admin.TemplateByName(e.Context(), org(e), "starter"))(e)
			const hour = 3600_000
			e.Equal("the template", codersdk.Template{
				ID: got.ID, OrganizationID: got.OrganizationID, ActiveVersionID: got.ActiveVersionID, Provisioner: got.Provisioner,
				Name: "starter", ActivityBumpMillis: 2 * hour, CORSBehavior: "passthru", UseClassicParameterFlow: true,
				AllowUserCancelWorkspaceJobs: true, RequireActiveVersion: true, MaxPortShareLevel: "authenticated",
				AutostartRequirement: codersdk.TemplateAutostartRequirement{DaysOfWeek: []string{"monday", "friday"}},
				AutostopRequirement:  codersdk.TemplateAutostopRequirement{DaysOfWeek: []string{"sunday"}, Weeks: 2},
				FailureTTLMillis:     3 * hour, TimeTilDormantMillis: 4 * hour, TimeTilDormantAutoDeleteMillis: 5 * hour,
				Deprecated: true, DeprecationMessage: "Use another.",
			}, got)
		},
	}})
}

func TestSettings(t *testing.T) {
	ct.Run(t, newEnv, map[string]ct.Story{
		"NotEntitled": {Reason: "What Coder would ignore is named and not written, and the rest goes on.", Run: func(e *ct.Env) {
			cr := ready(e)
			cr.Spec.ForProvider.TemplateSettings = ct.AllSettings()
			e.Expect(edit(e, cr, "edited"), v1alpha1.ReasonNotEntitled, "allowUserAutostart, ", "maxPortShareLevel without")
			e.Expect(cr, v1alpha1.ReasonNotEntitled)
			e.Equal("writes", 1, e.Count(http.MethodPatch, cr.Status.AtProvider.ID))
			e.Equal("a free setting", codersdk.CORSBehaviorPassthru, templates(e)[0].CORSBehavior)
			versions(2, 2)(e)
			e.Fake.SeedLicense()
			e.ExpectRest(cr)
		}},
		"ReadBack": {Reason: "What Coder ignores in spite of its entitlements is reported too.", Run: func(e *ct.Env) {
			e.Fake.SeedLicense()
			cr := ready(e)
			e.Fake.Configure(func(s *codertest.Settings) { s.ReplicaLags = true })
			cr.Spec.ForProvider.FailureTTL = "1h"
			ct.Get(e.Reconcile(e.Apply(cr)))(e)
			e.Reload(cr)
			got := cr.GetCondition(xpv2.TypeReady)
			e.Equal("the reason", v1alpha1.ReasonNotEntitled, string(got.Reason))
			e.Equal("the message names the field", true, strings.Contains(got.Message, "failureTTL"))
			e.Fake.Configure(func(s *codertest.Settings) { s.ReplicaLags = false })
			e.ExpectRest(cr)
		}},
		"Absent": {Reason: "A setting that leaves the spec stays in Coder, and an empty message is a value.", Run: func(e *ct.Env) {
			e.Fake.SeedLicense()
			cr := ct.Template("starter")
			cr.Spec.ForProvider.TemplateSettings = ct.AllSettings()
			e.Ready(cr)
			want := ct.Get(e.Admin.TemplateByName(e.Context(), org(e), "starter"))(e)
			cr.Spec.ForProvider.TemplateSettings = v1alpha1.TemplateSettings{DeprecationMessage: new("")}
			e.ExpectRest(e.Apply(cr))
			want.Deprecated, want.DeprecationMessage = false, ""
			e.Equal("the template", want, templates(e)[0])
		}},
		"Durations": {Reason: "One that can't work is refused before any call.", Run: func(e *ct.Env) {
			cr := withTest()
			cr.Spec.ForProvider.Test.Timeout = "0s"
			e.Expect(e.Apply(cr), v1alpha1.ReasonInvalid, `test.timeout "0s" is too short`)
			cr.Spec.ForProvider.FailureTTL = "30s"
			e.Expect(e.Apply(cr), v1alpha1.ReasonInvalid, `failureTTL "30s" is too short`)
			cr.Spec.ForProvider.FailureTTL = "99999999999h"
			e.Expect(e.Apply(cr), v1alpha1.ReasonInvalid, "failureTTL", "not a duration")
			e.Equal("calls", 0, len(e.Calls))
		}},
	})
}
