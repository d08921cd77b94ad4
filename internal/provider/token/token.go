// Package token keeps a user's API token in a Secret, and replaces it without a gap.
package token

import (
	"context"
	"crypto/rand"
	"errors"
	"maps"
	"strings"
	"time"

	"github.com/coder/coder/v2/codersdk"
	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	"github.com/crossplane/crossplane-runtime/v2/pkg/reconciler/managed"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider/coder"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
)

// Kind is the controller of Token.
var Kind = reconciler.Kind{Name: v1alpha1.KindToken, Connector: reconciler.WithConnector(connect), Revokes: true}

func connect(s *reconciler.Scope, cr *v1alpha1.Token) managed.TypedExternalClient[*v1alpha1.Token] {
	e := &external{Scope: s, spec: cr.Spec.ForProvider, status: &cr.Status.AtProvider, ledger: readLedger(cr)}
	e.observes = !s.Deleting() &&
		!reconciler.Allows(cr, xpv2.ManagementActionCreate) && !reconciler.Allows(cr, xpv2.ManagementActionUpdate)
	// An imported token is revoked in the end, which for the provider's own would lock it out.
	if id := meta.GetExternalName(cr); e.observes || id != idOf(s.Coder.SessionToken()) {
		e.imported = id
	}
	return e
}

type external struct {
	*reconciler.Scope
	spec     v1alpha1.TokenParameters
	status   *v1alpha1.TokenObservation
	ledger   ledger
	imported string // The ID in the external name.
	observes bool   // The management policies allow no new token.

	user     codersdk.User // Zero unless the spec names one that exists.
	lifetime time.Duration
	stored   string  // The value in the Secret.
	tokens   []token // All of ours.
	held     *token  // See inSecret.

	revocable []token // See sortOut.
	replace   bool    // A new token is due.
}

func (e *external) Observe(ctx context.Context, _ *v1alpha1.Token) (o managed.ExternalObservation, err error) {
	if o.ConnectionDetails, err = e.readSecret(ctx); err != nil {
		return o, err
	}
	err = e.readTerms(ctx)
	blocked, _ := errors.AsType[*reconciler.Problem](err)
	if err != nil && blocked == nil {
		return o, err
	}
	if e.tokens, err = e.list(ctx); err != nil {
		return o, err
	}
	if e.Deleting() {
		o.ResourceExists = len(e.tokens) > 0
		return o, nil
	}
	if e.held = e.inSecret(); !e.observes {
		if err := e.record(ctx); err != nil {
			return o, err
		}
	}
	t := e.current()
	e.show(t)
	e.sortOut()

	if blocked != nil {
		if len(e.revocable) == 0 || e.observes {
			return o, blocked
		}
		// An overlap ends on time even while the spec allows no new token.
		e.Waiting, e.MaintenanceDue, o.ResourceExists, o.ResourceUpToDate = blocked, true, true, true
		return o, nil
	}
	o.ResourceExists = t != nil
	o.ResourceUpToDate = t != nil && (t == e.held || e.observes) && e.meetsTerms(t)
	e.replace = !o.ResourceUpToDate || e.reached(renewAt(t))
	e.MaintenanceDue = e.replace || len(e.revocable) > 0
	return o, nil
}

// readSecret returns the connection details as they are, with the URL brought up to date.
func (e *external) readSecret(ctx context.Context) (managed.ConnectionDetails, error) {
	if e.observes && e.Resource.GetWriteConnectionSecretToReference() == nil {
		return nil, nil
	}
	secret, err := e.ConnectionSecret(ctx)
	if err != nil {
		return nil, err
	}
	details := maps.Clone(secret.Data)
	if e.stored = e.Hide(secret.Value(v1alpha1.KeyCoderSessionToken)); e.stored != "" {
		maps.Copy(details, e.details(e.stored))
	}
	return details, nil
}

func (e *external) details(value string) managed.ConnectionDetails {
	return managed.ConnectionDetails{
		v1alpha1.KeyCoderURL: []byte(e.Coder.URL.String()), v1alpha1.KeyCoderSessionToken: []byte(value),
	}
}

func (e *external) show(t *token) {
	*e.status = v1alpha1.TokenObservation{}
	if t == nil {
		return
	}
	*e.status = v1alpha1.TokenObservation{
		ID: t.ID, Name: t.TokenName, Username: t.Username, Scopes: scopesOf(t),
		ExpiresAt: new(stamp(t.CreatedAt.Add(lifetimeOf(t)))),
	}
	if !e.observes {
		e.status.RenewAt = new(stamp(renewAt(t)))
	}
}

// stamp drops what the API server would, or the status would differ at each poll.
func stamp(t time.Time) metav1.Time { return metav1.NewTime(t.Truncate(time.Second)) }

// sortOut finds the tokens to revoke: those whose overlap has ended, and those that never reached the Secret.
func (e *external) sortOut() {
	for _, r := range e.ledger.Replaced {
		t := e.token(r.ID)
		if t == nil {
			continue
		}
		if end := r.At.Add(e.overlap(t)); e.reached(end) {
			e.revocable = append(e.revocable, *t)
		} else {
			e.status.Replaced = append(e.status.Replaced, v1alpha1.ReplacedToken{ID: t.ID, RevokeAt: stamp(end)})
		}
	}
	for _, t := range e.tokens {
		if _, replaced := e.ledger.replacedAt(t.ID); !replaced && t.ID != e.ledger.Current && t.ID != e.imported {
			e.revocable = append(e.revocable, t)
		}
	}
}

// reached reports whether a time has come, and otherwise asks for a reconcile then.
func (e *external) reached(t time.Time) bool {
	if e.Now.Before(t) && (e.RequeueAt.IsZero() || t.Before(e.RequeueAt)) {
		e.RequeueAt = t
	}
	return !e.Now.Before(t)
}

// Create revokes first, so that tokens don't pile up while the Secret can't be written.
func (e *external) Create(ctx context.Context, _ *v1alpha1.Token) (c managed.ExternalCreation, err error) {
	if err := e.revoke(ctx, e.revocable); err != nil || !e.replace {
		return c, err
	}
	res, err := e.Coder.CreateToken(ctx, e.user.ID.String(), codersdk.CreateTokenRequest{
		TokenName: e.prefix() + strings.ToLower(rand.Text()[:8]),
		Lifetime:  e.lifetime,
		Scopes:    convert[codersdk.APIKeyScope](e.scopes()),
	})
	if coder.Is(err, coder.Invalid) && strings.Contains(coder.ErrorMessage(err), "scope") {
		return c, reconciler.Problemf(v1alpha1.ReasonInvalid, msgScopes, coder.ErrorMessage(err))
	}
	if err != nil {
		return c, reconciler.Wrap(err, "create a token")
	}
	return managed.ExternalCreation{ConnectionDetails: e.details(e.Hide(res.Key))}, nil
}

// Update is Create, since Coder can neither edit a token nor show it again.
func (e *external) Update(ctx context.Context, cr *v1alpha1.Token) (managed.ExternalUpdate, error) {
	c, err := e.Create(ctx, cr)
	return managed.ExternalUpdate(c), err
}

func (e *external) Delete(ctx context.Context, _ *v1alpha1.Token) (managed.ExternalDelete, error) {
	return managed.ExternalDelete{}, e.revoke(ctx, e.tokens)
}

func (e *external) revoke(ctx context.Context, tokens []token) error {
	for _, t := range tokens {
		if err := coder.IgnoreNotFound(e.Coder.DeleteAPIKey(ctx, t.UserID.String(), t.ID)); err != nil {
			return reconciler.Wrap(err, "revoke a token")
		}
	}
	return nil
}
