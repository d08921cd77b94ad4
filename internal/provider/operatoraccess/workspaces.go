package operatoraccess

import (
	"context"
	"slices"
	"strings"
	"time"

	kerrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/utils/lru"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/inventory"
	"github.com/coderplane/coderplane/internal/prose"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
)

const (
	// A comparison lists every workspace, so it is made less often than a poll while there is no mismatch.
	compareEvery = 5 * time.Minute
	// While there is one it is made at each poll, but not at each of the quick reconciles that await idle provisioners.
	compareAgainAfter = 20 * time.Second
	// compareTimeout leaves the rest of a reconcile's minute for the token's renewal.
	compareTimeout = 30 * time.Second
)

// lastCompared has the time of each resource's last comparison, by UID. In the status it would be a write at rest.
// A resource that has no entry is compared at once, and each restore makes a new resource.
var lastCompared = lru.New(10_000)

// compareWorkspaces sets the condition WorkspacesMatch. It never fails, since the token matters more.
func (e *external) compareWorkspaces(ctx context.Context) {
	if e.CoderNamespace == "" {
		e.RemoveCondition(v1alpha1.ConditionWorkspacesMatch)
		return
	}
	if !e.comparisonDue() {
		return
	}
	lastCompared.Add(e.Resource.GetUID(), e.Now)
	e.SetCondition(v1alpha1.ConditionWorkspacesMatch, e.judge(e.takeInventory(ctx)))
}

func (e *external) comparisonDue() bool {
	last, compared := lastCompared.Get(e.Resource.GetUID())
	// The status of the last comparison may have failed to be written.
	reported := e.Resource.GetCondition(v1alpha1.ConditionWorkspacesMatch)
	if !compared || reported.Reason == "" {
		return true
	}
	age := e.Now.Sub(last.(time.Time))
	// To find what is out of reach takes reading every state there.
	isOutOfReach := strings.HasPrefix(reported.Message, msgOutOfReachStart)
	if e.IsTrue(v1alpha1.ConditionWorkspacesMatch) || isOutOfReach {
		return age >= compareEvery
	}
	return age >= compareAgainAfter
}

func (e *external) takeInventory(ctx context.Context) (*inventory.Inventory, error) {
	ctx, cancel := context.WithTimeout(ctx, compareTimeout)
	defer cancel()
	reach, err := inventory.FindReach(ctx, e.APIReader(), e.CoderNamespace)
	if err != nil {
		return nil, err
	}
	return inventory.Take(ctx, inventory.Request{Coder: e.session.Client, Kube: e.APIReader(), Reach: reach})
}

// judge returns why the condition is false, or nil.
func (e *external) judge(found *inventory.Inventory, err error) *reconciler.Problem {
	switch {
	case kerrors.IsForbidden(err):
		return reconciler.Problemf(v1alpha1.ReasonNotCompared, msgNotCompared, reconciler.MsgNoClusterRights)
	case err != nil:
		return reconciler.Problemf(v1alpha1.ReasonNotCompared, msgNotCompared, msgCommandSaysWhy)
	case len(found.Mismatches) == 0 && len(found.OutOfReach) > 0:
		namespaces := prose.List(slices.Sorted(slices.Values(found.OutOfReach)))
		return reconciler.Problemf(v1alpha1.ReasonNotCompared, msgOutOfReach, namespaces)
	case len(found.Mismatches) == 0:
		return nil
	}
	gravest, summary := inventory.Summarize(found.Mismatches)
	return reconciler.Problemf(string(gravest), msgMismatches, summary, e.CoderNamespace)
}
