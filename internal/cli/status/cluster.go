package status

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	kerrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/coderplane/coderplane/internal/cli"
	"github.com/coderplane/coderplane/internal/cli/manifest"
	"github.com/coderplane/coderplane/internal/k8s"
)

// A cluster is where to look. An empty namespace stands for all.
type cluster struct {
	kube      client.Reader
	namespace string
	log       logFn
}

func (k cluster) where() string {
	if k.namespace == "" {
		return "the cluster"
	}
	return fmt.Sprintf("the namespace %q", k.namespace)
}

// A reader takes one look at a cluster, and makes no request twice.
type reader struct {
	cluster

	listed  map[query][]*manifest.Object
	secrets map[string]*corev1.Secret
	// forbidden are the kinds that the user may not list, and err is the first of any other failures.
	forbidden []string
	err       error
}

type query struct {
	kind  metav1.TypeMeta
	label string
}

func (k cluster) read() *reader {
	return &reader{cluster: k, listed: map[query][]*manifest.Object{}, secrets: map[string]*corev1.Secret{}}
}

// objects returns those of a kind that have a label, whatever its value, or with no label all. They are sorted.
func (r *reader) objects(ctx context.Context, kind metav1.TypeMeta, label string) []*manifest.Object {
	q := query{kind, label}
	if all, ok := r.listed[q]; ok || r.err != nil {
		return all
	}
	opts := []client.ListOption{client.InNamespace(r.namespace)}
	if label != "" {
		opts = append(opts, client.HasLabels{label})
	}
	all, err := cli.List(ctx, r.kube, kind.GroupVersionKind(), opts...)
	if !kerrors.IsForbidden(err) {
		r.err = err
	} else if !slices.Contains(r.forbidden, kind.Kind) {
		r.forbidden = append(r.forbidden, kind.Kind)
	}
	slices.SortFunc(all, func(a, b *manifest.Object) int { return strings.Compare(a.GetName(), b.GetName()) })
	r.listed[q] = all
	return all
}

// find returns the objects of a kind that have a label and pass a test.
func find[T any](
	ctx context.Context, r *reader, kind k8s.Kind[T], label string, ok func(*manifest.Object) bool,
) []*T {
	var all []*T
	for _, o := range r.objects(ctx, kind.TypeMeta, label) {
		if ok(o) {
			typed, err := decode[T](o)
			all, r.err = append(all, typed), cmp.Or(r.err, err)
		}
	}
	return all
}

// composed returns a composite's objects of a kind, but for those that only verify a backup.
func composed[T any](ctx context.Context, r *reader, xr *composite, kind k8s.Kind[T]) []*T {
	lasting := func(o *manifest.Object) bool { return xr.controls(o) && !cli.Scratch(o) }
	return find(ctx, r, kind, k8s.LabelManagedBy, lasting)
}

// selected returns the objects of a kind whose label has a value.
func selected[T any](ctx context.Context, r *reader, kind k8s.Kind[T], label, value string) []*T {
	return find(ctx, r, kind, label, func(o *manifest.Object) bool { return o.GetLabels()[label] == value })
}

// decode passes over fields that T lacks, since the cluster may be newer than the command.
func decode[T any](o *manifest.Object) (*T, error) {
	typed := new(T)
	doc, err := json.Marshal(o.Object)
	if err == nil {
		err = json.Unmarshal(doc, typed)
	}
	if err != nil {
		return typed, fmt.Errorf("cannot read %s: %w", manifest.Name(o), err)
	}
	return typed, nil
}

func forbidden(kinds []string) string { return fmt.Sprintf(msgForbidden, strings.Join(kinds, ", ")) }
