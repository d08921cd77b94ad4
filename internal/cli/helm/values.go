package helm

import (
	"encoding/json"
	"errors"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/utils/ptr"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
)

// values are all that the templates of the charts read. A key that has no field here is unknown, and gets a note. Where
// the spec has the same shape as the chart, its type is used.
type values struct {
	Coder             coderValues  `json:"coder"`
	NameOverride      string       `json:"nameOverride"`
	ProvisionerDaemon daemonValues `json:"provisionerDaemon"`
	ExtraTemplates    []any        `json:"extraTemplates"`
}

// daemonValues are those under provisionerDaemon. The server's chart reads only PSKSecretName.
type daemonValues struct {
	PSKSecretName                 string                     `json:"pskSecretName"`
	KeySecretName                 v1alpha1.ObjectName        `json:"keySecretName"`
	KeySecretKey                  string                     `json:"keySecretKey"`
	Tags                          map[string]json.RawMessage `json:"tags"`
	TerminationGracePeriodSeconds number                     `json:"terminationGracePeriodSeconds"`
}

// coderValues are those under coder. The provisioner's chart reads all but the serverKeys.
type coderValues struct {
	WorkspaceProxy bool `json:"workspaceProxy"`

	Image        imageValues `json:"image"`
	ReplicaCount number      `json:"replicaCount"`
	Command      []string    `json:"command"`
	CommandArgs  []string    `json:"commandArgs"`

	// These came after chart 2.35. None is carried, so their insides aren't checked.
	Strategy        tree `json:"strategy"`
	NetworkPolicy   tree `json:"networkPolicy"`
	SingleStackIPv6 bool `json:"singleStackIPv6"`

	Env                    []corev1.EnvVar        `json:"env"`
	EnvFrom                []corev1.EnvFromSource `json:"envFrom"`
	EnvUseClusterAccessURL bool                   `json:"envUseClusterAccessURL"`

	Labels         map[string]string `json:"labels"`
	Annotations    map[string]string `json:"annotations"`
	PodLabels      map[string]string `json:"podLabels"`
	PodAnnotations map[string]string `json:"podAnnotations"`

	Resources          *corev1.ResourceRequirements `json:"resources"`
	SecurityContext    corev1.SecurityContext       `json:"securityContext"`
	PodSecurityContext corev1.PodSecurityContext    `json:"podSecurityContext"`
	InitContainers     []corev1.Container           `json:"initContainers"`
	Lifecycle          corev1.Lifecycle             `json:"lifecycle"`
	Volumes            []corev1.Volume              `json:"volumes"`
	VolumeMounts       []corev1.VolumeMount         `json:"volumeMounts"`
	Certs              v1alpha1.Certs               `json:"certs"`
	ReadinessProbe     v1alpha1.Probe               `json:"readinessProbe"`
	LivenessProbe      v1alpha1.Probe               `json:"livenessProbe"`

	PriorityClassName         v1alpha1.ObjectName               `json:"priorityClassName"`
	NodeSelector              map[string]string                 `json:"nodeSelector"`
	Tolerations               []corev1.Toleration               `json:"tolerations"`
	Affinity                  corev1.Affinity                   `json:"affinity"`
	TopologySpreadConstraints []corev1.TopologySpreadConstraint `json:"topologySpreadConstraints"`
	HostAliases               []corev1.HostAlias                `json:"hostAliases"`

	ServiceAccount serviceAccountValues `json:"serviceAccount"`
	Service        serviceValues        `json:"service"`
	Ingress        ingressValues        `json:"ingress"`
	HTTPRoute      routeValues          `json:"httproute"`
	ListenerSet    listenerSetValues    `json:"listenerset"`
	TLS            struct {
		SecretNames []v1alpha1.ObjectName `json:"secretNames"`
	} `json:"tls"`
}

type imageValues struct {
	Repo        string                        `json:"repo"`
	Tag         string                        `json:"tag"`
	PullPolicy  corev1.PullPolicy             `json:"pullPolicy"`
	PullSecrets []corev1.LocalObjectReference `json:"pullSecrets"`
}

type serviceAccountValues struct {
	Name                v1alpha1.ObjectName `json:"name"`
	DisableCreate       bool                `json:"disableCreate"`
	Labels              map[string]string   `json:"labels"`
	Annotations         map[string]string   `json:"annotations"`
	WorkspacePerms      bool                `json:"workspacePerms"`
	EnableDeployments   bool                `json:"enableDeployments"`
	ExtraRules          []rbacv1.PolicyRule `json:"extraRules"`
	WorkspaceNamespaces []namespaceValues   `json:"workspaceNamespaces"`
}

// namespaceValues are the rights in one more namespace. A field that is nil is inherited from serviceAccountValues.
type namespaceValues struct {
	Name              string              `json:"name"`
	WorkspacePerms    *bool               `json:"workspacePerms"`
	EnableDeployments *bool               `json:"enableDeployments"`
	ExtraRules        []rbacv1.PolicyRule `json:"extraRules"`
}

type serviceValues struct {
	Enable                bool                                `json:"enable"`
	Type                  corev1.ServiceType                  `json:"type"`
	SessionAffinity       corev1.ServiceAffinity              `json:"sessionAffinity"`
	ExternalTrafficPolicy corev1.ServiceExternalTrafficPolicy `json:"externalTrafficPolicy"`
	LoadBalancerIP        string                              `json:"loadBalancerIP"`
	LoadBalancerClass     string                              `json:"loadBalancerClass"`
	Annotations           map[string]string                   `json:"annotations"`
	HTTPNodePort          number                              `json:"httpNodePort"`
	HTTPSNodePort         number                              `json:"httpsNodePort"`
}

type ingressValues struct {
	v1alpha1.Hosts `json:",inline"`

	Enable      bool                `json:"enable"`
	ClassName   v1alpha1.ObjectName `json:"className"`
	Annotations map[string]string   `json:"annotations"`
	TLS         struct {
		Enable             bool                `json:"enable"`
		SecretName         v1alpha1.ObjectName `json:"secretName"`
		WildcardSecretName v1alpha1.ObjectName `json:"wildcardSecretName"`
	} `json:"tls"`
}

type routeValues struct {
	v1alpha1.Hosts `json:",inline"`

	Enable        bool              `json:"enable"`
	ParentRefs    []parentValues    `json:"parentRefs"`
	Annotations   map[string]string `json:"annotations"`
	HTTPSRedirect redirectValues    `json:"httpsRedirect"`
}

// parentValues name what a route or a ListenerSet attaches to. Port shadows the embedded one, to take a quoted number.
type parentValues struct {
	v1alpha1.ParentRef `json:",inline"`

	Group string `json:"group"`
	Port  number `json:"port"`
}

type redirectValues struct {
	Enable      bool              `json:"enable"`
	Annotations map[string]string `json:"annotations"`
	ParentRefs  []tree            `json:"parentRefs"`
}

type listenerSetValues struct {
	Enable      bool              `json:"enable"`
	Annotations map[string]string `json:"annotations"`
	ParentRef   parentValues      `json:"parentRef"`
	Listeners   []listenerValues  `json:"listeners"`
}

// listenerValues also have the fields of Gateway API that the spec's listener lacks, so that a note can name them.
type listenerValues struct {
	v1alpha1.Listener `json:",inline"`

	Port number `json:"port"`
	TLS  struct {
		Mode            string `json:"mode"`
		Options         tree   `json:"options"`
		CertificateRefs []struct {
			v1alpha1.Reference `json:",inline"`

			Group     string `json:"group"`
			Kind      string `json:"kind"`
			Namespace string `json:"namespace"`
		} `json:"certificateRefs"`
	} `json:"tls"`
	AllowedRoutes struct {
		Kinds      []tree `json:"kinds"`
		Namespaces struct {
			From     string `json:"from"`
			Selector tree   `json:"selector"`
		} `json:"namespaces"`
	} `json:"allowedRoutes"`
}

// A number may be quoted or empty, since the chart pastes it into YAML.
type number struct {
	// Value is nil if the number is empty or not set.
	Value *int32
}

// port returns the number as a port, or 0 if it is not set.
func (n *number) port() v1alpha1.Port { return v1alpha1.Port(ptr.Deref(n.Value, 0)) }

func (n *number) UnmarshalJSON(data []byte) error {
	text := strings.Trim(string(data), `"`)
	if text == "" {
		return nil
	}
	parsed, err := strconv.ParseInt(text, 10, 32)
	if err != nil {
		return errors.New("must be a whole number")
	}
	n.Value = new(int32(parsed))
	return nil
}
