package v1alpha1

// A ConditionType names one aspect of a composite's health.
type ConditionType string

// Conditions that Ready waits for.
const (
	// TypeSpecValid is false while the spec is refused. What runs is left alone, and so is Ready.
	TypeSpecValid ConditionType = "SpecValid"
	// TypeObjectsApplied is false until the API server has taken every object as desired.
	TypeObjectsApplied ConditionType = "ObjectsApplied"
	// TypeObjectsOwned is false while an object of a name that is needed belongs to someone else.
	TypeObjectsOwned ConditionType = "ObjectsOwned"
	// TypeDatabaseReady is true while the database serves.
	TypeDatabaseReady ConditionType = "DatabaseReady"
	// TypeWorkloadReady is true once the current spec is rolled out with a ready pod.
	TypeWorkloadReady ConditionType = "WorkloadReady"
	// TypeTokenReady is true once a proxy's token is stored.
	TypeTokenReady ConditionType = "TokenReady"
	// TypeKeyReady is true once a provisioner's key is stored.
	TypeKeyReady ConditionType = "KeyReady"
	// TypeConnected is true while Coder finds a proxy healthy, or has seen a provisioner's pod.
	TypeConnected ConditionType = "Connected"
	// TypeInitialized is true once every initializer has completed once.
	TypeInitialized ConditionType = "Initialized"
	// TypeCertificateReady is true while the certificates are sound and cover the public names.
	TypeCertificateReady ConditionType = "CertificateReady"
	// TypeExposed is true once the route or the load balancer is in place.
	TypeExposed ConditionType = "Exposed"
	// TypeSignOnReady is false while the settings of single sign-on would let in everyone, or nobody.
	TypeSignOnReady ConditionType = "SignOnReady"
)

// Conditions that only inform.
const (
	// TypeCoderSynced is false while something that was set up in Coder can't be kept up to date.
	TypeCoderSynced ConditionType = "CoderSynced"
	// TypeLicensed is false while the spec uses a feature that the licence lacks, or Coder shows an error about it.
	TypeLicensed ConditionType = "Licensed"
	// TypeBackupReady is false while backups fail.
	TypeBackupReady ConditionType = "BackupReady"
	// TypeBackupVerified is true if the last backup that was tried could be restored, and held Coder's data.
	TypeBackupVerified ConditionType = "BackupVerified"
	// TypeWorkspacesMatch is false while Coder's records of its workspaces differ from the cluster's pods and volumes.
	TypeWorkspacesMatch ConditionType = "WorkspacesMatch"
	// TypeUpgrading is true while Coder's version changes. Its reason is the step.
	TypeUpgrading ConditionType = "Upgrading"
	// TypeWarnings is true while there is advice about the spec.
	TypeWarnings ConditionType = "Warnings"
)

// CauseOrder lists the conditions that can explain a phase, each before those that wait for it. The first that is
// false gives status.reason and status.message: while the database is down, say, the pods that wait for it are no news.
var CauseOrder = []ConditionType{
	TypeObjectsOwned, TypeDatabaseReady, TypeTokenReady, TypeKeyReady, TypeCertificateReady, TypeWorkloadReady,
	TypeInitialized, TypeExposed, TypeConnected, TypeSignOnReady, TypeObjectsApplied, TypeCoderSynced,
}

// A Reason says why a condition has its status. Those of managed resources are passed on as they are.
type Reason string

// Reasons of conditions that are met, or have nothing to say.
const (
	ReasonValid         Reason = "Valid"
	ReasonAvailable     Reason = "Available"
	ReasonExternal      Reason = "External"
	ReasonNotApplicable Reason = "NotApplicable"
)

// Reasons for refusing a spec.
const (
	ReasonInvalidSpec      Reason = "InvalidSpec"
	ReasonInvalidSettings  Reason = "InvalidSettings"
	ReasonInvalidPolicy    Reason = "InvalidPolicy"
	ReasonPolicyViolation  Reason = "PolicyViolation"
	ReasonDowngradeRefused Reason = "DowngradeRefused"
	ReasonRecoveryOutdated Reason = "RecoveryOutdated"
	ReasonInternalError    Reason = "InternalError"
)

// Reasons that pass by themselves.
const (
	ReasonApplying           Reason = "Applying"
	ReasonWaiting            Reason = "Waiting"
	ReasonRollingOut         Reason = "RollingOut"
	ReasonInitializing       Reason = "Initializing"
	ReasonRegistering        Reason = "Registering"
	ReasonIssuing            Reason = "Issuing"
	ReasonWaitingForOwner    Reason = "WaitingForOwner"
	ReasonWaitingForAddress  Reason = "WaitingForAddress"
	ReasonPreflight          Reason = "Preflight"
	ReasonAwaitingApproval   Reason = "AwaitingApproval"
	ReasonWaitingForBuilds   Reason = "WaitingForBuilds"
	ReasonBackingUp          Reason = "BackingUp"
	ReasonRestoring          Reason = "Restoring"
	ReasonSwitching          Reason = "Switching"
	ReasonVerifying          Reason = "Verifying"
	ReasonStoppingOldVersion Reason = "StoppingOldVersion"
	ReasonMigrating          Reason = "Migrating"
)

// Reasons that may need a person.
const (
	ReasonApplyFailed         Reason = "ApplyFailed"
	ReasonNameTaken           Reason = "NameTaken"
	ReasonSourceMissing       Reason = "SourceMissing"
	ReasonDatabaseUnavailable Reason = "DatabaseUnavailable"
	ReasonDatabaseChanged     Reason = "DatabaseChanged"
	ReasonDatabaseVanished    Reason = "DatabaseVanished"
	ReasonUpgradeUnconfirmed  Reason = "UpgradeUnconfirmed"
	ReasonVersionUnknown      Reason = "VersionUnknown"
	ReasonPreflightFailed     Reason = "PreflightFailed"
	ReasonImagePullFailed     Reason = "ImagePullFailed"
	ReasonCrashLooping        Reason = "CrashLooping"
	ReasonUnschedulable       Reason = "Unschedulable"
	ReasonRolloutStuck        Reason = "RolloutStuck"
	ReasonNoReadyPod          Reason = "NoReadyPod"
	ReasonScaledToZero        Reason = "ScaledToZero"
	ReasonSuspended           Reason = "Suspended"
	ReasonControlPlaneUnready Reason = "ControlPlaneUnready"
	ReasonControlPlaneIsCopy  Reason = "ControlPlaneIsCopy"
	ReasonCertificateInvalid  Reason = "CertificateInvalid"
	ReasonHostNotCovered      Reason = "HostNotCovered"
	ReasonRouteRefused        Reason = "RouteRefused"
	ReasonSignupsUnrestricted Reason = "SignupsUnrestricted"
	ReasonEmailUnverified     Reason = "EmailUnverified"
	ReasonUnhealthy           Reason = "Unhealthy"
	ReasonLicenseError        Reason = "LicenseError"
	ReasonNotEntitled         Reason = "NotEntitled"
	ReasonBackupFailed        Reason = "BackupFailed"
	ReasonRestoreFailed       Reason = "RestoreFailed"
	ReasonVerificationFailed  Reason = "VerificationFailed"
	ReasonAdvice              Reason = "Advice"
)
