package status

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/client-go/rest"
)

const logLines = 20

// A logFn returns the end of a container's log, or of its previous one. It is empty if that can't be had.
type logFn func(ctx context.Context, pod *corev1.Pod, container string, previous bool) string

func logsOf(config *rest.Config) logFn {
	return func(ctx context.Context, pod *corev1.Pod, container string, previous bool) string {
		core := rest.CopyConfig(config)
		core.APIPath, core.GroupVersion = "/api", &corev1.SchemeGroupVersion
		core.NegotiatedSerializer = serializer.NewCodecFactory(runtime.NewScheme())
		api, err := rest.RESTClientFor(core)
		if err != nil {
			return ""
		}
		log, err := api.Get().Namespace(pod.Namespace).Resource("pods").Name(pod.Name).SubResource("log").
			Param("container", container).Param("previous", strconv.FormatBool(previous)).
			Param("tailLines", strconv.Itoa(logLines)).DoRaw(ctx)
		// The kubelet answers 200 for a log that is gone.
		if err != nil || strings.HasPrefix(string(log), "unable to retrieve container logs") {
			return ""
		}
		return string(log)
	}
}

// unwrap turns CloudNativePG's lines of JSON into words, and marks errors as Coder does.
func unwrap(log string) string {
	var out strings.Builder
	for text := range strings.Lines(log) {
		var entry struct {
			Level  string `json:"level"`
			Msg    string `json:"msg"`
			Error  string `json:"error"`
			Record struct {
				Severity string `json:"error_severity"`
				Message  string `json:"message"`
			} `json:"record"`
		}
		if json.Unmarshal([]byte(text), &entry) != nil || entry.Msg == "" {
			out.WriteString(text)
			continue
		}
		if entry.Level == "error" || slices.Contains([]string{"FATAL", "PANIC"}, entry.Record.Severity) {
			out.WriteString("error: ")
		}
		out.WriteString(phrase(cmp.Or(entry.Record.Message, entry.Msg), entry.Error) + "\n")
	}
	return out.String()
}
