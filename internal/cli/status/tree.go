package status

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	platform "github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/providerkind"
)

// A section is one of the groups at the top of a tree, before its state is known.
type section struct {
	name    string
	summary string
	parts   []Part
	// conditions are those of the composite that say how the section is doing.
	conditions []platform.ConditionType
}

func newSection(name string, parts []Part, conditions ...platform.ConditionType) section {
	return section{name: name, parts: parts, conditions: conditions}
}

// tree returns the report on a composite, with its parts.
func (r *reader) tree(ctx context.Context, xr *composite) Report {
	r.readBoundConditions(ctx, xr)
	report := newReport(xr)
	// If the API server refuses an object as invalid, only an event on the composite says why.
	if report.Reason == string(platform.ReasonApplying) {
		report.LastEvent = safeLine(r.lastEvent(ctx, xr, nil))
	}

	for _, section := range r.sections(ctx, xr) {
		if group, shown := section.group(xr.Status.Conditions); shown {
			report.Parts = append(report.Parts, group)
		}
	}
	sanitize(report.Parts)
	return report
}

// sections returns all that a composite may have, in the order in which they are shown.
func (r *reader) sections(ctx context.Context, xr *composite) []section {
	sections := r.prerequisiteSections(ctx, xr)
	sections = append(sections,
		newSection("Pods", r.deployments(ctx, xr), platform.TypeWorkloadReady),
		newSection("Routes", r.routes(ctx, xr), platform.TypeExposed),
		newSection("Certificates", r.certificates(ctx, xr), platform.TypeCertificateReady),
	)
	if xr.is(platform.KindControlPlane) && xr.hasBootstrap() {
		sections = append(sections, r.bootstrapSections(ctx, xr)...)
	}
	return sections
}

// prerequisiteSections returns what the pods of each kind need before they can start.
func (r *reader) prerequisiteSections(ctx context.Context, xr *composite) []section {
	switch {
	case xr.is(platform.KindControlPlane):
		database, backups := r.database(ctx, xr)
		return []section{
			newSection("Database", database, platform.TypeDatabaseReady),
			newSection("Backups", backups, platform.TypeBackupReady),
			r.verification(ctx, xr),
		}
	case xr.is(platform.KindWorkspaceProxy):
		registrations := managedResources(ctx, r, xr, providerkind.ProxyRegistrations, nil)
		return []section{newSection("Registration", registrations, platform.TypeTokenReady, platform.TypeConnected)}
	}
	keys := managedResources(ctx, r, xr, providerkind.ProvisionerKeys, nil)
	return []section{newSection("Key", keys, platform.TypeKeyReady, platform.TypeConnected)}
}

// bootstrapSections returns what the provider keeps in a control plane's Coder.
func (r *reader) bootstrapSections(ctx context.Context, xr *composite) []section {
	access := managedResources(ctx, r, xr, providerkind.OperatorAccesses, describeAccess)
	administrators := managedResources(ctx, r, xr, providerkind.Users, describeUser)
	licenses := managedResources(ctx, r, xr, providerkind.Licenses, describeLicense)
	return []section{
		newSection("Bootstrap", access, platform.TypeInitialized, platform.TypeCoderSynced),
		newSection("Administrators", administrators),
		newSection("Licence", licenses, platform.TypeLicensed),
		newSection("Templates", r.templates(ctx, xr)),
		newSection("Workspaces", nil, platform.TypeWorkspacesMatch),
		newSection("Other resources", r.otherResources(ctx, xr)),
	}
}

// group returns the section as a part, and whether there is anything to show. Its conditions give its state. Its parts
// do so only where there are none, or while a refused spec leaves them Unknown.
func (s section) group(all conditions) (Part, bool) {
	group := Part{Name: s.name, Summary: s.summary, Parts: s.parts}.ready()
	anyMet := false
	for _, conditionType := range s.conditions {
		condition := all.get(conditionType)
		if condition.Status == metav1.ConditionFalse {
			return group.unwell(condition.Reason, condition.Message), true
		}
		if condition.Status != metav1.ConditionTrue || condition.Reason == string(platform.ReasonNotApplicable) {
			continue
		}

		anyMet = true
		if condition.Reason == string(platform.ReasonExternal) {
			// An external database has no parts, so its row says what is known of it.
			group.State = condition.Reason
			group.Summary = condition.Message
		} else {
			group.Message = condition.Message
		}
	}
	if anyMet {
		return group, true
	}

	group = newGroup(s.name, s.parts)
	group.Summary = s.summary
	return group, len(s.parts) > 0
}
