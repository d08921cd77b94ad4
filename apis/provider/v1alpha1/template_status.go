package v1alpha1

// Conditions of a Template that inform, beside Ready and Synced.
const (
	// ConditionSourceAvailable is false while a Git repository or a registry can't be read.
	ConditionSourceAvailable = "SourceAvailable"
	// ConditionRolledOut is true once a rollout has no workspace left to update.
	ConditionRolledOut = "RolledOut"
)

// ReasonNotRehearsed is that of a Rehearsal that couldn't show what an update does. An approval stands in for it.
const ReasonNotRehearsed = "NotRehearsed"

// TemplateObservation describes a template as Coder has it.
type TemplateObservation struct {
	// ID in Coder.
	ID string `json:"id,omitempty"`

	// Observed describes the template while managementPolicies is [Observe]. The active version is then anyone's.
	Observed *ObservedTemplate `json:"observed,omitempty"`

	// ActiveVersionID is the version of this resource that was last seen active. It is set from the
	// first successful import on, also while a later edit fails. A first version that is to be tested
	// counts once it has passed.
	ActiveVersionID string `json:"activeVersionID,omitempty"`

	// ActiveVersion is that version's name.
	ActiveVersion string `json:"activeVersion,omitempty"`

	// PendingVersionID is the candidate: the latest version that hasn't become active. It is being imported or
	// tested, awaits approval, or has failed.
	PendingVersionID string `json:"pendingVersionID,omitempty"`

	// PendingVersion is the candidate's name, for approvedVersion.
	PendingVersion string `json:"pendingVersion,omitempty"`

	// Untested is true while the template exists for the test of its first version, which has not passed.
	Untested bool `json:"untested,omitempty"`

	// RefusedContent identifies content that Coder couldn't parse, which isn't uploaded again.
	RefusedContent string `json:"refusedContent,omitempty"`

	// Source is what was last read from git or oci.
	Source *SourceObservation `json:"source,omitempty"`

	// TestWorkspace is the workspace of a test that is under way.
	TestWorkspace *TestWorkspace `json:"testWorkspace,omitempty"`

	// Rehearsals are the results of the tests of the candidate, of the active version, and of the updates that
	// pinned workspaces wait for.
	// +listType=atomic
	Rehearsals []Rehearsal `json:"rehearsals,omitempty"`

	// Workspaces counts those of the template.
	Workspaces *WorkspaceCounts `json:"workspaces,omitempty"`

	// FailedUpdate is the update of a workspace that halts the rollout.
	FailedUpdate *FailedUpdate `json:"failedUpdate,omitempty"`
}

// An ObservedTemplate has what the spec of a managed template would tell.
type ObservedTemplate struct {
	// Name in Coder.
	Name string `json:"name"`

	// Organization is the name of the one that it is in.
	Organization string `json:"organization,omitempty"`

	// DisplayName is what people see.
	DisplayName string `json:"displayName,omitempty"`

	// Description of the template.
	Description string `json:"description,omitempty"`

	// Deprecated is true if it takes no new workspaces.
	Deprecated bool `json:"deprecated,omitempty"`
}

// A SourceObservation describes what was read from a Git repository or a registry.
type SourceObservation struct {
	// Revision is the commit, or the image's digest.
	Revision string `json:"revision"`

	// Digest identifies the files.
	Digest string `json:"digest"`

	// Location identifies the URL or image, the ref and the path that they came from.
	Location string `json:"location"`
}

// A TestWorkspace is a workspace that the provider builds to test a version.
type TestWorkspace struct {
	// Name in Coder, as OWNER/NAME.
	Name string `json:"name"`

	// Step is what is being done with it.
	Step TestStep `json:"step"`

	// Key is that of the rehearsal which it is for.
	Key string `json:"key,omitempty"`

	// From is the name of the version that it is updated from, if any.
	From string `json:"from,omitempty"`

	// FromID is that version's ID.
	FromID string `json:"fromID,omitempty"`

	// LacksExternalAuth is true if a version requires external authentication, for which the workspace has no token.
	LacksExternalAuth bool `json:"lacksExternalAuth,omitempty"`
}

// A TestStep is a step of a test.
type TestStep string

// The steps of a test, in order. One with no version to update from begins at TestStepStarting.
const (
	TestStepBuilding TestStep = "Building" // Starts on the old version.
	TestStepStopping TestStep = "Stopping"
	TestStepUpdating TestStep = "Updating" // Moves to the new version, and stays stopped.
	TestStepStarting TestStep = "Starting"
	TestStepChecking TestStep = "Checking" // Waits for agents and apps.
	TestStepDeleting TestStep = "Deleting"
)

// A Rehearsal is the result of one test.
type Rehearsal struct {
	// Key identifies the two versions, spec.forProvider.test and the annotation that asks for another try.
	Key string `json:"key"`

	// From is the name of the version that the workspace was updated from, if any.
	From string `json:"from,omitempty"`

	// To is the name of the version that was tested.
	To string `json:"to"`

	// Reason is Passed, TestFailed, DestroysData, ParameterRequired or NotRehearsed.
	Reason string `json:"reason"`

	// Message says what went wrong.
	Message string `json:"message,omitempty"`

	// RequiredParameters are new and have no default, so people must give them a value when they update.
	// +listType=atomic
	RequiredParameters []string `json:"requiredParameters,omitempty"`

	// Events are the last that Kubernetes had of a test workspace that failed, with secrets masked.
	// +listType=atomic
	Events []string `json:"events,omitempty"`

	// Log has the last lines that the containers of that workspace wrote, with secrets masked.
	// +listType=atomic
	Log []string `json:"log,omitempty"`
}

// WorkspaceCounts count each workspace of a template once. A test workspace doesn't count.
type WorkspaceCounts struct {
	// Current are on the active version.
	Current int32 `json:"current"`

	// Outdated are on another version.
	Outdated int32 `json:"outdated"`

	// Failed are on the active version, and their last build has failed.
	Failed int32 `json:"failed"`
}

// A FailedUpdate is one whose build failed, or that Coder refused.
type FailedUpdate struct {
	// WorkspaceID is the workspace's ID in Coder.
	WorkspaceID string `json:"workspaceID"`

	// BuildID is the workspace's last build at that time.
	BuildID string `json:"buildID"`

	// Key identifies the active version, and the annotation that asks for another try.
	Key string `json:"key"`

	// Message has the words of Terraform or Coder.
	Message string `json:"message"`
}
