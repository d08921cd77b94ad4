package v1alpha1

// ConditionWorkspacesMatch is a condition of an OperatorAccess. It is false while Coder's records of its workspaces
// differ from the pods and volumes in the cluster, and never affects Ready.
const ConditionWorkspacesMatch = "WorkspacesMatch"

// Reasons for which a workspace isn't built. They are among those of WorkspacesMatch too.
const (
	// ReasonVolumeMissing means that a workspace's volume is gone, so that a build would make an empty one.
	ReasonVolumeMissing = "VolumeMissing"
	// ReasonNotCompared means that the provider can't read the cluster's objects, or Coder's records of them.
	ReasonNotCompared = "NotCompared"
)
