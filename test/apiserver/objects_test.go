package apiserver

import (
	"path/filepath"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/coderplane/coderplane/internal/cli/admission"
	"github.com/coderplane/coderplane/internal/cli/manifest"
	"github.com/coderplane/coderplane/test/fixture"
)

func TestDefinitionsAndCompositions(t *testing.T) {
	dirs, err := filepath.Glob(filepath.Join(fixture.Root(), "compositions", "*"))
	if err != nil {
		t.Fatal(err)
	}
	composes := map[string]string{}
	for _, dir := range append(dirs, filepath.Join(fixture.Root(), "apis", "definitions"), filepath.Join(fixture.Root(), "package", "function", "input")) {
		for _, o := range read(t, dir) {
			if err := try(t.Context(), o, ""); err != nil {
				t.Errorf("%s: %v", manifest.Name(o), err)
			}
			composes[o.GetName()] = manifest.String(o, "spec", "compositeTypeRef", "kind")
		}
	}
	for _, def := range definitions {
		if name, kind := def.XRD.Spec.DefaultCompositionRef.Name, def.XRD.Spec.Names.Kind; composes[name] != kind {
			t.Errorf("want a Composition %q for %s, its default", name, kind)
		}
	}
}

func TestExamples(t *testing.T) {
	files, err := fixture.Manifests()
	if err != nil {
		t.Fatal(err)
	}
	ns := restricted(t.Context(), t)
	for file, objects := range files {
		for _, o := range objects {
			// The wrapper's own kind is not installed; the test of its render covers it.
			if o.GroupVersionKind().Group == "platform.example.com" {
				continue
			}
			if err := try(t.Context(), o, ns); err != nil {
				t.Errorf("%s: %s: %v", file, manifest.Name(o), err)
			}
		}
	}
}

// TestRendered applies each example's first render and then its converged one over it, as Crossplane
// would. It reads the golden files, which test/render holds equal to the real output.
func TestRendered(t *testing.T) {
	examples, err := fixture.Examples()
	if err != nil {
		t.Fatal(err)
	}
	for _, e := range examples {
		t.Run(e.Name, func(t *testing.T) {
			ns := restricted(t.Context(), t)
			for _, converged := range []bool{false, true} {
				objects := read(t, e.Golden(converged))
				for _, o := range objects {
					if err := apply(t, o, ns); err != nil {
						t.Errorf("converged=%t: %s: %v", converged, manifest.Name(o), err)
					}
				}
				for _, o := range objects {
					if o.GetKind() == "Deployment" {
						if err := createPod(t, o, ns); err != nil {
							t.Errorf("converged=%t: a pod of %s: %v", converged, manifest.Name(o), err)
						}
					}
				}
			}
		})
	}
}

func apply(t *testing.T, o *manifest.Object, namespace string) error {
	o = o.DeepCopy()
	o.SetNamespace(namespace)
	owner := client.FieldOwner("crossplane")
	if !admission.Ours(o) {
		return kube.Apply(t.Context(), client.ApplyConfigurationFromUnstructured(o), owner)
	}

	// Of a composite, the status is what the function wrote.
	o.SetUID("")
	o.SetResourceVersion("")
	spec := o.DeepCopy()
	unstructured.RemoveNestedField(spec.Object, "status")
	if err := kube.Apply(t.Context(), client.ApplyConfigurationFromUnstructured(spec), owner); err != nil {
		return err
	}
	if o.Object["status"] == nil {
		return nil
	}
	return kube.Status().Apply(t.Context(), client.ApplyConfigurationFromUnstructured(o), owner)
}

// createPod is needed because Pod Security only warns about a Deployment.
func createPod(t *testing.T, deployment *manifest.Object, namespace string) error {
	d := &appsv1.Deployment{}
	if err := manifest.Decode(deployment, d); err != nil {
		return err
	}
	pod := &corev1.Pod{ObjectMeta: d.Spec.Template.ObjectMeta, Spec: d.Spec.Template.Spec}
	pod.Name, pod.Namespace = d.Name, namespace
	return kube.Create(t.Context(), pod, client.DryRunAll)
}

// TestServerIsStrict shows that the tests above can fail.
func TestServerIsStrict(t *testing.T) {
	ns := restricted(t.Context(), t)

	pod := &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Name: "root", Namespace: ns},
		Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "root", Image: "root"}}},
	}
	if err := kube.Create(t.Context(), pod, client.DryRunAll); err == nil || !strings.Contains(err.Error(), "PodSecurity") {
		t.Errorf("a pod with no security context: want a refusal by PodSecurity, got %v", err)
	}

	cluster := manifest.New("postgresql.cnpg.io/v1", "Cluster", ns, "misspelt")
	cluster.Object["spec"] = map[string]any{"instancse": int64(1)}
	if err := apply(t, cluster, ns); err == nil || !strings.Contains(err.Error(), "instancse") {
		t.Errorf("a Cluster with an unknown field: want a refusal that names it, got %v", err)
	}
}
