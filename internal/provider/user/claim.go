package user

import (
	"context"

	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
)

// claim decides what the resource may do with the account that was found. It records one that is ours or may be
// adopted. For anyone else's it empties the status and returns a Problem, unless the resource can't change it anyway.
func (e *external) claim(ctx context.Context, generated *reconciler.Secret) error {
	id := e.user.ID.String()
	ours := e.Owns(reconciler.Identity{
		ID:        id,
		Name:      e.user.Username,
		Proven:    e.ExternalName() == "" && e.madeAccount(id, generated),
		Wanted:    e.hasEmail(*e.user),
		CreatedAt: e.user.CreatedAt,
	})

	switch {
	case e.Deleting():
		if ours {
			return nil
		}
	case !reconciler.Allows(e.Resource, xpv2.ManagementActionUpdate):
		if ours || e.managedID() == id {
			return nil
		}
		// The status is about to show this ID, which must not pass for a sign of ownership if the policies change.
		return e.Annotate(ctx, map[string]string{v1alpha1.AnnotationObserved: id})
	case ours, e.spec.AdoptExisting:
		return e.record(ctx, id, generated)
	case e.takenOverByFirstRelease(id):
		return nil
	}
	*e.status = v1alpha1.UserObservation{}
	return reconciler.Problemf(v1alpha1.ReasonNameTaken, msgNotOurs, e.user.Username)
}

// madeAccount reports whether this resource, or an earlier one of its name, made an account whose ID isn't recorded.
func (e *external) madeAccount(id string, generated *reconciler.Secret) bool {
	return generated.Annotations[v1alpha1.AnnotationUserID] == id || e.madeByFirstRelease(id)
}

// managedID returns the ID in the status, unless the resource has only observed that account.
func (e *external) managedID() string {
	if e.status.ID == e.Resource.GetAnnotations()[v1alpha1.AnnotationObserved] {
		return ""
	}
	return e.status.ID
}

// record stores the account's ID on the resource. It also stores it on the generated Secret, which outlives the
// resource and so tells the next one of this name that the account is its own.
func (e *external) record(ctx context.Context, id string, generated *reconciler.Secret) error {
	if err := e.Record(ctx, id, true); err != nil {
		return err
	}
	// An account that may have been adopted must be adopted again.
	if !generated.Exists() || e.spec.AdoptExisting {
		return nil
	}
	return e.AnnotateSecret(ctx, generated, v1alpha1.AnnotationUserID, id)
}
