package controllertest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/coder/coder/v2/codersdk"
	kerrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/coderplane/coderplane/internal/provider/coder/codertest"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
)

// A step is a call to Coder or a write to Kubernetes.
type step struct {
	kube bool // It is a write to Kubernetes.
	name string
}

func (s step) reads() bool {
	return strings.HasPrefix(s.name, "GET ") || strings.HasPrefix(s.name, "READ ")
}

var ids = regexp.MustCompile(`[0-9a-f-]{8,}`)

// A fault replaces a step's outcome.
type fault struct {
	name       string
	after      bool  // The step takes effect first.
	status     int   // That of the reply, unless err is set.
	retryAfter int   // Seconds, for the header Retry-After.
	err        error // Comes in place of any reply.
	crash      bool  // Nothing more leaves the process until it starts again.
}

var errCrashed = errors.New("the process has ended")

// faultsFor returns all that can go wrong at a step.
func faultsFor(s step) []fault {
	all := []fault{{name: "LostReply", after: true, err: io.ErrUnexpectedEOF}}
	for _, f := range []fault{
		{name: "500", status: http.StatusInternalServerError},
		{name: "429", status: http.StatusTooManyRequests},
		{name: "Timeout", err: context.DeadlineExceeded},
		{name: "Restart", err: errCrashed, crash: true},
	} {
		before := f
		before.name += "Before"
		after := f
		after.name += "After"
		after.after = true
		all = append(all, before, after)
	}
	if s.kube {
		all = append(all, fault{name: "Conflict", status: http.StatusConflict})
	}
	return all
}

func (f *fault) coderReply() (*http.Response, error) {
	if f.err != nil {
		return nil, f.err
	}
	w := httptest.NewRecorder()
	w.Header().Set(codersdk.BuildVersionHeader, codertest.Newest)
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Retry-After", strconv.Itoa(f.retryAfter))
	w.WriteHeader(f.status)
	_, _ = w.WriteString(`{"message":"Injected."}`)
	return w.Result(), nil
}

func (f *fault) kubeError() error {
	if f.err != nil {
		return f.err
	}
	return kerrors.NewGenericServerResponse(f.status, http.MethodPut, schema.GroupResource{}, "", "injected", 0, false)
}

// An injector numbers the steps, and has a fault for one of them.
type injector struct {
	steps   []step // Those that have been taken.
	at      int    // The index of the step that fails.
	fault   *fault // Nil for a run without a fault.
	fired   bool   // The step has come.
	crashed bool   // The fault was a crash, and the provider has not started again.
}

// next notes a step, and returns its fault, or nil if it succeeds.
func (i *injector) next(s step) *fault {
	if i.crashed {
		return &fault{err: errCrashed}
	}
	i.steps = append(i.steps, s)
	if i.fault == nil || len(i.steps)-1 != i.at {
		return nil
	}
	i.fired = true
	i.crashed = i.fault.crash
	return i.fault
}

// A Scenario is a change that must come about whatever fails on the way.
type Scenario struct {
	Arrange func(e *Env) reconciler.Managed // Returns a resource that has work to do.
	Want    string                          // How the resource settles. Default: Available, and at rest.
	Assert  func(e *Env)                    // Checks Coder and the Secrets afterwards.
}

// Matrix runs each scenario against each version of Coder to learn its steps, and then once for each fault at
// each step.
func Matrix(t *testing.T, newEnv func(testing.TB) *Env, scenarios map[string]Scenario) {
	for name, s := range scenarios {
		t.Run(name, func(t *testing.T) {
			var steps []step
			for _, version := range versions {
				steps = s.run(newEnv(t).withVersion(version), injector{})
			}
			if t.Failed() || len(steps) == 0 {
				t.Fatalf("the scenario took %d steps, and must pass with no fault first", len(steps))
			}
			seen := map[string]bool{}
			for at, step := range steps {
				faults := faultsFor(step)
				// A read changes nothing, so the many repeats of one while a job runs get one fault each.
				route := ids.ReplaceAllString(step.name, "")
				if seen[route] && step.reads() {
					faults = []fault{faults[at%len(faults)]}
				}
				seen[route] = true
				for _, f := range faults {
					t.Run(fmt.Sprintf("%02d/%s", at, f.name), func(t *testing.T) {
						t.Log("the fault is at:", step.name)
						s.run(newEnv(t), injector{at: at, fault: &f})
					})
				}
			}
		})
	}
}

// run plays the scenario once, and returns the steps that the reconcilers took after Arrange.
func (s Scenario) run(e *Env, faults injector) []step {
	// No step of Arrange fails. The fault is set all the same, since a run that has one skips the check of swagger.json.
	e.faults = injector{fault: faults.fault, at: -1}
	mg := s.Arrange(e)
	e.faults = faults
	e.Expect(mg, cmp.Or(s.Want, Available))
	steps := e.faults.steps
	if faults.fault != nil && !e.faults.fired {
		e.Fatal("the fault never came")
	}
	if s.Want == "" {
		e.ExpectRest(mg)
	}
	s.Assert(e)
	return steps
}
