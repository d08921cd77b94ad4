// Package proxyregistration registers workspace proxies, and keeps their tokens.
package proxyregistration

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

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
	request string

	secret     *reconciler.Secret
	proxy      *codersdk.WorkspaceProxy
	regenerate bool
}

func (e *external) Observe(ctx context.Context, _ *registration) (o managed.ExternalObservation, err error) {
	if e.OnlyObserves() {
		return e.look(ctx)
	}
	if e.secret, err = e.ConnectionSecret(ctx); err != nil {
		return o, err
	}
	token := e.Hide(e.secret.Value(v1alpha1.KeyToken))
	if e.proxy, err = e.find(ctx, token); err != nil {
		return o, err
	}
	o.ResourceExists, o.ConnectionDetails = e.proxy != nil, e.secret.Data
	if e.proxy == nil {
		*e.status = v1alpha1.ProxyRegistrationObservation{}
	}
	if e.proxy == nil || e.Deleting() {
		return o, nil
	}

	works := issuedTo(token, *e.proxy)
	if works {
		if works, err = e.Coder.AcceptsProxyToken(ctx, token); err != nil {
			return o, reconciler.Wrap(err, "check the proxy's token")
		}
	}
	// Until its creation is recorded as done, no token of this proxy has been stored, so nobody can be using one.
	unused := e.WasCreating(e.proxy.Name)
	if err := e.Record(ctx, e.proxy.ID.String(), works); err != nil {
		return o, err
	}
	e.report(token, works)

	requested := e.request != "" && e.request != e.status.HandledRequest
	e.regenerate = requested || (!works && (unused || e.spec.RegenerateToken != v1alpha1.RegenerateOnRequest))
	o.ResourceUpToDate = !e.regenerate && !e.drifted()
	if !works && !e.regenerate {
		e.Waiting = reconciler.Problemf(v1alpha1.ReasonTokenLost, msgTokenLost, e.secret.Name,
			v1alpha1.AnnotationRegenerateToken)
	}
	return o, nil
}

// look reports anyone's proxy. It keeps what the status remembers of a token, for when the policies allow more again.
func (e *external) look(ctx context.Context) (o managed.ExternalObservation, err error) {
	if e.proxy, err = e.find(ctx, ""); err != nil {
		return o, err
	}
	if e.proxy == nil {
		*e.status = v1alpha1.ProxyRegistrationObservation{}
		return o, nil
	}
	e.status.ID, e.status.Health, e.status.URL = e.proxy.ID.String(), string(e.proxy.Status.Status), e.proxy.PathAppURL
	e.status.Observed = &v1alpha1.ObservedProxy{Name: e.proxy.Name, DisplayName: e.proxy.DisplayName}
	e.spec.Name = e.proxy.Name // It only serves to find the proxy.
	return managed.ExternalObservation{ResourceExists: true, ResourceUpToDate: !e.drifted()}, nil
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

// find lists the proxies, since Coder's lookup by name minds case, and the one by ID returns deleted proxies.
func (e *external) find(ctx context.Context, token string) (*codersdk.WorkspaceProxy, error) {
	list, err := e.Coder.WorkspaceProxies(ctx)
	if err != nil {
		return nil, reconciler.Wrap(err, "list the proxies")
	}
	all := slices.DeleteFunc(list.Regions, func(p codersdk.WorkspaceProxy) bool {
		return p.Deleted || p.Name == "primary"
	})
	identify := func(p codersdk.WorkspaceProxy) reconciler.Identity {
		wanted := strings.EqualFold(p.Name, e.spec.Name)
		return reconciler.Identity{
			ID: p.ID.String(), Name: p.Name, CreatedAt: p.CreatedAt, Proven: issuedTo(token, p), Wanted: wanted,
		}
	}
	if e.OnlyObserves() {
		return reconciler.FindToObserve(e.Scope, all, identify), nil
	}
	proxy, taken := reconciler.Find(e.Scope, all, e.spec.AdoptExisting, identify)
	switch {
	case !taken:
		return proxy, nil
	case proxy != nil:
		return nil, reconciler.Problemf(v1alpha1.ReasonNameTaken, msgRename, e.spec.Name)
	}
	return nil, reconciler.Problemf(v1alpha1.ReasonNameTaken, msgNameTaken, e.spec.Name)
}

func issuedTo(token string, p codersdk.WorkspaceProxy) bool {
	return strings.HasPrefix(token, p.ID.String()+":")
}

func (e *external) drifted() bool {
	return e.proxy.Name != e.spec.Name ||
		e.proxy.DisplayName != cmp.Or(e.spec.DisplayName, e.proxy.DisplayName) ||
		e.proxy.IconURL != cmp.Or(e.spec.Icon, e.proxy.IconURL)
}

func (e *external) Create(ctx context.Context, _ *registration) (c managed.ExternalCreation, err error) {
	err = e.CreateNamed(ctx, e.spec.Name, func() error {
		res, err := e.Coder.CreateWorkspaceProxy(ctx, codersdk.CreateWorkspaceProxyRequest{
			Name:        e.spec.Name,
			DisplayName: cmp.Or(e.spec.DisplayName, e.spec.Name),
			Icon:        cmp.Or(e.spec.Icon, defaultIcon),
		})
		c.ConnectionDetails = e.details(res.ProxyToken)
		return err
	})
	return c, reconciler.Wrap(err, "register the proxy")
}

func (e *external) Update(ctx context.Context, _ *registration) (managed.ExternalUpdate, error) {
	res, err := e.Coder.PatchWorkspaceProxy(ctx, codersdk.PatchWorkspaceProxy{
		ID:              e.proxy.ID,
		Name:            e.spec.Name,
		DisplayName:     cmp.Or(e.spec.DisplayName, e.proxy.DisplayName, e.spec.Name),
		Icon:            cmp.Or(e.spec.Icon, e.proxy.IconURL, defaultIcon),
		RegenerateToken: e.regenerate,
	})
	if err != nil || !e.regenerate {
		return managed.ExternalUpdate{ConnectionDetails: e.secret.Data}, reconciler.Wrap(err, "update the proxy")
	}
	return managed.ExternalUpdate{ConnectionDetails: e.details(res.ProxyToken)}, nil
}

func (e *external) details(token string) managed.ConnectionDetails {
	d := managed.ConnectionDetails{v1alpha1.KeyToken: []byte(e.Hide(token))}
	if e.request != "" {
		d[keyRequest] = []byte(e.request)
	}
	return d
}

func (e *external) Delete(ctx context.Context, _ *registration) (managed.ExternalDelete, error) {
	err := e.Coder.DeleteWorkspaceProxyByID(ctx, e.proxy.ID)
	return managed.ExternalDelete{}, reconciler.Wrap(err, "deregister the proxy")
}
