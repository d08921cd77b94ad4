package plan

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	provider "github.com/coderplane/coderplane/apis/provider/v1alpha1"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/prose"
)

// A Cause says what is awaited, and what to do. Its message must not change between passes unless
// the cause does, since each change is a write. A nil Cause says that all is well.
type Cause struct {
	Reason  v1alpha1.Reason
	Message string
	// Stuck makes the composite Degraded even if it has never started.
	Stuck bool
}

// Because returns a Cause.
func Because(r v1alpha1.Reason, format string, a ...any) *Cause {
	return &Cause{Reason: r, Message: fmt.Sprintf(format, a...)}
}

// Condition returns the condition that is false for the cause, or true if there is none.
func (c *Cause) Condition(t v1alpha1.ConditionType) Condition {
	if c == nil {
		return Condition{Type: t, True: true, Cause: Cause{Reason: v1alpha1.ReasonAvailable}}
	}
	return Condition{Type: t, Cause: *c}
}

// Report returns one with the condition that is false for the cause, or an empty one if there is no cause.
func (c *Cause) Report(t v1alpha1.ConditionType) Report {
	if c == nil {
		return Report{}
	}
	return Report{Conditions: Conditions{c.Condition(t)}}
}

// TrueCondition returns the condition that is true for the cause.
func (c *Cause) TrueCondition(t v1alpha1.ConditionType) Condition {
	return Condition{Type: t, True: true, Cause: *c}
}

// A Condition reports on one aspect of a composite.
type Condition struct {
	Type v1alpha1.ConditionType
	True bool
	Cause
}

// Conditions have one of each type at most.
type Conditions []Condition

// Get returns the condition of a type, or the zero one.
func (all Conditions) Get(t v1alpha1.ConditionType) Condition {
	if i := slices.IndexFunc(all, func(c Condition) bool { return c.Type == t }); i >= 0 {
		return all[i]
	}
	return Condition{}
}

// Ready needs the required conditions. The others only inform, and a negative one is false when all is well.
var (
	required = []v1alpha1.ConditionType{
		v1alpha1.TypeSpecValid, v1alpha1.TypeObjectsOwned, v1alpha1.TypeObjectsApplied, v1alpha1.TypeDatabaseReady,
		v1alpha1.TypeWorkloadReady, v1alpha1.TypeTokenReady, v1alpha1.TypeKeyReady, v1alpha1.TypeInitialized,
		v1alpha1.TypeCertificateReady, v1alpha1.TypeExposed, v1alpha1.TypeConnected, v1alpha1.TypeSignOnReady,
	}
	negative = []v1alpha1.ConditionType{v1alpha1.TypeUpgrading, v1alpha1.TypeWarnings}
	allTypes = append(slices.Concat(required, negative),
		v1alpha1.TypeCoderSynced, v1alpha1.TypeLicensed, v1alpha1.TypeBackupReady, v1alpha1.TypeBackupVerified)
)

// passing are the reasons of an ordinary start or change. A Coder that has just started is Unreachable for a moment.
var passing = []v1alpha1.Reason{
	v1alpha1.ReasonApplying, v1alpha1.ReasonWaiting, v1alpha1.ReasonRollingOut, v1alpha1.ReasonInitializing,
	v1alpha1.ReasonRegistering, v1alpha1.ReasonIssuing, v1alpha1.ReasonWaitingForOwner,
	v1alpha1.ReasonWaitingForAddress, v1alpha1.ReasonBackingUp, provider.ReasonUnreachable,
	v1alpha1.ReasonPreflight, v1alpha1.ReasonWaitingForBuilds, provider.ReasonTesting, provider.ReasonAwaitingApproval,
}

func (c Condition) blocks() bool { return !c.True && slices.Contains(required, c.Type) }

// A Refusal is an error in what someone wrote. It stops the pipeline, which leaves what runs alone.
type Refusal struct{ Cause }

func (r *Refusal) Error() string { return r.Message }

// Refuse returns a Refusal.
func Refuse(r v1alpha1.Reason, format string, a ...any) error {
	return &Refusal{*Because(r, format, a...)}
}

// StillOpen adds to a refusal that the access which the spec takes away remains. Any other error is returned as it is.
func StillOpen(err error, open []string) error {
	refusal, refused := errors.AsType[*Refusal](err)
	if !refused || len(open) == 0 {
		return err
	}
	const format = "%s. Nothing of this spec is applied, so the access that it takes away is still open: %s."
	return Refuse(refusal.Reason, format, strings.TrimSuffix(refusal.Message, "."), prose.List(open))
}

// Invalid refuses a field of the spec. The message names the cure.
func Invalid(field, format string, a ...any) error {
	return Refuse(v1alpha1.ReasonInvalidSpec, "%s: %s", field, fmt.Sprintf(format, a...))
}
