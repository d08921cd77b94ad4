package plan

import (
	"fmt"
	"slices"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	provider "github.com/coderplane/coderplane/apis/provider/v1alpha1"
)

// A Report says how one part of a composite is doing.
type Report struct {
	Conditions Conditions
	// Warnings are advice that holds nothing back.
	Warnings []string
	// Unready are the keys of objects that don't do their job, even if they are applied.
	Unready Keys
	// Idle is true if the user has asked for no pod, and none is left.
	Idle bool
	// Partial is true if the pass ended before every part could report, as it does while all objects are frozen. The
	// conditions that no report mentions then stay as they are.
	Partial bool
}

// A Cause says what is awaited, and what to do. Its message must not change between passes unless
// the cause does, since each change is a write. A nil Cause says that all is well.
type Cause struct {
	Reason  v1alpha1.Reason
	Message string
	// Stuck makes the composite Degraded even if it has never started.
	Stuck bool
}

// Because returns a Cause with a formatted message.
func Because(reason v1alpha1.Reason, format string, a ...any) *Cause {
	return &Cause{Reason: reason, Message: fmt.Sprintf(format, a...)}
}

// Condition returns the condition that is false for the cause, or true if there is none.
func (c *Cause) Condition(t v1alpha1.ConditionType) Condition {
	if c == nil {
		return Condition{Type: t, True: true, Cause: Cause{Reason: v1alpha1.ReasonAvailable}}
	}
	return Condition{Type: t, Cause: *c}
}

// Report returns a report whose one condition is false for the cause. Without a cause the report is empty.
func (c *Cause) Report(t v1alpha1.ConditionType) Report {
	if c == nil {
		return Report{}
	}
	return Report{Conditions: Conditions{c.Condition(t)}}
}

// TrueCondition returns the condition that is true for the cause, such as Upgrading with the step as its reason.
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

var (
	// neededForReady are the conditions that Ready waits for.
	neededForReady = []v1alpha1.ConditionType{
		v1alpha1.TypeSpecValid, v1alpha1.TypeObjectsOwned, v1alpha1.TypeObjectsApplied, v1alpha1.TypeDatabaseReady,
		v1alpha1.TypeWorkloadReady, v1alpha1.TypeTokenReady, v1alpha1.TypeKeyReady, v1alpha1.TypeInitialized,
		v1alpha1.TypeCertificateReady, v1alpha1.TypeExposed, v1alpha1.TypeConnected, v1alpha1.TypeSignOnReady,
	}
	// normallyTrue and normallyFalse only inform. Their names say what they are when all is well.
	normallyTrue = []v1alpha1.ConditionType{
		v1alpha1.TypeCoderSynced, v1alpha1.TypeLicensed, v1alpha1.TypeBackupReady, v1alpha1.TypeBackupVerified,
		v1alpha1.TypeWorkspacesMatch,
	}
	normallyFalse = []v1alpha1.ConditionType{v1alpha1.TypeUpgrading, v1alpha1.TypeWarnings}

	// ourConditions leaves out those of Crossplane, and of other steps of the pipeline.
	ourConditions = slices.Concat(neededForReady, normallyTrue, normallyFalse)
)

// transientReasons are those of an ordinary start or change, which end without anyone's help. A Coder that has just
// started is Unreachable for a moment.
var transientReasons = []v1alpha1.Reason{
	v1alpha1.ReasonApplying, v1alpha1.ReasonWaiting, v1alpha1.ReasonRollingOut, v1alpha1.ReasonInitializing,
	v1alpha1.ReasonRegistering, v1alpha1.ReasonIssuing, v1alpha1.ReasonWaitingForOwner,
	v1alpha1.ReasonWaitingForAddress, v1alpha1.ReasonBackingUp, provider.ReasonUnreachable,
	v1alpha1.ReasonPreflight, v1alpha1.ReasonWaitingForBuilds, provider.ReasonTesting, provider.ReasonAwaitingApproval,
	v1alpha1.ReasonRestoring,
}

// blocksReady reports whether the condition keeps the composite from being Ready.
func (c Condition) blocksReady() bool { return !c.True && slices.Contains(neededForReady, c.Type) }

// degrades reports whether the condition makes a composite Degraded rather than Pending. Before the first start, a
// Secret that is missing, say, may only be late. After it, something has been lost.
func (c Condition) degrades(started bool) bool {
	if !c.True && c.Stuck {
		return true
	}
	return started && c.blocksReady() && !slices.Contains(transientReasons, c.Reason)
}
