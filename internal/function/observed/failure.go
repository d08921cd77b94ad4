package observed

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/coderplane/coderplane/internal/function/plan"
	"github.com/coderplane/coderplane/internal/k8s"
)

// Crossplane tells a function nothing of an object that it couldn't apply. That shows only in the message of the
// condition Synced, which State.Failure holds, and in one of two forms:
//
//	cannot apply composed resource "KEY": ANSWER    for most errors, which end the pass
//	Unsynced resources: KEY, KEY                    for objects that the API server finds invalid

const msgApplyFailed = "Crossplane cannot apply %s %q: correct the spec, or have the cluster allow it. It says: %.1000s"

// cannotApply matches the first form. Crossplane appends each right that it lacks on the kind, even one that it doesn't
// need, and that is left out. If RBAC is the cause, the API server's answer says so itself.
var cannotApply = regexp.MustCompile(
	`(?s)cannot apply composed resource "([^"]+)": (.*?)(?:, \S+ is not allowed to \[.*)?$`)

// Unapplied returns the key of the object that ended Crossplane's last pass, if any, and the API server's answer.
func (s *State) Unapplied() (key, why string) {
	match := cannotApply.FindStringSubmatch(s.Failure)
	if match == nil {
		return "", ""
	}
	return match[1], match[2]
}

// Refusal returns the key of an object with a prefix that Crossplane's last pass could not apply, if any. It has the
// API server's answer too, unless that was that the object is invalid.
func (s *State) Refusal(prefix string) (key, why string) {
	key, why = s.Unapplied()
	if strings.HasPrefix(key, prefix) {
		return key, why
	}

	_, unsynced, _ := strings.Cut(s.Failure, "Unsynced resources: ")
	isSeparator := func(r rune) bool { return r == ',' || r == ' ' }
	for _, key := range strings.FieldsFunc(unsynced, isSeparator) {
		if strings.HasPrefix(key, prefix) {
			return key, ""
		}
	}
	return "", ""
}

// applyError returns Crossplane's failure to apply one of the objects, unless the status shows it already. Reporting it
// holds every object back for a pass, so to report it again would keep Crossplane from ever trying anew.
func (s *State) applyError(objects plan.Objects) string {
	shownAlready := s.Composite.Last.ApplyError != "" && s.Composite.Unchanged()
	if s.Failure == "" || shownAlready {
		return ""
	}
	key, why := s.Unapplied()
	composed, stillDesired := objects.ByKey[key]
	if !stillDesired || composed.Applied {
		return ""
	}
	return fmt.Sprintf(msgApplyFailed, k8s.TypeOf(composed.Object).Kind, composed.Object.GetName(), why)
}
