// Package helm turns the values of Coder's Helm chart into the composites that run the same Coder.
package helm

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/coderplane/coderplane/internal/cli/admission"
	"github.com/coderplane/coderplane/internal/cli/manifest"
	"github.com/coderplane/coderplane/internal/compose"
	"github.com/coderplane/coderplane/internal/observed"
	"github.com/coderplane/coderplane/internal/plan"
)

// chartName names the chart, its Service and its Ingress, whatever the release is called.
const chartName = "coder"

// A Result is what takes the place of a release.
type Result struct {
	// Objects start with the control plane or the proxy.
	Objects []*manifest.Object
	Notes   Notes
}

// A Note is about a value that isn't carried over as it is.
type Note struct {
	// Path of the value in the input.
	Path string
	// Text says what became of it, and what to do. It never quotes a variable, which may be a secret.
	Text string
}

// Notes are in the order in which they were taken.
type Notes []Note

func (n *Notes) add(path, format string, a ...any) {
	*n = append(*n, Note{Path: path, Text: fmt.Sprintf(format, a...)})
}

// Import reads a values file, or a stream with a Flux HelmRelease. The namespace may be empty.
// Whatever it returns passes the XRDs' rules and the function's.
func Import(ctx context.Context, content []byte, namespace string) (*Result, error) {
	res, err := translate(content, namespace)
	if err != nil {
		return nil, err
	}
	for _, o := range res.Objects {
		if err := accepted(ctx, o.DeepCopy()); err != nil {
			return nil, fmt.Errorf(msgRefused, manifest.Name(o), strings.ReplaceAll(err.Error(), "\n", "\n  "))
		}
	}
	return res, nil
}

func translate(content []byte, namespace string) (*Result, error) {
	res := &Result{}
	r, err := readRelease(content, &res.Notes)
	if err != nil {
		return nil, err
	}
	v, err := decodeValues(r.values, &res.Notes)
	if err != nil {
		return nil, err
	}

	c := &converter{
		values:    v,
		notes:     &res.Notes,
		namespace: cmp.Or(namespace, r.namespace, chartName),
		version:   r.version,
	}
	for _, typed := range c.objects() {
		fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(typed)
		if err != nil {
			return nil, fmt.Errorf("cannot encode %T: %w", typed, err)
		}
		delete(fields, "status")
		res.Objects = append(res.Objects, &manifest.Object{Object: fields})
	}
	if c.keepsCapabilities() {
		// The Go type omits an empty list.
		err = unstructured.SetNestedSlice(res.Objects[0].Object, []any{}, "spec", "securityContext", "capabilities", "drop")
	}
	return res, err
}

var emptyCluster = func(observed.Selector) ([]observed.Resource, bool) { return nil, true }

// accepted returns why a composite would be refused in a cluster with no policy.
func accepted(ctx context.Context, o *manifest.Object) error {
	if !admission.Ours(o) {
		return nil
	}
	def, err := admission.Define(o.GetKind())
	if err != nil {
		return err
	}
	spec, _, err := unstructured.NestedMap(o.Object, "spec")
	if err != nil {
		return err
	}
	if err := def.Admit(ctx, o); err != nil {
		return err
	}

	xr := plan.Composite{Kind: o.GetKind(), Name: o.GetName(), Namespace: o.GetNamespace()}
	_, err = compose.Compose(compose.Request{
		Observed: observed.New(xr, nil, emptyCluster),
		Spec:     spec,
		Status:   func(any) error { return nil },
	})
	return err
}
