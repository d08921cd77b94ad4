package idpsync

import (
	"github.com/crossplane/crossplane-runtime/v2/pkg/reconciler/managed"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
)

// The controllers of GroupSync, RoleSync and OrganizationSync.
var (
	GroupKind = kind(groups, func(cr *v1alpha1.GroupSync) (spec, *v1alpha1.SyncObservation) {
		return spec{GroupSyncParameters: cr.Spec.ForProvider}, &cr.Status.AtProvider
	})
	RoleKind = kind(roles, func(cr *v1alpha1.RoleSync) (s spec, _ *v1alpha1.SyncObservation) {
		p := cr.Spec.ForProvider
		s.SyncParameters = p.SyncParameters
		s.Organization, s.OrganizationReferences = p.Organization, p.OrganizationReferences
		return s, &cr.Status.AtProvider
	})
	// The default organization stands for the deployment.
	OrganizationKind = kind(organizations, func(cr *v1alpha1.OrganizationSync) (s spec, _ *v1alpha1.SyncObservation) {
		s.SyncParameters, s.assignDefault = cr.Spec.ForProvider.SyncParameters, cr.Spec.ForProvider.AssignDefault
		return s, &cr.Status.AtProvider
	})
)

func kind[T reconciler.Managed](a api, parts func(T) (spec, *v1alpha1.SyncObservation)) reconciler.Kind {
	connect := func(s *reconciler.Scope, cr T) managed.TypedExternalClient[T] {
		e := &external[T]{Scope: s, api: a}
		e.spec, e.status = parts(cr)
		return e
	}
	return reconciler.Kind{
		Name:      a.kind,
		Connector: reconciler.WithConnector(connect),
		Feature:   "synced " + a.noun,
		Revokes:   true, // A sync that stays on goes on granting.
	}
}
