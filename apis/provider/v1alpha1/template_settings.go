package v1alpha1

// A Duration is a time such as 8h or 1h30m.
// +kubebuilder:validation:MaxLength=32
// +kubebuilder:validation:Pattern=`^([0-9]+(\.[0-9]+)?(h|m|s))+$`
type Duration string

// A Weekday is a day of the week, in lower case.
// +kubebuilder:validation:Enum=monday;tuesday;wednesday;thursday;friday;saturday;sunday
type Weekday string

// TemplateSettings are further settings of a template. One that is absent is left alone.
type TemplateSettings struct {
	// ActivityBump is how far activity in a workspace puts off its stop. 0h turns that off.
	// +optional
	ActivityBump Duration `json:"activityBump,omitempty"`

	// AllowUserCancelWorkspaceJobs lets people cancel their builds.
	// +optional
	AllowUserCancelWorkspaceJobs *bool `json:"allowUserCancelWorkspaceJobs,omitempty"`

	// CORSBehavior set to passthru leaves cross-origin requests to the workspace's apps.
	// +kubebuilder:validation:Enum=simple;passthru
	// +optional
	CORSBehavior string `json:"corsBehavior,omitempty"`

	// UseClassicParameterFlow turns dynamic parameters off.
	// +optional
	UseClassicParameterFlow *bool `json:"useClassicParameterFlow,omitempty"`

	// AllowUserAutostart lets people schedule a workspace's start. It needs a licence.
	// +optional
	AllowUserAutostart *bool `json:"allowUserAutostart,omitempty"`

	// AllowUserAutostop lets people choose when a workspace stops. It needs a licence.
	// +optional
	AllowUserAutostop *bool `json:"allowUserAutostop,omitempty"`

	// AutostartRequirement has the days on which a workspace may start by itself. It needs a licence.
	// +optional
	AutostartRequirement *AutostartRequirement `json:"autostartRequirement,omitempty"`

	// AutostopRequirement has the days on which a workspace must stop. It needs a licence.
	// +optional
	AutostopRequirement *AutostopRequirement `json:"autostopRequirement,omitempty"`

	// FailureTTL is how long a failed workspace is left before it is stopped; 0h is for ever. It needs a licence.
	// +optional
	FailureTTL Duration `json:"failureTTL,omitempty"`

	// TimeTilDormant is how long a workspace goes unused before it is dormant; 0h is for ever. It needs a licence.
	// +optional
	TimeTilDormant Duration `json:"timeTilDormant,omitempty"`

	// TimeTilDormantAutoDelete is how long a workspace is dormant before it is deleted; 0h is for ever. It needs
	// a licence.
	// +optional
	TimeTilDormantAutoDelete Duration `json:"timeTilDormantAutoDelete,omitempty"`

	// RequireActiveVersion updates each workspace when it starts. It needs a licence.
	// +optional
	RequireActiveVersion *bool `json:"requireActiveVersion,omitempty"`

	// DeprecationMessage stops new workspaces, and says why. An empty one allows them again. It needs a licence.
	// +kubebuilder:validation:MaxLength=1024
	// +optional
	DeprecationMessage *string `json:"deprecationMessage,omitempty"`

	// MaxPortShareLevel is how widely people may share a workspace's ports. It needs a licence.
	// +kubebuilder:validation:Enum=owner;authenticated;organization;public
	// +optional
	MaxPortShareLevel string `json:"maxPortShareLevel,omitempty"`
}

// An AutostartRequirement says when workspaces may start by themselves.
type AutostartRequirement struct {
	// DaysOfWeek are the days that allow it. None forbids it.
	// +kubebuilder:validation:MaxItems=7
	// +listType=atomic
	// +optional
	DaysOfWeek []Weekday `json:"daysOfWeek,omitempty"`
}

// An AutostopRequirement says when workspaces must stop, in their owners' quiet hours.
type AutostopRequirement struct {
	// DaysOfWeek are the days that require it. None lifts the requirement.
	// +kubebuilder:validation:MaxItems=7
	// +listType=atomic
	// +optional
	DaysOfWeek []Weekday `json:"daysOfWeek,omitempty"`

	// Weeks set to 2 requires it every second week, and so on. Default: 1.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=16
	// +optional
	Weeks *int32 `json:"weeks,omitempty"`
}
