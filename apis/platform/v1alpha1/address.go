package v1alpha1

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// A Host is a DNS name.
// +kubebuilder:validation:MaxLength=253
// +kubebuilder:validation:XValidation:rule="self.matches('^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$')",message="must be a lower-case DNS name with no scheme or port, such as coder.example.com"
type Host string

// A WildcardHost is a pattern for the hosts of workspace apps, such as *.apps.example.com or
// *-apps.example.com.
// +kubebuilder:validation:MaxLength=253
// +kubebuilder:validation:XValidation:rule="self.matches('^[*][-a-z0-9]*([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)+(:[0-9]+)?$')",message="must start with * and have no scheme, such as *.apps.example.com or *-apps.example.com"
type WildcardHost string

// A Port is a TCP port.
// +kubebuilder:validation:Minimum=1
// +kubebuilder:validation:Maximum=65535
type Port int32

// Address holds the fields that say how a server or a proxy is reached.
type Address struct {
	// AccessURL is the public URL. Default: the Ingress or Gateway host, else the LoadBalancer's
	// address, else the in-cluster Service. CODER_ACCESS_URL in extraEnv or envFrom replaces it.
	AccessURL URL `json:"accessURL,omitempty"`

	// WildcardAccessURL is the host pattern of workspace apps. Default: the Ingress or Gateway wildcardHost.
	WildcardAccessURL WildcardHost `json:"wildcardAccessURL,omitempty"`

	// Service in front of the pods.
	Service *Service `json:"service,omitempty"`

	// Expose routes public traffic to the Service.
	Expose *Expose `json:"expose,omitempty"`

	// TLS has the pods serve HTTPS themselves, on port 443 of the Service. HTTP stays on for
	// clients in the cluster.
	TLS *PodTLS `json:"tls,omitempty"`

	// ReadinessProbe of the Coder container. On by default.
	ReadinessProbe *Probe `json:"readinessProbe,omitempty"`

	// LivenessProbe of the Coder container. On by default: it restarts a Coder that has not answered
	// for a minute. It starts only after migrations have ended.
	LivenessProbe *Probe `json:"livenessProbe,omitempty"`
}

// Service configures the Service.
type Service struct {
	// Type of the Service. Default: ClusterIP.
	// +kubebuilder:validation:Enum=ClusterIP;NodePort;LoadBalancer
	Type corev1.ServiceType `json:"type,omitempty"`

	// Port for HTTP. With tls, 443 means HTTPS, and HTTP stays on 80. Default: 80.
	Port *Port `json:"port,omitempty"`

	// Annotations are added to the Service.
	// +kubebuilder:validation:MaxProperties=128
	Annotations map[string]string `json:"annotations,omitempty"`

	// Labels are added to the Service.
	// +kubebuilder:validation:MaxProperties=128
	Labels map[string]string `json:"labels,omitempty"`

	// SessionAffinity is None or ClientIP. Default: None.
	// +kubebuilder:validation:Enum=None;ClientIP
	SessionAffinity corev1.ServiceAffinity `json:"sessionAffinity,omitempty"`

	// ExternalTrafficPolicy of a NodePort or LoadBalancer: Cluster or Local. Default: Cluster.
	// +kubebuilder:validation:Enum=Cluster;Local
	ExternalTrafficPolicy corev1.ServiceExternalTrafficPolicy `json:"externalTrafficPolicy,omitempty"`

	// LoadBalancerIP asks a LoadBalancer for this address.
	// +kubebuilder:validation:MaxLength=45
	LoadBalancerIP string `json:"loadBalancerIP,omitempty"`

	// LoadBalancerClass picks the controller of a LoadBalancer.
	// +kubebuilder:validation:MaxLength=317
	LoadBalancerClass string `json:"loadBalancerClass,omitempty"`

	// LoadBalancerSourceRanges are the CIDR ranges that may reach a LoadBalancer. Default: all.
	// +kubebuilder:validation:MaxItems=256
	// +kubebuilder:validation:items:MaxLength=49
	LoadBalancerSourceRanges []string `json:"loadBalancerSourceRanges,omitempty"`

	// HTTPNodePort is the node port for HTTP of a NodePort or LoadBalancer. Default: any free one.
	HTTPNodePort *Port `json:"httpNodePort,omitempty"`

	// HTTPSNodePort is the node port for HTTPS of a NodePort or LoadBalancer. Default: any free one.
	HTTPSNodePort *Port `json:"httpsNodePort,omitempty"`

	// ExtraPorts are added to the Service, and are as public as it is. For metrics, prefer metrics.enabled.
	// +kubebuilder:validation:MaxItems=32
	// +listType=map
	// +listMapKey=name
	ExtraPorts []ServicePort `json:"extraPorts,omitempty"`
}

// A ServicePort is a further port of the Service.
type ServicePort struct {
	// Name of the port. The name http is taken, and so is https with tls.
	// +kubebuilder:validation:MaxLength=63
	Name string `json:"name"`

	// Port is the number on the Service.
	Port Port `json:"port"`

	// TargetPort is a port of the pods, by its number or its name. Coder's are http, https with tls, and
	// prometheus-http with metrics. Default: the number in port.
	TargetPort *intstr.IntOrString `json:"targetPort,omitempty"`

	// Protocol of the port. Default: TCP.
	// +kubebuilder:validation:Enum=TCP;UDP;SCTP
	Protocol corev1.Protocol `json:"protocol,omitempty"`

	// AppProtocol tells a load balancer or a mesh what the port speaks, such as https.
	// +kubebuilder:validation:MaxLength=317
	AppProtocol string `json:"appProtocol,omitempty"`

	// NodePort is the node port of a NodePort or LoadBalancer. Default: any free one.
	NodePort *Port `json:"nodePort,omitempty"`
}

// Expose picks a kind of route.
// +kubebuilder:validation:XValidation:rule="!(has(self.ingress) && has(self.gateway))",message="set either ingress or gateway, not both"
type Expose struct {
	// Enabled set to false composes no route, whatever the Composition's defaults. Default: true.
	Enabled *bool `json:"enabled,omitempty"`

	// Ingress composes an Ingress.
	Ingress *Ingress `json:"ingress,omitempty"`

	// Gateway composes a Gateway API HTTPRoute. The public URL is taken to be HTTPS unless
	// accessURL says otherwise.
	Gateway *Gateway `json:"gateway,omitempty"`
}

// Hosts are the names that a route answers to.
type Hosts struct {
	// Host of the route. Default: the host of accessURL.
	Host Host `json:"host,omitempty"`

	// WildcardHost of the route, for workspace apps. Default: wildcardAccessURL.
	WildcardHost WildcardHost `json:"wildcardHost,omitempty"`
}

// Ingress configures an Ingress.
type Ingress struct {
	Hosts `json:",inline"`

	// ClassName of the Ingress. Default: the cluster's default class.
	ClassName ObjectName `json:"className,omitempty"`

	// Annotations are added to the Ingress.
	// +kubebuilder:validation:MaxProperties=128
	Annotations map[string]string `json:"annotations,omitempty"`

	// TLS ends HTTPS at the Ingress. Left empty, it uses the controller's default certificate.
	TLS *IngressTLS `json:"tls,omitempty"`
}

// IngressTLS says where the certificates of an Ingress come from.
type IngressTLS struct {
	// SecretName holds the certificate for the host. With issuerRef it is where cert-manager writes.
	SecretName ObjectName `json:"secretName,omitempty"`

	// WildcardSecretName holds your own certificate for the wildcard host. Default: that of the host.
	WildcardSecretName ObjectName `json:"wildcardSecretName,omitempty"`

	// IssuerRef has cert-manager issue the certificate.
	IssuerRef *IssuerRef `json:"issuerRef,omitempty"`
}

// PodTLS says where the certificates of the pods come from.
// +kubebuilder:validation:XValidation:rule="!(has(self.issuerRef) && has(self.secretNames) && size(self.secretNames) > 0)",message="set either secretNames or issuerRef, not both"
type PodTLS struct {
	// SecretNames hold your own certificates, as tls.crt and tls.key. Together they must cover the
	// public host and the wildcard.
	// +kubebuilder:validation:MaxItems=16
	// +listType=set
	SecretNames []ObjectName `json:"secretNames,omitempty"`

	// IssuerRef has cert-manager issue the certificate.
	IssuerRef *IssuerRef `json:"issuerRef,omitempty"`
}

// An IssuerRef names a cert-manager issuer.
type IssuerRef struct {
	// Name of the issuer.
	Name ObjectName `json:"name"`

	// Kind of the issuer, such as ClusterIssuer. Default: Issuer.
	// +kubebuilder:validation:MaxLength=63
	Kind string `json:"kind,omitempty"`

	// Group of the issuer. Default: cert-manager.io.
	// +kubebuilder:validation:MaxLength=253
	Group string `json:"group,omitempty"`
}

// Gateway configures an HTTPRoute.
type Gateway struct {
	Hosts `json:",inline"`

	// ParentRefs are the Gateways or ListenerSets to attach to. At least one is needed. Default: the listenerSet.
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=32
	ParentRefs []ParentRef `json:"parentRefs,omitempty"`

	// ListenerSet adds listeners, with certificates from this namespace, to a shared Gateway. It has the name of
	// the Service.
	ListenerSet *ListenerSet `json:"listenerSet,omitempty"`
}

// ListenerSet configures one of Gateway API.
type ListenerSet struct {
	// ParentRef names the Gateway, whose allowedListeners must cover this namespace.
	ParentRef GatewayRef `json:"parentRef"`

	// Listeners to add.
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=64
	// +listType=map
	// +listMapKey=name
	Listeners []Listener `json:"listeners"`

	// Annotations are added to the ListenerSet, for instance to have cert-manager issue its certificates.
	// +kubebuilder:validation:MaxProperties=128
	Annotations map[string]string `json:"annotations,omitempty"`
}

// A GatewayRef names a Gateway.
type GatewayRef struct {
	// Name of the Gateway.
	Name ObjectName `json:"name"`

	// Namespace of the Gateway. Default: this namespace.
	// +kubebuilder:validation:MaxLength=63
	Namespace string `json:"namespace,omitempty"`
}

// A Listener takes routes from this namespace.
// +kubebuilder:validation:XValidation:rule="has(self.tls) == (self.protocol == 'HTTPS')",message="set tls if the protocol is HTTPS, and only then"
type Listener struct {
	// Name of the listener, for a sectionName.
	Name ObjectName `json:"name"`

	// Hostname that it serves, such as coder.example.com or *.coder.example.com. Default: any.
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:Pattern=`^(\*\.)?[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$`
	Hostname string `json:"hostname,omitempty"`

	// Port that it listens on.
	Port Port `json:"port"`

	// Protocol is HTTP or HTTPS.
	// +kubebuilder:validation:Enum=HTTP;HTTPS
	Protocol string `json:"protocol"`

	// TLS ends HTTPS at the Gateway.
	TLS *ListenerTLS `json:"tls,omitempty"`
}

// ListenerTLS says where the certificates of a listener are.
type ListenerTLS struct {
	// CertificateRefs name Secrets with tls.crt and tls.key.
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=64
	CertificateRefs []Reference `json:"certificateRefs"`
}

// A ParentRef names a Gateway or a ListenerSet.
type ParentRef struct {
	// Kind is Gateway or ListenerSet. Default: Gateway.
	// +kubebuilder:validation:Enum=Gateway;ListenerSet
	Kind string `json:"kind,omitempty"`

	// Name of the Gateway.
	Name ObjectName `json:"name"`

	// Namespace of the Gateway, which must allow routes from this one. Default: this namespace.
	// +kubebuilder:validation:MaxLength=63
	Namespace string `json:"namespace,omitempty"`

	// SectionName picks one listener. Default: all that match.
	SectionName ObjectName `json:"sectionName,omitempty"`

	// Port picks the listeners on it. Default: any.
	Port Port `json:"port,omitempty"`
}

// A Probe checks /healthz. Timings left out have Kubernetes' defaults.
type Probe struct {
	// Enabled turns the probe on or off.
	Enabled *bool `json:"enabled,omitempty"`

	// InitialDelaySeconds before the first check.
	// +kubebuilder:validation:Minimum=0
	InitialDelaySeconds int32 `json:"initialDelaySeconds,omitempty"`

	// PeriodSeconds between checks.
	// +kubebuilder:validation:Minimum=1
	PeriodSeconds int32 `json:"periodSeconds,omitempty"`

	// TimeoutSeconds of one check.
	// +kubebuilder:validation:Minimum=1
	TimeoutSeconds int32 `json:"timeoutSeconds,omitempty"`

	// SuccessThreshold is how many checks in a row must pass.
	// +kubebuilder:validation:Minimum=1
	SuccessThreshold int32 `json:"successThreshold,omitempty"`

	// FailureThreshold is how many checks in a row must fail.
	// +kubebuilder:validation:Minimum=1
	FailureThreshold int32 `json:"failureThreshold,omitempty"`
}

// AddressStatus reports where a server or a proxy is reached.
type AddressStatus struct {
	// URL is the address inside the cluster.
	URL string `json:"url,omitempty"`

	// AccessURL is the public address.
	AccessURL string `json:"accessURL,omitempty"`

	// CertificateExpiry is when the first of its certificates expires, in RFC 3339.
	CertificateExpiry string `json:"certificateExpiry,omitempty"`
}
