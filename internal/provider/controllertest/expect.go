package controllertest

import (
	"encoding/json"
	"net/http"
	"strings"
	"time"

	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider/coder/codertest"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
)

// The outcomes of Settle that aren't reasons in the provider's API.
const (
	Available = string(xpv2.ReasonAvailable)
	Gone      = "Gone"
)

// Reconcile reconciles a resource once.
func (e *Env) Reconcile(mg reconciler.Managed) (reconcile.Result, error) {
	e.Helper()
	gvk, err := e.Kube.GroupVersionKindFor(mg)
	e.Must(err)
	r, ok := e.running[gvk.Kind]
	if !ok {
		e.Fatalf("the Env has no reconciler for %s", gvk.Kind)
	}
	result, err := r.Reconcile(e.Context(), reconcile.Request{NamespacedName: client.ObjectKeyFromObject(mg)})
	if err != nil {
		e.leaks.shown(err.Error())
	}
	if e.faults.crashed {
		e.faults.crashed = false
		e.restart()
	}
	return result, err
}

// Settle reconciles until nothing changes, and returns the reason of Ready, or Gone. It ends the test if that takes too
// long, as when a message differs each time. It leaves mg as it is stored.
func (e *Env) Settle(mg reconciler.Managed) string {
	e.Helper()
	// A job in Coder may take hundreds of reconciles, and anything else takes a few.
	const budget, costOfWaiting, costOfWork = 400, 1, 16
	for spent := 0; spent < budget; {
		before := e.progress(mg)
		result, err := e.Reconcile(mg)
		exists := e.Reload(mg)
		if !exists && before.faultFired == e.faults.fired {
			return Gone
		}
		if !exists {
			// The fault may have held up a revocation that the resource left.
			spent += costOfWaiting
			continue
		}

		ready := mg.GetCondition(xpv2.TypeReady)
		// Tests that share a real server share its 12 uploads a minute.
		rateLimited := e.Fake == nil && ready.Reason == v1alpha1.ReasonRateLimited
		if awaitsJob(mg) || rateLimited {
			// After an error, controller-runtime ignores the result, and retries soon.
			if err != nil {
				result.RequeueAfter = time.Second
			}
			e.wait(result.RequeueAfter)
			spent += costOfWaiting
			continue
		}
		if err == nil && before == e.progress(mg) {
			e.Equal("the generation that Ready observed", mg.GetGeneration(), ready.ObservedGeneration)
			return string(ready.Reason)
		}
		spent += costOfWork
	}
	e.Fatalf("%s doesn't settle: %s", mg.GetName(), e.snapshot(mg))
	return ""
}

// progress is what Settle compares before and after a reconcile.
type progress struct {
	status         string
	changesInCoder int
	faultFired     bool
}

func (e *Env) progress(mg reconciler.Managed) progress {
	return progress{status: e.snapshot(mg), changesInCoder: e.changes, faultFired: e.faults.fired}
}

// awaitsJob reports whether a resource waits for a job in Coder.
func awaitsJob(mg reconciler.Managed) bool {
	ready := mg.GetCondition(xpv2.TypeReady).Reason
	rolledOut := mg.GetCondition(v1alpha1.ConditionRolledOut).Reason
	either := func(reason xpv2.ConditionReason) bool { return ready == reason || rolledOut == reason }
	if either(v1alpha1.ReasonImporting) || rolledOut == v1alpha1.ReasonUpdating {
		return true
	}

	if run, isRun := mg.(*v1alpha1.TemplateTestRun); isRun {
		cleansUp := ready == v1alpha1.ReasonInUse
		return run.Status.AtProvider.CompletionTime == nil && (ready == v1alpha1.ReasonTesting || cleansUp)
	}

	template, isTemplate := mg.(*v1alpha1.Template)
	hasTestWorkspace := isTemplate && template.Status.AtProvider.TestWorkspace != nil
	stuck := either(v1alpha1.ReasonDeleteFailed) || either(v1alpha1.ReasonNoProvisioner) ||
		either(v1alpha1.ReasonNameTaken)
	return hasTestWorkspace && !stuck
}

// wait lets the time pass that the work queue would.
func (e *Env) wait(d time.Duration) {
	if e.Fake == nil {
		time.Sleep(d)
	} else {
		e.Advance(d)
	}
}

// snapshot reads a resource again, and returns its status as JSON.
func (e *Env) snapshot(mg reconciler.Managed) string {
	e.Reload(mg)
	raw, err := json.Marshal(mg.ManagedStatus())
	e.Must(err)
	return string(raw)
}

// Expect settles a resource, and ends the test unless Ready has that reason. Its message must have each phrase.
func (e *Env) Expect(mg reconciler.Managed, reason string, phrases ...string) {
	e.Helper()
	if got := e.Settle(mg); got != reason {
		e.Fatalf("%s is %s, want %s: %s", mg.GetName(), got, reason, e.snapshot(mg))
	}
	for _, phrase := range phrases {
		if message := mg.GetCondition(xpv2.TypeReady).Message; !strings.Contains(message, phrase) {
			e.Errorf("the message %q lacks %q", message, phrase)
		}
	}
}

// ExpectRest checks that a resource is ready, and that a poll then only reads.
func (e *Env) ExpectRest(mg reconciler.Managed) {
	e.Helper()
	e.Expect(mg, Available)
	writes := e.Writes
	changes := e.changes
	e.Advance(Poll)
	_, err := e.Reconcile(mg)
	e.Must(err)
	e.Equal("Synced at rest", xpv2.ReasonReconcileSuccess, mg.GetCondition(xpv2.TypeSynced).Reason)
	e.Equal("writes to Kubernetes at rest", 0, e.Writes-writes)
	e.Equal("changes in Coder at rest", 0, e.changes-changes)
}

// Ready applies a resource, and ends the test unless it becomes ready.
func (e *Env) Ready(mg reconciler.Managed) {
	e.Helper()
	e.Expect(e.Apply(mg), Available)
}

// ExpectQuiet is as Expect, and checks that a poll then doesn't even try to write.
func (e *Env) ExpectQuiet(mg reconciler.Managed, reason string, phrases ...string) {
	e.Helper()
	e.Expect(mg, reason, phrases...)
	writes := e.Writes
	calls := len(e.Calls)
	Get(e.Reconcile(mg))(e)
	e.Equal("writes to Kubernetes", 0, e.Writes-writes)
	for _, call := range e.Calls[calls:] {
		if !strings.HasPrefix(call, http.MethodGet) {
			e.Errorf("%s is %s, and calls %s", mg.GetName(), reason, call)
		}
	}
}

// ExpectNeedsLicense takes the fake's licence away, and then its licensed routes. A new resource must only say so, and
// go at once.
func (e *Env) ExpectNeedsLicense(mg reconciler.Managed, feature string) {
	e.Helper()
	e.Must(e.Admin.DeleteLicense(e.Context(), 1))
	e.ExpectQuiet(e.Apply(mg), v1alpha1.ReasonNotEntitled, feature)
	e.Fake.Configure(func(s *codertest.Settings) { s.OpenSource = true })
	e.ExpectQuiet(mg, v1alpha1.ReasonNotEntitled, feature)
	e.Delete(mg)
	e.Expect(mg, Gone)
}
