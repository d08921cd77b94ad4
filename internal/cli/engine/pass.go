package engine

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	"github.com/crossplane/crossplane-runtime/v2/pkg/resource"
	"github.com/crossplane/crossplane-runtime/v2/pkg/resource/unstructured/composite"
	"github.com/crossplane/crossplane-runtime/v2/pkg/xcrd"
	xpextv1 "github.com/crossplane/crossplane/apis/v2/apiextensions/v1"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/coderplane/coderplane/internal/cli/manifest"
)

// Now is the time in every render, so that the same input gives the same output.
var Now = metav1.Date(2024, time.January, 1, 0, 0, 0, 0, time.UTC)

// MsgOtherFunction takes the names of a step, its Composition and its function.
const MsgOtherFunction = "cannot run step %q of Composition %q: function %q is not part of coderplane: " +
	"use `crossplane render` for this Composition"

const msgPaused = "Reconciliation (including deletion) is paused via the pause annotation"

// A pass is one run of a pipeline.
type pass struct {
	req     Request
	xr      *composite.Unstructured
	cluster store

	conditions []xpv2.Condition
	warnings   []string
}

// own returns one of Crossplane's own conditions.
func (p *pass) own(c xpv2.Condition) xpv2.Condition {
	return c.WithObservedGeneration(p.xr.GetGeneration())
}

func (p *pass) observed() (*fnv1.State, error) {
	xr, err := asResource(&p.xr.Unstructured)
	if err != nil {
		return nil, err
	}
	state := &fnv1.State{Composite: xr, Resources: map[string]*fnv1.Resource{}}
	for _, o := range p.req.Observed {
		if owner := metav1.GetControllerOf(o); owner != nil && owner.UID != p.xr.GetUID() {
			return nil, fmt.Errorf("%s is controlled by a composite with another metadata.uid: "+
				"remove that field from the manifest", manifest.Name(o))
		}
		r, err := asResource(o)
		if err != nil {
			return nil, err
		}
		if r.ConnectionDetails, err = p.cluster.connectionDetails(o); err != nil {
			return nil, err
		}
		state.Resources[xcrd.GetCompositionResourceName(o)] = r
	}
	return state, nil
}

// note keeps what a step reports.
func (p *pass) note(step xpextv1.PipelineStep, rsp *fnv1.RunFunctionResponse) {
	for _, c := range rsp.GetConditions() {
		status := corev1.ConditionFalse // The function reports no Unknown.
		if c.GetStatus() == fnv1.Status_STATUS_CONDITION_TRUE {
			status = corev1.ConditionTrue
		}
		p.conditions = append(p.conditions, xpv2.Condition{
			Type: xpv2.ConditionType(c.GetType()), Status: status,
			Reason: xpv2.ConditionReason(c.GetReason()), Message: c.GetMessage(),
		})
	}
	for _, r := range rsp.GetResults() {
		if r.GetSeverity() == fnv1.Severity_SEVERITY_WARNING {
			p.warnings = append(p.warnings, fmt.Sprintf("Pipeline step %q: %s", step.Step, r.GetMessage()))
		}
	}
}

func (p *pass) result(desired *fnv1.State) (*Result, error) {
	res := &Result{Composite: p.req.XR.DeepCopy(), Warnings: p.warnings}
	var unready []string
	for _, key := range slices.Sorted(maps.Keys(desired.GetResources())) {
		r := desired.GetResources()[key]
		o := asObject(r.GetResource())
		if err := p.adopt(key, o); err != nil {
			return nil, err
		}
		res.Composed = append(res.Composed, o)
		if r.GetReady() != fnv1.Ready_READY_TRUE {
			unready = append(unready, key)
		}
	}

	ready := xpv2.Available()
	switch declared := desired.GetComposite().GetReady(); {
	case declared == fnv1.Ready_READY_FALSE:
		ready = xpv2.Creating()
	case len(unready) > 0:
		ready = xpv2.Creating().
			WithMessage("Unready resources: " + resource.StableNAndSomeMore(resource.DefaultFirstN, unready))
	}

	xr := p.req.View(res.Composite)
	xr.SetResourceReferences(p.references(res.Composed))
	xr.Object["status"] = asObject(desired.GetComposite().GetResource()).Object["status"]
	var types []xpv2.ConditionType
	for _, c := range p.conditions {
		types = append(types, c.Type) // The function sends each to the claim too.
	}
	setConditions(xr, p.xr.GetConditions(), p.conditions, []xpv2.Condition{xpv2.ReconcileSuccess(), ready})
	return res, xr.SetClaimConditionTypes(types...)
}

func (p *pass) paused() *Result {
	res := &Result{Composite: p.req.XR.DeepCopy()}
	setConditions(p.req.View(res.Composite), p.xr.GetConditions())
	return res
}

func setConditions(xr *composite.Unstructured, lists ...[]xpv2.Condition) {
	all := slices.Concat(lists...)
	for i := range all {
		all[i].LastTransitionTime = Now
	}
	delete(manifest.Child(xr.Object, "status"), "conditions")
	xr.SetConditions(all...)
}

// adopt marks a desired object as the composite's.
func (p *pass) adopt(key string, o *manifest.Object) error {
	// A name counts only at creation.
	for _, old := range p.req.Observed {
		if xcrd.GetCompositionResourceName(old) == key {
			o.SetNamespace(old.GetNamespace())
			o.SetName(old.GetName())
		}
	}
	o.SetNamespace(cmp.Or(p.xr.GetNamespace(), o.GetNamespace()))
	xcrd.SetCompositionResourceName(o, key)
	labels := p.xr.GetLabels()
	for _, key := range []string{xcrd.LabelKeyNamePrefixForComposed, xcrd.LabelKeyClaimName, xcrd.LabelKeyClaimNamespace} {
		if labels[key] != "" {
			meta.AddLabels(o, map[string]string{key: labels[key]})
		}
	}
	return meta.AddControllerReference(o, meta.AsController(meta.TypedReferenceTo(p.xr, p.xr.GroupVersionKind())))
}

func (p *pass) references(composed []*manifest.Object) []corev1.ObjectReference {
	var refs []corev1.ObjectReference
	for _, o := range composed {
		ref := corev1.ObjectReference{APIVersion: o.GetAPIVersion(), Kind: o.GetKind(), Name: o.GetName()}
		if p.xr.GetNamespace() == "" {
			ref.Namespace = o.GetNamespace()
		}
		refs = append(refs, ref)
	}
	slices.SortFunc(refs, func(a, b corev1.ObjectReference) int {
		return cmp.Compare(a.APIVersion+a.Kind+a.Name+a.Namespace, b.APIVersion+b.Kind+b.Name+b.Namespace)
	})
	return refs
}
