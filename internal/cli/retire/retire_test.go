package retire

import (
	"context"
	"errors"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/cli/admission"
	"github.com/coderplane/coderplane/internal/cli/manifest"
	"github.com/coderplane/coderplane/test/fixture"
)

// A cluster is a real API server, in which a test plays Crossplane. The e2e test has the real one.
type cluster struct {
	client.Client

	t                     *testing.T
	kubeconfig, namespace string
}

// Patch answers a change of an object as Crossplane does: by applying it again.
func (c cluster) Patch(ctx context.Context, o client.Object, p client.Patch, opts ...client.PatchOption) error {
	if err := c.Client.Patch(ctx, o, p, opts...); err != nil {
		return err
	}
	c.adopt()
	return nil
}

func (c cluster) adopt() {
	c.apply(composedManager+"/abc", `{apiVersion: v1, kind: Service, spec: {ports: [{name: http, port: 80}]}, metadata: {name: coder,
		labels: {shared: "yes", app.kubernetes.io/managed-by: coderplane},
		ownerReferences: [{apiVersion: coder.com/v1alpha1, kind: CoderControlPlane, name: coder, uid: "1", controller: true}]}}`)
}

func (c cluster) apply(manager, text string) *manifest.Object {
	objects, err := manifest.Parse([]byte("---\n" + text))
	must(c.t, err)
	objects[0].SetNamespace(c.namespace)
	must(c.t, c.Apply(c.t.Context(), client.ApplyConfigurationFromUnstructured(objects[0]), client.FieldOwner(manager), client.ForceOwnership))
	return objects[0]
}

func (c cluster) composite(ready string) {
	xr := c.apply("user", `{apiVersion: coder.com/v1alpha1, kind: CoderControlPlane, metadata: {name: coder}, spec: {}}`)
	const rest = `"reason": "Test", "lastTransitionTime": "2000-01-01T00:00:00Z"`
	status := `{"status": {"observedGeneration": 1, "conditions": [{"type": "Synced", "status": "True", ` + rest + `}, {"type": "Ready", "status": "` + ready + `", ` + rest + `}]}}`
	must(c.t, c.Status().Patch(c.t.Context(), xr, client.RawPatch(types.MergePatchType, []byte(status))))
}

// helm runs Helm under the name of a program, which becomes that of its field manager.
func (c cluster) helm(program string, args ...string) {
	binary, err := fixture.Tool("HELM")
	must(c.t, err)
	cmd := exec.CommandContext(c.t.Context(), binary,
		append([]string{"upgrade", "--install", "team", "./testdata/chart", "--kubeconfig", c.kubeconfig, "--namespace", c.namespace}, args...)...)
	cmd.Args[0] = program
	if out, err := cmd.CombinedOutput(); err != nil {
		c.t.Fatalf("cannot run %s: %v\n%s", cmd, err, out)
	}
}

// state is what is left.
type state struct {
	Labels, Annotations, Ports []string
	Affinity                   corev1.ServiceAffinity
	Records, ConfigMaps        int
}

func (c cluster) state() (state, *corev1.Service) {
	s := &corev1.Service{}
	secrets := &corev1.SecretList{}
	configMaps := &corev1.ConfigMapList{}
	must(c.t, c.Get(c.t.Context(), client.ObjectKey{Namespace: c.namespace, Name: "coder"}, s))
	must(c.t, c.List(c.t.Context(), secrets, client.InNamespace(c.namespace)))
	must(c.t, c.List(c.t.Context(), configMaps, client.InNamespace(c.namespace)))
	got := state{
		Labels: slices.Sorted(maps.Keys(s.Labels)), Annotations: slices.Sorted(maps.Keys(s.Annotations)),
		Affinity: s.Spec.SessionAffinity, Records: len(secrets.Items), ConfigMaps: len(configMaps.Items),
	}
	for _, p := range s.Spec.Ports {
		got.Ports = append(got.Ports, p.Name)
	}
	return got, s
}

func TestRetire(t *testing.T) {
	// Helm 4 with this flag writes as Helm 3 does.
	const update = "--server-side=false"
	adopt := func(c cluster) {
		c.composite("True")
		c.adopt()
		c.apply("load-balancer", `{apiVersion: v1, kind: Service, metadata: {name: coder, annotations: {example.com/other: kept}}}`)
	}
	clean := state{
		Labels: []string{"app.kubernetes.io/managed-by", "shared"}, Annotations: []string{"example.com/other"},
		Ports: []string{"http"}, Affinity: corev1.ServiceAffinityNone,
	}
	withExtra := clean
	withExtra.ConfigMaps = 1

	type args struct {
		setUp            func(c cluster)
		release, manager string
		keep             bool
	}
	type want struct {
		state state
		// err is a part of the error. Nothing may change then.
		err string
	}
	cases := map[string]struct {
		reason string
		args   args
		want   want
	}{
		"Apply": {
			reason: "What only Helm set goes, and what others set stays.",
			args:   args{release: "team", setUp: func(c cluster) { c.helm("helm"); adopt(c) }},
			want:   want{state: clean},
		},
		"Update": {
			reason: "So too where Helm wrote with updates, as under Flux's name.",
			args:   args{release: "team", setUp: func(c cluster) { c.helm("helm-controller", update); adopt(c) }},
			want:   want{state: clean},
		},
		"Both": {
			reason: "A release may have seen both, and an object that an upgrade removed is no longer its own.",
			args: args{release: "team", setUp: func(c cluster) {
				c.helm("helm", update, "--set=extra=true")
				c.helm("helm", "--server-side=true", "--force-conflicts", "--set=extra=false")
				adopt(c)
			}},
			want: want{state: clean},
		},
		"ManagersCleared": {
			reason: "Helm's fields go although Crossplane has cleared their owner.",
			args: args{release: "team", setUp: func(c cluster) {
				c.helm("helm")
				patch := func(text string) {
					must(c.t, c.Client.Patch(c.t.Context(), manifest.New("v1", "Service", c.namespace, "coder"), client.RawPatch(types.JSONPatchType, []byte(text))))
				}
				patch(`[{"op": "replace", "path": "/metadata/managedFields", "value": [{}]}]`)
				c.adopt()
				_, s := c.state()
				s.ManagedFields = slices.DeleteFunc(s.ManagedFields, func(e metav1.ManagedFieldsEntry) bool { return e.Manager == "before-first-apply" })
				must(c.t, c.Update(c.t.Context(), s))
				adopt(c)
			}},
			want: want{state: clean},
		},
		"Leftover": {
			reason: "An object is not abandoned unasked.",
			args:   args{release: "team", setUp: func(c cluster) { c.helm("helm", "--set=extra=true"); adopt(c) }},
			want:   want{err: "ConfigMap leftover/extra"},
		},
		"Keep": {
			reason: "Nor is it deleted.",
			args:   args{release: "team", keep: true, setUp: func(c cluster) { c.helm("helm", "--set=extra=true"); adopt(c) }},
			want:   want{state: withExtra},
		},
		"NotAdopted": {
			reason: "--keep doesn't let go of a release that nothing has taken over.",
			args:   args{release: "team", keep: true, setUp: func(c cluster) { c.helm("helm") }},
			want:   want{err: "spec.adoptExisting"},
		},
		"NotReady": {
			reason: "Helm keeps its release until the composite works.",
			args:   args{release: "team", setUp: func(c cluster) { c.helm("helm"); adopt(c); c.composite("False") }},
			want:   want{err: "CoderControlPlane notready/coder is not Ready"},
		},
		"Edited": {
			reason: "Ready from before an edit doesn't count.",
			args: args{release: "team", setUp: func(c cluster) {
				c.helm("helm")
				adopt(c)
				c.apply("user", `{apiVersion: coder.com/v1alpha1, kind: CoderControlPlane, metadata: {name: coder}, spec: {replicas: 2}}`)
			}},
			want: want{err: "on its current spec"},
		},
		"OtherRelease": {
			reason: "A wrong name is no success.",
			args:   args{release: "coder", setUp: func(c cluster) { c.helm("helm"); adopt(c) }},
			want:   want{err: `has no release "coder"`},
		},
		"Manager": {
			reason: "An installer that keeps no release is named by its field manager.",
			args: args{manager: "operator", setUp: func(c cluster) {
				c.apply("operator", `{apiVersion: v1, kind: Service, metadata: {name: coder, labels: {old: "yes"}}, spec: {ports: [{name: old, port: 81}]}}`)
				adopt(c)
			}},
			want: want{state: clean},
		},
		"OtherManager": {
			reason: "A wrong name is no success.",
			args:   args{manager: "operator", setUp: adopt},
			want:   want{err: `"operator" manages no field`},
		},
	}

	kube, kubeconfig := start(t)
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := cluster{Client: kube, t: t, kubeconfig: kubeconfig, namespace: strings.ToLower(name)}
			must(t, kube.Create(t.Context(), manifest.New("v1", "Namespace", "", c.namespace)))
			tc.args.setUp(c)
			before, old := c.state()

			ctx, cancel := context.WithTimeout(t.Context(), fixture.Patience)
			defer cancel()
			r := &retirer{kube: c, namespace: c.namespace, keep: tc.args.keep, log: t.Logf}
			var err error
			if tc.args.manager != "" {
				err = r.retireManager(ctx, tc.args.manager)
			} else {
				err = r.retireRelease(ctx, tc.args.release)
			}

			if tc.want.err == "" {
				must(t, err)
			} else {
				tc.want.state = before // A refusal changes nothing.
				if err == nil || !strings.Contains(err.Error(), tc.want.err) {
					t.Errorf("%s\nwant an error with %q, got %v", tc.reason, tc.want.err, err)
				}
			}
			got, service := c.state()
			if diff := cmp.Diff(tc.want.state, got); diff != "" {
				t.Errorf("%s\n-want, +got:\n%s", tc.reason, diff)
			}
			if service.UID != old.UID || service.Spec.ClusterIP != old.Spec.ClusterIP {
				t.Errorf("the Service was %s at %s, and is %s at %s", old.UID, old.Spec.ClusterIP, service.UID, service.Spec.ClusterIP)
			}
		})
	}
}

// A flickering cluster shows a composite with no status once, and then as Ready.
type flickering struct {
	client.Client

	reads int
	// err, if set, is its only answer.
	err error
}

func (f *flickering) Get(_ context.Context, _ client.ObjectKey, o client.Object, _ ...client.GetOption) error {
	if f.err != nil {
		return f.err
	}
	f.reads++
	if f.reads > 1 {
		isTrue := func(name string) any { return manifest.Fields{"type": name, "status": "True"} }
		o.(*manifest.Object).Object["status"] = manifest.Fields{"conditions": []any{isTrue("Ready"), isTrue("Synced")}}
	}
	return nil
}

func checkReadyIn(t *testing.T, kube *flickering) error {
	service := manifest.New("v1", "Service", "team", "coder")
	service.SetOwnerReferences([]metav1.OwnerReference{{Kind: v1alpha1.KindControlPlane, Name: "coder", Controller: new(true)}})
	r := &retirer{kube: kube}
	return r.checkReady(t.Context(), []*manifest.Object{service})
}

func TestAnEarlierStatusThatComesBackIsNoRefusal(t *testing.T) {
	must(t, checkReadyIn(t, &flickering{}))
}

func TestARequestThatTimesOutIsNoVerdict(t *testing.T) {
	err := checkReadyIn(t, &flickering{err: context.DeadlineExceeded})
	if !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("want the request's own error, got %v", err)
	}
}

func start(t *testing.T) (kube client.Client, kubeconfig string) {
	t.Helper()
	_, err := fixture.Tool("KUBEBUILDER_ASSETS")
	must(t, err)
	def, err := admission.Define(v1alpha1.KindControlPlane)
	must(t, err)
	crd, err := def.CRD()
	must(t, err)
	crd.OwnerReferences = nil

	env := &envtest.Environment{UseExistingCluster: new(false), CRDs: []*extv1.CustomResourceDefinition{crd}}
	env.ControlPlaneStartTimeout = fixture.Patience
	env.ControlPlaneStopTimeout = fixture.Patience
	env.CRDInstallOptions.MaxTime = fixture.Patience
	t.Cleanup(func() { _ = env.Stop() })
	cfg, err := env.Start()
	must(t, err)

	kubeconfig = filepath.Join(t.TempDir(), "kubeconfig")
	must(t, os.WriteFile(kubeconfig, env.KubeConfig, 0o600))
	kube, err = client.New(cfg, client.Options{})
	must(t, err)
	return kube, kubeconfig
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
