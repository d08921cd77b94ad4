package controllertest

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"syscall"
)

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

// serve calls the fake without a socket.
func (e *Env) serve(r *http.Request) (*http.Response, error) {
	if r.Body == nil {
		r.Body = http.NoBody
	}
	w := httptest.NewRecorder()
	e.Fake.ServeHTTP(w, r)
	return w.Result(), nil
}

// call is the reconcilers' way to Coder. It records each call, injects faults, and checks the traffic.
func (e *Env) call(next http.RoundTripper, r *http.Request) (*http.Response, error) {
	if e.Down {
		return nil, syscall.ECONNREFUSED
	}
	if e.RetryAfter > 0 {
		return (&fault{status: http.StatusTooManyRequests, retryAfter: e.RetryAfter}).coderReply()
	}
	path := strings.TrimPrefix(r.URL.Path, "/api/v2")
	name := r.Method + " " + path
	e.Calls = append(e.Calls, name)
	e.leaks.shown(r.URL.String())
	f := e.faults.next(step{name: name})
	if f != nil && !f.after {
		return f.coderReply()
	}

	sent := drain(&r.Body)
	res, err := next.RoundTrip(r)
	if err != nil {
		return nil, err
	}
	received := drain(&res.Body)
	e.leaks.carried(sent, received)
	succeeded := res.StatusCode < http.StatusMultipleChoices
	signsInOrOut := path == "/users/login" || path == "/users/logout"
	if succeeded && r.Method != http.MethodGet && !signsInOrOut {
		e.changes++
	}
	if f != nil {
		return f.coderReply()
	}
	if e.faults.fault == nil {
		e.checkSwagger(exchange{method: r.Method, path: path, sent: sent, status: res.StatusCode, received: received})
	}
	return res, nil
}

// drain reads a body, and leaves a copy in its place.
func drain(body *io.ReadCloser) []byte {
	if *body == nil {
		return nil
	}
	defer (*body).Close()
	data, _ := io.ReadAll(*body) // A short body fails the test where it is decoded.
	*body = io.NopCloser(bytes.NewReader(data))
	return data
}

// Count returns how many of the reconcilers' calls had that method, and a path with that ending.
func (e *Env) Count(method, suffix string) (n int) {
	for _, call := range e.Calls {
		if strings.HasPrefix(call, method+" ") && strings.HasSuffix(call, suffix) {
			n++
		}
	}
	return n
}
