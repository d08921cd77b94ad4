package converge

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	platform "github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/cli/engine"
	"github.com/coderplane/coderplane/internal/cli/manifest"
)

// maxPasses is well above the longest chain of waits: database, server, owner, address, certificate.
const maxPasses = 32

// OwnerPresumed is the warning for an end state in which nobody has asked Coder whether it has an owner.
const OwnerPresumed = "Coder is reachable from outside only once it has an owner, and this takes it to have one. " +
	"If it has none, add spec.bootstrap.adminUsers, or set spec.publishWithoutOwner to true."

const (
	msgStandIn = "%s is yours to create. " +
		"A placeholder stood in for it: pass it with --required if its content matters."
	msgAdopts = "This can't see what spec.adoptExisting would adopt, so it shows a first start. A cluster keeps the " +
		"image that runs, and a database whose URL is in a source of envFrom: run `coderplane diff` against it."
	msgNotReady = "It comes to rest without being Ready. "
)

// An End is the state in which a composite comes to rest.
type End struct {
	// Result is for printing. It is the last pass, followed by the Secrets that controllers write, without their values.
	Result *engine.Result
	// Composed are the composed objects as an API server would return them, with their status.
	Composed []*manifest.Object
	// Written are the Secrets that their controllers have written.
	Written []*manifest.Object
	// StandIns are made up for those of the user's Secrets and ConfigMaps that are missing.
	StandIns []*manifest.Object
}

// Run renders req, makes what was composed ready, and repeats that until a pass changes nothing. To go on from an
// earlier End, pass the Secrets that it had written.
func Run(ctx context.Context, eng engine.Engine, req engine.Request, written ...*manifest.Object) (*End, error) {
	// What the caller supplies is real, so it counts before a Secret of the same name with placeholders.
	supplied := req.Required
	req.Required = supplied.With(supplied.Absent(written)...)

	var useStandIns, ownerPresumed bool
	for range maxPasses {
		result, err := eng.Render(ctx, req)
		if err != nil {
			return nil, err
		}
		cluster, err := runControllers(result.Composed, req.Observed)
		if err != nil {
			return nil, err
		}
		ownerPresumed = ownerPresumed || cluster.ownerPresumed
		supplied = supplied.Without(cluster.reissued...)
		state := &End{Result: result, Composed: cluster.objects, Written: supplied.Absent(cluster.secrets)}
		next := nextRequest(req, state, supplied)
		next.Required = next.Required.With(cluster.podReports...)

		// Only once all else is at rest is it certain that no controller will write what is missing.
		if !useStandIns && WaitsForSource(result.Composite) {
			useStandIns = reflect.DeepEqual(req, next)
		}
		if useStandIns {
			needed, err := standIns(cluster.objects)
			if err != nil {
				return nil, err
			}
			state.StandIns = next.Required.Absent(needed)
			next.Required = next.Required.With(state.StandIns...)
		}

		if reflect.DeepEqual(req, next) {
			state.completeResult(ownerPresumed)
			return state, nil
		}
		req = next
	}
	return nil, fmt.Errorf("cannot converge: the result still changes after %d passes", maxPasses)
}

// nextRequest returns the input of the pass that follows one which has left a state.
func nextRequest(req engine.Request, state *End, supplied engine.Cluster) engine.Request {
	req.XR = req.XR.DeepCopy()
	req.XR.Object["status"] = state.Result.Composite.Object["status"]
	req.Observed = state.Composed
	// A supplied object that has been adopted is a composed one from now on.
	req.Required = supplied.Without(state.Composed...).With(state.Written...)
	return req
}

// WaitsForSource reports whether a composite says that a Secret or a ConfigMap is missing.
func WaitsForSource(xr *manifest.Object) bool {
	return hasReason(xr, string(platform.ReasonSourceMissing))
}

func hasReason(xr *manifest.Object, reason string) bool {
	return slices.ContainsFunc(manifest.Conditions(xr), func(condition metav1.Condition) bool {
		return condition.Reason == reason
	})
}

// completeResult adds the controllers' Secrets to the last pass, and warns of all that was assumed on the way.
func (e *End) completeResult(ownerPresumed bool) {
	result := e.Result
	for _, secret := range e.Written {
		result.Composed = append(result.Composed, redacted(secret))
	}
	for _, standIn := range e.StandIns {
		result.Warnings = append(result.Warnings, fmt.Sprintf(msgStandIn, manifest.Name(standIn)))
	}
	if e.lacksWhatItAdopts() {
		result.Warnings = append(result.Warnings, msgAdopts)
	}
	if ownerPresumed {
		result.Warnings = append(result.Warnings, OwnerPresumed)
	}
	result.Warnings = append(result.Warnings, warningsAtRest(result.Composite)...)
}

// lacksWhatItAdopts reports whether an adoption may look wrong only for want of the cluster's objects.
func (e *End) lacksWhatItAdopts() bool {
	xr := e.Result.Composite
	adopts := manifest.Child(xr.Object, "spec")["adoptExisting"] == true
	versionUnknown := hasReason(xr, string(platform.ReasonVersionUnknown))
	return adopts && (len(e.StandIns) > 0 || versionUnknown)
}

// warningsAtRest returns what is still wrong with a composite. The last pass doesn't tell, since the function warns
// only once and then keeps its advice in a condition.
func warningsAtRest(xr *manifest.Object) []string {
	conditions := manifest.Conditions(xr)

	var warnings []string
	advice := meta.FindStatusCondition(conditions, string(platform.TypeWarnings))
	if advice != nil && advice.Status == metav1.ConditionTrue {
		warnings = append(warnings, advice.Message)
	}
	if meta.IsStatusConditionTrue(conditions, "Ready") {
		return warnings
	}

	var unmet []string
	for _, condition := range conditions {
		if condition.Status == metav1.ConditionFalse && condition.Message != "" {
			unmet = append(unmet, condition.Type+": "+condition.Message)
		}
	}
	return append(warnings, msgNotReady+strings.Join(unmet, " "))
}
