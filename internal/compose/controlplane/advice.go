package controlplane

import (
	"slices"

	"k8s.io/utils/ptr"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/plan"
)

// Features of a Coder licence.
const (
	featureHighAvailability = "high_availability"
	featureRoleManagement   = "user_role_management"
)

// entitled reports whether Coder is known to have a feature, which takes operator access.
func (c *controlPlane) entitled(feature string) bool {
	operator := c.operator()
	return operator != nil && slices.Contains(operator.Status.AtProvider.Features, feature)
}

// advise reports what is allowed, but likely a mistake.
func (c *controlPlane) advise() {
	c.checkLicence()
	b := c.spec.Bootstrap
	if b.On() && len(b.AdminUsers) == 0 && len(b.AdminGroups) == 0 {
		c.Warn("bootstrap names no administrator, so only automation is an owner: add spec.bootstrap.adminUsers.")
	}
	if b.On() && c.Env.IsTrue("CODER_REDIRECT_TO_ACCESS_URL") {
		c.Warn("CODER_REDIRECT_TO_ACCESS_URL turns away the provider, which calls Coder inside the cluster: redirect at the Ingress instead.")
	}
	if c.in.Settings.WarnWithoutBackup && c.db.Composed() && !c.db.BacksUp() {
		c.Warn("The database has no backup: set spec.database.backup.")
	}
	if c.db.Status.Copy && c.db.ClonedFrom() == "" && c.spec.Image == "" {
		c.Warn("A backup doesn't say which Coder wrote it: set spec.image to that version.")
	}
}

func (c *controlPlane) checkLicence() {
	several, groups := ptr.Deref(c.spec.Replicas, 1) > 1, len(c.adminGroups()) > 0
	known := c.status.OperatorTokenSecretRef != nil
	if several && (known && !c.entitled(featureHighAvailability) || !c.spec.Bootstrap.On()) {
		c.Warn("More than one replica needs a licence with high availability: add one, or set spec.replicas to 1.")
	}
	if !known || !several && !groups {
		return
	}

	const t = v1alpha1.TypeLicensed
	switch {
	case groups && !c.entitled(featureRoleManagement):
		c.Report(plan.Unmet(t, v1alpha1.ReasonNotEntitled,
			"spec.bootstrap.adminGroups has no effect without a licence for user role management: set spec.licenseSecretRef, or use adminUsers."))
	case several && !c.entitled(featureHighAvailability):
		c.Report(plan.Unmet(t, v1alpha1.ReasonNotEntitled, "The licence lacks high availability: set spec.licenseSecretRef, or spec.replicas to 1."))
	default:
		c.Report(plan.Met(t))
	}
}
