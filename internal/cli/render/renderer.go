package render

import (
	"cmp"
	"context"
	"slices"
	"strings"

	platform "github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/cli"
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
	// KeepPasses has each outcome say how it came about, and not only how it ends.
	KeepPasses bool
	// Env shows the progress, if it is set, and Work names that.
	Env  *cli.Env
	Work string
}

// An Outcome is what becomes of a subject: an End, or else the reason why it is refused.
type Outcome struct {
	Subject *Subject
	// Composition is the name of the one that was chosen for it.
	Composition string
	*converge.End
	// Passes are what the function desired in each, if the renderer keeps them.
	Passes [][]*manifest.Object
	Err    error
}

// Render returns an outcome for each subject, in their order. Control planes are rendered first, and each
// subject sees those before it, so that a controlPlaneRef finds what it names. Its only error is an interrupt.
func (r Renderer) Render(ctx context.Context, input *Input) ([]Outcome, error) {
	meter := r.Env.StartMeter(cmp.Or(r.Work, "Rendering"), len(input.Subjects))
	defer meter.Stop()

	outcomes := make([]Outcome, len(input.Subjects))
	var controlPlanes, others []*Outcome
	for i, subject := range input.Subjects {
		outcomes[i].Subject = subject
		// The kinds of the claim and of its composite contain that of the namespaced composite.
		if strings.Contains(subject.GetKind(), platform.KindControlPlane) {
			controlPlanes = append(controlPlanes, &outcomes[i])
		} else {
			others = append(others, &outcomes[i])
		}
	}

	cluster := r.supplied(input)
	for _, group := range [][]*Outcome{controlPlanes, others} {
		if err := r.renderGroup(ctx, group, cluster, meter); err != nil {
			return nil, err
		}
	}
	return outcomes, nil
}

// renderGroup completes some outcomes, and adds their objects to the cluster.
//
// The result is that of rendering them in turn. But few subjects have to do with each other, so all are first rendered
// at once. Only one that has looked for an object of an earlier one, as when two names clash, is rendered again.
func (r Renderer) renderGroup(ctx context.Context, group []*Outcome, cluster *manifest.Index, meter *cli.Meter) error {
	views := make([]engine.Cluster, len(group))
	err := cli.OnAllCores(ctx, len(group), func(i int) {
		views[i] = engine.ViewOf(cluster)
		*group[i] = r.renderSubject(ctx, group[i].Subject, views[i])
		meter.Step()
	})
	if err != nil {
		return err
	}

	added := manifest.NewIndex()
	for i, outcome := range group {
		if views[i].LookedForAny(added) {
			*outcome = r.renderSubject(ctx, outcome.Subject, engine.ViewOf(cluster))
		}
		if err := context.Cause(ctx); err != nil {
			return err
		}
		if outcome.Err == nil {
			// What the user has supplied stays, and so does the object of an earlier subject.
			objects := cluster.Absent(outcome.objects())
			cluster.Add(objects...)
			added.Add(objects...)
		}
	}
	return nil
}

// supplied returns what the cluster holds beforehand, and sees to it that each subject's Namespace is there.
func (r Renderer) supplied(input *Input) *manifest.Index {
	// Of two objects with one name the later counts, while an index keeps the first that it gets.
	objects := slices.Concat(r.Catalog.objects, input.Others)
	slices.Reverse(objects)
	cluster := manifest.NewIndex(objects...)

	for _, subject := range input.Subjects {
		standIn := manifest.New("v1", "Namespace", "", subject.Namespace())
		cluster.Add(standIn)
		if namespace := cluster.Find(standIn); namespace.GetUID() == "" {
			namespace.SetUID(namespaceUID)
		}
	}
	return cluster
}

func (r Renderer) renderSubject(ctx context.Context, subject *Subject, cluster engine.Cluster) Outcome {
	if err := subject.admit(ctx); err != nil {
		return Outcome{Subject: subject, Err: err}
	}

	xr := subject.composite()
	req := engine.Request{
		XR:       xr,
		XRD:      subject.XRD,
		Observed: subject.Observed,
		// A copy of the composite among the other objects must not take its place.
		Required: cluster.Without(xr),
	}
	composition, err := r.Catalog.choose(req)
	if err != nil {
		return Outcome{Subject: subject, Err: err}
	}
	req.Composition = composition

	passes := &recorder{engine: r.Engine}
	if r.KeepPasses {
		r.Engine = passes
	}
	end, err := r.runPasses(ctx, req, subject.Written)
	if err != nil {
		return Outcome{Subject: subject, Composition: composition.Name, Err: err}
	}
	return Outcome{Subject: subject, Composition: composition.Name, End: end, Passes: passes.desired()}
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
