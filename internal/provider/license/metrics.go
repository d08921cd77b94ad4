package license

import (
	"context"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
)

// Prometheus would rename a label "namespace", which it gives the provider's own.
var expiry = prometheus.NewDesc("coderplane_license_expiry_timestamp_seconds",
	"When a licence ends, before any grace period.", []string{"license_namespace", "license_name"}, nil)

// Expiries exports when each License ends. It reads the cache at each scrape, so a series goes with its resource.
type Expiries struct{ Cache client.Client }

// Describe is called by Prometheus' registry.
func (Expiries) Describe(to chan<- *prometheus.Desc) { to <- expiry }

// Collect is called by Prometheus' registry.
func (e Expiries) Collect(to chan<- prometheus.Metric) {
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	all, _ := reconciler.List(ctx, e.Cache, v1alpha1.KindLicense, "") // It fails only while the cache starts or stops.
	for _, mg := range all {
		if at := mg.(*v1alpha1.License).Status.AtProvider.ExpiresAt; at != nil {
			to <- prometheus.MustNewConstMetric(expiry, prometheus.GaugeValue, float64(at.Unix()),
				mg.GetNamespace(), mg.GetName())
		}
	}
}
