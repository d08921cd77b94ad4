package provider

import (
	"context"
	"time"

	"github.com/crossplane/crossplane-runtime/v2/pkg/statemetrics"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
)

const countInterval = 5 * time.Second

// counter keeps Crossplane's gauges of existing, ready and synced resources. Crossplane's own
// recorder needs a method on each list type, for which the API would have to import controller-runtime.
func counter(cache client.Client, kind string, gauges *statemetrics.MRStateMetrics) manager.RunnableFunc {
	gvk := v1alpha1.GroupVersion.WithKind(kind).String()
	count := func(ctx context.Context) {
		all, err := reconciler.List(ctx, cache, kind, "")
		if err != nil {
			return // The cache hasn't started, or is stopping.
		}
		gauges.Exists.WithLabelValues(gvk).Set(float64(len(all)))
		gauges.Ready.WithLabelValues(gvk).Set(countTrue(all, xpv2.TypeReady))
		gauges.Synced.WithLabelValues(gvk).Set(countTrue(all, xpv2.TypeSynced))
	}
	return func(ctx context.Context) error {
		wait.UntilWithContext(ctx, count, countInterval)
		return nil
	}
}

// countTrue returns for how many of the resources a condition is true.
func countTrue(resources []reconciler.Managed, condition xpv2.ConditionType) float64 {
	var n float64
	for _, mg := range resources {
		if mg.GetCondition(condition).Status == corev1.ConditionTrue {
			n++
		}
	}
	return n
}
