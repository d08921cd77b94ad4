// The tests of this package run the function against a simulated cluster. Package engine is its Crossplane and package
// converge has its controllers, as in `coderplane render`. The harness adds what only tests need:
//
//   - cluster_test.go holds the objects, and runs passes until they come to rest.
//   - apiserver_test.go counts generations, and refuses objects on request.
//   - controllers_test.go lets a controller fail or lag, and makes the pods and backups that a render does without.
//   - invariants_test.go checks each pass of every test.
//   - story_test.go tells stories, out of the actions of actions_test.go and the questions of questions_test.go.
//
// test/render and test/e2e run the real Crossplane and the real controllers.

package main

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/crossplane/crossplane-runtime/v2/pkg/xcrd"
	xpextv1 "github.com/crossplane/crossplane/apis/v2/apiextensions/v1"
	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	corev1 "k8s.io/api/core/v1"
	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/coderplane/coderplane/internal/cli/converge"
	"github.com/coderplane/coderplane/internal/cli/engine"
	"github.com/coderplane/coderplane/internal/cli/manifest"
)

const (
	namespace = "team"
	// maxPasses is well above what the longest story needs to come to rest.
	maxPasses = 24
)

// A cluster holds one composite and the objects around it. A test can put any of them in any state.
type cluster struct {
	t  testing.TB
	xr *object
	// settings are the function's input in the Composition, if it has any.
	settings *object
	// objects are all but the composite, by "Kind/name".
	objects map[string]*object
	// composed gives the "Kind/name" of each resource key. It stands for the composite's resourceRefs, which a story
	// would otherwise drop with each edit of the spec.
	composed map[string]string

	apiServerFaults
	controllerFaults
	history
}

// A history is what has happened in a cluster, for tests to ask about.
type history struct {
	// req and rsp are the last call of the function.
	req *fnv1.RunFunctionRequest
	rsp *fnv1.RunFunctionResponse
	// ready is the condition Ready of the last pass that succeeded.
	ready bool
	// created counts the objects that were ever made, and rollouts the times that Coder's pods were started or replaced.
	created, rollouts int
	// phases are those that the status has gone through.
	phases []string
	// deleted names what Crossplane has deleted, apart from the Deployments that only try something.
	deleted []string
	// events are the function's warnings.
	events []string
}

func newCluster(t testing.TB, kind, name, spec string) *cluster {
	c := &cluster{
		t:                t,
		objects:          map[string]*object{},
		composed:         map[string]string{},
		apiServerFaults:  apiServerFaults{refused: map[string]bool{}, scaled: 1},
		controllerFaults: controllerFaults{faults: map[string]string{}},
	}
	const composite = "{apiVersion: coder.com/v1alpha1, kind: %s, metadata: {name: %q, namespace: %s, uid: xr, generation: 1}}"
	c.xr = c.parse(fmt.Sprintf(composite, kind, name, namespace))
	c.xr.Object["spec"] = c.parse(spec).Object
	c.put("{apiVersion: v1, kind: Namespace, metadata: {name: " + namespace + ", namespace: ''}}")
	return c
}

func (c *cluster) must(err error) {
	if err != nil {
		c.t.Helper()
		c.t.Fatal(err)
	}
}

// useComposition takes the Settings of a Composition's first step.
func (c *cluster) useComposition(path string) {
	data, err := os.ReadFile(path)
	c.must(err)
	composition := c.parse(string(data))
	c.settings = c.parse(field(composition, "spec.pipeline[0].input"))
}

// settle lets Crossplane and the controllers work until a pass changes nothing.
func (c *cluster) settle() {
	state := func() string { return toJSON([]any{c.xr, c.objects, len(c.events)}) }
	before := state()
	for range maxPasses {
		c.pass()
		c.runControllers()
		after := state()
		if after == before {
			return
		}
		before = after
	}
	c.t.Fatal("it never comes to rest")
}

// pass is one reconcile of the composite. No controller runs.
func (c *cluster) pass() {
	before := c.deployments()
	result, err := c.crossplane().Reconcile(c.t.Context(), c.engineRequest(), c)
	_, refused := errors.AsType[engine.Refusal](err)
	_, forbidden := errors.AsType[forbiddenError](err)
	if !refused && !forbidden {
		c.must(err)
	}
	c.checkResponse()

	c.xr.Object["status"] = result.Composite.Object["status"]
	c.events = append(c.events, result.Warnings...)
	if refused {
		return
	}

	clear(c.composed)
	for _, o := range result.Composed {
		c.composed[xcrd.GetCompositionResourceName(o)] = id(o)
	}
	if forbidden {
		return
	}

	c.ready = meta.IsStatusConditionTrue(manifest.Conditions(c.xr), "Ready")
	c.phases = slices.Compact(append(c.phases, field(c.xr, "status.phase")))
	c.checkReadiness(before)
}

// crossplane returns an engine that keeps the last call of the function.
func (c *cluster) crossplane() engine.InProcess {
	return engine.InProcess{OnCall: func(req *fnv1.RunFunctionRequest, rsp *fnv1.RunFunctionResponse) {
		c.req = req
		c.rsp = rsp
	}}
}

// engineRequest describes the cluster to the engine. Its Composition has the function as its only step.
func (c *cluster) engineRequest() engine.Request {
	step := xpextv1.PipelineStep{Step: "coder", FunctionRef: xpextv1.FunctionReference{Name: engine.FunctionName}}
	if c.settings != nil {
		step.Input = &runtime.RawExtension{Raw: []byte(toJSON(c.settings.Object))}
	}
	req := engine.Request{
		XR:          c.xr,
		XRD:         &xpextv1.CompositeResourceDefinition{},
		Composition: &xpextv1.Composition{Spec: xpextv1.CompositionSpec{Pipeline: []xpextv1.PipelineStep{step}}},
	}
	// All that the engine reads of an XRD is whether it offers a claim.
	if kind, offersClaim := strings.CutPrefix(c.xr.GetKind(), "X"); offersClaim {
		req.XRD.Spec.ClaimNames = &extv1.CustomResourceDefinitionNames{Kind: kind + "Claim"}
	}

	for _, name := range c.composed {
		if o := c.objects[name]; o != nil {
			req.Observed = append(req.Observed, o)
		}
	}
	var required []*object
	for _, o := range c.objects {
		if o.GetKind() == "Pod" {
			o = c.report(o)
		}
		required = append(required, o)
	}
	req.Required = engine.NewCluster(required...)
	return req
}

// report returns what the provider tells of a pod.
func (c *cluster) report(o *object) *object {
	var pod corev1.Pod
	c.must(runtime.DefaultUnstructuredConverter.FromUnstructured(o.Object, &pod))
	report, err := converge.Report(&pod)
	c.must(err)
	return report
}

// request returns the first call of a pass, for which nothing has been fetched.
func (c *cluster) request() *fnv1.RunFunctionRequest {
	observed, err := c.engineRequest().ObservedState()
	c.must(err)
	req := &fnv1.RunFunctionRequest{Observed: observed}
	if c.settings != nil {
		req.Input = c.toStruct(c.settings)
	}
	return req
}

// call runs the function on a request until it has all that it requires, and applies nothing.
func (c *cluster) call(req *fnv1.RunFunctionRequest) {
	_, err := c.crossplane().RunFunction(c.t.Context(), c.engineRequest(), req)
	c.must(err)
}
