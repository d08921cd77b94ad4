package status

import (
	"context"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	platform "github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/providerkind"
)

// tree returns the report on a composite, with its parts.
func (r *reader) tree(ctx context.Context, xr *composite) Report {
	r.bind(ctx, xr)
	report := judge(xr)
	if report.Reason == string(platform.ReasonApplying) {
		report.LastEvent = line(r.lastEvent(ctx, xr, nil))
	}
	add := func(name string, parts []Part, types ...platform.ConditionType) {
		if g, ok := group(name, parts, xr.Status.Conditions, types); ok {
			report.Parts = append(report.Parts, g)
		}
	}

	isControlPlane := xr.is(platform.KindControlPlane)
	switch {
	case isControlPlane:
		database, backups := r.database(ctx, xr)
		add("Database", database, platform.TypeDatabaseReady)
		add("Backups", backups, platform.TypeBackupReady)
		if g, ok := r.verification(ctx, xr); ok {
			report.Parts = append(report.Parts, g)
		}
	case xr.is(platform.KindWorkspaceProxy):
		add("Registration", resources(ctx, r, xr, providerkind.ProxyRegistrations, nil),
			platform.TypeTokenReady, platform.TypeConnected)
	default:
		add("Key", resources(ctx, r, xr, providerkind.ProvisionerKeys, nil), platform.TypeKeyReady, platform.TypeConnected)
	}
	add("Pods", r.deployments(ctx, xr), platform.TypeWorkloadReady)
	add("Routes", r.routes(ctx, xr), platform.TypeExposed)
	add("Certificates", r.certificates(ctx, xr), platform.TypeCertificateReady)
	if isControlPlane && xr.Status.Conditions.get(platform.TypeInitialized).Type != "" {
		add("Bootstrap", resources(ctx, r, xr, providerkind.OperatorAccesses, describeAccess),
			platform.TypeInitialized, platform.TypeCoderSynced)
		add("Administrators", resources(ctx, r, xr, providerkind.Users, describeUser))
		add("Licence", resources(ctx, r, xr, providerkind.Licenses, describeLicense), platform.TypeLicensed)
		add("Templates", r.templates(ctx, xr))
		add("Other resources", r.others(ctx, xr))
	}
	safe(report.Parts)
	return report
}

// group returns some parts under one name, and whether there is anything to show. Its conditions say how it is doing.
// Its parts do where there are none, or while a refused spec leaves them Unknown.
func group(name string, parts []Part, all conditions, types []platform.ConditionType) (Part, bool) {
	g, met := Part{Name: name, Parts: parts}.ready(), false
	for _, t := range types {
		switch c := all.get(t); {
		case c.Status == metav1.ConditionFalse:
			return g.unwell(c.Reason, c.Message), true
		case c.Status == metav1.ConditionTrue && c.Reason == string(platform.ReasonExternal):
			g.State, g.Summary, met = c.Reason, c.Message, true
		case c.Status == metav1.ConditionTrue && c.Reason != string(platform.ReasonNotApplicable):
			g.Message, met = c.Message, true
		}
	}
	if i := slices.IndexFunc(parts, func(p Part) bool { return !p.Well }); i >= 0 && !met {
		g = g.unwell(parts[i].State, "")
	}
	return g, met || len(parts) > 0
}
