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

// A cluster is the Kubernetes cluster to report on. An empty namespace stands for all.
type cluster struct {
	kube      client.Reader
	namespace string
	log       logFn
}

// where names the place that was searched, for a message.
func (c cluster) where() string {
	if c.namespace == "" {
		return "the cluster"
	}
	return fmt.Sprintf("the namespace %q", c.namespace)
}

// A reader takes one look at a cluster, and makes no request twice.
//
// Its lookups return no error. What can't be read seems absent, and the reader keeps the reason for its caller to check
// once the report is made.
type reader struct {
	cluster

	listed  map[query][]*manifest.Object
	secrets map[string]*corev1.Secret

	// forbidden are the kinds that the user may not list. A report does without them.
	forbidden []string
	// err is the first of any other failures. Nothing is listed after it.
	err error
}

// A query asks for the objects of a kind that have a label, whatever its value. Without a label it asks for all.
type query struct {
	kind  metav1.TypeMeta
	label string
}

func (c cluster) newReader() *reader {
	return &reader{cluster: c, listed: map[query][]*manifest.Object{}, secrets: map[string]*corev1.Secret{}}
}

// fail keeps an error, unless there has been one before.
func (r *reader) fail(err error) { r.err = cmp.Or(r.err, err) }

// list returns the objects that a query asks for, in the order of their names.
func (r *reader) list(ctx context.Context, q query) []*manifest.Object {
	if objects, listed := r.listed[q]; listed || r.err != nil {
		return objects
	}

	options := []client.ListOption{client.InNamespace(r.namespace)}
	if q.label != "" {
		options = append(options, client.HasLabels{q.label})
	}
	objects, err := cli.List(ctx, r.kube, q.kind.GroupVersionKind(), options...)
	if !kerrors.IsForbidden(err) {
		r.fail(err)
	} else if !r.isForbidden(q.kind.Kind) {
		r.forbidden = append(r.forbidden, q.kind.Kind)
	}

	slices.SortFunc(objects, func(a, b *manifest.Object) int { return strings.Compare(a.GetName(), b.GetName()) })
	r.listed[q] = objects
	return objects
}

// isForbidden reports whether the user has been refused a list of a kind.
func (r *reader) isForbidden(kind string) bool { return slices.Contains(r.forbidden, kind) }

// find returns the objects of a kind that have a label, if one is given, and that match.
func find[T any](
	ctx context.Context, r *reader, kind k8s.Kind[T], label string, matches func(*manifest.Object) bool,
) []*T {
	var found []*T
	for _, object := range r.list(ctx, query{kind: kind.TypeMeta, label: label}) {
		if !matches(object) {
			continue
		}
		typed, err := decode[T](object)
		r.fail(err)
		found = append(found, typed)
	}
	return found
}

// composed returns a composite's objects of a kind. It leaves out scratch objects, which are there only to verify a
// backup or to try an edit of the database.
func composed[T any](ctx context.Context, r *reader, xr *composite, kind k8s.Kind[T]) []*T {
	return find(ctx, r, kind, k8s.LabelManagedBy, func(object *manifest.Object) bool {
		return xr.controls(object) && !cli.Scratch(object)
	})
}

// selected returns the objects of a kind whose label has a value.
func selected[T any](ctx context.Context, r *reader, kind k8s.Kind[T], label, value string) []*T {
	return find(ctx, r, kind, label, func(object *manifest.Object) bool { return object.GetLabels()[label] == value })
}

// decode passes over fields that T lacks, since the cluster may be newer than the command. It never returns nil.
func decode[T any](object *manifest.Object) (*T, error) {
	typed := new(T)
	data, err := json.Marshal(object.Object)
	if err == nil {
		err = json.Unmarshal(data, typed)
	}
	if err != nil {
		return typed, fmt.Errorf("cannot read %s: %w", manifest.Name(object), err)
	}
	return typed, nil
}

func forbiddenMessage(kinds []string) string {
	return fmt.Sprintf(msgForbidden, strings.Join(kinds, ", "))
}
