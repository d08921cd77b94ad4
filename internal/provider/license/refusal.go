package license

import (
	"context"
	"crypto/sha256"
	"fmt"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
)

// recallRefusal returns Coder's earlier refusal of the licence for as long as it would only be repeated. Each upload
// is an entry in Coder's audit log, and each failed one a write to the resource.
func (e *external) recallRefusal(ctx context.Context) error {
	build, err := e.Coder.BuildInfo(ctx)
	if err != nil {
		return reconciler.Wrap(err, "read Coder's version")
	}
	// The verdict also depends on the keys that this version trusts, on the deployment to which a licence may be
	// locked, and on the time.
	sum := sha256.Sum256(fmt.Appendln(nil, e.jwt, build.Version, build.DeploymentID, e.want.inForce(e.Now)))
	e.attempt = fmt.Sprintf("%x", sum[:8])

	refusal := e.status.Refusal
	if refusal != nil && refusal.Attempt == e.attempt {
		return e.refused(refusal.Said)
	}
	e.status.Refusal = nil
	return nil
}

// rememberRefusal stores what Coder said of the upload, and returns it as a Problem.
func (e *external) rememberRefusal(said string) error {
	e.status.Refusal = &v1alpha1.LicenseRefusal{Attempt: e.attempt, Said: e.Redact(said)}
	return e.refused(e.status.Refusal.Said)
}

func (e *external) refused(said string) *reconciler.Problem {
	if e.want.ended(e.Now) {
		return reconciler.Problemf(v1alpha1.ReasonInvalid, msgExpired, e.spec.SecretRef.Name)
	}
	return reconciler.Problemf(v1alpha1.ReasonInvalid, msgRefused, e.spec.SecretRef.Name, said)
}
