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
	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	"github.com/crossplane/crossplane-runtime/v2/pkg/reconciler/managed"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/controller/reconciler"
)

const (
	// defaultIcon is a globe that Coder serves. It can't update a proxy that has no icon.
	defaultIcon = "/emojis/1f310.png"
	// keyRequest is stored with a token, in the same write, and names the request that it answers.
	keyRequest = "request"
)

// Kind is the behaviour of ProxyRegistration.
var Kind = reconciler.Kind{
	Name:         v1alpha1.KindProxyRegistration,
	LeavesMarker: true,
	External: func(p *reconciler.Pass) reconciler.External {
		cr := p.Resource.(*v1alpha1.ProxyRegistration)
		return &external{Pass: p, spec: cr.Spec.ForProvider, status: &cr.Status.AtProvider, request: cr.Annotations[v1alpha1.AnnotationRegenerateToken]}
	},
}

type external struct {
	*reconciler.Pass
	spec    v1alpha1.ProxyRegistrationParameters
	status  *v1alpha1.ProxyRegistrationObservation
	request string

	secret     *reconciler.Secret
	proxy      *codersdk.WorkspaceProxy
	regenerate bool
}

func (e *external) Observe(ctx context.Context) (reconciler.Observation, error) {
	var err error
	if e.secret, err = e.ConnectionSecret(ctx); err != nil {
		return reconciler.Observation{}, err
	}
	token := e.Hide(e.secret.Value(v1alpha1.KeyToken))
	if e.proxy, err = e.find(ctx, token); err != nil {
		return reconciler.Observation{}, err
	}
	o := reconciler.Observation{Exists: e.proxy != nil, Details: e.secret.Details()}
	if e.proxy == nil {
		*e.status = v1alpha1.ProxyRegistrationObservation{}
		return o, nil
	}
	if e.Deleting() {
		return o, nil
	}

	works := issuedTo(token, *e.proxy)
	if works {
		if works, err = e.Coder.AcceptsProxyToken(ctx, token); err != nil {
			return o, reconciler.Wrap(err, "check the proxy's token")
		}
	}
	// While the claim lasts, no token of this proxy has been stored, so nobody can be using one.
	unused := e.Claimed(e.proxy.Name)
	if err := e.Remember(ctx, e.proxy.ID.String(), works); err != nil {
		return o, err
	}
	e.report(token, works)

	requested := e.request != "" && e.request != e.status.HandledRequest
	e.regenerate = requested || (!works && (unused || e.spec.RegenerateToken != v1alpha1.RegenerateOnRequest))
	o.Drifted = e.regenerate || e.drifted()
	if !works && !e.regenerate {
		o.Waiting = reconciler.Problemf(v1alpha1.ReasonTokenLost, "Secret %q has no token that Coder accepts, and regenerateToken is OnRequest: give the annotation %s a new value, which cuts off the proxy that has the old token", e.secret.Name, v1alpha1.AnnotationRegenerateToken)
	}
	return o, nil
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
	all := slices.DeleteFunc(list.Regions, func(p codersdk.WorkspaceProxy) bool { return p.Deleted || p.Name == "primary" })
	ours := slices.IndexFunc(all, func(p codersdk.WorkspaceProxy) bool {
		return p.ID.String() == meta.GetExternalName(e.Resource) || issuedTo(token, p) || e.Claimed(p.Name)
	})
	named := slices.IndexFunc(all, func(p codersdk.WorkspaceProxy) bool { return strings.EqualFold(p.Name, e.spec.Name) })
	switch {
	case ours >= 0 && (named < 0 || named == ours || e.Deleting()):
		return &all[ours], nil
	case named < 0:
		return nil, nil
	case ours >= 0:
		return nil, reconciler.Problemf(v1alpha1.ReasonNameTaken, "cannot rename the proxy, since Coder has another called %q: choose another name", e.spec.Name)
	case e.spec.AdoptExisting && !e.Deleting():
		return &all[named], nil
	}
	return nil, reconciler.Problemf(v1alpha1.ReasonNameTaken, "Coder has a proxy %q that this resource didn't register, which is left alone: choose another name, or set adoptExisting", e.spec.Name)
}

func issuedTo(token string, p codersdk.WorkspaceProxy) bool {
	return strings.HasPrefix(token, p.ID.String()+":")
}

func (e *external) drifted() bool {
	return e.proxy.Name != e.spec.Name ||
		e.proxy.DisplayName != cmp.Or(e.spec.DisplayName, e.proxy.DisplayName) ||
		e.proxy.IconURL != cmp.Or(e.spec.Icon, e.proxy.IconURL)
}

func (e *external) Create(ctx context.Context) (managed.ConnectionDetails, error) {
	var res codersdk.UpdateWorkspaceProxyResponse
	err := e.Claim(ctx, e.spec.Name, func() (err error) {
		res, err = e.Coder.CreateWorkspaceProxy(ctx, codersdk.CreateWorkspaceProxyRequest{
			Name:        e.spec.Name,
			DisplayName: cmp.Or(e.spec.DisplayName, e.spec.Name),
			Icon:        cmp.Or(e.spec.Icon, defaultIcon),
		})
		return err
	})
	if err != nil {
		return nil, reconciler.Wrap(err, "register the proxy")
	}
	return e.details(res.ProxyToken), nil
}

func (e *external) Update(ctx context.Context) (managed.ConnectionDetails, error) {
	res, err := e.Coder.PatchWorkspaceProxy(ctx, codersdk.PatchWorkspaceProxy{
		ID:              e.proxy.ID,
		Name:            e.spec.Name,
		DisplayName:     cmp.Or(e.spec.DisplayName, e.proxy.DisplayName, e.spec.Name),
		Icon:            cmp.Or(e.spec.Icon, e.proxy.IconURL, defaultIcon),
		RegenerateToken: e.regenerate,
	})
	if err != nil || !e.regenerate {
		return e.secret.Details(), reconciler.Wrap(err, "update the proxy")
	}
	return e.details(res.ProxyToken), nil
}

func (e *external) details(token string) managed.ConnectionDetails {
	d := managed.ConnectionDetails{v1alpha1.KeyToken: []byte(e.Hide(token))}
	if e.request != "" {
		d[keyRequest] = []byte(e.request)
	}
	return d
}

func (e *external) Delete(ctx context.Context) error {
	return reconciler.Wrap(e.Coder.DeleteWorkspaceProxyByID(ctx, e.proxy.ID), "deregister the proxy")
}
