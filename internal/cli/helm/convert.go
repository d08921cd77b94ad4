package helm

import (
	"reflect"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/check"
	"github.com/coderplane/coderplane/internal/env"
	"github.com/coderplane/coderplane/internal/names"
)

// serverName names the chart's Service and its routes, whatever the release is called.
const serverName = "coder"

// A converter states the chart's defaults wherever ours differ, so that adoption changes little.
type converter struct {
	*values

	notes *Notes
	// version is that of the chart, or empty.
	chart, namespace, version string
}

func (c *converter) objects() []any {
	for i := range c.ExtraTemplates {
		c.notes.add(check.Item("extraTemplates", i), msgCopyObject)
	}
	c.skip("coder.strategy", c.Coder.Strategy, whyNoStrategy)
	if c.chart == ChartProvisioner {
		return c.provisioner()
	}
	c.skip("coder.singleStackIPv6", c.Coder.SingleStackIPv6, whyNoIPv6)
	if c.Coder.NetworkPolicy["enable"] == true {
		c.notes.add("coder.networkPolicy", msgNetworkPolicy)
	}
	if c.NameOverride != "" && c.NameOverride != serverName {
		c.notes.add("nameOverride", msgNameOverride, c.NameOverride)
	}
	if secret := c.ProvisionerDaemon.PSKSecretName; secret != "" {
		c.Coder.Env = append([]corev1.EnvVar{env.Secret(envPSK, secret, "psk")}, c.Coder.Env...)
	}
	if c.Coder.WorkspaceProxy {
		return []any{c.proxy()}
	}
	return c.controlPlane()
}

func (c *converter) controlPlane() []any {
	xr := &v1alpha1.CoderControlPlane{TypeMeta: kind(v1alpha1.KindControlPlane), ObjectMeta: meta(c.namespace, serverName)}
	c.keepSignIn(c.checkDatabase())
	xr.Spec.Address = c.address()
	xr.Spec.Workload = c.workload("coderd", "server")
	xr.Spec.AdoptExisting = new(true)
	if !c.Coder.EnvUseClusterAccessURL && c.maySet(env.AccessURL) {
		xr.Spec.EnvUseClusterAccessURL = new(false)
	}
	xr.Spec.RBAC = c.ownRights()
	return append([]any{xr}, c.otherRights(serverName)...)
}

func (c *converter) proxy() any {
	xr := &v1alpha1.WorkspaceProxy{TypeMeta: kind(v1alpha1.KindWorkspaceProxy), ObjectMeta: meta(c.namespace, serverName)}
	c.notes.add("coder.workspaceProxy", msgProxyNotAdopted, names.Proxy(serverName))
	xr.Spec.ProxySessionTokenSecretRef = c.takeToken()
	xr.Spec.PrimaryAccessURL = c.takeURL(envPrimaryURL)
	xr.Spec.Address = c.address()
	xr.Spec.Workload = c.workload("wsproxy", "wsproxy", "server")

	const why = "a proxy runs no workspaces, and gets no rights"
	c.skip(pathExtraRules, c.Coder.ServiceAccount.ExtraRules, why)
	c.skip(pathNamespaces, c.Coder.ServiceAccount.WorkspaceNamespaces, why)
	return xr
}

// skip notes a value that isn't carried, if it is set.
func (c *converter) skip(path string, value any, why string) {
	if !empty(value) {
		c.notes.add(path, "not carried, since %s", why)
	}
}

// empty takes a list or a map with no entries for none.
func empty(value any) bool {
	return equality.Semantic.DeepEqual(value, reflect.Zero(reflect.TypeOf(value)).Interface())
}

// ifSet returns nil for what is empty, to keep the output short.
func ifSet[T any](value T) *T {
	if empty(value) {
		return nil
	}
	return &value
}

// unless returns zero for what is our default too.
func unless[T comparable](value, ours T) (zero T) {
	if value == ours {
		return zero
	}
	return value
}

func kind(name string) metav1.TypeMeta {
	return metav1.TypeMeta{APIVersion: v1alpha1.APIVersion, Kind: name}
}

func meta(namespace, name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: namespace, Name: name}
}
