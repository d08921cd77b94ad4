package render

import (
	"context"
	"slices"
	"strings"

	platform "github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/cli/converge"
	"github.com/coderplane/coderplane/internal/cli/engine"
	"github.com/coderplane/coderplane/internal/cli/manifest"
)

// namespaceUID stands in for that of a Namespace, which the function needs to make it the owner of what is retained.
const namespaceUID = "00000000-0000-0000-0000-000000000000"

// A Renderer runs an engine on each subject of an input.
type Renderer struct {
	Engine  engine.Engine
	Catalog *Catalog
	// Converged repeats passes until each subject comes to rest. Otherwise each gets one pass.
	Converged bool
}

// An Outcome is what becomes of a subject: an End, or else the reason why it is refused.
type Outcome struct {
	Subject *Subject
	// Composition is the name of the one that was chosen for it.
	Composition string
	*converge.End
	Err error
}

// Render returns an outcome for each subject, in their order. Control planes are rendered first, and each
// subject sees those before it, so that a controlPlaneRef finds what it names.
func (r Renderer) Render(ctx context.Context, input *Input) []Outcome {
	outcomes := make([]Outcome, len(input.Subjects))
	cluster := slices.Concat(r.Catalog.objects, withNamespaces(input))
	for _, i := range controlPlanesFirst(input.Subjects) {
		outcome := r.renderSubject(ctx, input.Subjects[i], cluster)
		if outcome.Err == nil {
			// Of two objects with one name the engine takes the later, so what the user has supplied stays last.
			cluster = slices.Concat(outcome.objects(), cluster)
		}
		outcomes[i] = outcome
	}
	return outcomes
}

// controlPlanesFirst returns the indexes of the subjects in the order in which to render them.
func controlPlanesFirst(subjects []*Subject) []int {
	var controlPlanes, others []int
	for i, subject := range subjects {
		// The kinds of the claim and of its composite contain that of the namespaced composite.
		if strings.Contains(subject.GetKind(), platform.KindControlPlane) {
			controlPlanes = append(controlPlanes, i)
		} else {
			others = append(others, i)
		}
	}
	return append(controlPlanes, others...)
}

// withNamespaces returns the input's other objects, and sees to it that each subject's Namespace is among them.
func withNamespaces(input *Input) []*manifest.Object {
	objects := slices.Clone(input.Others)
	for _, subject := range input.Subjects {
		standIn := manifest.New("v1", "Namespace", "", subject.Namespace())
		namespace := manifest.Find(objects, standIn)
		if namespace == nil {
			namespace = standIn
			objects = append(objects, standIn)
		}
		if namespace.GetUID() == "" {
			namespace.SetUID(namespaceUID)
		}
	}
	return objects
}

func (r Renderer) renderSubject(ctx context.Context, subject *Subject, cluster []*manifest.Object) Outcome {
	if err := subject.admit(ctx); err != nil {
		return Outcome{Subject: subject, Err: err}
	}

	xr := subject.composite()
	req := engine.Request{
		XR:       xr,
		XRD:      subject.XRD,
		Observed: subject.Observed,
		// A copy of the composite among the other objects must not take its place.
		Required: manifest.Absent(cluster, []*manifest.Object{xr}),
	}
	composition, err := r.Catalog.choose(req)
	if err != nil {
		return Outcome{Subject: subject, Err: err}
	}
	req.Composition = composition

	end, err := r.runPasses(ctx, req, subject.Written)
	return Outcome{Subject: subject, Composition: composition.Name, End: end, Err: err}
}

func (r Renderer) runPasses(
	ctx context.Context, req engine.Request, written []*manifest.Object,
) (*converge.End, error) {
	if r.Converged {
		return converge.Run(ctx, r.Engine, req, written...)
	}
	result, err := r.Engine.Render(ctx, req)
	if err != nil {
		return nil, err
	}
	return &converge.End{Result: result, Composed: result.Composed}, nil
}

// objects returns all that a subject which has rendered leaves in the cluster.
func (o Outcome) objects() []*manifest.Object {
	xr := o.Result.Composite
	objects := slices.Concat([]*manifest.Object{xr}, o.Composed, o.Written)
	if !o.Subject.IsClaim() {
		return objects
	}
	// Crossplane copies the composite's status to its claim.
	claim := o.Subject.DeepCopy()
	claim.Object["status"] = xr.Object["status"]
	return append(objects, claim)
}
