package coder_test

import (
	"encoding/pem"
	"errors"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"github.com/coder/coder/v2/codersdk"
	"github.com/google/go-cmp/cmp"

	"github.com/coderplane/coderplane/internal/provider/coder"
	"github.com/coderplane/coderplane/internal/provider/coder/codertest"
)

func call(t *testing.T, d *coder.Dialer, url, caBundle string) error {
	t.Helper()
	c, err := d.Dial(url, caBundle)
	if err != nil {
		return err
	}
	_, err = c.As("a-token").BuildInfo(t.Context())
	return err
}

func TestUnreachable(t *testing.T) {
	elsewhere := httptest.NewServer(
		http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a redirect was followed") }),
	)
	defer elsewhere.Close()

	type args struct {
		handler http.HandlerFunc
		timeout time.Duration
	}
	cases := map[string]struct {
		reason string
		args   args
		want   string
	}{
		"Redirect": {
			reason: "The token must not travel to another host.",
			args:   args{handler: http.RedirectHandler(elsewhere.URL, http.StatusTemporaryRedirect).ServeHTTP},
			want:   "it answers with a redirect, which is never followed",
		},
		"Silent": {
			reason: "A call has a time limit.",
			args: args{
				timeout: 50 * time.Millisecond,
				handler: func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() },
			},
			want: "it doesn't answer",
		},
		"StalledBody": {
			reason: "The time limit covers the body.",
			args: args{timeout: 50 * time.Millisecond, handler: func(w http.ResponseWriter, r *http.Request) {
				w.(http.Flusher).Flush()
				<-r.Context().Done()
			}},
			want: "it doesn't answer",
		},
		"EndlessBody": {
			reason: "A reply has a size limit.",
			args:   args{handler: func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(make([]byte, 33<<20)) }},
			want:   "its reply is too large",
		},
		"NotCoder": {
			reason: "Another server's 404 is no missing object, and its words aren't repeated.",
			args:   args{handler: http.NotFound},
			want:   "something other than Coder answers, with status 404",
		},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			server := httptest.NewServer(tc.args.handler)
			defer server.Close()
			got := &coder.UnreachableError{}
			errors.As(call(t, &coder.Dialer{Timeout: tc.args.timeout}, server.URL, ""), &got)
			if diff := cmp.Diff(tc.want, got.Why); diff != "" {
				t.Errorf("%s\nBuildInfo(...): -want, +got:\n%s", tc.reason, diff)
			}
		})
	}
}

func TestCABundle(t *testing.T) {
	server := httptest.NewUnstartedServer(codertest.New())
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	d, ca := &coder.Dialer{}, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})

	if err := call(t, d, server.URL, string(ca)); err != nil {
		t.Errorf("with the CA: %v", err)
	}
	var unreachable *coder.UnreachableError
	if err := call(t, d, server.URL, ""); !errors.As(err, &unreachable) {
		t.Errorf("one configuration's CA is trusted by another: %v", err)
	}
	if _, err := d.Dial(server.URL, "not a certificate"); err == nil {
		t.Error("a bundle with no certificate is accepted")
	}
}

func TestRateLimit(t *testing.T) {
	var calls atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		calls.Add(1)
		w.Header().Set(codersdk.BuildVersionHeader, codertest.Newest)
		w.Header().Set("Retry-After", "300")
		w.WriteHeader(http.StatusTooManyRequests)
	}))
	defer server.Close()

	d := &coder.Dialer{}
	for range 3 {
		var limited *coder.RateLimitError
		if err := call(t, d, server.URL, ""); !errors.As(err, &limited) || limited.RetryAfter < time.Minute {
			t.Fatalf("got %v, want the server's pause", err)
		}
	}
	if got := calls.Load(); got != 1 {
		t.Errorf("the server got %d calls, want 1: the pause holds for every client", got)
	}
}
