package status

import (
	"cmp"
	"context"
	"encoding/json"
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

// logsOf returns the logFn that asks an API server. It has a client of its own, since controller-runtime's reads no
// logs.
func logsOf(config *rest.Config) logFn {
	return func(ctx context.Context, pod *corev1.Pod, container string, previous bool) string {
		coreConfig := rest.CopyConfig(config)
		coreConfig.APIPath = "/api"
		coreConfig.GroupVersion = &corev1.SchemeGroupVersion
		coreConfig.NegotiatedSerializer = serializer.NewCodecFactory(runtime.NewScheme())
		core, err := rest.RESTClientFor(coreConfig)
		if err != nil {
			return ""
		}

		log, err := core.Get().
			Namespace(pod.Namespace).Resource("pods").Name(pod.Name).SubResource("log").
			Param("container", container).
			Param("previous", strconv.FormatBool(previous)).
			Param("tailLines", strconv.Itoa(logLines)).
			DoRaw(ctx)
		// The kubelet answers 200 for a log that is gone.
		if err != nil || strings.HasPrefix(string(log), "unable to retrieve container logs") {
			return ""
		}
		return string(log)
	}
}

// A databaseLogEntry is a line of CloudNativePG's log. Record is set if it passes on a line of PostgreSQL's.
type databaseLogEntry struct {
	Level  string `json:"level"`
	Msg    string `json:"msg"`
	Error  string `json:"error"`
	Record struct {
		Severity string `json:"error_severity"`
		Message  string `json:"message"`
	} `json:"record"`
}

func (e databaseLogEntry) isError() bool {
	return e.Level == "error" || e.Record.Severity == "FATAL" || e.Record.Severity == "PANIC"
}

// plainLog turns CloudNativePG's lines of JSON into text, and marks errors as Coder does. Other lines stay as they are.
func plainLog(log string) string {
	var out strings.Builder
	for line := range strings.Lines(log) {
		var entry databaseLogEntry
		if err := json.Unmarshal([]byte(line), &entry); err != nil || entry.Msg == "" {
			out.WriteString(line)
			continue
		}
		if entry.isError() {
			out.WriteString("error: ")
		}
		out.WriteString(commaList(cmp.Or(entry.Record.Message, entry.Msg), entry.Error) + "\n")
	}
	return out.String()
}
