package coder

import (
	"crypto/tls"
	"errors"
	"net"
	"net/http"
	"strings"
	"time"

	"github.com/coder/coder/v2/codersdk"
)

// An UnreachableError means that no reply of Coder's arrived. The request may have taken effect.
type UnreachableError struct {
	// Why holds no address, port or time, so it stays the same between attempts.
	Why string
}

func (e *UnreachableError) Error() string { return e.Why }

// A RateLimitError means that Coder asked for a pause on this route.
type RateLimitError struct {
	RetryAfter time.Duration
}

func (e *RateLimitError) Error() string { return "Coder limits the rate of calls" }

func explain(err error) string {
	var (
		dns  *net.DNSError
		cert *tls.CertificateVerificationError
		rec  tls.RecordHeaderError
		size *http.MaxBytesError
	)
	switch {
	case errors.As(err, &dns):
		return "its name doesn't resolve"
	case errors.As(err, &cert):
		return "its certificate is expired, for another name, or from a CA that caBundleSecretRef doesn't hold"
	case errors.As(err, &rec):
		return "it doesn't speak TLS"
	case errors.As(err, &size):
		return "its reply is too large"
	}
	// A server that is starting refuses, resets and times out by turns.
	return "it doesn't answer"
}

// A Refusal is a kind of error reply.
type Refusal int

// The error replies that callers tell apart.
const (
	// None is no error, no reply, or a failure of the server's: the request may have taken effect.
	None Refusal = iota
	// Invalid is a refused value.
	Invalid
	// Unauthorized is a dead token or a wrong password.
	Unauthorized
	// Forbidden is a missing right.
	Forbidden
	// PasswordsDisabled is a refusal under CODER_DISABLE_PASSWORD_AUTH.
	PasswordsDisabled
	// NotEntitled is a route that the licence doesn't cover.
	NotEntitled
	// NoRoute is a route that this build lacks.
	NoRoute
	// NotFound is a missing object.
	NotFound
	// Conflict is a name in use.
	Conflict
	// InUse is an object that workspaces keep from being deleted.
	InUse
)

// Is reports whether err is that refusal.
func Is(err error, r Refusal) bool { return RefusalOf(err) == r }

// RefusalOf classifies an error. Coder has no error codes, so some kinds are known by their text.
func RefusalOf(err error) Refusal {
	var e *codersdk.Error
	if !errors.As(err, &e) {
		return None
	}
	says := func(s string) bool { return strings.Contains(e.Message, s) }
	switch code := e.StatusCode(); {
	case code == http.StatusUnauthorized:
		return Unauthorized
	case code == http.StatusForbidden && says("Premium feature"):
		return NotEntitled
	case code == http.StatusForbidden && says("authentication is disabled"):
		return PasswordsDisabled
	case code == http.StatusForbidden:
		return Forbidden
	case code == http.StatusNotFound && says("Route not found"):
		return NoRoute
	case code == http.StatusNotFound, code == http.StatusBadRequest && strings.HasPrefix(e.Detail, "queried user="):
		return NotFound
	case code == http.StatusConflict:
		return Conflict
	case code == http.StatusExpectationFailed, code == http.StatusBadRequest && says("workspaces must be deleted"):
		return InUse
	case code/100 == 4:
		return Invalid
	}
	return None
}

// Said returns Coder's own words in an error reply, on one line, or "" for any other error.
func Said(err error) string {
	var e *codersdk.Error
	if !errors.As(err, &e) {
		return ""
	}
	words := []string{e.Message, e.Detail}
	for _, v := range e.Validations {
		words = append(words, v.Field+": "+v.Detail)
	}
	return strings.Join(strings.Fields(strings.Join(words, " ")), " ")
}
