// Package token keeps a user's API token in a Secret, and replaces it without a gap.
//
// A token is replaced in three reconciles, so that a crash at any point loses no access:
//
//  1. Update makes a new token, which Crossplane writes to the Secret.
//  2. Observe reads the new token back from the Secret. Only then does it note the old one as replaced, which starts
//     the overlap in which both work.
//  3. Once the overlap has ended, Update revokes the old token.
//
// token.go is the external client. terms.go works out what token the spec asks for, and facts.go what tokens the
// resource has. history.go is the annotation that remembers which token is current, and which were replaced.
package token

import (
	"context"
	"crypto/rand"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/coder/coder/v2/codersdk"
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
	mayIssue := reconciler.Allows(cr, xpv2.ManagementActionCreate) || reconciler.Allows(cr, xpv2.ManagementActionUpdate)
	return &external{
		Scope:    s,
		spec:     cr.Spec.ForProvider,
		status:   &cr.Status.AtProvider,
		readOnly: !mayIssue && !s.Deleting(),
	}
}

type external struct {
	*reconciler.Scope
	spec     v1alpha1.TokenParameters
	status   *v1alpha1.TokenObservation
	readOnly bool // The management policies allow no new token, and the resource isn't being deleted.

	// Observe sets these for the call that follows it.
	terms  terms
	revoke []token // The tokens that are due to be revoked.
	issue  bool    // A new token is due.
}

func (e *external) Observe(ctx context.Context, _ *v1alpha1.Token) (managed.ExternalObservation, error) {
	stored, details, err := e.readSecret(ctx)
	if err != nil {
		return managed.ExternalObservation{}, err
	}
	// A Problem with the terms forbids a new token, but old ones must still be found and revoked.
	e.terms, err = e.readTerms(ctx)
	unmet, isProblem := errors.AsType[*reconciler.Problem](err)
	if err != nil && !isProblem {
		return managed.ExternalObservation{}, err
	}
	facts, err := e.readFacts(ctx, stored)
	if err != nil {
		return managed.ExternalObservation{}, err
	}
	if e.Deleting() {
		e.revoke = facts.tokens
		return managed.ExternalObservation{ResourceExists: len(facts.tokens) > 0, ConnectionDetails: details}, nil
	}

	inSecret := facts.inSecret()
	if !e.readOnly {
		e.Hold(e.prefix())
		facts.history = facts.nextHistory(inSecret, e.Now)
		if err := e.storeHistory(ctx, facts.history); err != nil {
			return managed.ExternalObservation{}, err
		}
	}
	current := facts.current(inSecret, e.Now)
	expired, overlapping := e.splitReplaced(facts)
	*e.status = e.observation(current, overlapping)
	e.revoke = slices.Concat(expired, facts.strays())

	if unmet != nil {
		if len(e.revoke) == 0 || e.readOnly {
			return managed.ExternalObservation{}, unmet
		}
		// An error would keep Update from being called, and an overlap must end on time.
		e.Waiting = unmet
		e.MaintenanceDue = true
		return managed.ExternalObservation{ResourceExists: true, ResourceUpToDate: true, ConnectionDetails: details}, nil
	}

	// A resource that only reads may show a token that is in no Secret.
	usable := current != nil && (current == inSecret || e.readOnly)
	upToDate := usable && e.meetsTerms(current)
	e.issue = !upToDate || !e.Now.Before(renewAt(current))
	if !e.issue {
		e.requeueBy(renewAt(current))
	}
	e.MaintenanceDue = e.issue || len(e.revoke) > 0
	return managed.ExternalObservation{
		ResourceExists:    current != nil,
		ResourceUpToDate:  upToDate,
		ConnectionDetails: details,
	}, nil
}

// readSecret returns the token in the Secret, or "". It also returns the connection details as they are, with the URL
// brought up to date.
func (e *external) readSecret(ctx context.Context) (string, managed.ConnectionDetails, error) {
	if e.readOnly && e.Resource.GetWriteConnectionSecretToReference() == nil {
		return "", nil, nil
	}
	secret, err := e.ConnectionSecret(ctx)
	if err != nil {
		return "", nil, err
	}
	stored := e.Hide(secret.Value(v1alpha1.KeyCoderSessionToken))
	details := maps.Clone(secret.Data)
	if stored != "" {
		maps.Copy(details, e.details(stored))
	}
	return stored, details, nil
}

func (e *external) details(value string) managed.ConnectionDetails {
	return managed.ConnectionDetails{
		v1alpha1.KeyCoderURL:          []byte(e.Coder.URL.String()),
		v1alpha1.KeyCoderSessionToken: []byte(value),
	}
}

// splitReplaced divides the replaced tokens into those whose overlap has ended, and those that are still in it. It asks
// for a reconcile when the next overlap ends.
func (e *external) splitReplaced(facts facts) (expired []token, overlapping []v1alpha1.ReplacedToken) {
	for _, replaced := range facts.history.Replaced {
		old := facts.token(replaced.ID)
		if old == nil {
			continue
		}
		end := replaced.At.Add(e.overlap(old))
		if !e.Now.Before(end) {
			expired = append(expired, *old)
			continue
		}
		overlapping = append(overlapping, v1alpha1.ReplacedToken{ID: old.ID, RevokeAt: statusTime(end)})
		e.requeueBy(end)
	}
	return expired, overlapping
}

// requeueBy asks for a reconcile at a time, unless an earlier one has been asked for.
func (e *external) requeueBy(at time.Time) {
	if e.RequeueAt.IsZero() || at.Before(e.RequeueAt) {
		e.RequeueAt = at
	}
}

func (e *external) observation(current *token, overlapping []v1alpha1.ReplacedToken) v1alpha1.TokenObservation {
	if current == nil {
		return v1alpha1.TokenObservation{Replaced: overlapping}
	}
	observed := v1alpha1.TokenObservation{
		ID:        current.ID,
		Name:      current.TokenName,
		Username:  current.Username,
		Scopes:    scopesOf(current),
		ExpiresAt: new(statusTime(current.CreatedAt.Add(lifetimeOf(current)))),
		Replaced:  overlapping,
	}
	if !e.readOnly {
		observed.RenewAt = new(statusTime(renewAt(current)))
	}
	return observed
}

// statusTime drops the fraction of a second, as the API server would. Otherwise the status would differ at each poll.
func statusTime(t time.Time) metav1.Time { return metav1.NewTime(t.Truncate(time.Second)) }

func (e *external) Create(ctx context.Context, _ *v1alpha1.Token) (managed.ExternalCreation, error) {
	details, err := e.rotate(ctx)
	return managed.ExternalCreation{ConnectionDetails: details}, err
}

// Update does the same as Create, since Coder can neither edit a token nor show it again.
func (e *external) Update(ctx context.Context, _ *v1alpha1.Token) (managed.ExternalUpdate, error) {
	details, err := e.rotate(ctx)
	return managed.ExternalUpdate{ConnectionDetails: details}, err
}

func (e *external) Delete(ctx context.Context, _ *v1alpha1.Token) (managed.ExternalDelete, error) {
	return managed.ExternalDelete{}, e.revokeDue(ctx)
}

// rotate does what Observe found to be due, and returns the connection details if it made a token. It revokes first, so
// that tokens don't pile up while the Secret can't be written.
func (e *external) rotate(ctx context.Context) (managed.ConnectionDetails, error) {
	if err := e.revokeDue(ctx); err != nil {
		return nil, err
	}
	if !e.issue {
		return nil, nil
	}
	created, err := e.Coder.CreateToken(ctx, e.terms.user.String(), codersdk.CreateTokenRequest{
		TokenName: e.prefix() + strings.ToLower(rand.Text()[:8]),
		Lifetime:  e.terms.lifetime,
		Scopes:    convert[codersdk.APIKeyScope](e.scopes()),
	})
	if message := coder.ErrorMessage(err); coder.Is(err, coder.Invalid) && strings.Contains(message, "scope") {
		return nil, reconciler.Problemf(v1alpha1.ReasonInvalid, msgScopes, message)
	}
	if err != nil {
		return nil, reconciler.Wrap(err, "create a token")
	}
	return e.details(e.Hide(created.Key)), nil
}

func (e *external) revokeDue(ctx context.Context) error {
	for _, t := range e.revoke {
		if err := coder.IgnoreNotFound(e.Coder.DeleteAPIKey(ctx, t.UserID.String(), t.ID)); err != nil {
			return reconciler.Wrap(err, "revoke a token")
		}
	}
	return nil
}
