package idpsync

import (
	"github.com/crossplane/crossplane-runtime/v2/pkg/reconciler/managed"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
)

// The controllers of GroupSync, RoleSync and OrganizationSync.
var (
	GroupKind        = kind(groups, splitGroupSync)
	RoleKind         = kind(roles, splitRoleSync)
	OrganizationKind = kind(organizations, splitOrganizationSync)
)

// kind returns one of the three controllers. The function split takes a resource apart into what they all share.
func kind[T reconciler.Managed](calls api, split func(T) (spec, *v1alpha1.SyncObservation)) reconciler.Kind {
	connect := func(s *reconciler.Scope, cr T) managed.TypedExternalClient[T] {
		spec, status := split(cr)
		return &external[T]{Scope: s, api: calls, spec: spec, status: status}
	}
	return reconciler.Kind{
		Name:      calls.kind,
		Connector: reconciler.WithConnector(connect),
		Feature:   "synced " + calls.noun,
		Revokes:   true, // A sync that stays on goes on granting.

		ManagesSettings: true,
	}
}

func splitGroupSync(cr *v1alpha1.GroupSync) (spec, *v1alpha1.SyncObservation) {
	return spec{GroupSyncParameters: cr.Spec.ForProvider}, &cr.Status.AtProvider
}

func splitRoleSync(cr *v1alpha1.RoleSync) (spec, *v1alpha1.SyncObservation) {
	var shared spec
	shared.SyncParameters = cr.Spec.ForProvider.SyncParameters
	shared.Organization = cr.Spec.ForProvider.Organization
	shared.OrganizationReferences = cr.Spec.ForProvider.OrganizationReferences
	return shared, &cr.Status.AtProvider
}

// splitOrganizationSync names no organization. These settings are the whole deployment's, and the default organization
// stands for that.
func splitOrganizationSync(cr *v1alpha1.OrganizationSync) (spec, *v1alpha1.SyncObservation) {
	var shared spec
	shared.SyncParameters = cr.Spec.ForProvider.SyncParameters
	shared.assignDefault = cr.Spec.ForProvider.AssignDefault
	return shared, &cr.Status.AtProvider
}
