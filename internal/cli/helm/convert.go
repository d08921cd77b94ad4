package helm

import (
	"fmt"
	"reflect"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/check"
	"github.com/coderplane/coderplane/internal/cli/manifest"
)

// serverName names the chart's Service and its routes, whatever the release is called.
const serverName = "coder"

// A converter builds the objects for one release. It states the chart's defaults wherever ours differ, so that an
// adoption changes little, and leaves out what is our default too, so that the manifest stays short.
//
// Its methods edit coder.env as they go: some add a variable that the chart would set, and those named take move one to
// a field of the spec. So each kind calls workload, which carries over the variables that are left, after them.
type converter struct {
	*values

	notes *Notes
	// chart is ChartServer or ChartProvisioner.
	chart     string
	namespace string
	// version is that of Coder, or empty if the input doesn't tell.
	version string
}

// convert returns the composite that takes the place of the release, and then the objects that go with it.
func (c *converter) convert() ([]*manifest.Object, error) {
	var objects []*manifest.Object
	for _, typed := range c.typedObjects() {
		fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(typed)
		if err != nil {
			return nil, fmt.Errorf("cannot encode %T: %w", typed, err)
		}
		delete(fields, "status")
		objects = append(objects, &manifest.Object{Object: fields})
	}
	if !c.keepsCapabilities() {
		return objects, nil
	}
	// An empty list overrides our default of dropping all, but the Go type would omit it.
	composite := objects[0].Object
	err := unstructured.SetNestedSlice(composite, []any{}, "spec", "securityContext", "capabilities", "drop")
	if err != nil {
		return nil, err
	}
	return objects, nil
}

// typedObjects picks the kind of the composite.
func (c *converter) typedObjects() []metav1.Object {
	for i := range c.ExtraTemplates {
		c.notes.add(check.Item("extraTemplates", i), msgCopyObject)
	}
	c.noteDropped("coder.strategy", c.Coder.Strategy, whyNoStrategy)
	if c.chart == ChartProvisioner {
		return c.provisioner()
	}

	// The server's chart runs either a control plane or a proxy, and reads these values for both.
	c.noteDropped("coder.singleStackIPv6", c.Coder.SingleStackIPv6, whyNoIPv6)
	if c.Coder.NetworkPolicy["enable"] == true {
		c.notes.add("coder.networkPolicy", msgNetworkPolicy)
	}
	if c.NameOverride != "" && c.NameOverride != serverName {
		c.notes.add("nameOverride", msgNameOverride, c.NameOverride)
	}
	c.addPreSharedKey()
	if c.Coder.WorkspaceProxy {
		return []metav1.Object{c.proxy()}
	}
	return c.controlPlane()
}

// noteDropped notes why a value isn't carried, unless it is empty.
func (c *converter) noteDropped(path string, value any, why string) {
	if !isEmpty(value) {
		c.notes.add(path, msgDropped, why)
	}
}

// noteDisabled notes a section whose key enable is false, if anything else in it is set.
func (c *converter) noteDisabled(path string, section any) {
	c.noteDropped(path, section, fmt.Sprintf(whyDisabled, path))
}

// isEmpty reports whether a value is zero. A list or a map with no entries counts as zero, at any depth.
func isEmpty(value any) bool {
	zero := reflect.Zero(reflect.TypeOf(value)).Interface()
	return equality.Semantic.DeepEqual(value, zero)
}

// omitEmpty returns a pointer to a value, or nil if it is empty, so that the manifest has no {} for it.
func omitEmpty[T any](value T) *T {
	if isEmpty(value) {
		return nil
	}
	return &value
}

// omitDefault returns zero for a value that the spec would get by default, so that the manifest leaves it out.
func omitDefault[T comparable](value, ourDefault T) T {
	if value == ourDefault {
		var zero T
		return zero
	}
	return value
}

func typeMeta(kind string) metav1.TypeMeta {
	return metav1.TypeMeta{APIVersion: v1alpha1.APIVersion, Kind: kind}
}

func objectMeta(namespace, name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: namespace, Name: name}
}
