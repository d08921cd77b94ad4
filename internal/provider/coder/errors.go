package coder

import (
	"crypto/tls"
	"errors"
	"net"
	"net/http"
	"slices"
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

// explain describes a failed request with a fixed text. The error's own may have a port that differs each time.
func explain(err error) string {
	switch {
	case errors.As(err, new(*net.DNSError)):
		return "its name doesn't resolve"
	case errors.As(err, new(*tls.CertificateVerificationError)):
		return "its certificate is expired, for another name, or from a CA that caBundleSecretRef doesn't hold"
	case errors.As(err, new(tls.RecordHeaderError)):
		return "it doesn't speak TLS"
	case errors.As(err, new(*http.MaxBytesError)):
		return "its reply is too large"
	}
	// A server that is starting refuses, resets and times out by turns.
	return "it doesn't answer"
}

// A Refusal is a kind of error reply.
type Refusal int

// The error replies that callers tell apart.
const (
	None              Refusal = iota // No error, no reply, or a 5xx: the request may have taken effect.
	Invalid                          // A refused value.
	Unauthorized                     // A dead token or a wrong password.
	Forbidden                        // A missing right.
	PasswordsDisabled                // A refusal under CODER_DISABLE_PASSWORD_AUTH.
	NotEntitled                      // A route that the licence doesn't cover.
	NoRoute                          // A route that this build lacks.
	NotFound                         // A missing object.
	Conflict                         // A name in use.
	InUse                            // An object that workspaces keep from being deleted.
)

// Is reports whether err is one of those refusals.
func Is(err error, refusals ...Refusal) bool { return slices.Contains(refusals, RefusalOf(err)) }

// IgnoreNotFound returns nil for a missing object, and any other error as it is.
func IgnoreNotFound(err error) error {
	if Is(err, NotFound) {
		return nil
	}
	return err
}

// Found takes the results of a lookup, and turns a missing object into nil.
func Found[T any](object T, err error) (*T, error) {
	if err != nil {
		return nil, IgnoreNotFound(err)
	}
	return &object, nil
}

// RefusalOf classifies an error. Coder has no error codes, so some kinds are known by their text.
func RefusalOf(err error) Refusal {
	reply, ok := errors.AsType[*codersdk.Error](err)
	if !ok {
		return None
	}
	code := reply.StatusCode()
	says := func(text string) bool { return strings.Contains(reply.Message, text) }
	// For a user that doesn't exist, Coder answers 400.
	unknownUser := code == http.StatusBadRequest && strings.HasPrefix(reply.Detail, "queried user=")

	switch {
	case says("An internal error occurred"): // Coder 2.30 sends this as a 401 while its database is down.
		return None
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
	case code == http.StatusNotFound, code == http.StatusGone, unknownUser:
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

// ErrorMessage returns the text of Coder's error reply on one line, or "" for any other error.
func ErrorMessage(err error) string {
	reply, ok := errors.AsType[*codersdk.Error](err)
	if !ok {
		return ""
	}
	parts := []string{reply.Message, reply.Detail}
	for _, validation := range reply.Validations {
		parts = append(parts, validation.Field+": "+validation.Detail)
	}
	text := strings.Join(parts, " ")
	return strings.Join(strings.Fields(text), " ")
}
