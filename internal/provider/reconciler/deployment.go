package reconciler

import (
	"context"
	"strings"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
)

// A revocation must be carried out in the Coder that has the object. The same URL may lead to another one by then, such
// as a control plane that was made again with an empty database. That one would say that the object is gone, and so end
// a revocation that is still owed. Coder keeps a deployment ID in its database, which tells the two apart.

// noteDeployment records which Coder has the resource's object, for a revocation that may follow. The annotation has
// the object's ID too, so that Coder is asked again only when the object is another.
func (s *Scope) noteDeployment(ctx context.Context, exists bool) error {
	// An object that is about to be created is revoked only by a deletion.
	mayRevoke := s.deletionRevokes() || (exists && s.editsRestrict())
	if !mayRevoke {
		return nil
	}
	object := StatusID(s.Resource)
	deployment, notedFor := s.notedDeployment()
	if exists && deployment != "" && notedFor == object {
		return nil
	}
	build, err := s.Coder.BuildInfo(ctx)
	if err != nil {
		return Wrap(err, "read Coder's deployment ID")
	}
	return s.Annotate(ctx, map[string]string{v1alpha1.AnnotationDeployment: build.DeploymentID + "/" + object})
}

// requireDeployment fails if the Coder that answers is not the one that was noted. If none was noted, any will do.
func (s *Scope) requireDeployment(ctx context.Context) error {
	deployment, _ := s.notedDeployment()
	if deployment == "" {
		return nil
	}
	build, err := s.Coder.BuildInfo(ctx)
	if err != nil {
		return Wrap(err, "read Coder's deployment ID")
	}
	if build.DeploymentID != deployment {
		return Problemf(v1alpha1.ReasonOtherDatabase, msgOtherDatabase, s.r.kind.Name, deployment, s.Coder.URL)
	}
	return nil
}

func (s *Scope) notedDeployment() (deployment, object string) {
	deployment, object, _ = strings.Cut(s.Resource.GetAnnotations()[v1alpha1.AnnotationDeployment], "/")
	return deployment, object
}
