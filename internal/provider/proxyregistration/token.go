package proxyregistration

import (
	"context"
	"strings"

	"github.com/coder/coder/v2/codersdk"
	"github.com/crossplane/crossplane-runtime/v2/pkg/reconciler/managed"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
)

// issuedTo reports whether a token is a proxy's. A token starts with its proxy's ID.
func issuedTo(token string, proxy codersdk.WorkspaceProxy) bool {
	return strings.HasPrefix(token, proxy.ID.String()+":")
}

// tokenWorks reports whether our proxy could sign in with a token.
func (e *external) tokenWorks(ctx context.Context, token string) (bool, error) {
	if !issuedTo(token, *e.proxy) {
		return false, nil
	}
	accepted, err := e.Coder.AcceptsProxyToken(ctx, token)
	return accepted, reconciler.Wrap(err, "check the proxy's token")
}

// needsNewToken decides whether to regenerate the token. The status must be up to date.
func (e *external) needsNewToken(works, neverStored bool) bool {
	if e.request != "" && e.request != e.status.HandledRequest {
		return true
	}
	if works {
		return false
	}
	// OnRequest protects a proxy that runs with a copy of the lost token. A token that was never stored has no copy.
	return neverStored || e.spec.RegenerateToken != v1alpha1.RegenerateOnRequest
}

// details returns the connection details for a new token.
func (e *external) details(token string) managed.ConnectionDetails {
	details := managed.ConnectionDetails{v1alpha1.KeyToken: []byte(e.Hide(token))}
	if e.request != "" {
		details[keyRequest] = []byte(e.request)
	}
	return details
}
