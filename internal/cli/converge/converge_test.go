package converge

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/coderplane/coderplane/internal/cli/engine"
	"github.com/coderplane/coderplane/internal/cli/manifest"
	"github.com/coderplane/coderplane/test/table"
)

// test/render converges every example with the real function. These are the cases that no example reaches.

type renderFn func(req engine.Request) (*engine.Result, error)

func (fn renderFn) Render(_ context.Context, req engine.Request) (*engine.Result, error) {
	return fn(req)
}

func TestRunFails(t *testing.T) {
	xr := manifest.New("coder.com/v1alpha1", "CoderControlPlane", "coder", "coder")
	cases := map[string]struct {
		reason string
		args   renderFn
		want   string
	}{
		"NeverAtRest": {
			reason: "A function that keeps changing its mind is reported, not waited for.",
			args: func(req engine.Request) (*engine.Result, error) {
				flip := manifest.New("v1", "ServiceAccount", "coder", "flip")
				if manifest.Find(req.Observed, flip) != nil {
					flip.SetName("flop")
				}
				return &engine.Result{Composite: xr, Composed: []*manifest.Object{flip}}, nil
			},
			want: "cannot converge: the result still changes after 32 passes",
		},
		"LateRefusal": {
			reason: "A refusal in a later pass counts as much as one in the first.",
			args: func(req engine.Request) (*engine.Result, error) {
				if len(req.Observed) > 0 {
					return nil, errors.New("refused")
				}
				return &engine.Result{Composite: xr, Composed: []*manifest.Object{manifest.New("v1", "ServiceAccount", "coder", "coder")}}, nil
			},
			want: "refused",
		},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			_, err := Run(t.Context(), tc.args, engine.Request{XR: xr})
			if diff := cmp.Diff(tc.want, fmt.Sprint(err)); diff != "" {
				t.Errorf("%s\n-want, +got:\n%s", tc.reason, diff)
			}
		})
	}
}

func TestStandIns(t *testing.T) {
	composed, err := manifest.Parse([]byte(`
apiVersion: apps/v1
kind: Deployment
metadata: {name: coder, namespace: coder}
spec:
  template:
    spec:
      initContainers:
        - envFrom: [{configMapRef: {name: init}}, {secretRef: {name: spare, optional: true}}]
      containers:
        - env:
            - {name: A, valueFrom: {secretKeyRef: {name: env, key: a}}}
            - {name: B, valueFrom: {secretKeyRef: {name: env, key: b}}}
            - {name: C, valueFrom: {configMapKeyRef: {name: env, key: c}}}
          volumeMounts: [{name: ca, subPath: ca.crt}]
      volumes:
        - {name: ca, secret: {secretName: ca}}
        - {name: all, projected: {sources: [{secret: {name: projected, items: [{key: item}]}}]}}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: coder, namespace: coder}
spec: {tls: [{hosts: [a.example.com], secretName: route}, {hosts: [b.example.com]}]}
`))
	if err != nil {
		t.Fatal(err)
	}
	objects, err := standIns(composed)
	if err != nil {
		t.Fatal(err)
	}

	got := map[string]string{}
	for _, o := range objects {
		got[manifest.Name(o)] = strings.Join(slices.Sorted(maps.Keys(o.Object["data"].(map[string]any))), " ")
	}
	want := map[string]string{
		`ConfigMap "env"`:    "c",
		`ConfigMap "init"`:   "",
		`Secret "ca"`:        "ca.crt tls.crt tls.key",
		`Secret "env"`:       "a b",
		`Secret "projected"`: "item tls.crt tls.key",
		`Secret "route"`:     "tls.crt tls.key",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("keys of the stand-ins: -want, +got:\n%s", diff)
	}
}

func TestTemplateKeepsWhatInforms(t *testing.T) {
	const template = `{apiVersion: coder.m.crossplane.io/v1alpha1, kind: Template,
  metadata: {name: t, namespace: coder, annotations: {coder.com/spec-hash: %q}}%s}`
	parse := func(hash, status string) []*manifest.Object {
		return []*manifest.Object{{Object: table.Parse[manifest.Fields](t, fmt.Sprintf(template, hash, status))}}
	}
	before := parse("same", `, status: {conditions: [{type: SourceAvailable, status: "False"}]}`)
	for hash, want := range map[string]bool{"same": true, "edited": false} {
		c, err := runControllers(parse(hash, ""), before)
		if err != nil {
			t.Fatal(err)
		}
		table.Check(t, hash, want, meta.IsStatusConditionFalse(manifest.Conditions(c.objects[0]), "SourceAvailable"))
	}
}
