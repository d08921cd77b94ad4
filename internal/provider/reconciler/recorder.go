package reconciler

import (
	"strings"

	"github.com/crossplane/crossplane-runtime/v2/pkg/event"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	"k8s.io/apimachinery/pkg/runtime"
)

// A quietRecorder drops a warning that Synced shows already. An event.FilterFn would be lost in WithAnnotations.
type quietRecorder struct{ event.Recorder }

func (r quietRecorder) Event(obj runtime.Object, e event.Event) {
	shown := obj.(Managed).GetCondition(xpv2.TypeSynced).Message
	if e.Type != event.TypeWarning || !strings.HasSuffix(shown, e.Message) {
		r.Recorder.Event(obj, e)
	}
}

func (r quietRecorder) WithAnnotations(keysAndValues ...string) event.Recorder {
	return quietRecorder{r.Recorder.WithAnnotations(keysAndValues...)}
}
