// Package operatoraccess sets a fresh Coder up, and keeps an owner's token in a Secret.
package operatoraccess

import (
	"cmp"
	"context"
	"errors"

	"github.com/coder/coder/v2/codersdk"
	"github.com/crossplane/crossplane-runtime/v2/pkg/reconciler/managed"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/coder"
	"github.com/coderplane/coderplane/internal/controller/reconciler"
)

// The first user. No mail reaches the address, so nobody can reset its password.
const (
	Username = "coderplane-operator"
	Email    = Username + "@coderplane.invalid"
)

// Kind is the behaviour of OperatorAccess.
var Kind = reconciler.Kind{
	Name:       v1alpha1.KindOperatorAccess,
	Bootstraps: true,
	External: func(p *reconciler.Pass) reconciler.External {
		cr := p.Resource.(*v1alpha1.OperatorAccess)
		return &external{Pass: p, spec: cr.Spec.ForProvider, status: &cr.Status.AtProvider}
	},
	Inputs: func(mg reconciler.Managed) reconciler.Inputs {
		spec := mg.(*v1alpha1.OperatorAccess).Spec.ForProvider
		in := reconciler.Inputs{Secrets: []string{spec.SecretName}}
		if ref := spec.CredentialsSecretRef; ref != nil {
			in.Secrets = append(in.Secrets, ref.Name)
		}
		return in
	},
}

type external struct {
	*reconciler.Pass
	spec   v1alpha1.OperatorAccessParameters
	status *v1alpha1.OperatorAccessObservation

	secret  *reconciler.Secret
	session *session // nil unless the stored token works
	tokens  tokens
}

func (e *external) Observe(ctx context.Context) (reconciler.Observation, error) {
	var err error
	if e.secret, err = e.KeptSecret(ctx, e.spec.SecretName); err != nil {
		return reconciler.Observation{}, err
	}
	// The Secret's lifetime must follow the spec even while Coder is down.
	if e.secret.Exists() && e.May(xpv2.ManagementActionUpdate) {
		if err := e.store(ctx, nil); err != nil {
			return reconciler.Observation{}, err
		}
	}

	if e.session, err = e.withToken(ctx, e.secret); err != nil {
		return reconciler.Observation{}, err
	}
	if e.session == nil {
		e.status.TokenExpiresAt = nil
		setUp, err := e.Coder.HasFirstUser(ctx)
		return reconciler.Observation{Exists: setUp, Drifted: true}, reconciler.Wrap(err, "ask whether Coder is set up")
	}

	if e.tokens, err = e.listTokens(ctx); err != nil {
		return reconciler.Observation{}, err
	}
	build, err := e.session.BuildInfo(ctx)
	if err != nil {
		return reconciler.Observation{}, reconciler.Wrap(err, "read Coder's version")
	}
	features, err := e.session.Features(ctx)
	if err != nil {
		return reconciler.Observation{}, err
	}
	*e.status = v1alpha1.OperatorAccessObservation{Username: e.session.user.Username, TokenExpiresAt: e.tokens.expiresAt, Version: build.Version, Features: features}
	return reconciler.Observation{Exists: true, Upkeep: e.renewalDue() || len(e.tokens.stale) > 0, Due: e.tokens.renewAt}, nil
}

// Create makes the first user, with the stored password if there is one.
func (e *external) Create(ctx context.Context) (managed.ConnectionDetails, error) {
	first := codersdk.CreateFirstUserRequest{Username: Username, Email: Email, Name: "coderplane operator", Password: e.Hide(e.secret.Value(v1alpha1.KeyPassword))}
	if first.Password == "" {
		first.Password = e.NewPassword()
	} else {
		first.Username = cmp.Or(e.secret.Value(v1alpha1.KeyUsername), Username)
		first.Email = cmp.Or(e.secret.Value(v1alpha1.KeyEmail), Email)
	}
	if err := e.store(ctx, identity(first.Username, first.Email, first.Password)); err != nil {
		return nil, err
	}
	// After a conflict someone else was first, and Update finds out whether we may sign in.
	if _, err := e.Coder.CreateFirstUser(ctx, first); err != nil && !coder.Is(err, coder.Conflict) {
		return nil, reconciler.Wrap(err, "create the first user")
	}
	return e.Update(ctx)
}

// Update stores a new token or revokes old ones, never both: a token goes only after a later pass
// has read its successor back and seen it work.
func (e *external) Update(ctx context.Context) (managed.ConnectionDetails, error) {
	if e.session != nil && !e.renewalDue() {
		return nil, e.revoke(ctx)
	}
	if e.session != nil {
		return nil, e.mint(ctx, e.session)
	}
	s, err := e.signIn(ctx)
	if err != nil {
		return nil, err
	}
	defer s.close(ctx)
	return nil, e.mint(ctx, s)
}

func (e *external) Delete(context.Context) error {
	return errors.New("cannot delete the operator: its user and Secret belong to the data")
}

func (e *external) store(ctx context.Context, values map[string]string) error {
	return e.Keep(ctx, e.secret, e.spec.SecretOwner, values)
}

func identity(username, email, password string) map[string]string {
	return map[string]string{v1alpha1.KeyUsername: username, v1alpha1.KeyEmail: email, v1alpha1.KeyPassword: password}
}
