package annotation

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
)

// Edits is on a Cluster, and says how far an edit of its settings has come.
const Edits JSON[DatabaseEdits] = "coder.com/edits"

// DatabaseEdits is what a Cluster remembers of the edits that may restart it.
type DatabaseEdits struct {
	// Applied are the settings that it was given. Its spec doesn't tell, since CloudNativePG fills in defaults.
	Applied DatabaseSettings `json:"applied"`
	// Passed is the ID of the trial that lets the next settings through.
	Passed string `json:"passed,omitempty"`
	// NoRoom is what kept that trial from running, if it lets them through untried.
	NoRoom string `json:"noRoom,omitempty"`
	// Refusal is set if the API server didn't take a trial, or the settings that had passed it.
	Refusal *TrialRefusal `json:"refusal,omitempty"`
	// Restart is set from an edit of the Applied settings until the instances serve with them.
	Restart *DatabaseRestart `json:"restart,omitempty"`
}

// DatabaseSettings are those fields of spec.database that can keep PostgreSQL from starting, or from archiving.
type DatabaseSettings struct {
	InstanceSettings `json:",inline"`

	Backup *v1alpha1.Backup `json:"backup,omitempty"`
}

// InstanceSettings say which PostgreSQL runs, where, and with which parameters.
type InstanceSettings struct {
	ImageName                 string                            `json:"imageName,omitempty"`
	Parameters                map[string]string                 `json:"parameters,omitempty"`
	Resources                 *corev1.ResourceRequirements      `json:"resources,omitempty"`
	NodeSelector              map[string]string                 `json:"nodeSelector,omitempty"`
	Tolerations               []corev1.Toleration               `json:"tolerations,omitempty"`
	Affinity                  *corev1.Affinity                  `json:"affinity,omitempty"`
	TopologySpreadConstraints []corev1.TopologySpreadConstraint `json:"topologySpreadConstraints,omitempty"`
	PriorityClassName         v1alpha1.ObjectName               `json:"priorityClassName,omitempty"`
}

// A TrialRefusal remembers that the API server refused a trial, or the settings that passed it. It holds for that one
// trial, and until the composite's spec is edited again.
type TrialRefusal struct {
	Trial string `json:"trial"`
	// SpecHash is the composite's. Its generation would not do, since that rises whenever an object is composed.
	SpecHash string `json:"specHash"`
	// Message is the API server's.
	Message string `json:"words"`
}

// A DatabaseRestart is the time in which CloudNativePG brings new settings to the instances.
type DatabaseRestart struct {
	ID string `json:"id"`
	// Before are the last settings that the instances served with. They always name their image.
	Before DatabaseSettings `json:"before"`
	// Pods are the instances that were made for earlier settings.
	Pods []types.UID `json:"pods,omitempty"`
	// Unreported is true while the provider has told of no instance. The first that it then tells of count as Pods.
	Unreported bool `json:"unreported,omitempty"`
	// Corrects is true if the edit came while the instances didn't serve, or had yet to with the edit before.
	Corrects bool `json:"corrects,omitempty"`
	// Waited is true once CloudNativePG has had the time to begin.
	Waited bool `json:"waited,omitempty"`
}
