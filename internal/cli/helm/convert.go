package helm

import (
	"cmp"
	"fmt"
	"reflect"

	corev1 "k8s.io/api/core/v1"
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
	podExtras

	// ownService is the Service, if the user made or patched it. It then outranks coder.service.
	ownService *corev1.Service

	notes     *Notes
	variables placeholders
	// chart is ChartServer or ChartProvisioner.
	chart string
	// plain is true if the values were taken from a Deployment that no chart made.
	plain bool
	// name is that of the Service, and so of a control plane or a proxy.
	name      string
	namespace string
	// version is that of Coder, or empty if the input doesn't tell.
	version string
}

// newConverter returns a converter whose values are complete: it has taken in all that the release has beside them.
func newConverter(release Release, notes *Notes) (*converter, error) {
	c := &converter{
		values:    &values{},
		notes:     notes,
		variables: placeholders{},
		chart:     release.chart(),
		plain:     release.deployment != nil,
		name:      serverName,
		namespace: release.Namespace,
		version:   release.Version,
	}
	if err := c.takeValues(release); err != nil {
		return nil, err
	}
	if c.chart == ChartServer && !c.Coder.Service.Enable && !runsProvisioner(c.Coder.CommandArgs) {
		if err := c.findOwnService(release.beside); err != nil {
			return nil, err
		}
	}
	if err := c.takeRendered(release.rendered); err != nil {
		return nil, err
	}
	for _, edits := range release.edits {
		c.applyEdits(edits)
	}
	c.followSubcommand()
	return c, nil
}

func (c *converter) takeValues(release Release) error {
	if c.plain {
		return c.takePlainDeployment(release.deployment)
	}
	decoded, err := decodeValues(c.chart, release.Values, c.variables, c.notes)
	if err != nil {
		return err
	}
	c.values = decoded
	// Helm names the objects of a dependency after its alias, just as it does after a nameOverride.
	c.NameOverride = cmp.Or(c.NameOverride, release.alias)

	c.graceSeconds = new(int64(chartGraceSeconds))
	if grace := c.ProvisionerDaemon.TerminationGracePeriodSeconds.Value; grace != nil {
		c.graceSeconds = new(int64(*grace))
	}
	return nil
}

// followSubcommand lets the arguments decide the kind, since the server's chart runs whatever they say.
func (c *converter) followSubcommand() {
	args := c.Coder.CommandArgs
	if c.chart != ChartServer || len(args) == 0 {
		return
	}
	if args[0] == "wsproxy" {
		c.Coder.WorkspaceProxy = true
	}
	if !runsProvisioner(args) {
		return
	}
	c.chart = ChartProvisioner
	c.Coder.WorkspaceProxy = false
	if !c.plain {
		c.notes.add("coder.commandArgs", msgRunsProvisioner)
	}
}

// subcommand returns the start of the arguments that the chart gives Coder.
func (c *converter) subcommand() []string {
	switch {
	case c.chart == ChartProvisioner:
		return []string{"provisionerd", "start"}
	case c.Coder.WorkspaceProxy:
		return []string{"wsproxy", "server"}
	default:
		return []string{"server"}
	}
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
	for i, template := range c.ExtraTemplates {
		if template != nil {
			c.notes.add(check.Item("extraTemplates", i), msgCopyObject)
		}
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
	if c.NameOverride != "" && c.NameOverride != c.name {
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
