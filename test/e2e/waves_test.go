//go:build e2e

package e2e

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/coderplane/coderplane/internal/cli"
	"github.com/coderplane/coderplane/internal/cli/diff"
)

// waveComposition takes its name, its labels, the function's name and a default.
const waveComposition = `
apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata: {name: %s, labels: {%s}}
spec:
  compositeTypeRef: {apiVersion: coder.com/v1alpha1, kind: CoderControlPlane}
  mode: Pipeline
  pipeline:
    - step: coderplane
      functionRef: {name: %s}
      input:
        apiVersion: fn.coder.com/v1alpha1
        kind: Settings
        defaults: {service: {annotations: {example.com/default: %s}}}
`

// waveMember takes its name, that of its Composition, and its choice of a revision. It runs no pod.
const waveMember = `---
apiVersion: coder.com/v1alpha1
kind: CoderControlPlane
metadata: {name: %s}
spec:
  replicas: 0
  image: ghcr.io/coder/coder:v2.34.18
  extraEnv: [{name: CODER_PG_CONNECTION_URL, value: "postgres://%[1]s.invalid/coder"}]
  crossplane: {compositionRef: {name: %[2]s}, %[3]s}
`

// TestWaves follows "Roll a default out in waves" in docs/tasks/platform.md.
func TestWaves(t *testing.T) {
	t.Parallel()
	const first, both = `example.com/wave-1: "true"`, `example.com/wave-1: "true", example.com/wave-2: "true"`
	const annotation, revision = "metadata.annotations[example.com/default]", "spec.crossplane.compositionRevisionRef.name"
	ns := newNamespace(t)
	kindComposition := schema.FromAPIVersionAndKind("apiextensions.crossplane.io/v1", "Composition")
	function := ns.object(kindComposition, "codercontrolplane-default").field("spec.pipeline[0].functionRef.name")

	composition := func(labels, value string) string {
		return fmt.Sprintf(waveComposition, ns.name, labels, function, value)
	}
	member := func(name, choice string) string { return fmt.Sprintf(waveMember, name, ns.name, choice) }
	inWave := func(name, wave string) string {
		return member(name, `compositionRevisionSelector: {matchLabels: {example.com/wave-`+wave+`: "true"}}`)
	}
	fleet := inWave("early", "1") + inWave("late", "2")

	ns.apply(composition(both, "old"))
	early, late := ns.apply(inWave("early", "1")), ns.apply(inWave("late", "2"))
	// At rest, diff finds nothing. That also shows that it takes each to be on the revision that it is on.
	rest := func(manifests, ofEarly, ofLate string) {
		t.Helper()
		ns.object(kindService, "early").waitField(annotation, ofEarly)
		ns.object(kindService, "late").waitField(annotation, ofLate)
		eventually(t, "coderplane diff finds nothing", func() error {
			edits, err := runDiff(ns, manifests)
			return errors.Join(err, expect(len(edits) == 0, "it finds %+v", edits))
		})
	}
	// foresee checks whose default diff says that manifests would change, and to what.
	foresee := func(manifests string, want ...string) {
		t.Helper()
		edits, err := runDiff(ns, manifests)
		must(t, err)
		var got []string
		for _, e := range edits {
			for _, o := range e.Objects {
				if o.Kind == "Service" {
					got = append(got, fmt.Sprint(e.Name, ": ", o.Fields[0].New))
				}
			}
		}
		must(t, same("what diff foresees", want, got))
	}
	rest(fleet, "old", "old")
	old := late.field(revision)

	step(t, "A new default reaches the first wave alone, as diff says", func() {
		foresee(composition(first, "new")+fleet, "early: new")
		ns.apply(composition(first, "new"))
		rest(fleet, "new", "old")
		must(t, same("the second wave's revision", old, late.field(revision)))
	})

	step(t, "diff follows an edit of the selector, and a pin", func() {
		foresee(inWave("late", "1"), "late: new")
		foresee(member("early", "compositionUpdatePolicy: Manual, compositionRevisionRef: {name: "+old+"}"), "early: old")
	})

	step(t, "The second wave gets it with its label", func() {
		foresee(composition(both, "new")+fleet, "late: new")
		ns.apply(composition(both, "new"))
		rest(fleet, "new", "new")
		early.waitField(revision, late.field(revision))
	})

	step(t, "The earlier Composition takes it back, except from one that is held", func() {
		held := member("late", "compositionUpdatePolicy: Manual")
		ns.apply(held)
		fleet = inWave("early", "1") + held
		rest(fleet, "new", "new")
		foresee(composition(both, "old")+fleet, "early: old")
		ns.apply(composition(both, "old"))
		rest(fleet, "old", "new")
	})

	step(t, "Once it is no longer held, it follows", func() {
		fleet = inWave("early", "1") + inWave("late", "2")
		foresee(fleet, "late: old")
		ns.apply(fleet)
		rest(fleet, "old", "old")
	})
}

// runDiff runs `coderplane diff` against the cluster, in this process.
func runDiff(ns *namespace, manifests string) (edits []diff.Edit, err error) {
	var out, errOut strings.Builder
	env := &cli.Env{Namespace: ns.name, In: strings.NewReader(manifests), Out: &out, Err: &errOut}
	err = (&diff.Cmd{First: cli.Stdin, Output: cli.JSON}).Run(ctx, env)
	if err != nil && !errors.Is(err, cli.ExitCode(1)) {
		return nil, fmt.Errorf("coderplane diff ends with %w:\n%s%s", err, &errOut, &out)
	}
	err = json.Unmarshal([]byte(out.String()), &edits)
	return edits, err
}
