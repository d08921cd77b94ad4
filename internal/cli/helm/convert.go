package helm

import (
	"reflect"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/part/check"
	"github.com/coderplane/coderplane/internal/part/env"
	"github.com/coderplane/coderplane/internal/part/names"
)

// A converter states the chart's defaults wherever ours differ, so that adoption changes little.
type converter struct {
	*values

	notes *Notes
	// version is that of the chart, or empty.
	namespace, version string
}

func (c *converter) objects() []any {
	if c.NameOverride != "" && c.NameOverride != chartName {
		c.notes.add("nameOverride", msgNameOverride, c.NameOverride)
	}
	for i := range c.ExtraTemplates {
		c.notes.add(check.Item("extraTemplates", i), msgExtraTemplate)
	}
	if c.Coder.WorkspaceProxy {
		return []any{c.proxy()}
	}
	return c.controlPlane()
}

func (c *converter) controlPlane() []any {
	xr := &v1alpha1.CoderControlPlane{TypeMeta: kind(v1alpha1.KindControlPlane), ObjectMeta: meta(c.namespace, chartName)}
	c.keepSignIn(c.checkDatabase())
	xr.Spec.Address = c.address()
	xr.Spec.Workload = c.workload("coderd", "server")
	xr.Spec.AdoptExisting = new(true)
	if !c.Coder.EnvUseClusterAccessURL && c.maySet(env.AccessURL) {
		xr.Spec.EnvUseClusterAccessURL = new(false)
	}
	xr.Spec.RBAC = c.ownRights()
	return append([]any{xr}, c.otherRights()...)
}

func (c *converter) proxy() any {
	xr := &v1alpha1.WorkspaceProxy{TypeMeta: kind(v1alpha1.KindWorkspaceProxy), ObjectMeta: meta(c.namespace, chartName)}
	c.notes.add("coder.workspaceProxy", msgProxyNotAdopted, names.Proxy(chartName))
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
