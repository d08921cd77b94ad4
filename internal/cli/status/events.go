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

// lastEvent returns an object's last warning, with some secrets masked. For a volume claim any event counts, since
// Kubernetes finds it normal that there is no storage class or no provisioner.
func (r *reader) lastEvent(ctx context.Context, object metav1.Object, secrets []string) string {
	_, isVolumeClaim := object.(*corev1.PersistentVolumeClaim)
	found := find(ctx, r, events, "", func(event *manifest.Object) bool {
		isAboutObject := manifest.String(event, "involvedObject", "uid") == string(object.GetUID())
		isWarning := manifest.String(event, "type") == corev1.EventTypeWarning
		return isAboutObject && (isWarning || isVolumeClaim)
	})
	if len(found) == 0 {
		return ""
	}
	last := slices.MaxFunc(found, func(a, b *corev1.Event) int { return lastSeen(a).Compare(lastSeen(b)) })
	return last.Reason + ": " + podstatus.Quote(last.Message, secrets)
}

// lastSeen returns when an event last occurred. Each of the two APIs that write events has its own fields for that.
func lastSeen(event *corev1.Event) time.Time {
	times := []time.Time{event.LastTimestamp.Time, event.EventTime.Time}
	if event.Series != nil {
		times = append(times, event.Series.LastObservedTime.Time)
	}
	return slices.MaxFunc(times, time.Time.Compare)
}
