package user

import (
	"cmp"
	"context"

	"github.com/coder/coder/v2/codersdk"
	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	"github.com/crossplane/crossplane-runtime/v2/pkg/reconciler/managed"
	"github.com/google/uuid"
	"k8s.io/utils/ptr"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider/coder"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
)

func (e *external) Create(ctx context.Context, cr *v1alpha1.User) (managed.ExternalCreation, error) {
	if err := e.checkBeforeRetry(ctx); err != nil {
		return managed.ExternalCreation{}, err
	}
	req := codersdk.CreateUserRequestWithOrgs{
		Username:        e.spec.Username,
		Email:           e.spec.Email,
		Name:            e.name(),
		UserLoginType:   codersdk.LoginType(cmp.Or(e.spec.LoginType, v1alpha1.LoginPassword)),
		OrganizationIDs: []uuid.UUID{uuid.Nil}, // The default organization.
	}
	if ptr.Deref(e.spec.Suspended, false) {
		req.UserStatus = new(codersdk.UserStatusSuspended)
	}
	var newSecret *reconciler.Secret
	if req.UserLoginType == codersdk.LoginTypePassword {
		var err error
		req.Password, newSecret, err = e.firstPassword(ctx)
		if err != nil {
			return managed.ExternalCreation{}, err
		}
	}

	err := e.CreateNamed(ctx, e.spec.Username, func() error {
		created, err := e.Coder.CreateUserWithOrgs(ctx, req)
		e.user = &created
		return err
	})
	if coder.Is(err, coder.Conflict) {
		return managed.ExternalCreation{}, e.handleConflict(ctx, newSecret)
	}
	if err != nil {
		return managed.ExternalCreation{}, reconciler.Wrap(err, "create the user")
	}
	// The account has no roles yet.
	_, err = e.Update(ctx, cr)
	return managed.ExternalCreation{}, err
}

// checkBeforeRetry fails if an earlier Create failed, and another account has the address. Trying again would write
// the generated Secret and delete it again, and so trigger reconciles without end.
func (e *external) checkBeforeRetry(ctx context.Context) error {
	if meta.GetExternalCreateFailed(e.Resource).IsZero() {
		return nil
	}
	other, err := e.findByEmail(ctx)
	if other != nil {
		return e.conflict()
	}
	return err
}

// handleConflict deletes the Secret that this reconcile has generated, if any. The account is someone else's work, so
// no Secret may claim to hold its password.
func (e *external) handleConflict(ctx context.Context, newSecret *reconciler.Secret) error {
	if newSecret != nil {
		if err := e.Kube.Delete(ctx, &newSecret.Secret); err != nil {
			return reconciler.Wrap(err, "delete the unused password")
		}
	}
	return e.conflict()
}

func (e *external) conflict() error {
	return reconciler.Problemf(v1alpha1.ReasonNameTaken, msgConflict, e.spec.Email, e.spec.Username)
}
