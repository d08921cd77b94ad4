package v1alpha1

// A URL starts with http:// or https://.
// +kubebuilder:validation:MaxLength=2048
// +kubebuilder:validation:XValidation:rule="self.matches('^https?://[^\\\\s/?#@]+(/[^\\\\s?#]*)?$') && isURL(self)",message="must be a URL with a scheme and no query or credentials, such as https://coder.example.com"
type URL string

// An ObjectName names a Kubernetes object.
// +kubebuilder:validation:MaxLength=253
// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$`
type ObjectName string

// A Reference names an object in the same namespace.
type Reference struct {
	// Name of the object.
	Name ObjectName `json:"name"`
}

// A SecretKeyRef selects one key of a Secret in the same namespace.
type SecretKeyRef struct {
	// Name of the Secret.
	Name ObjectName `json:"name"`

	// Key in the Secret. The field that holds this reference names the default.
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:Pattern=`^[-._a-zA-Z0-9]+$`
	Key string `json:"key,omitempty"`
}

// KeyOr returns the key, or fallback if the reference names none.
func (r SecretKeyRef) KeyOr(fallback string) string {
	if r.Key == "" {
		return fallback
	}
	return r.Key
}

// A Phase sums up a composite's conditions in one word.
// +kubebuilder:validation:Enum=Pending;Ready;Degraded;Suspended
type Phase string

// The phases.
const (
	// PhasePending means that a first start or a change is under way.
	PhasePending Phase = "Pending"
	// PhaseReady means that people can use it.
	PhaseReady Phase = "Ready"
	// PhaseDegraded means that a rollout is stuck, or that something has failed since it first ran.
	PhaseDegraded Phase = "Degraded"
	// PhaseSuspended means that it was stopped on request.
	PhaseSuspended Phase = "Suspended"
)

// Status is what every composite reports. Crossplane adds the conditions.
type Status struct {
	// ObservedGeneration is the generation that this status describes: that of the claim, if there is one.
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`

	// SpecHash tells the spec that was last accepted, with its defaults, from any other.
	SpecHash string `json:"specHash,omitempty"`

	// ApplyError is Crossplane's, for as long as it fails to apply an object.
	ApplyError string `json:"applyError,omitempty"`

	// Phase is Pending, Ready, Degraded or Suspended.
	Phase Phase `json:"phase,omitempty"`

	// Reason says in one word why the phase is not Ready. It is that of the condition that the others wait for.
	Reason Reason `json:"reason,omitempty"`

	// Message goes with the reason, and says what is awaited or what to do.
	Message string `json:"message,omitempty"`
}

// WorkloadStatus is what every composite with pods reports.
type WorkloadStatus struct {
	Status `json:",inline"`

	// ReadyReplicas is the number of ready pods.
	// +optional
	ReadyReplicas int32 `json:"readyReplicas"`

	// Image is the image that last started.
	Image string `json:"image,omitempty"`
}
