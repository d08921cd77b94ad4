package status

import (
	"context"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/coderplane/coderplane/internal/cli/manifest"
	"github.com/coderplane/coderplane/internal/k8s"
	"github.com/coderplane/coderplane/internal/podstatus"
)

var events = k8s.NewKind[corev1.Event]("v1", "Event")

// lastEvent returns an object's last warning. For a volume claim any event counts, since Kubernetes finds it normal
// that there is no storage class or no provisioner.
func (r *reader) lastEvent(ctx context.Context, of metav1.Object, secrets []string) string {
	_, anyType := of.(*corev1.PersistentVolumeClaim)
	all := find(ctx, r, events, "", func(o *manifest.Object) bool {
		return manifest.String(o, "involvedObject", "uid") == string(of.GetUID()) &&
			(anyType || manifest.String(o, "type") == corev1.EventTypeWarning)
	})
	if len(all) == 0 {
		return ""
	}
	last := slices.MaxFunc(all, func(a, b *corev1.Event) int { return lastSeen(a).Compare(lastSeen(b)) })
	return last.Reason + ": " + podstatus.Quote(last.Message, secrets)
}

// lastSeen reads the fields of both of the APIs that write events.
func lastSeen(e *corev1.Event) time.Time {
	times := []time.Time{e.LastTimestamp.Time, e.EventTime.Time}
	if e.Series != nil {
		times = append(times, e.Series.LastObservedTime.Time)
	}
	return slices.MaxFunc(times, time.Time.Compare)
}
