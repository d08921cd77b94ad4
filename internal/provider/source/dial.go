package source

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"io"
	"net"
	"net/http"
	"net/netip"
	"syscall"
	"time"
)

type dialFunc func(ctx context.Context, network, address string) (net.Conn, error)

// dialer makes every connection. Control sees the address after name resolution.
var dialer = &net.Dialer{Timeout: 15 * time.Second, Control: refuseLinkLocal}

var (
	awsMetadata = netip.MustParseAddr("fd00:ec2::254")
	nat64       = netip.MustParsePrefix("64:ff9b::/96")
)

// refuseLinkLocal keeps tenants from a cloud's metadata service, which holds the node's credentials.
func refuseLinkLocal(_, address string, _ syscall.RawConn) error {
	target, err := netip.ParseAddrPort(address)
	if err != nil {
		return err
	}
	ip := target.Addr().WithZone("").Unmap()
	// A NAT64 address leads to the IPv4 address in its last four bytes.
	if nat64.Contains(ip) {
		ip = netip.AddrFrom4([4]byte(ip.AsSlice()[12:]))
	}
	if ip.IsLinkLocalUnicast() || ip.IsLinkLocalMulticast() || ip == awsMetadata {
		return errLinkLocal
	}
	return nil
}

// A transport vets each request, redirects too, and bounds each reply.
type transport struct {
	*http.Transport
	vet func(*http.Request) error
}

// newTransport uses no proxy, which would resolve names where refuseLinkLocal can't see them.
func newTransport(dial dialFunc, secret map[string][]byte, vet func(*http.Request) error) (*transport, error) {
	config := &tls.Config{MinVersion: tls.VersionTLS12}
	if ca := secret["ca.crt"]; len(ca) > 0 {
		roots, err := x509.SystemCertPool()
		if err != nil {
			roots = x509.NewCertPool()
		}
		if !roots.AppendCertsFromPEM(ca) {
			return nil, errBadCA
		}
		config.RootCAs = roots
	}
	return &transport{vet: vet, Transport: &http.Transport{
		DialContext:            dial,
		TLSClientConfig:        config,
		TLSHandshakeTimeout:    15 * time.Second,
		IdleConnTimeout:        5 * time.Second,
		MaxResponseHeaderBytes: 64 << 10,
	}}, nil
}

const maxSmallReply = 256 << 10

type largeReplyKey struct{}

// allowLargeReply marks a request for content, whose reply may have MaxDownload bytes. Any other reply must be small,
// since a library reads it whole.
func allowLargeReply(ctx context.Context) context.Context {
	return context.WithValue(ctx, largeReplyKey{}, true)
}

func (t *transport) RoundTrip(req *http.Request) (*http.Response, error) {
	if err := t.vet(req); err != nil {
		return nil, err
	}
	resp, err := t.Transport.RoundTrip(req)
	if err != nil {
		return nil, err
	}
	body := &limitedReader{Reader: resp.Body, left: maxSmallReply, err: errUnreadable}
	if resp.StatusCode == http.StatusOK && req.Context().Value(largeReplyKey{}) != nil {
		body = limitDownload(resp.Body)
	}
	resp.Body = struct {
		io.Reader
		io.Closer
	}{body, resp.Body}
	return resp, nil
}

// firstRequest returns the request that led to this one by redirects.
func firstRequest(req *http.Request) *http.Request {
	for req.Response != nil {
		req = req.Response.Request
	}
	return req
}
