package render

import (
	"cmp"
	"context"
	"slices"
	"strings"

	platform "github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/cli/converge"
	"github.com/coderplane/coderplane/internal/cli/engine"
	"github.com/coderplane/coderplane/internal/cli/manifest"
)

// namespaceUID stands in for that of a Namespace that the input doesn't hold.
const namespaceUID = "00000000-0000-0000-0000-000000000000"

// A Renderer renders subjects.
type Renderer struct {
	Engine  engine.Engine
	Catalog *Catalog
	// Converged repeats each pass until it comes to rest.
	Converged bool
}

// An Outcome is what becomes of a subject: an End, or else the reason why it is refused.
type Outcome struct {
	Subject *Subject
	// Composition is the name of the one that it got.
	Composition string
	*converge.End
	Err error
}

// Render returns an outcome for each subject, in their order. Control planes are rendered first, and each
// subject sees those before it, so that a controlPlaneRef finds what it names.
func (r Renderer) Render(ctx context.Context, in *Input) []Outcome {
	outcomes := make([]Outcome, len(in.Subjects))
	cluster := slices.Concat(r.Catalog.objects, newCluster(in))
	for _, controlPlanes := range []bool{true, false} {
		for i, s := range in.Subjects {
			if strings.Contains(s.GetKind(), platform.KindControlPlane) != controlPlanes {
				continue
			}
			o := &outcomes[i]
			o.Subject = s
			if o.End, o.Err = r.one(ctx, o, cluster); o.Err != nil {
				continue
			}
			left := slices.Concat([]*manifest.Object{o.Result.Composite}, o.Composed, o.Written)
			if s.IsClaim() {
				// Crossplane copies the composite's status to its claim.
				claim := s.DeepCopy()
				claim.Object["status"] = o.Result.Composite.Object["status"]
				left = append(left, claim)
			}
			cluster = append(left, cluster...)
		}
	}
	return outcomes
}

// newCluster returns the input's other objects, with a Namespace for each subject.
func newCluster(in *Input) []*manifest.Object {
	cluster := slices.Clone(in.Others)
	for _, s := range in.Subjects {
		standIn := manifest.New("v1", "Namespace", "", s.Namespace())
		ns := manifest.Find(cluster, standIn)
		if ns == nil {
			ns, cluster = standIn, append(cluster, standIn)
		}
		ns.SetUID(cmp.Or(ns.GetUID(), namespaceUID))
	}
	return cluster
}

func (r Renderer) one(ctx context.Context, o *Outcome, cluster []*manifest.Object) (*converge.End, error) {
	s := o.Subject
	// Admission prunes an unknown field, so a second render would no longer find it.
	if s.invalid = cmp.Or(s.invalid, s.AdmitUpdate(ctx, s.Object, s.Stored)); s.invalid != nil {
		return nil, s.invalid
	}
	req := engine.Request{XR: s.composite(), XRD: s.XRD, Observed: s.Observed}
	var err error
	if req.Composition, err = r.Catalog.choose(req); err != nil {
		return nil, err
	}
	o.Composition = req.Composition.Name
	// A copy of the subject among the required resources must not take its place.
	req.Required = manifest.Absent(cluster, []*manifest.Object{req.XR})

	if r.Converged {
		return converge.Run(ctx, r.Engine, req, s.Written...)
	}
	res, err := r.Engine.Render(ctx, req)
	if err != nil {
		return nil, err
	}
	return &converge.End{Result: res, Composed: res.Composed}, nil
}
