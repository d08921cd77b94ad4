package reconciler

import (
	"errors"
	"fmt"
	"time"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/coder"
)

// A Problem is an error that the Ready condition reports as it is. Its message names the cure,
// and stays the same between passes.
type Problem struct {
	Reason  string
	Message string

	retryAfter time.Duration
}

func (p *Problem) Error() string { return p.Message }

// Problemf returns a Problem with one of the API's reasons.
func Problemf(reason, format string, args ...any) *Problem {
	return &Problem{Reason: reason, Message: fmt.Sprintf(format, args...)}
}

// Wrap says what could not be done. It keeps nil.
func Wrap(err error, action string) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot %s: %w", action, err)
}

// diagnose finds the reason and the cure for any error.
func (p *Pass) diagnose(err error) *Problem {
	var (
		problem     *Problem
		unreachable *coder.UnreachableError
		limited     *coder.RateLimitError
	)
	switch {
	case errors.As(err, &problem):
		return problem
	case errors.As(err, &unreachable):
		return Problemf(v1alpha1.ReasonUnreachable, "Coder at %s is unreachable: %s. Check that it runs, and that the URL is right", p.Coder.URL, unreachable.Why)
	case errors.As(err, &limited):
		return &Problem{Reason: v1alpha1.ReasonRateLimited, Message: "Coder limits the rate of calls; the provider goes on when it allows", retryAfter: limited.RetryAfter}
	}

	switch said := coder.Said(err); coder.RefusalOf(err) {
	case coder.Unauthorized:
		return Problemf(v1alpha1.ReasonCredentialsRefused, "Coder refuses the credentials in %s: store a valid token there", p.credentials)
	case coder.Forbidden, coder.NotFound:
		// Coder hides what a token may not touch behind 404. Kinds deal with the 404s that they expect.
		return Problemf(v1alpha1.ReasonCredentialsRefused, "Coder denies this to the credentials in %s: store an owner's token there. Coder says: %s", p.credentials, said)
	case coder.NotEntitled:
		return Problemf(v1alpha1.ReasonNotEntitled, "Coder is not entitled to %s: add a licence that includes them", p.feature())
	case coder.NoRoute:
		return Problemf(v1alpha1.ReasonNoAPI, "this Coder has no API for %s, like the open-source build: run Coder's official image", p.feature())
	case coder.Conflict:
		return Problemf(v1alpha1.ReasonNameTaken, "the name is taken in Coder: choose another. Coder says: %s", said)
	case coder.InUse:
		return Problemf(v1alpha1.ReasonInUse, "Coder won't delete this %s while it has workspaces: delete them, or take Delete out of managementPolicies to leave it in Coder", p.kind.Name)
	case coder.Invalid, coder.PasswordsDisabled:
		return Problemf(v1alpha1.ReasonInvalid, "Coder refuses this %s: correct the spec or Coder's settings. Coder says: %s", p.kind.Name, said)
	}
	return Problemf(v1alpha1.ReasonFailed, "a call to Coder or Kubernetes failed, and is tried again; the Synced condition of the %s has the error", p.kind.Name)
}

func (p *Pass) feature() string {
	switch p.kind.Name {
	case v1alpha1.KindProxyRegistration:
		return "workspace proxies"
	case v1alpha1.KindProvisionerKey:
		return "provisioner keys"
	case v1alpha1.KindLicense:
		return "licences"
	}
	return p.kind.Name + " resources"
}
