package engine

import (
	"errors"
	"fmt"
	"slices"

	"github.com/crossplane/crossplane-runtime/v2/pkg/resource"
	"github.com/crossplane/crossplane-runtime/v2/pkg/resource/unstructured/composite"
	xpextv1 "github.com/crossplane/crossplane/apis/v2/apiextensions/v1"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/coderplane/coderplane/internal/cli/manifest"
)

// These are Crossplane's own words. The function reads some of them back from the condition Synced.
const (
	msgPaused        = "Reconciliation (including deletion) is paused via the pause annotation"
	msgCannotCompose = "cannot compose resources: "
	msgFatalResult   = "pipeline step %q returned a fatal result: %s"
	msgUnsynced      = "Unsynced resources: "
	msgUnready       = "Unready resources: "
	msgUndetermined  = "A fatal error occurred before the status of this condition could be determined."

	reasonFatalError = "FatalError"
)

// paused returns the composite after a pass that its annotation has stopped.
func (p pass) paused() *manifest.Object {
	synced := xpv2.ReconcilePaused().WithMessage(msgPaused).WithObservedGeneration(p.xr.GetGeneration())

	xr := p.req.View(p.req.XR.DeepCopy())
	setConditions(xr, append(p.xr.GetConditions(), synced))
	return &xr.Unstructured
}

// succeeded returns the composite with the pipeline's status. A condition that is no longer reported stays as it was.
func (p pass) succeeded(output pipelineOutput, invalidKeys []string) *manifest.Object {
	xr := p.req.View(p.req.XR.DeepCopy())
	xr.Object["status"] = asObject(output.desired.GetComposite()).Object["status"]

	// `crossplane render` gives these two no observedGeneration. The function needs one only to date a failure.
	synced := xpv2.ReconcileSuccess()
	ready := readyCondition(output.desired)
	if len(invalidKeys) > 0 {
		synced = p.syncFailure(msgUnsynced + firstKeys(invalidKeys))
	}

	conditions := slices.Concat(p.xr.GetConditions(), asConditions(output.conditions))
	setConditions(xr, append(conditions, synced, ready))
	shareWithClaim(xr, output.conditions)
	return &xr.Unstructured
}

// failed returns the composite after an error. Its status stays as it was, and so does Ready. Each of the function's
// conditions turns Unknown, unless it is among those that were reported before the error.
func (p pass) failed(err error, reported []*fnv1.Condition) *manifest.Object {
	message := err.Error()
	if fatal, ok := errors.AsType[fatalError](err); ok {
		message = fmt.Sprintf(msgFatalResult, fatal.step, fatal.Refusal)
	}

	conditions := p.xr.GetConditions()
	for i, condition := range conditions {
		if xpextv1.IsSystemConditionType(condition.Type) {
			continue
		}
		conditions[i] = xpv2.Condition{
			Type:               condition.Type,
			Status:             corev1.ConditionUnknown,
			Reason:             reasonFatalError,
			Message:            msgUndetermined,
			ObservedGeneration: p.xr.GetGeneration(),
		}
	}
	conditions = append(conditions, p.syncFailure(msgCannotCompose+message))
	conditions = append(conditions, asConditions(reported)...)

	xr := p.req.View(p.req.XR.DeepCopy())
	setConditions(xr, conditions)
	shareWithClaim(xr, reported)
	return &xr.Unstructured
}

func (p pass) syncFailure(message string) xpv2.Condition {
	return xpv2.ReconcileError(errors.New(message)).WithObservedGeneration(p.xr.GetGeneration())
}

// readyCondition is true if every desired resource is ready, unless the pipeline has given the composite a readiness of
// its own. An object that the API server refused counts as the function said.
func readyCondition(desired *fnv1.State) xpv2.Condition {
	switch desired.GetComposite().GetReady() {
	case fnv1.Ready_READY_TRUE:
		return xpv2.Available()
	case fnv1.Ready_READY_FALSE:
		return xpv2.Creating()
	}

	var unready []string
	for key, resource := range desired.GetResources() {
		if resource.GetReady() != fnv1.Ready_READY_TRUE {
			unready = append(unready, key)
		}
	}
	if len(unready) > 0 {
		return xpv2.Creating().WithMessage(msgUnready + firstKeys(unready))
	}
	return xpv2.Available()
}

// firstKeys lists the first few keys in alphabetical order, and counts the rest.
func firstKeys(keys []string) string {
	return resource.StableNAndSomeMore(resource.DefaultFirstN, keys)
}

func asConditions(reported []*fnv1.Condition) []xpv2.Condition {
	var conditions []xpv2.Condition
	for _, condition := range reported {
		status := corev1.ConditionUnknown
		switch condition.GetStatus() {
		case fnv1.Status_STATUS_CONDITION_TRUE:
			status = corev1.ConditionTrue
		case fnv1.Status_STATUS_CONDITION_FALSE:
			status = corev1.ConditionFalse
		}
		conditions = append(conditions, xpv2.Condition{
			Type:    xpv2.ConditionType(condition.GetType()),
			Status:  status,
			Reason:  xpv2.ConditionReason(condition.GetReason()),
			Message: condition.GetMessage(),
		})
	}
	return conditions
}

// setConditions replaces those of a composite. If two have the same type, the later one takes the place of the earlier.
func setConditions(xr *composite.Unstructured, conditions []xpv2.Condition) {
	for i := range conditions {
		conditions[i].LastTransitionTime = Now
	}
	delete(manifest.Child(xr.Object, "status"), "conditions")
	xr.SetConditions(conditions...)
}

// shareWithClaim lists in the status the conditions that Crossplane is to copy to the composite's claim.
func shareWithClaim(xr *composite.Unstructured, reported []*fnv1.Condition) {
	var types []xpv2.ConditionType
	for _, condition := range reported {
		if condition.GetTarget() == fnv1.Target_TARGET_COMPOSITE_AND_CLAIM {
			types = append(types, xpv2.ConditionType(condition.GetType()))
		}
	}
	// Only a type of Crossplane's own is an error, and the function reports none of those.
	_ = xr.SetClaimConditionTypes(types...)
}
