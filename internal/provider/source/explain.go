package source

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/http"

	registry "github.com/google/go-containerregistry/pkg/v1/remote/transport"

	"github.com/coderplane/coderplane/internal/templatefiles"
)

// An unavailable error is a fixed text that says why a source can't be read now.
type unavailable string

func (u unavailable) Error() string { return string(u) }

// explain replaces an error with one of ours. A library's text may quote a reply, a URL's token or a local port.
func explain(err error) error {
	if err == nil {
		return nil
	}
	if ours, ok := errors.AsType[*templatefiles.InvalidError](err); ok {
		return ours
	}
	// This comes first, since a local registry is tried over HTTP as well, which fails for another reason.
	if errors.As(err, new(*tls.CertificateVerificationError)) {
		return errCertificate
	}
	network, isNetwork := errors.AsType[net.Error](err)
	operation, isOperation := errors.AsType[*net.OpError](err)
	reply, isReply := errors.AsType[*registry.Error](err)
	ours, isOurs := errors.AsType[unavailable](err)
	contextEnded := errors.Is(err, context.DeadlineExceeded) || errors.Is(err, context.Canceled)
	switch {
	case errors.As(err, new(*net.DNSError)):
		return errNoHost
	case contextEnded, isNetwork && network.Timeout():
		return errTimeout
	case isOperation && operation.Op == "dial":
		return errNoConnection
	case isReply:
		return statusError(reply.StatusCode)
	case isOurs:
		return ours
	case isOperation, errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return errNoConnection
	}
	return errUnreadable
}

func statusError(code int) error {
	switch code {
	case http.StatusUnauthorized, http.StatusForbidden:
		return errDenied
	case http.StatusNotFound:
		return errNotFound
	case http.StatusTooManyRequests:
		return errThrottled
	}
	return errServer
}
