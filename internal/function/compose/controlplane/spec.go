package controlplane

import (
	"cmp"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	provider "github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/function/part/database"
	"github.com/coderplane/coderplane/internal/function/part/exposure"
	"github.com/coderplane/coderplane/internal/function/part/rbac"
	"github.com/coderplane/coderplane/internal/function/part/successor"
	"github.com/coderplane/coderplane/internal/function/part/workload"
	"github.com/coderplane/coderplane/internal/function/plan"
	"github.com/coderplane/coderplane/internal/names"
)

// An initializer is a managed resource that sets something up inside Coder. These are their keys, or the start of them.
const (
	keyInitializer = plan.KeyPrefix + "init-"
	keyOperator    = keyInitializer + "operator-access"
	keyFirstUser   = keyInitializer + "first-user"
	keyLicense     = keyInitializer + "license"
	keyAdmin       = keyInitializer + "admin-"
	keyTemplate    = keyInitializer + "template-"
)

// A Spec is what the user wrote, with the Composition's defaults, and what each part gets of it.
type Spec struct {
	*v1alpha1.CoderControlPlaneSpec

	in       request
	workload workload.Spec
	database database.Spec
}

func newSpec(in request) Spec {
	server := workload.Server.Spec(in.Composite, &in.Spec.Workload)
	rollout := ptr.Deref(in.Spec.Rollout, v1alpha1.Rollout{})
	return Spec{
		CoderControlPlaneSpec: &in.Spec,
		in:                    in,
		workload:              server,
		database: database.Spec{
			Database:          ptr.Deref(in.Spec.Database, v1alpha1.Database{}),
			Workload:          server,
			Suspended:         ptr.Deref(in.Spec.Suspended, false),
			Isolated:          in.Spec.NetworkPolicy != nil && ptr.Deref(in.Spec.NetworkPolicy.Enabled, false),
			FleetConfirmation: in.Settings.ConfirmUpgrade,
			ManualApproval:    rollout.Approval == v1alpha1.ApprovalManual,
			Rehearsals:        successor.Spec{Rollout: rollout, Workload: server}.Rehearsals(),
			UserSet:           in.UserSet,
		},
	}
}

// writtenExposure returns the way in that the user asks for.
func (s Spec) writtenExposure() exposure.Spec {
	return exposure.Spec{
		Address:        s.Address,
		Workload:       s.workload,
		ClusterDomain:  s.in.Settings.ClusterDomain,
		NeedsPublicURL: !ptr.Deref(s.EnvUseClusterAccessURL, true),
		MayClose:       !ptr.Deref(s.PublishWithoutOwner, false),
	}
}

// exposure returns the way in that the server gets. A copy, which is a server on a restore or a clone of another's
// database, gets none from outside, since the public names are its original's.
func (s Spec) exposure(isCopy bool) exposure.Spec {
	if !isCopy {
		return s.writtenExposure()
	}
	private := exposure.Spec{Address: s.Address, Workload: s.workload, ClusterDomain: s.in.Settings.ClusterDomain}
	private.Expose = nil
	// The annotations go too, since they may claim the original's DNS name.
	if written := s.Service; written != nil {
		private.Service = &v1alpha1.Service{Type: corev1.ServiceTypeClusterIP, Port: written.Port, Labels: written.Labels}
	}
	return private
}

// rbac returns the rights that the server gets. A copy gets none, since the workspaces are its original's.
func (s Spec) rbac(isCopy bool) *rbac.Spec {
	if isCopy {
		return nil
	}
	return rbac.For(s.workload, s.RBAC)
}

func (s Spec) successor() successor.Spec {
	return successor.Spec{Rollout: ptr.Deref(s.Rollout, v1alpha1.Rollout{}), Workload: s.workload}
}

func (s Spec) suspended() bool      { return s.database.Suspended }
func (s Spec) replicated() bool     { return ptr.Deref(s.Replicas, 1) > 1 }
func (s Spec) hasAdminGroups() bool { return s.Bootstrap.On() && len(s.Bootstrap.AdminGroups) > 0 }

// operatorToken returns where the provider stores the token with which it manages Coder.
func (s Spec) operatorToken() v1alpha1.SecretKeyRef {
	name := names.OperatorSecret(s.in.Composite.Name)
	return v1alpha1.SecretKeyRef{Name: v1alpha1.ObjectName(name), Key: provider.KeyToken}
}

// adminKey has the username rather than the place in the list, so that editing the list disturbs nobody else.
func adminKey(admin v1alpha1.AdminUser) string { return keyAdmin + strings.ToLower(admin.Username) }

func loginType(admin v1alpha1.AdminUser) string {
	return cmp.Or(admin.LoginType, v1alpha1.LoginPassword)
}
