package cnpg

import (
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// The phases of a Cluster are sentences.
const (
	phaseSettingUp     = "Setting up primary"
	phaseUnrecoverable = "Cluster is unrecoverable and needs manual intervention"
)

var restartPhases = []string{
	"Primary instance is being restarted in-place",
	"Primary instance is being restarted without a switchover",
	"Switchover in progress",
	"Upgrading cluster",
	"Upgrading Postgres major version",
	"Applying configuration",
}

// ClusterStatus is the observed state of a Cluster.
type ClusterStatus struct {
	Conditions []metav1.Condition `json:"conditions"`
	Phase      string             `json:"phase"`
	// PhaseReason says more about the Phase, such as which Job has failed.
	PhaseReason string `json:"phaseReason,omitempty"`
	// Image is the one that the instances run, whichever field names it.
	Image string `json:"image"`
	// Data says which PostgreSQL wrote the data.
	Data struct {
		MajorVersion int `json:"majorVersion"`
	} `json:"pgDataImageInfo"`
	// DanglingPVC are the volumes for which CloudNativePG has yet to make a pod.
	DanglingPVC     []string `json:"danglingPVC"`
	ReadyInstances  int32    `json:"readyInstances"`
	CurrentPrimary  string   `json:"currentPrimary"`
	InstancesStatus struct {
		Healthy []string `json:"healthy"`
	} `json:"instancesStatus"`
}

// Serves reports whether clients can connect and write. Ready alone doesn't tell: it is true in hibernation,
// and false during a scale-up or a switchover.
func (c *Cluster) Serves() bool {
	if c == nil || c.DeletionTimestamp != nil || c.Status.ReadyInstances == 0 || c.LacksStandbys() {
		return false
	}
	return c.Ready() || slices.Contains(c.Status.InstancesStatus.Healthy, c.Status.CurrentPrimary)
}

// LacksStandbys reports whether an instance is up, but too few for any commit to be acknowledged.
func (c *Cluster) LacksStandbys() bool {
	if c == nil || c.Status.ReadyInstances <= 0 {
		return false
	}
	standbys := c.Status.ReadyInstances - 1
	return standbys < c.Spec.PostgreSQL.Synchronous.Required()
}

// Unrecoverable reports whether CloudNativePG has given up, as it does once a restore has failed seven times.
func (c *Cluster) Unrecoverable() bool {
	return c != nil && c.Status.Phase == phaseUnrecoverable
}

// CreatesPrimary reports whether CloudNativePG has got no further than to ask for the first volume and its Job.
func (c *Cluster) CreatesPrimary() bool {
	return c.Status.Phase == "" || c.Status.Phase == phaseSettingUp
}

// Ready reports whether CloudNativePG has nothing left to do.
func (c *Cluster) Ready() bool { return meta.IsStatusConditionTrue(c.Status.Conditions, "Ready") }

// Restarts reports whether CloudNativePG has taken the primary down on purpose, to change it.
func (c *Cluster) Restarts() bool {
	return c != nil && slices.Contains(restartPhases, c.Status.Phase)
}
