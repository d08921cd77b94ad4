package status

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"

	"github.com/coderplane/coderplane/test/table"
)

func crashed(message string) string {
	return fmt.Sprintf(`containerStatuses: [{name: coder, restartCount: 3, state: {waiting: {reason: CrashLoopBackOff}},
		lastState: {terminated: {exitCode: 1, reason: Error, message: %q}}}]`, message)
}

func TestPod(t *testing.T) {
	const spec = `{containers: [{name: coder, envFrom: [{secretRef: {name: all}}, {secretRef: {name: gone}}],
		env: [{name: A, valueFrom: {secretKeyRef: {name: one, key: used}}}]}],
		volumes: [{name: a, secret: {secretName: mounted}}, {name: b, projected: {sources: [{secret: {name: projected}}]}}]}`
	secret := func(name, key, value string) string {
		return fmt.Sprintf(`{apiVersion: v1, kind: Secret, metadata: {name: %s}, data: {%s: %s, user: Y29kZXI=}}`, name, key,
			base64.StdEncoding.EncodeToString([]byte(value)))
	}
	type args struct {
		status, log string
		objects     []string
		secretErr   error
	}
	type want struct {
		State, LastError, LastEvent string
		Fails                       bool
	}
	cases := map[string]struct {
		reason string
		args   args
		want   want
	}{
		"Recovered": {
			reason: "An earlier crash is no trouble now.",
			args:   args{status: running + "," + crashed("error: once")},
			want:   want{State: "Ready"},
		},
		"Secrets": {
			reason: "Whatever the pod reads from a Secret is masked.",
			args: args{status: crashed("error: bad first, second, third, fourth"), objects: []string{
				secret("one", "used", "first"), secret("all", "a", "second"), secret("mounted", "a", "third"), secret("projected", "a", "fourth"),
			}},
			want: want{State: "CrashLoopBackOff", LastError: "bad [secret], [secret], [secret], [secret]"},
		},
		"UnusedKey": {
			reason: "Masking a database's user name would garble the words.",
			args:   args{status: crashed("error: coder failed"), objects: []string{secret("one", "used", "first")}},
			want:   want{State: "CrashLoopBackOff", LastError: "coder failed"},
		},
		"SecretsForbidden": {
			reason: "A URL's password is masked with no right to Secrets.",
			args:   args{status: crashed("error: postgres://u:pw@db"), secretErr: errForbidden},
			want:   want{State: "CrashLoopBackOff", LastError: "postgres://[secret]@db"},
		},
		"SecretsUnknown": {
			reason: "Nothing is printed if a Secret couldn't be read by accident.",
			args:   args{status: crashed("error: first"), secretErr: errDown},
			want:   want{State: "CrashLoopBackOff", LastError: "first", Fails: true},
		},
		"Log": {
			reason: "With no termination message the previous log has the error, and is masked too.",
			args:   args{status: crashed(""), log: "starting\nbad token first\n", objects: []string{secret("one", "used", "first")}},
			want:   want{State: "CrashLoopBackOff", LastError: "bad token [secret]"},
		},
		"DatabaseLog": {
			reason: "CloudNativePG logs JSON, and says more after the error.",
			args: args{status: crashed(""), log: `{"level":"info","msg":"record","record":{"error_severity":"FATAL","message":"no space"}}
{"level":"error","msg":"exited","error":"status 1"}`},
			want: want{State: "CrashLoopBackOff", LastError: "no space"},
		},
		"NoLog": {
			reason: "The exit code is better than nothing.",
			args:   args{status: crashed("")},
			want:   want{State: "CrashLoopBackOff", LastError: "it exits with code 1 (Error)"},
		},
		"Evicted": {
			reason: "The kubelet says why.",
			args:   args{status: "phase: Failed, reason: Evicted, message: low on memory"},
			want:   want{State: "Evicted", LastError: "low on memory"},
		},
		"Event": {
			reason: "A pod with no error has its own last warning, masked.",
			args: args{
				status: `initContainerStatuses: [{name: init, state: {terminated: {exitCode: 0}}}],
					containerStatuses: [{name: coder, state: {waiting: {reason: ContainerCreating}}}]`,
				objects: []string{
					event("p", "Warning", "02", "FailedMount", "no first"), event("p", "Warning", "01", "Older", "a"),
					event("p", "Normal", "03", "Pulled", "b"), event("other", "Warning", "04", "Others", "c"), secret("one", "used", "first"),
				},
			},
			want: want{State: "ContainerCreating", LastEvent: "FailedMount: no [secret]"},
		},
		"RehearsalPassed": {
			reason: "The pod of a rehearsal is never ready, and its check tells.",
			args:   args{status: "containerStatuses: [{name: rehearsal-check, state: {terminated: {exitCode: 0}}}]"},
			want:   want{State: "Passed"},
		},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			w := &world{t: t, errs: map[string]error{"Secret": tc.args.secretErr}, logs: map[string]string{"p/coder/true": tc.args.log}}
			w.add(tc.args.objects...)
			pod := table.Parse[corev1.Pod](t, fmt.Sprintf("{metadata: {name: p, uid: p}, spec: %s, status: {%s}}", spec, tc.args.status))
			r := w.cluster().newReader()
			p := r.pod(t.Context(), &pod)
			table.Check(t, tc.reason, tc.want, want{p.State, p.LastError, p.LastEvent, r.err != nil})
		})
	}
}

func TestLogsOf(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.String() != "/api/v1/namespaces/team/pods/p/log?container=coder&previous=true&tailLines=20" {
			w.WriteHeader(http.StatusForbidden)
		}
		fmt.Fprint(w, "words")
	}))
	defer server.Close()
	log, pod := logsOf(&rest.Config{Host: server.URL}), &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: "team", Name: "p"}}
	got := []string{log(t.Context(), pod, "coder", true), log(t.Context(), pod, "forbidden", true)}
	table.Check(t, "A log is returned, and a refusal doesn't pass for one.", []string{"words", ""}, got)
}
