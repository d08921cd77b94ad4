package status

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	kerrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/coderplane/coderplane/internal/cli"
	"github.com/coderplane/coderplane/internal/cli/engine"
	"github.com/coderplane/coderplane/internal/cli/manifest"
	"github.com/coderplane/coderplane/internal/cli/render"
	"github.com/coderplane/coderplane/test/table"
)

// A world is a cluster that holds some objects, and answers some kinds with an error.
type world struct {
	t        *testing.T
	objects  []*manifest.Object
	errs     map[string]error
	logs     map[string]string
	requests int
}

var (
	errForbidden = kerrors.NewForbidden(schema.GroupResource{}, "", errors.New("no"))
	errNoCRD     = &meta.NoKindMatchError{}
	errDown      = errors.New("connection refused")
)

// flags keep the XRDs, which take long to compile.
var flags render.Flags

// rendered returns a world with what the function makes of some manifests, at rest or after one pass.
func rendered(t *testing.T, converged bool, manifests string) *world {
	t.Helper()
	env := &cli.Env{Namespace: "team", In: strings.NewReader(manifests), Err: t.Output()}
	in, err := flags.Read(env, cli.Stdin)
	if err != nil {
		t.Fatal(err)
	}
	catalog, err := flags.Catalog(env, nil)
	if err != nil {
		t.Fatal(err)
	}
	w := &world{t: t, objects: in.Others}
	outcomes, err := render.Renderer{Engine: engine.InProcess{}, Catalog: catalog, Converged: converged}.Render(t.Context(), in)
	if err != nil {
		t.Fatal(err)
	}
	for _, o := range outcomes {
		if o.Err != nil {
			t.Fatal(o.Err)
		}
		xr := o.Result.Composite
		if o.Subject.IsClaim() {
			claim := o.Subject.DeepCopy()
			claim.Object["status"] = xr.DeepCopy().Object["status"]
			manifest.Child(claim.Object, "spec")["resourceRef"] = manifest.Fields{"name": xr.GetName()}
			w.objects = append(w.objects, claim)
		}
		w.objects = slices.Concat(w.objects, []*manifest.Object{xr}, o.Composed)
	}
	return w
}

// add puts objects in the namespace. Their UID is their name.
func (w *world) add(docs ...string) {
	w.t.Helper()
	for _, doc := range docs {
		o := &manifest.Object{Object: table.Parse[manifest.Fields](w.t, doc)}
		metadata := manifest.Child(o.Object, "metadata")
		metadata["uid"] = o.GetName()
		if metadata["namespace"] == nil {
			o.SetNamespace("team")
		}
		w.objects = append(w.objects, o)
	}
}

func (w *world) object(kind, name string) *manifest.Object {
	i := slices.IndexFunc(w.objects, func(o *manifest.Object) bool { return o.GetKind() == kind && o.GetName() == name })
	if i < 0 {
		w.t.Fatalf("there is no %s %q", kind, name)
	}
	return w.objects[i]
}

// set changes an object's phase, unless that is empty, and some of its conditions. A new phase has no cause yet.
func (w *world) set(kind, name, phase string, conditions ...string) {
	o := w.object(kind, name)
	all := manifest.Conditions(o)
	for _, c := range parse(conditions...) {
		c.ObservedGeneration = o.GetGeneration()
		meta.SetStatusCondition(&all, c)
	}
	status := manifest.Child(o.Object, "status")
	status["conditions"] = all
	if phase != "" {
		status["phase"] = phase
		delete(status, "reason")
		delete(status, "message")
	}
	doc, err := o.MarshalJSON()
	if err := errors.Join(err, o.UnmarshalJSON(doc)); err != nil {
		w.t.Fatal(err)
	}
}

// setCause sets a condition of the control plane "coder", and states it as the cause of a phase, as the function does.
func (w *world) setCause(phase, condition string) {
	w.set(plane, "coder", phase, "Ready=False/Creating: Unready resources: a", condition)
	cause := parse(condition)[0]
	status := manifest.Child(w.object(plane, "coder").Object, "status")
	status["reason"] = cause.Reason
	status["message"] = cause.Message
}

// parse reads conditions of the form "Type=Status/Reason: Message".
func parse(texts ...string) (all conditions) {
	for _, text := range texts {
		head, message, _ := strings.Cut(text, ": ")
		head, reason, _ := strings.Cut(head, "/")
		kind, status, _ := strings.Cut(head, "=")
		all = append(all, metav1.Condition{Type: kind, Status: metav1.ConditionStatus(status), Reason: reason, Message: message})
	}
	return all
}

func (w *world) Get(_ context.Context, key client.ObjectKey, into client.Object, _ ...client.GetOption) error {
	w.requests++
	kind := into.GetObjectKind().GroupVersionKind().Kind
	if _, ok := into.(*corev1.Secret); ok {
		kind = "Secret"
	}
	if err := w.errs[kind]; err != nil {
		return err
	}
	for _, o := range w.objects {
		if o.GetKind() == kind && client.ObjectKeyFromObject(o) == key {
			return runtime.DefaultUnstructuredConverter.FromUnstructured(o.DeepCopy().Object, into)
		}
	}
	return kerrors.NewNotFound(schema.GroupResource{Resource: kind}, key.Name)
}

func (w *world) List(_ context.Context, into client.ObjectList, opts ...client.ListOption) error {
	w.requests++
	list, options := into.(*unstructured.UnstructuredList), (&client.ListOptions{}).ApplyOptions(opts)
	for _, o := range w.objects {
		if o.GroupVersionKind() == list.GroupVersionKind() && slices.Contains([]string{"", o.GetNamespace()}, options.Namespace) &&
			(options.LabelSelector == nil || options.LabelSelector.Matches(labels.Set(o.GetLabels()))) {
			list.Items = append(list.Items, *o.DeepCopy())
		}
	}
	return w.errs[list.GetKind()]
}

func (w *world) cluster() cluster {
	return cluster{kube: w, namespace: "team", log: func(_ context.Context, pod *corev1.Pod, container string, previous bool) string {
		return w.logs[fmt.Sprint(pod.Name, "/", container, "/", previous)]
	}}
}

// run returns all that the user sees of a command.
func (w *world) run(ctx context.Context, c Cmd) string {
	var out, progress strings.Builder
	if c.Output == "" {
		c.Output = cli.Text
	}
	err := c.Validate()
	if err == nil {
		err = c.run(ctx, &cli.Env{Out: &out, Err: &progress}, w.cluster())
	}
	return fmt.Sprintf("-- stderr\n%s-- stdout\n%s-- error: %v\n", &progress, &out, err)
}
