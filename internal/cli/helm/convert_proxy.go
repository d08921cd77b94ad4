package helm

import (
	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/names"
)

const (
	envPrimaryURL = "CODER_PRIMARY_ACCESS_URL"
	envProxyToken = "CODER_PROXY_SESSION_TOKEN"
)

// proxy returns the composite for a release with workspaceProxy set. It has no data, and adopts nothing.
func (c *converter) proxy() *v1alpha1.WorkspaceProxy {
	c.notes.add("coder.workspaceProxy", msgProxyNotAdopted, names.Proxy(c.name))

	xr := &v1alpha1.WorkspaceProxy{
		TypeMeta:   typeMeta(v1alpha1.KindWorkspaceProxy),
		ObjectMeta: objectMeta(c.namespace, c.name),
	}
	xr.Spec.ProxySessionTokenSecretRef = c.takeProxyToken()
	xr.Spec.PrimaryAccessURL = c.takeURL(envPrimaryURL)
	xr.Spec.Address = c.address()
	xr.Spec.Workload = c.workload("wsproxy")

	c.noteDropped(pathExtraRules, c.Coder.ServiceAccount.ExtraRules, whyProxyHasNoRights)
	c.noteDropped(pathNamespaces, c.Coder.ServiceAccount.WorkspaceNamespaces, whyProxyHasNoRights)
	return xr
}

// takeProxyToken returns the Secret with a proxy's token, or one for the user to make. A token in plain text is never
// carried over.
func (c *converter) takeProxyToken() *v1alpha1.SecretKeyRef {
	if ref := c.takeSecretRef(envProxyToken); ref != nil {
		return ref
	}
	ref := &v1alpha1.SecretKeyRef{Name: v1alpha1.ObjectName(c.name + "-proxy-token"), Key: "token"}
	c.notes.add("coder.env", msgNoProxyToken, envProxyToken, ref.Key, ref.Name)
	return ref
}
