//go:build e2e

package e2e

import (
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/crossplane/crossplane-runtime/v2/pkg/fieldpath"
	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
	kstatus "sigs.k8s.io/cli-utils/pkg/kstatus/status"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"
)

var (
	kindConfigMap      = schema.FromAPIVersionAndKind("v1", "ConfigMap")
	kindPod            = schema.FromAPIVersionAndKind("v1", "Pod")
	kindSecret         = schema.FromAPIVersionAndKind("v1", "Secret")
	kindService        = schema.FromAPIVersionAndKind("v1", "Service")
	kindServiceAccount = schema.FromAPIVersionAndKind("v1", "ServiceAccount")
	kindVolume         = schema.FromAPIVersionAndKind("v1", "PersistentVolume")
	kindVolumeClaim    = schema.FromAPIVersionAndKind("v1", "PersistentVolumeClaim")
	kindDeployment     = schema.FromAPIVersionAndKind("apps/v1", "Deployment")
	kindReplicaSet     = schema.FromAPIVersionAndKind("apps/v1", "ReplicaSet")
	kindRole           = schema.FromAPIVersionAndKind("rbac.authorization.k8s.io/v1", "Role")
	kindRoleBinding    = schema.FromAPIVersionAndKind("rbac.authorization.k8s.io/v1", "RoleBinding")
	kindCluster        = schema.FromAPIVersionAndKind("postgresql.cnpg.io/v1", "Cluster")
)

// An object refers to an object in the cluster. Its methods read it afresh, and end the test on an error.
type object struct {
	ns   *namespace
	kind schema.GroupVersionKind
	name string
}

func (o *object) String() string { return o.kind.Kind + " " + o.name }

func (o *object) empty() *unstructured.Unstructured {
	u := &unstructured.Unstructured{}
	u.SetGroupVersionKind(o.kind)
	u.SetNamespace(o.ns.name)
	u.SetName(o.name)
	return u
}

// read fills in a typed object. It returns its error, for use within eventually.
func (o *object) read(into client.Object) error {
	return kube.Get(ctx, client.ObjectKey{Namespace: o.ns.name, Name: o.name}, into)
}

func (o *object) get() *unstructured.Unstructured {
	o.ns.t.Helper()
	u := o.empty()
	must(o.ns.t, o.read(u))
	return u
}

// absent is the value at a path that leads nowhere, as a misspelt one does. So don't expect it: read the typed
// object, or use waitRemoved.
const absent = "<absent>"

// lookup returns the value at a path such as spec.ports[0].port, as text.
func (o *object) lookup(path string) (string, error) {
	u := o.empty()
	if err := o.read(u); err != nil {
		return "", err
	}
	v, err := fieldpath.Pave(u.Object).GetValue(path)
	if fieldpath.IsNotFound(err) {
		return absent, nil
	}
	return fmt.Sprint(v), err
}

// field is lookup for an object that must exist.
func (o *object) field(path string) string {
	o.ns.t.Helper()
	v, err := o.lookup(path)
	must(o.ns.t, err)
	return v
}

func (o *object) waitField(path, want string) {
	o.ns.t.Helper()
	eventually(o.ns.t, fmt.Sprintf("%s has %s=%q", o, path, want), func() error {
		got, err := o.lookup(path)
		if err != nil {
			return err
		}
		return expect(got == want, "it is %q", got)
	})
}

// waitRemoved sees that a field has a value, and waits until it is gone after a change.
func (o *object) waitRemoved(path, value string, change func()) {
	o.ns.t.Helper()
	o.waitField(path, value)
	change()
	o.waitField(path, absent)
}

// patch merges YAML into the object, as a person with kubectl would. With args, it is a format.
func (o *object) patch(patch string, args ...any) {
	o.ns.t.Helper()
	must(o.ns.t, kube.Patch(ctx, o.empty(), o.mergePatch(patch, args), client.FieldOwner("kubectl-patch")))
}

// patchStatus stands in for a controller that the cluster lacks, such as a load balancer's.
func (o *object) patchStatus(patch string, args ...any) {
	o.ns.t.Helper()
	must(o.ns.t, kube.Status().Patch(ctx, o.empty(), o.mergePatch(patch, args)))
}

func (o *object) mergePatch(patch string, args []any) client.Patch {
	o.ns.t.Helper()
	if len(args) > 0 {
		patch = fmt.Sprintf(patch, args...)
	}
	data, err := yaml.YAMLToJSON([]byte(patch))
	must(o.ns.t, err)
	return client.RawPatch(types.MergePatchType, data)
}

var foreground = client.PropagationPolicy(metav1.DeletePropagationForeground)

// delete doesn't wait; waitGone does.
func (o *object) delete(opts ...client.DeleteOption) {
	o.ns.t.Helper()
	must(o.ns.t, client.IgnoreNotFound(kube.Delete(ctx, o.empty(), opts...)))
}

func (o *object) waitGone() {
	o.ns.t.Helper()
	eventually(o.ns.t, fmt.Sprintf("%s is gone", o), func() error {
		u := o.empty()
		if err := o.read(u); err != nil {
			return client.IgnoreNotFound(err)
		}
		return fmt.Errorf("it is there, with the finalizers %v", u.GetFinalizers())
	})
}

// replace deletes the object, and waits until something has made it again.
func (o *object) replace(opts ...client.DeleteOption) {
	o.ns.t.Helper()
	old := o.field("metadata.uid")
	o.delete(opts...)
	eventually(o.ns.t, fmt.Sprintf("%s is back", o), func() error {
		uid, err := o.lookup("metadata.uid")
		if err != nil {
			return err
		}
		return expect(uid != old, "the old one is still there")
	})
}

// waitReady waits for Ready=True on the current spec.
func (o *object) waitReady() {
	o.ns.t.Helper()
	o.waitCondition("Ready=True")
}

// waitCondition waits for "Type=Status" or "Type=Status/Reason" with all of the phrases in its message, and returns the
// condition. One that says it is about an earlier generation doesn't count.
//
// The message is part of the wait, since it can change while the reason stays: a composite hears of its objects some
// moments late, and Crossplane can put an earlier status back from its cache.
func (o *object) waitCondition(want string, phrases ...string) metav1.Condition {
	o.ns.t.Helper()
	var c metav1.Condition
	eventually(o.ns.t, fmt.Sprintf("%s is %s", o, want), func() (err error) {
		c, err = o.hasCondition(want)
		return errors.Join(err, hasPhrases(c.Message, phrases))
	})
	if len(phrases) > 0 {
		o.ns.t.Log(c.Message)
	}
	return c
}

func (o *object) hasCondition(want string) (metav1.Condition, error) {
	u := o.empty()
	if err := o.read(u); err != nil {
		return metav1.Condition{}, err
	}
	conditionType, _, _ := strings.Cut(want, "=")
	c := meta.FindStatusCondition(conditions(u), conditionType)
	if c == nil {
		return metav1.Condition{}, fmt.Errorf("it has no %s:%s", conditionType, format(conditions(u)))
	}
	if c.ObservedGeneration != 0 && c.ObservedGeneration != u.GetGeneration() {
		return *c, fmt.Errorf("%s is about generation %d, not %d", c.Type, c.ObservedGeneration, u.GetGeneration())
	}
	// Crossplane stamps Ready with the generation at the end of its pass, which may have begun before an
	// edit. Only the function's own stamp is exact, and kstatus goes by that.
	if want == "Ready=True" && o.kind.Group == "coder.com" {
		if result, err := kstatus.Compute(u); err != nil || result.Status != kstatus.CurrentStatus {
			return *c, errors.Join(err, fmt.Errorf("kstatus finds %v:%s", result, format(conditions(u))))
		}
	}
	got := fmt.Sprintf("%s=%s", c.Type, c.Status)
	return *c, expect(want == got || want == got+"/"+c.Reason, "it has:%s", format(conditions(u)))
}

// watch returns a function that tells each state that the object has had since, in order.
func (o *object) watch() func() []*unstructured.Unstructured {
	t := o.ns.t
	t.Helper()
	list := &unstructured.UnstructuredList{}
	list.SetGroupVersionKind(o.kind)
	// Without a version, the API server waits for its cache to catch up, which times out on the node's etcd.
	cached := &client.ListOptions{Namespace: o.ns.name, Raw: &metav1.ListOptions{ResourceVersion: "0"}}
	w, err := sure(client.NewWithWatch(config, client.Options{Mapper: kube.RESTMapper()})).Watch(t.Context(), list, cached, client.MatchingFields{"metadata.name": o.name})
	must(t, err)
	var mu sync.Mutex
	var events []watch.Event
	go func() {
		for event := range w.ResultChan() {
			mu.Lock()
			events = append(events, event)
			mu.Unlock()
		}
	}()
	return func() (states []*unstructured.Unstructured) {
		t.Helper()
		mu.Lock()
		defer mu.Unlock()
		for _, event := range events {
			must(t, expect(event.Type != watch.Error, "the watch of %s has failed: %v", o, event.Object))
			states = append(states, event.Object.(*unstructured.Unstructured))
		}
		return states
	}
}

// composed returns what a namespaced XR has composed.
func (o *object) composed() []*object {
	o.ns.t.Helper()
	var refs []metav1.OwnerReference
	must(o.ns.t, fieldpath.Pave(o.get().Object).GetValueInto("spec.crossplane.resourceRefs", &refs))
	var objs []*object
	for _, r := range refs {
		objs = append(objs, o.ns.object(schema.FromAPIVersionAndKind(r.APIVersion, r.Kind), r.Name))
	}
	return objs
}

func conditions(u *unstructured.Unstructured) []metav1.Condition {
	var cs []metav1.Condition
	_ = fieldpath.Pave(u.Object).GetValueInto("status.conditions", &cs) // None yet.
	return cs
}

func conditionsOf(o *object) string {
	u := o.empty()
	if err := o.read(u); err != nil {
		return err.Error()
	}
	return format(conditions(u))
}

func format(cs []metav1.Condition) string {
	var b strings.Builder
	for _, c := range cs {
		fmt.Fprintf(&b, "\n    %s=%s/%s %s", c.Type, c.Status, c.Reason, c.Message)
	}
	return b.String()
}

// expect turns a comparison into the error that eventually takes.
func expect(ok bool, otherwise string, args ...any) error {
	if ok {
		return nil
	}
	return fmt.Errorf(otherwise, args...)
}

// same is expect for two values.
func same[T any](what string, want, got T) error {
	diff := cmp.Diff(want, got)
	return expect(diff == "", "%s: -want, +got:\n%s", what, diff)
}
