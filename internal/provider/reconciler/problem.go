package reconciler

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider/coder"
)

// A Problem is an error that Ready reports as it is. Its message says what to do, and stays the same between retries.
type Problem struct {
	Reason     string
	Message    string
	retryAfter time.Duration
}

func (p *Problem) Error() string { return p.Message }

// transient reports whether time alone may cure the problem.
func (p *Problem) transient() bool {
	switch p.Reason {
	case v1alpha1.ReasonImporting, v1alpha1.ReasonTesting, v1alpha1.ReasonBuilding,
		v1alpha1.ReasonRateLimited, v1alpha1.ReasonUnreachable, v1alpha1.ReasonFailed:
		return true
	}
	return false
}

// Problemf returns a Problem with one of the API's reasons.
func Problemf(reason, format string, args ...any) *Problem {
	return &Problem{Reason: reason, Message: fmt.Sprintf(format, args...)}
}

// Wrap adds to an error what could not be done, as in "cannot list the groups". It returns nil for nil.
func Wrap(err error, action string) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot %s: %w", action, err)
}

// diagnose finds the reason and the message for any error.
func (s *Scope) diagnose(err error) *Problem {
	if problem, ok := errors.AsType[*Problem](err); ok {
		return problem
	}
	if e, ok := errors.AsType[*coder.UnreachableError](err); ok {
		return Problemf(v1alpha1.ReasonUnreachable, msgUnreachable, s.Coder.URL, e.Why)
	}
	if e, ok := errors.AsType[*coder.RateLimitError](err); ok {
		return &Problem{Reason: v1alpha1.ReasonRateLimited, Message: msgRateLimited, retryAfter: e.RetryAfter}
	}

	kind := s.r.kind.Name
	feature := cmp.Or(s.r.kind.Feature, kind+" resources")
	switch coder.RefusalOf(err) {
	case coder.Unauthorized:
		return Problemf(v1alpha1.ReasonCredentialsRefused, msgUnauthorized, s.tokenSecret)
	case coder.Forbidden, coder.NotFound:
		// Coder hides what a token may not touch behind 404. Kinds deal with the 404s that they expect.
		return Problemf(v1alpha1.ReasonCredentialsRefused, msgForbidden, s.tokenSecret, coder.ErrorMessage(err))
	case coder.NotEntitled:
		return Problemf(v1alpha1.ReasonNotEntitled, msgNotEntitled, feature)
	case coder.NoRoute:
		return Problemf(v1alpha1.ReasonNoAPI, msgNoAPI, feature)
	case coder.Conflict:
		return Problemf(v1alpha1.ReasonNameTaken, msgConflict, coder.ErrorMessage(err))
	case coder.InUse:
		return Problemf(v1alpha1.ReasonInUse, msgInUse, kind)
	case coder.Invalid, coder.PasswordsDisabled:
		return Problemf(v1alpha1.ReasonInvalid, msgInvalid, kind, coder.ErrorMessage(err))
	}
	return Problemf(v1alpha1.ReasonFailed, msgFailed, kind)
}
