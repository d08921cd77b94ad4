// Package proxyregistration registers workspace proxies, and keeps their tokens.
//
// Coder shows a token once, and a new one cuts off the proxy that has the old one. proxyregistration.go is the external
// client, find.go picks the resource's proxy, and token.go decides when its token is regenerated.
package proxyregistration

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"

	"github.com/coder/coder/v2/codersdk"
	"github.com/crossplane/crossplane-runtime/v2/pkg/reconciler/managed"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
)

const (
	// defaultIcon is a globe that Coder serves. It can't update a proxy that has no icon.
	defaultIcon = "/emojis/1f310.png"
	// keyRequest is stored with a token, in the same write, and names the request that it answers.
	keyRequest = "request"
)

// Kind is the controller of ProxyRegistration.
var Kind = reconciler.Kind{
	Name:      v1alpha1.KindProxyRegistration,
	Connector: reconciler.WithConnector(connect),
	Feature:   "workspace proxies",
	Revokes:   true,
}

type registration = v1alpha1.ProxyRegistration

func connect(s *reconciler.Scope, cr *registration) managed.TypedExternalClient[*registration] {
	request := cr.Annotations[v1alpha1.AnnotationRegenerateToken]
	return &external{Scope: s, spec: cr.Spec.ForProvider, status: &cr.Status.AtProvider, request: request}
}

type external struct {
	*reconciler.Scope
	spec    v1alpha1.ProxyRegistrationParameters
	status  *v1alpha1.ProxyRegistrationObservation
	request string // The value of the annotation that asks for a new token.

	// Observe sets these for the call that follows it.
	secret     *reconciler.Secret
	proxy      *codersdk.WorkspaceProxy // Nil if Coder has none of ours.
	regenerate bool                     // Update must get a new token.
}

func (e *external) Observe(ctx context.Context, _ *registration) (managed.ExternalObservation, error) {
	if e.OnlyObserves() {
		return e.observeOnly(ctx)
	}
	var err error
	e.secret, err = e.ConnectionSecret(ctx)
	if err != nil {
		return managed.ExternalObservation{}, err
	}
	token := e.Hide(e.secret.Value(v1alpha1.KeyToken))
	e.proxy, err = e.find(ctx, token)
	if err != nil {
		return managed.ExternalObservation{}, err
	}
	if e.proxy == nil {
		*e.status = v1alpha1.ProxyRegistrationObservation{}
		return managed.ExternalObservation{ConnectionDetails: e.secret.Data}, nil
	}
	if e.Deleting() {
		return managed.ExternalObservation{ResourceExists: true, ConnectionDetails: e.secret.Data}, nil
	}

	works, err := e.tokenWorks(ctx, token)
	if err != nil {
		return managed.ExternalObservation{}, err
	}
	// The creation counts as done only once a working token is stored. Until then, nobody can be using one.
	neverStored := e.WasCreating(e.proxy.Name)
	if err := e.Record(ctx, e.proxy.ID.String(), works); err != nil {
		return managed.ExternalObservation{}, err
	}
	e.report(token, works)

	e.regenerate = e.needsNewToken(works, neverStored)
	if !works && !e.regenerate {
		e.Waiting = reconciler.Problemf(v1alpha1.ReasonTokenLost, msgTokenLost, e.secret.Name,
			v1alpha1.AnnotationRegenerateToken)
	}
	renamed := e.proxy.Name != e.spec.Name
	return managed.ExternalObservation{
		ResourceExists:    true,
		ResourceUpToDate:  !e.regenerate && !renamed && !e.displayDiffers(e.proxy),
		ConnectionDetails: e.secret.Data,
	}, nil
}

// observeOnly is Observe for a resource that only observes, and so reports anyone's proxy. It keeps what the status
// remembers of a token, for when the policies allow more again.
func (e *external) observeOnly(ctx context.Context) (managed.ExternalObservation, error) {
	proxy, err := e.find(ctx, "")
	if err != nil {
		return managed.ExternalObservation{}, err
	}
	if proxy == nil {
		*e.status = v1alpha1.ProxyRegistrationObservation{}
		return managed.ExternalObservation{}, nil
	}
	e.status.ID = proxy.ID.String()
	e.status.Health = string(proxy.Status.Status)
	e.status.URL = proxy.PathAppURL
	e.status.Observed = &v1alpha1.ObservedProxy{Name: proxy.Name, DisplayName: proxy.DisplayName}
	// The name isn't compared, since it only serves to find the proxy.
	return managed.ExternalObservation{ResourceExists: true, ResourceUpToDate: !e.displayDiffers(proxy)}, nil
}

func (e *external) report(token string, works bool) {
	*e.status = v1alpha1.ProxyRegistrationObservation{
		ID:     e.proxy.ID.String(),
		Health: string(e.proxy.Status.Status),
		URL:    e.proxy.PathAppURL,
		// The status remembers it too, so that losing the Secret doesn't make an old request new.
		HandledRequest: cmp.Or(string(e.secret.Data[keyRequest]), e.status.HandledRequest),
	}
	if works {
		sum := sha256.Sum256([]byte(token))
		e.status.TokenFingerprint = fmt.Sprintf("%x", sum[:6])
	}
}

// displayDiffers compares the display name and the icon, as far as the spec sets them.
func (e *external) displayDiffers(proxy *codersdk.WorkspaceProxy) bool {
	nameDiffers := e.spec.DisplayName != "" && e.spec.DisplayName != proxy.DisplayName
	iconDiffers := e.spec.Icon != "" && e.spec.Icon != proxy.IconURL
	return nameDiffers || iconDiffers
}

func (e *external) Create(ctx context.Context, _ *registration) (managed.ExternalCreation, error) {
	req := codersdk.CreateWorkspaceProxyRequest{
		Name:        e.spec.Name,
		DisplayName: cmp.Or(e.spec.DisplayName, e.spec.Name),
		Icon:        cmp.Or(e.spec.Icon, defaultIcon),
	}
	var details managed.ConnectionDetails
	err := e.CreateNamed(ctx, e.spec.Name, func() error {
		created, err := e.Coder.CreateWorkspaceProxy(ctx, req)
		details = e.details(created.ProxyToken)
		return err
	})
	return managed.ExternalCreation{ConnectionDetails: details}, reconciler.Wrap(err, "register the proxy")
}

func (e *external) Update(ctx context.Context, _ *registration) (managed.ExternalUpdate, error) {
	res, err := e.Coder.PatchWorkspaceProxy(ctx, codersdk.PatchWorkspaceProxy{
		ID:              e.proxy.ID,
		Name:            e.spec.Name,
		DisplayName:     cmp.Or(e.spec.DisplayName, e.proxy.DisplayName, e.spec.Name),
		Icon:            cmp.Or(e.spec.Icon, e.proxy.IconURL, defaultIcon),
		RegenerateToken: e.regenerate,
	})
	if err != nil {
		return managed.ExternalUpdate{}, reconciler.Wrap(err, "update the proxy")
	}
	if !e.regenerate {
		return managed.ExternalUpdate{ConnectionDetails: e.secret.Data}, nil
	}
	return managed.ExternalUpdate{ConnectionDetails: e.details(res.ProxyToken)}, nil
}

func (e *external) Delete(ctx context.Context, _ *registration) (managed.ExternalDelete, error) {
	err := e.Coder.DeleteWorkspaceProxyByID(ctx, e.proxy.ID)
	return managed.ExternalDelete{}, reconciler.Wrap(err, "deregister the proxy")
}
