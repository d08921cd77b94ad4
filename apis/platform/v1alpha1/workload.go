package v1alpha1

import (
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
)

// Workload holds the fields that servers, proxies and provisioners share.
type Workload struct {
	// Image of Coder. Without it, the image that last ran stays, and a new install gets a pinned
	// release. A proxy or provisioner with controlPlaneRef follows its server.
	// +kubebuilder:validation:MaxLength=512
	// +kubebuilder:validation:Pattern=`^\S+$`
	Image string `json:"image,omitempty"`

	// ImagePullPolicy of the Coder container. Default: IfNotPresent.
	// +kubebuilder:validation:Enum=Always;IfNotPresent;Never
	ImagePullPolicy corev1.PullPolicy `json:"imagePullPolicy,omitempty"`

	// ImagePullSecrets name the Secrets that open a private registry.
	// +kubebuilder:validation:MaxItems=64
	ImagePullSecrets []corev1.LocalObjectReference `json:"imagePullSecrets,omitempty"`

	// Replicas is the number of pods. More than one server needs a licence. Default: 1. A proxy or a provisioner
	// without this field starts with 1, and leaves the number to an autoscaler from then on.
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=1000
	Replicas *int32 `json:"replicas,omitempty"`

	// ExtraArgs follow Coder's subcommand. A flag here replaces the variable that coderplane would set.
	// +kubebuilder:validation:MaxItems=256
	// +kubebuilder:validation:items:MaxLength=8192
	ExtraArgs []string `json:"extraArgs,omitempty"`

	// ExtraEnv holds variables for Coder. Each replaces the one of its name that coderplane would set.
	// +kubebuilder:validation:MaxItems=1024
	ExtraEnv []corev1.EnvVar `json:"extraEnv,omitempty"`

	// EnvFrom takes variables from Secrets and ConfigMaps. They too replace those that coderplane
	// would set, so the workload waits until it can read them.
	// +kubebuilder:validation:MaxItems=64
	// +kubebuilder:validation:XValidation:rule="self.all(e, has(e.secretRef) != has(e.configMapRef))",message="give each entry either secretRef or configMapRef"
	EnvFrom []corev1.EnvFromSource `json:"envFrom,omitempty"`

	// Resources of the Coder container. Default: none.
	Resources *corev1.ResourceRequirements `json:"resources,omitempty"`

	// SecurityContext of the Coder container. Fields left out meet the restricted Pod Security
	// level. The user ID is 1000 only while this is absent, so `{}` leaves it to the cluster, as
	// OpenShift needs.
	SecurityContext *corev1.SecurityContext `json:"securityContext,omitempty"`

	// PodSecurityContext of the pods.
	PodSecurityContext *corev1.PodSecurityContext `json:"podSecurityContext,omitempty"`

	// Volumes are added to the pods.
	// +kubebuilder:validation:MaxItems=256
	Volumes []corev1.Volume `json:"volumes,omitempty"`

	// VolumeMounts are added to the Coder container.
	// +kubebuilder:validation:MaxItems=256
	VolumeMounts []corev1.VolumeMount `json:"volumeMounts,omitempty"`

	// InitContainers run before Coder, or beside it with restartPolicy Always. One with no securityContext gets
	// that of the Coder container.
	// +kubebuilder:validation:MaxItems=32
	InitContainers []corev1.Container `json:"initContainers,omitempty"`

	// Lifecycle hooks of the Coder container.
	Lifecycle *corev1.Lifecycle `json:"lifecycle,omitempty"`

	// Certs are certificate authorities that Coder trusts beside the system's.
	Certs *Certs `json:"certs,omitempty"`

	// NodeSelector of the pods.
	// +kubebuilder:validation:MaxProperties=64
	NodeSelector map[string]string `json:"nodeSelector,omitempty"`

	// Tolerations of the pods.
	// +kubebuilder:validation:MaxItems=64
	Tolerations []corev1.Toleration `json:"tolerations,omitempty"`

	// Affinity of the pods.
	Affinity *corev1.Affinity `json:"affinity,omitempty"`

	// TopologySpreadConstraints of the pods. Default: spread over nodes and zones where possible.
	// +kubebuilder:validation:MaxItems=16
	TopologySpreadConstraints []corev1.TopologySpreadConstraint `json:"topologySpreadConstraints,omitempty"`

	// PriorityClassName of the pods.
	PriorityClassName ObjectName `json:"priorityClassName,omitempty"`

	// HostAliases are added to /etc/hosts in the pods.
	// +kubebuilder:validation:MaxItems=64
	HostAliases []corev1.HostAlias `json:"hostAliases,omitempty"`

	// DNSConfig is added to the pods' resolver configuration.
	DNSConfig *corev1.PodDNSConfig `json:"dnsConfig,omitempty"`

	// RuntimeClassName picks the container runtime of the pods.
	RuntimeClassName ObjectName `json:"runtimeClassName,omitempty"`

	// HostUsers set to false runs the pods in a user namespace of their own, which the nodes must support.
	// Default: true.
	HostUsers *bool `json:"hostUsers,omitempty"`

	// Labels are added to the Deployment.
	// +kubebuilder:validation:MaxProperties=128
	Labels map[string]string `json:"labels,omitempty"`

	// Annotations are added to the Deployment.
	// +kubebuilder:validation:MaxProperties=128
	Annotations map[string]string `json:"annotations,omitempty"`

	// PodLabels are added to the pods. They can't replace a label of the selector.
	// +kubebuilder:validation:MaxProperties=128
	PodLabels map[string]string `json:"podLabels,omitempty"`

	// PodAnnotations are added to the pods.
	// +kubebuilder:validation:MaxProperties=128
	PodAnnotations map[string]string `json:"podAnnotations,omitempty"`

	// TerminationGracePeriodSeconds of the pods. Default: 1860, since Coder waits up to 30 minutes
	// for running builds; 60 for a proxy.
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=604800
	TerminationGracePeriodSeconds *int64 `json:"terminationGracePeriodSeconds,omitempty"`

	// ServiceAccount that the pods run as.
	ServiceAccount *ServiceAccount `json:"serviceAccount,omitempty"`

	// Metrics configures Prometheus metrics.
	Metrics *Metrics `json:"metrics,omitempty"`

	// RestartOnSecretChange rolls the pods when the content of a Secret that they use changes, or
	// that of a ConfigMap in their environment. Default: true.
	RestartOnSecretChange *bool `json:"restartOnSecretChange,omitempty"`

	// AdoptExisting takes over objects of the same name that no controller owns, such as those of a
	// Helm release, and same-named proxies, keys and templates in Coder. Default: false.
	AdoptExisting *bool `json:"adoptExisting,omitempty"`
}

// Certs are additional certificate authorities.
type Certs struct {
	// Secrets hold PEM certificates, which are mounted in /etc/ssl/certs. Default key: ca.crt.
	// +kubebuilder:validation:MaxItems=64
	Secrets []SecretKeyRef `json:"secrets,omitempty"`
}

// ServiceAccount configures the identity of the pods.
type ServiceAccount struct {
	// Name of the ServiceAccount. Default: the name of the Deployment.
	Name ObjectName `json:"name,omitempty"`

	// DisableCreate uses a ServiceAccount that exists already. It gets workspace rights only if
	// rbac.workspacePerms is set to true.
	DisableCreate *bool `json:"disableCreate,omitempty"`

	// Labels are added to the ServiceAccount.
	// +kubebuilder:validation:MaxProperties=128
	Labels map[string]string `json:"labels,omitempty"`

	// Annotations are added to the ServiceAccount, for instance to bind a cloud role.
	// +kubebuilder:validation:MaxProperties=128
	Annotations map[string]string `json:"annotations,omitempty"`
}

// Metrics configures Prometheus metrics.
type Metrics struct {
	// Enabled serves metrics on a headless Service of their own, never on the public one.
	Enabled *bool `json:"enabled,omitempty"`

	// ServiceMonitor, if present while metrics are enabled, has the Prometheus Operator scrape them.
	ServiceMonitor *ServiceMonitor `json:"serviceMonitor,omitempty"`

	// Alerts, if present while metrics are enabled, composes a PrometheusRule. That of a proxy or a provisioner only
	// tells when it is down.
	Alerts *Alerts `json:"alerts,omitempty"`
}

// Alerts configures alerting by the Prometheus Operator.
type Alerts struct {
	// Enabled set to false turns off alerts that the platform team defaults. Default: true.
	Enabled *bool `json:"enabled,omitempty"`

	// Labels are added to the PrometheusRule, so that a Prometheus selects it.
	// +kubebuilder:validation:MaxProperties=128
	Labels map[string]string `json:"labels,omitempty"`
}

// ServiceMonitor configures scraping by the Prometheus Operator.
type ServiceMonitor struct {
	// Enabled set to false turns off a ServiceMonitor that the platform team defaults. Default: true.
	Enabled *bool `json:"enabled,omitempty"`

	// Labels are added to the ServiceMonitor, so that a Prometheus selects it.
	// +kubebuilder:validation:MaxProperties=128
	Labels map[string]string `json:"labels,omitempty"`

	// Interval between scrapes, such as 30s. Default: that of the Prometheus.
	// +kubebuilder:validation:MaxLength=16
	// +kubebuilder:validation:Pattern=`^[0-9]+(ms|s|m|h)$`
	Interval string `json:"interval,omitempty"`
}

// WorkspaceRights are what Coder may do in a namespace beyond managing pods and volume claims.
type WorkspaceRights struct {
	// EnableDeployments also lets Coder manage Deployments. Default: true.
	EnableDeployments *bool `json:"enableDeployments,omitempty"`

	// ExtraRules are added to the Role. The cluster's policy must allow each.
	// +kubebuilder:validation:MaxItems=64
	ExtraRules []rbacv1.PolicyRule `json:"extraRules,omitempty"`
}

// RBAC sets what Coder may do in its own namespace.
type RBAC struct {
	// WorkspacePerms lets Coder run workspaces in its own namespace, where they can reach its
	// database and Secrets. Prefer false and a CoderWorkspaceAccess elsewhere. With false, no Role
	// is made at all. Default: true.
	WorkspacePerms *bool `json:"workspacePerms,omitempty"`

	WorkspaceRights `json:",inline"`

	// WorkspaceNamespaces is refused. Apply a CoderWorkspaceAccess in each of those namespaces.
	// +kubebuilder:validation:XValidation:rule="size(self) == 0",message="a namespace must open itself to workspaces: remove this field, and apply a CoderWorkspaceAccess in each of those namespaces"
	WorkspaceNamespaces []string `json:"workspaceNamespaces,omitempty"`
}
