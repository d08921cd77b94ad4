package workspace

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/coder/coder/v2/codersdk"
	"k8s.io/utils/ptr"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider/coder"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
)

// A specValue is one value of the spec, held against Coder and against the memory. A workspace is its owner's, so a
// value is given to Coder once, when it is edited. What the owner does later stays, unless the field is enforced.
type specValue struct {
	key      string // In memory.Applied.
	hash     string
	inCoder  bool // Coder has it now.
	hadIt    bool // Coder has had it before.
	enforced bool
}

// newSpecValue describes a field, or one item of it such as a parameter.
func newSpecValue(f facts, field v1alpha1.WorkspaceField, item string, value any, inCoder bool) *specValue {
	v := &specValue{key: string(field), hash: hash(value), inCoder: inCoder, enforced: enforces(f.spec, field)}
	if item != "" {
		v.key += "." + item
	}
	v.hadIt = f.memory.Applied[v.key] == v.hash
	return v
}

// due reports whether Coder must be given the value. It is false for nil, which stands for a field that isn't set.
func (v *specValue) due() bool { return v != nil && !v.inCoder && (!v.hadIt || v.enforced) }

// applied returns the next memory.Applied. A field that has left the spec is forgotten, so its return is an edit.
func applied(f updateFacts) map[string]string {
	all := []*specValue{ttlValue(f), autostartValue(f.facts), runningValue(f.facts), versionValue(f.facts)}
	for name := range f.spec.Parameters {
		all = append(all, parameterValue(f, name))
	}
	hashes := map[string]string{}
	for _, v := range all {
		if v != nil && (v.inCoder || v.hadIt) {
			hashes[v.key] = v.hash
		}
	}
	return hashes
}

func ttlValue(f updateFacts) *specValue {
	if f.ttlMillis == nil {
		return nil
	}
	inCoder := *f.ttlMillis == ptr.Deref(f.workspace.TTLMillis, 0)
	return newSpecValue(f.facts, v1alpha1.FieldTTL, "", *f.ttlMillis, inCoder)
}

func autostartValue(f facts) *specValue {
	schedule := f.spec.AutostartSchedule
	if schedule == nil {
		return nil
	}
	inCoder := *schedule == ptr.Deref(f.workspace.AutostartSchedule, "")
	return newSpecValue(f, v1alpha1.FieldAutostartSchedule, "", *schedule, inCoder)
}

func runningValue(f facts) *specValue {
	if f.spec.Running == nil {
		return nil
	}
	b := f.lastBuild()
	to := transitionFor(*f.spec.Running)
	inCoder := b.Transition == to && !coder.Failed(b.Job)
	if !enforces(f.spec, v1alpha1.FieldRunning) {
		// Our build counts though it failed, or someone else's followed it before we looked.
		ours := b.Transition == to && f.lastBuildIsOurs()
		overtaken := f.memory.Asked.Key == requestKey(f, to) && b.BuildNumber > f.memory.Asked.Last
		inCoder = inCoder || ours || overtaken
	}
	return newSpecValue(f, v1alpha1.FieldRunning, "", to, inCoder)
}

func transitionFor(running bool) codersdk.WorkspaceTransition {
	if running {
		return start
	}
	return stop
}

func versionValue(f facts) *specValue {
	pin := f.spec.TemplateVersion
	if pin == "" {
		return nil
	}
	b := f.lastBuild()
	inCoder := pin == b.TemplateVersionName || strings.EqualFold(pin, b.TemplateVersionID.String())
	return newSpecValue(f, v1alpha1.FieldTemplateVersion, "", pin, inCoder)
}

func parameterValue(f updateFacts, name string) *specValue {
	value := f.spec.Parameters[name]
	inCoder := slices.Contains(f.parameters, codersdk.WorkspaceBuildParameter{Name: name, Value: value})
	return newSpecValue(f.facts, v1alpha1.FieldParameters, name, value, inCoder)
}

// dueParameters returns the values to send, and the names of those among them that the last build lacks.
func dueParameters(f updateFacts) (due []codersdk.WorkspaceBuildParameter, unknown []string) {
	for _, p := range buildParameters(f.spec.Parameters) {
		if !parameterValue(f, p.Name).due() {
			continue
		}
		due = append(due, p)
		sameName := func(built codersdk.WorkspaceBuildParameter) bool { return built.Name == p.Name }
		if !slices.ContainsFunc(f.parameters, sameName) {
			unknown = append(unknown, p.Name)
		}
	}
	return due, unknown
}

// buildParameters lists parameters by name.
func buildParameters(parameters map[string]string) (all []codersdk.WorkspaceBuildParameter) {
	for _, name := range slices.Sorted(maps.Keys(parameters)) {
		all = append(all, codersdk.WorkspaceBuildParameter{Name: name, Value: parameters[name]})
	}
	return all
}

// parseTTL returns the spec's TTL in milliseconds, cut to whole minutes as Coder stores it, or nil.
func parseTTL(spec v1alpha1.WorkspaceParameters) (*int64, error) {
	if spec.TTL == "" {
		return nil, nil
	}
	d, err := time.ParseDuration(string(spec.TTL))
	if err != nil || (d != 0 && d < time.Minute) {
		return nil, reconciler.Problemf(v1alpha1.ReasonInvalid, msgBadTTL, spec.TTL)
	}
	return new(d.Truncate(time.Minute).Milliseconds()), nil
}
