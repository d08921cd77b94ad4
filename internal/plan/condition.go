package plan

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
)

// A Condition reports on one aspect of a composite. Its message must not change between passes
// unless the cause does, since each change is a write.
type Condition struct {
	Type    v1alpha1.ConditionType
	True    bool
	Reason  v1alpha1.Reason
	Message string
	// Stuck makes the composite Degraded even if it has never started.
	Stuck bool
}

// Met returns a true condition.
func Met(t v1alpha1.ConditionType) Condition {
	return Condition{Type: t, True: true, Reason: v1alpha1.ReasonAvailable}
}

// Unmet returns a false condition. The message says what is awaited, and what to do.
func Unmet(t v1alpha1.ConditionType, r v1alpha1.Reason, format string, a ...any) Condition {
	return Condition{Type: t, Reason: r, Message: fmt.Sprintf(format, a...)}
}

// As returns the same cause under another type.
func (c Condition) As(t v1alpha1.ConditionType) Condition {
	c.Type = t
	return c
}

type traits struct {
	// required conditions must be true for Ready.
	required bool
	// idle is the status of a condition that has nothing to say.
	idle bool
}

var conditionTypes = map[v1alpha1.ConditionType]traits{
	v1alpha1.TypeSpecValid:        {required: true, idle: true},
	v1alpha1.TypeObjectsOwned:     {required: true, idle: true},
	v1alpha1.TypeObjectsApplied:   {required: true, idle: true},
	v1alpha1.TypeDatabaseReady:    {required: true, idle: true},
	v1alpha1.TypeWorkloadReady:    {required: true, idle: true},
	v1alpha1.TypeTokenReady:       {required: true, idle: true},
	v1alpha1.TypeKeyReady:         {required: true, idle: true},
	v1alpha1.TypeInitialized:      {required: true, idle: true},
	v1alpha1.TypeCertificateReady: {required: true, idle: true},
	v1alpha1.TypeExposed:          {required: true, idle: true},
	v1alpha1.TypeCoderSynced:      {idle: true},
	v1alpha1.TypeLicensed:         {idle: true},
	v1alpha1.TypeBackupReady:      {idle: true},
	v1alpha1.TypeUpgrading:        {},
	v1alpha1.TypeWarnings:         {},
}

func (c Condition) blocks() bool { return !c.True && conditionTypes[c.Type].required }

// passes reports whether the condition is part of an ordinary start or change.
func (c Condition) passes() bool {
	switch c.Reason {
	case v1alpha1.ReasonApplying, v1alpha1.ReasonWaiting, v1alpha1.ReasonRollingOut, v1alpha1.ReasonInitializing,
		v1alpha1.ReasonRegistering, v1alpha1.ReasonIssuing, v1alpha1.ReasonWaitingForOwner,
		v1alpha1.ReasonWaitingForAddress, v1alpha1.ReasonBackingUp:
		return true
	default:
		return false
	}
}

// Report sets a condition.
func (p *Plan) Report(c Condition) {
	p.conditions = slices.DeleteFunc(p.conditions, func(other Condition) bool { return other.Type == c.Type })
	p.conditions = append(p.conditions, c)
}

// Warn adds advice that doesn't hold anything back.
func (p *Plan) Warn(format string, a ...any) {
	p.warnings = append(p.warnings, fmt.Sprintf(format, a...))
}

// NewWarnings returns the warnings that the last pass didn't report. Each becomes an event, and
// repeating them would be a write at rest.
func (p *Plan) NewWarnings() []string {
	last, _ := p.Condition(v1alpha1.TypeWarnings)
	return slices.DeleteFunc(slices.Clone(p.warnings), func(w string) bool { return strings.Contains(last.Message, w) })
}

// Reports returns every condition to set on the composite.
func (p *Plan) Reports() []Condition {
	all := []Condition{{Type: v1alpha1.TypeSpecValid, True: true, Reason: v1alpha1.ReasonValid}, p.owned(), p.applied()}
	all = append(all, p.conditions...)
	if len(p.warnings) > 0 {
		all = append(all, Condition{Type: v1alpha1.TypeWarnings, True: true, Reason: v1alpha1.ReasonAdvice, Message: strings.Join(p.warnings, " ")})
	}
	if p.frozen {
		return all
	}

	// Crossplane never removes a condition, so one that no longer applies is put to rest.
	for _, last := range p.Conditions {
		traits, ours := conditionTypes[last.Type]
		if ours && !slices.ContainsFunc(all, func(c Condition) bool { return c.Type == last.Type }) {
			all = append(all, Condition{Type: last.Type, True: traits.idle, Reason: v1alpha1.ReasonNotApplicable})
		}
	}
	return all
}

func (p *Plan) owned() Condition {
	if !p.Obstructed() {
		return Met(v1alpha1.TypeObjectsOwned)
	}
	return Unmet(v1alpha1.TypeObjectsOwned, v1alpha1.ReasonNameTaken, "%s", strings.Join(p.obstacles, " "))
}

func (p *Plan) applied() Condition {
	var waiting []string
	for _, key := range slices.Sorted(maps.Keys(p.Objects)) {
		if d := p.Objects[key]; !d.Applied {
			waiting = append(waiting, fmt.Sprintf("%s %q", typeOf(d.Object).Kind, d.Object.GetName()))
		}
	}
	if len(waiting) == 0 {
		return Met(v1alpha1.TypeObjectsApplied)
	}
	return Unmet(v1alpha1.TypeObjectsApplied, v1alpha1.ReasonApplying,
		"Waiting for the API server to take %s. If this lasts, it was refused: the composite's events say why.", Some(waiting))
}

// Some joins the first few of a list, so that a message stays short.
func Some(items []string) string {
	const shown = 5
	if len(items) <= shown {
		return strings.Join(items, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(items[:shown], ", "), len(items)-shown)
}
