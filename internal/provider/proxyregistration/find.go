package proxyregistration

import (
	"context"
	"slices"
	"strings"

	"github.com/coder/coder/v2/codersdk"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
)

// find returns the resource's proxy, or nil. The proxy that the stored token was issued to is ours in any case.
func (e *external) find(ctx context.Context, token string) (*codersdk.WorkspaceProxy, error) {
	// Only the list will do: Coder's lookup by name minds case, and the one by ID returns deleted proxies.
	list, err := e.Coder.WorkspaceProxies(ctx)
	if err != nil {
		return nil, reconciler.Wrap(err, "list the proxies")
	}
	// The list also has the server itself, as "primary".
	all := slices.DeleteFunc(list.Regions, func(proxy codersdk.WorkspaceProxy) bool {
		return proxy.Deleted || proxy.Name == "primary"
	})
	identify := func(proxy codersdk.WorkspaceProxy) reconciler.Identity {
		return reconciler.Identity{
			ID:        proxy.ID.String(),
			Name:      proxy.Name,
			Proven:    issuedTo(token, proxy),
			Wanted:    strings.EqualFold(proxy.Name, e.spec.Name),
			CreatedAt: proxy.CreatedAt,
		}
	}
	if e.OnlyObserves() {
		return reconciler.FindToObserve(e.Scope, all, identify), nil
	}

	proxy, taken := reconciler.Find(e.Scope, all, e.spec.AdoptExisting, identify)
	if taken && proxy != nil {
		return nil, reconciler.Problemf(v1alpha1.ReasonNameTaken, msgRename, e.spec.Name)
	}
	if taken {
		return nil, reconciler.Problemf(v1alpha1.ReasonNameTaken, msgNameTaken, e.spec.Name)
	}
	return proxy, nil
}
