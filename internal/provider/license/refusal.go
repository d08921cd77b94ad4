package license

import (
	"context"
	"crypto/sha256"
	"fmt"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
)

// Each upload is an entry in Coder's audit log, and each failed one a write to the resource. So the status remembers a
// refusal, and the upload is repeated only once Coder's answer could be another.

// attemptID is a hash of all that Coder's answer to an upload depends on: the licence, the keys that this version
// trusts, the deployment to which a licence may be locked, and the time.
func (e *external) attemptID(ctx context.Context) (string, error) {
	build, err := e.Coder.BuildInfo(ctx)
	if err != nil {
		return "", reconciler.Wrap(err, "read Coder's version")
	}
	sum := sha256.Sum256(fmt.Appendln(nil, e.wanted.jwt, build.Version, build.DeploymentID, e.wanted.inForce(e.Now)))
	return fmt.Sprintf("%x", sum[:8]), nil
}

// recallRefusal returns Coder's earlier refusal of this very attempt. It forgets that of any other.
func (e *external) recallRefusal() error {
	refusal := e.status.Refusal
	if refusal != nil && refusal.Attempt == e.attempt {
		return e.refused(refusal.Said)
	}
	e.status.Refusal = nil
	return nil
}

// rememberRefusal stores what Coder said of the upload, and returns it as a Problem.
func (e *external) rememberRefusal(message string) error {
	e.status.Refusal = &v1alpha1.LicenseRefusal{Attempt: e.attempt, Said: e.Redact(message)}
	return e.refused(e.status.Refusal.Said)
}

func (e *external) refused(message string) *reconciler.Problem {
	if e.wanted.ended(e.Now) {
		return reconciler.Problemf(v1alpha1.ReasonInvalid, msgExpired, e.spec.SecretRef.Name)
	}
	return reconciler.Problemf(v1alpha1.ReasonInvalid, msgRefused, e.spec.SecretRef.Name, message)
}
