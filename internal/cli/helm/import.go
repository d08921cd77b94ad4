// Package helm turns the values of Coder's Helm charts into the composites that run the same Coder.
package helm

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/coderplane/coderplane/internal/cli/admission"
	"github.com/coderplane/coderplane/internal/cli/manifest"
	"github.com/coderplane/coderplane/internal/function"
)

// A Result is what takes the place of some releases.
type Result struct {
	// Objects of each release start with its control plane, proxy or provisioner.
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

func (n Note) String() string { return n.Path + ": " + n.Text + "." }

// Notes are in the order in which they were taken.
type Notes []Note

func (n *Notes) add(path, format string, a ...any) {
	*n = append(*n, Note{Path: path, Text: fmt.Sprintf(format, a...)})
}

// Import returns what takes the place of the releases, in their own namespaces unless one is given.
// Whatever it returns passes the XRDs' rules and the function's, but for the fields that hold a variable of Flux.
func Import(ctx context.Context, releases []Release, namespace string) (*Result, error) {
	res, err := translate(releases, namespace)
	if err != nil {
		return nil, err
	}
	for _, o := range res.Objects {
		if faults := refusals(ctx, o); len(faults) > 0 {
			return nil, fmt.Errorf(msgRefused, manifest.Name(o), strings.Join(faults, "\n  "))
		}
	}
	return res, nil
}

func translate(releases []Release, namespace string) (*Result, error) {
	res := &Result{}
	for _, r := range releases {
		origin := ""
		if len(releases) > 1 {
			origin = r.origin + ": "
		}
		r.Namespace, r.notes = cmp.Or(namespace, r.Namespace, ChartServer), slices.Clone(r.notes)
		objects, err := r.objects()
		if err != nil {
			return nil, fmt.Errorf("%s%w", origin, err)
		}
		for _, o := range objects {
			if manifest.Find(res.Objects, o) != nil {
				return nil, fmt.Errorf(msgTwoReleases, r.origin, manifest.Name(o), o.GetNamespace())
			}
		}
		res.Objects = append(res.Objects, objects...)
		for _, n := range r.notes {
			res.Notes = append(res.Notes, Note{Path: origin + n.Path, Text: n.Text})
		}
	}
	for _, name := range manifest.Variables(res.Objects) {
		res.Notes.add("${"+name+"}", msgNotSubstituted, name)
	}
	return res, nil
}

func (r *Release) objects() ([]*manifest.Object, error) {
	chart, numbers := r.chart(), standIns{}
	v, err := decodeValues(chart, r.Values, numbers, &r.notes)
	if err != nil {
		return nil, err
	}
	v.NameOverride = cmp.Or(v.NameOverride, r.alias)
	c := &converter{values: v, notes: &r.notes, chart: chart, namespace: r.Namespace, version: r.Version}

	var objects []*manifest.Object
	for _, typed := range c.objects() {
		fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(typed)
		if err != nil {
			return nil, fmt.Errorf("cannot encode %T: %w", typed, err)
		}
		delete(fields, "status")
		numbers.restore(fields)
		objects = append(objects, &manifest.Object{Object: fields})
	}
	if c.keepsCapabilities() {
		// The Go type omits an empty list.
		err = unstructured.SetNestedSlice(objects[0].Object, []any{}, "spec", "securityContext", "capabilities", "drop")
	}
	return objects, err
}

// refusals returns why a composite would be refused in a cluster with no policy, whatever its variables hold.
func refusals(ctx context.Context, o *manifest.Object) []string {
	if !admission.Ours(o) {
		return nil
	}
	for _, judge := range []func(context.Context, *manifest.Object) error{admit, composeOnce} {
		err := judge(ctx, o.DeepCopy())
		if err == nil {
			continue
		}
		faults := slices.DeleteFunc(strings.Split(err.Error(), "\n"), func(fault string) bool {
			field, _, _ := strings.Cut(fault, ": ")
			return awaitsVariable(o, field)
		})
		if len(faults) > 0 {
			return faults
		}
	}
	return nil
}

func admit(ctx context.Context, o *manifest.Object) error {
	def, err := admission.Define(o.GetKind())
	if err != nil {
		return err
	}
	return def.Admit(ctx, o)
}

func composeOnce(_ context.Context, o *manifest.Object) error { return function.Validate(o) }
