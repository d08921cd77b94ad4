package template

import (
	"cmp"
	"fmt"
	"time"

	"github.com/coderplane/coderplane/internal/provider/coder"
	"github.com/coderplane/coderplane/internal/templatefiles"
)

// Since 2.34, Coder creates a workspace only for an owner who has signed in to each external auth provider that its
// version requires, which the tester never can. An existing workspace is still built, with an empty token, as every
// workspace was before. So such a test workspace is created on a version with no resources, and updated from there.
const (
	blankPrefix  = "coderplane-blank-"
	blankMessage = "Has no resources. coderplane's test workspaces begin on this version, so don't make it active."
	blankPoll    = time.Second
)

// blankName changes with what could make another import necessary. A run has its own, which it archives.
func blankName(f facts) string {
	return blankPrefix + cmp.Or(f.run, identify(f.active.Job.Tags, f.retryTest))
}

func blankArchive() ([]byte, error) {
	return pack(templatefiles.Inline(map[string]string{"main.tf": "terraform {}\n"}, nil), inlineLimits)
}

// lacksAuth reports whether some build of the rehearsal goes without a token that its version requires.
func (f rehearsalFacts) lacksAuth() bool { return f.oldNeedsAuth || f.newNeedsAuth }

func (f rehearsalFacts) authIsRecorded() bool {
	return f.stored.TestWorkspace.LacksExternalAuth == f.lacksAuth()
}

// needsBlank reports whether Coder would refuse to create the test workspace on the rehearsal's first version.
func (f rehearsalFacts) needsBlank() bool {
	return f.oldNeedsAuth || (f.newNeedsAuth && f.wanted.first() == f.wanted.to)
}

// creationVersion returns the version to create the test workspace on, and whether that can be built yet.
func (f rehearsalFacts) creationVersion() (on version, ready bool) {
	if !f.needsBlank() {
		return f.wanted.first(), true
	}
	if f.blank == nil || coder.Failed(f.blank.Job) || f.blank.Job.Status.Active() || f.blank.Archived {
		return version{}, false
	}
	return versionOf(*f.blank), true
}

// decideBlankVersion takes a blank version that can't be built yet one step on.
func decideBlankVersion(f rehearsalFacts) progress {
	v := f.blank
	switch {
	case v == nil:
		return progress{step: uploadBlankVersion{}}
	case coder.Failed(v.Job):
		return progress{verdict: notRehearsed(fmt.Sprintf(msgBlankFailed, v.Name, coder.Diagnostics(nil, v.Job)))}
	case v.Job.Status.Active() && noneAvailable(v.MatchedProvisioners):
		return progress{waiting: noBuilder(testWorkspacePath(f.facts), v.Job), requeueAfter: blankPoll}
	case v.Job.Status.Active():
		return progress{requeueAfter: blankPoll}
	default:
		return progress{step: unarchiveVersion{id: v.ID}}
	}
}
