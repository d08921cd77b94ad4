package coder

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/coder/coder/v2/codersdk"
	"k8s.io/utils/lru"
)

// DefaultTimeout bounds one call to Coder, from the dial to the last byte.
const DefaultTimeout = 15 * time.Second

const (
	dialTimeout   = 3 * time.Second
	maxReplyBytes = 32 << 20
	maxTransports = 256

	defaultRetryAfter = 10 * time.Second
	maxRetryAfter     = 10 * time.Minute
)

// A Dialer makes clients that share connections, and what they learn of rate limits. Its zero
// value is ready for use.
type Dialer struct {
	// Timeout bounds each call. Default: DefaultTimeout.
	Timeout time.Duration
	// Wrap, if set, comes between a client and the network.
	Wrap func(http.RoundTripper) http.RoundTripper

	mu         sync.Mutex
	transports *lru.Cache           // by CA bundle
	limited    map[string]time.Time // by host and path, as Coder counts
}

// Dial returns a client with no token for the Coder at rawURL. caBundle may be empty.
func (d *Dialer) Dial(rawURL, caBundle string) (*Client, error) {
	u, err := url.Parse(rawURL)
	if err != nil || !isServerURL(u) {
		return nil, errors.New("url must be http://HOST or https://HOST")
	}
	next, err := d.transport(caBundle)
	if err != nil {
		return nil, err
	}
	if d.Wrap != nil {
		next = d.Wrap(next)
	}
	guarded := &http.Client{Transport: &guard{dialer: d, next: next}}
	return &Client{codersdk.New(u, codersdk.WithHTTPClient(guarded))}, nil
}

func isServerURL(u *url.URL) bool {
	isHTTP := u.Scheme == "http" || u.Scheme == "https"
	return isHTTP && u.Host != "" && u.User == nil
}

// transport returns the pool of connections for a CA bundle, which all clients with that bundle share.
func (d *Dialer) transport(caBundle string) (http.RoundTripper, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.transports == nil {
		d.transports = lru.New(maxTransports)
	}
	if t, ok := d.transports.Get(caBundle); ok {
		return t.(http.RoundTripper), nil
	}
	t := http.DefaultTransport.(*http.Transport).Clone()
	t.DialContext = (&net.Dialer{Timeout: dialTimeout}).DialContext
	t.MaxIdleConnsPerHost = 16
	if caBundle != "" {
		roots, err := x509.SystemCertPool()
		if err != nil {
			roots = x509.NewCertPool()
		}
		if !roots.AppendCertsFromPEM([]byte(caBundle)) {
			return nil, errors.New("caBundleSecretRef holds no PEM certificate")
		}
		t.TLSClientConfig = &tls.Config{RootCAs: roots, MinVersion: tls.VersionTLS12}
	}
	d.transports.Add(caBundle, t)
	return t, nil
}

// limitedFor returns how much longer Coder wants no calls on a route. It is not positive if Coder takes them.
func (d *Dialer) limitedFor(route string) time.Duration {
	d.mu.Lock()
	defer d.mu.Unlock()
	return time.Until(d.limited[route])
}

// limit notes that Coder wants no calls on a route for a while, and forgets the limits that have ended.
func (d *Dialer) limit(route string, wait time.Duration) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.limited == nil {
		d.limited = map[string]time.Time{}
	}
	now := time.Now()
	maps.DeleteFunc(d.limited, func(_ string, until time.Time) bool { return until.Before(now) })
	d.limited[route] = now.Add(wait)
}

// A guard is a transport that lets only whole replies of Coder's own through. It turns anything else into an
// UnreachableError or a RateLimitError.
type guard struct {
	dialer *Dialer
	next   http.RoundTripper
}

func (g *guard) RoundTrip(req *http.Request) (*http.Response, error) {
	route := req.URL.Host + req.URL.Path
	if wait := g.dialer.limitedFor(route); wait > 0 {
		return nil, &RateLimitError{RetryAfter: wait}
	}
	res, err := g.fetch(req)
	if err != nil {
		return nil, &UnreachableError{Why: explain(err)}
	}
	if res.StatusCode == http.StatusTooManyRequests {
		wait := retryAfter(res.Header.Get("Retry-After"))
		g.dialer.limit(route, wait)
		return nil, &RateLimitError{RetryAfter: wait}
	}
	// Go would send Coder's token header along to any host.
	if res.StatusCode/100 == 3 && res.StatusCode != http.StatusNotModified {
		return nil, &UnreachableError{Why: "it answers with a redirect, which is never followed"}
	}
	// Whoever writes a ProviderConfig chooses the URL, and must not read other servers' replies in a condition.
	if !mayBeCoders(res) {
		why := fmt.Sprintf("something other than Coder answers, with status %d", res.StatusCode)
		return nil, &UnreachableError{Why: why}
	}
	return res, nil
}

// mayBeCoders reports whether a reply has Coder's header, or at least is a success in JSON.
func mayBeCoders(res *http.Response) bool {
	if res.Header.Get(codersdk.BuildVersionHeader) != "" {
		return true
	}
	return res.StatusCode < http.StatusBadRequest && strings.Contains(res.Header.Get("Content-Type"), "json")
}

// fetch reads the whole reply, so that the time limit covers it.
func (g *guard) fetch(req *http.Request) (*http.Response, error) {
	ctx, cancel := context.WithTimeout(req.Context(), cmp.Or(g.dialer.Timeout, DefaultTimeout))
	defer cancel()
	res, err := g.next.RoundTrip(req.WithContext(ctx))
	if err != nil {
		return nil, err
	}
	defer res.Body.Close()
	body, err := io.ReadAll(http.MaxBytesReader(nil, res.Body, maxReplyBytes))
	if err != nil {
		return nil, err
	}
	res.Body = io.NopCloser(bytes.NewReader(body))
	return res, nil
}

// retryAfter reads a Retry-After header, which has seconds or a date.
func retryAfter(value string) time.Duration {
	wait := defaultRetryAfter
	if seconds, err := strconv.ParseInt(value, 10, 32); err == nil {
		wait = time.Duration(seconds) * time.Second
	} else if at, err := http.ParseTime(value); err == nil {
		wait = time.Until(at)
	}
	return min(max(wait, 0), maxRetryAfter)
}
