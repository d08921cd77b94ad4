package converge

import (
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	provider "github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/cli/engine"
	"github.com/coderplane/coderplane/internal/cli/manifest"
	"github.com/coderplane/coderplane/internal/names"
)

// A controller returns a pointer to the status that an object has once all is well, or nil if it gets none.
type controller func(c *cluster, object *manifest.Object) (status any, err error)

// controllers has one for each kind whose status the function waits for. Other objects are ready once they exist.
var controllers = map[schema.GroupKind]controller{
	{Group: "", Kind: "Service"}:                    (*cluster).service,
	{Group: "apps", Kind: "Deployment"}:             (*cluster).deployment,
	{Group: "batch", Kind: "Job"}:                   setsConditions("Complete"),
	{Group: "networking.k8s.io", Kind: "Ingress"}:   (*cluster).ingress,
	{Group: "cert-manager.io", Kind: "Certificate"}: (*cluster).certificate,
	{Group: "postgresql.cnpg.io", Kind: "Cluster"}:  (*cluster).database,
	{Group: "postgresql.cnpg.io", Kind: "Backup"}:   (*cluster).backup,

	{Group: "gateway.networking.k8s.io", Kind: "HTTPRoute"}:   (*cluster).httpRoute,
	{Group: "gateway.networking.k8s.io", Kind: "ListenerSet"}: setsConditions("Accepted", "Programmed"),

	{Group: provider.GroupName, Kind: provider.KindOperatorAccess}:    (*cluster).operatorAccess,
	{Group: provider.GroupName, Kind: provider.KindFirstUser}:         (*cluster).firstUser,
	{Group: provider.GroupName, Kind: provider.KindUser}:              (*cluster).user,
	{Group: provider.GroupName, Kind: provider.KindLicense}:           (*cluster).license,
	{Group: provider.GroupName, Kind: provider.KindProxyRegistration}: (*cluster).proxyRegistration,
	{Group: provider.GroupName, Kind: provider.KindProvisionerKey}:    (*cluster).provisionerKey,
	{Group: provider.GroupName, Kind: provider.KindTemplate}:          (*cluster).template,
}

// setsConditions returns a controller whose status has nothing but true conditions of the given types.
func setsConditions(types ...string) controller {
	type status struct {
		Conditions []metav1.Condition `json:"conditions"`
	}
	return func(_ *cluster, object *manifest.Object) (any, error) {
		return &status{Conditions: trueConditions(object, types...)}, nil
	}
}

// trueConditions returns one of each type, for the object's current generation.
func trueConditions(object *manifest.Object, types ...string) []metav1.Condition {
	var conditions []metav1.Condition
	for _, conditionType := range types {
		conditions = append(conditions, metav1.Condition{
			Type:               conditionType,
			Status:             metav1.ConditionTrue,
			Reason:             conditionType,
			ObservedGeneration: object.GetGeneration(),
			LastTransitionTime: engine.Now,
		})
	}
	return conditions
}

// service gives a load balancer the address that it asks for, or the one that it has, or else a placeholder.
func (c *cluster) service(service *manifest.Object) (any, error) {
	if manifest.String(service, "spec", "type") != string(corev1.ServiceTypeLoadBalancer) {
		return nil, nil
	}
	if ip := manifest.String(service, "spec", "loadBalancerIP"); ip != "" {
		return loadBalancerAt(corev1.LoadBalancerIngress{IP: ip}), nil
	}
	if previous := c.previousStatus(service); manifest.Child(previous, "loadBalancer")["ingress"] != nil {
		return &previous, nil
	}
	return loadBalancerAt(corev1.LoadBalancerIngress{Hostname: loadBalancerHost}), nil
}

func loadBalancerAt(address corev1.LoadBalancerIngress) *corev1.ServiceStatus {
	return &corev1.ServiceStatus{LoadBalancer: corev1.LoadBalancerStatus{Ingress: []corev1.LoadBalancerIngress{address}}}
}

// deployment has every pod up to date and ready. The function pauses only a Deployment that has never started, so a
// paused one has no pods.
func (c *cluster) deployment(deployment *manifest.Object) (any, error) {
	if err := c.passRehearsal(deployment); err != nil {
		return nil, err
	}
	replicas, found, err := unstructured.NestedInt64(deployment.Object, "spec", "replicas")
	if err != nil {
		return nil, err
	}
	if !found {
		replicas = 1
	}
	if manifest.Child(deployment.Object, "spec")["paused"] == true {
		replicas = 0
	}

	pods := int32(replicas)
	return &appsv1.DeploymentStatus{
		ObservedGeneration: deployment.GetGeneration(),
		Replicas:           pods,
		UpdatedReplicas:    pods,
		ReadyReplicas:      pods,
		AvailableReplicas:  pods,
	}, nil
}

func (c *cluster) ingress(*manifest.Object) (any, error) {
	addresses := []networkingv1.IngressLoadBalancerIngress{{Hostname: loadBalancerHost}}
	return &networkingv1.IngressStatus{LoadBalancer: networkingv1.IngressLoadBalancerStatus{Ingress: addresses}}, nil
}

// httpRoute has each parent accept the route.
func (c *cluster) httpRoute(route *manifest.Object) (any, error) {
	type parentStatus struct {
		ParentRef  any                `json:"parentRef"`
		Conditions []metav1.Condition `json:"conditions"`
	}
	var status struct {
		Parents []parentStatus `json:"parents"`
	}

	refs, _, err := unstructured.NestedSlice(route.Object, "spec", "parentRefs")
	if err != nil {
		return nil, err
	}
	for _, ref := range refs {
		status.Parents = append(status.Parents, parentStatus{ParentRef: ref, Conditions: trueConditions(route, "Accepted")})
	}
	return &status, nil
}

// certificate issues one that covers the names asked for, since the function reads them from the Secret.
func (c *cluster) certificate(certificate *manifest.Object) (any, error) {
	type status struct {
		Conditions []metav1.Condition `json:"conditions"`
		NotAfter   metav1.Time        `json:"notAfter"`
	}

	names, _, _ := unstructured.NestedStringSlice(certificate.Object, "spec", "dnsNames")
	addresses, _, _ := unstructured.NestedStringSlice(certificate.Object, "spec", "ipAddresses")
	data, err := keyPair(append(names, addresses...))
	if err != nil {
		return nil, err
	}

	secret := newSecret(certificate.GetNamespace(), manifest.String(certificate, "spec", "secretName"), data)
	secret.SetAnnotations(map[string]string{"cert-manager.io/certificate-name": certificate.GetName()})
	c.secrets = append(c.secrets, secret)
	if c.edited(certificate) {
		c.reissued = append(c.reissued, secret)
	}
	return &status{Conditions: trueConditions(certificate, "Ready"), NotAfter: never}, nil
}

// database is the controller of a CloudNativePG Cluster. It also writes the Secret with which Coder connects.
func (c *cluster) database(database *manifest.Object) (any, error) {
	type status struct {
		Conditions     []metav1.Condition `json:"conditions"`
		Phase          string             `json:"phase"`
		Instances      int64              `json:"instances"`
		ReadyInstances int64              `json:"readyInstances"`
		Data           map[string]int     `json:"pgDataImageInfo,omitempty"`
	}
	const (
		healthy     = "Cluster in healthy state"
		hibernation = "cnpg.io/hibernation"
	)

	name := database.GetName()
	data := placeholders("username", "password")
	data["uri"] = fmt.Sprintf("postgresql://coder:placeholder@%s-rw.%s:5432/coder", name, database.GetNamespace())
	c.writeOwnedSecret(database, name+"-app", data)

	// CloudNativePG leaves a hibernating Cluster Ready, though it has no instance.
	if database.GetAnnotations()[hibernation] == "on" {
		return &status{Conditions: trueConditions(database, "Ready", hibernation), Phase: healthy}, nil
	}

	instances, _, err := unstructured.NestedInt64(database.Object, "spec", "instances")
	if err != nil {
		return nil, err
	}
	ready := &status{
		Conditions:     trueConditions(database, "Ready", "ContinuousArchiving"),
		Phase:          healthy,
		Instances:      instances,
		ReadyInstances: instances,
	}
	// Without an image of the user's, only a real CloudNativePG knows the version.
	var major int
	if _, err := fmt.Sscanf(names.ImageTag(manifest.String(database, "spec", "imageName")), "%d", &major); err == nil {
		ready.Data = map[string]int{"majorVersion": major}
	}
	return ready, nil
}

func (c *cluster) backup(*manifest.Object) (any, error) {
	type status struct {
		Phase     string      `json:"phase"`
		StoppedAt metav1.Time `json:"stoppedAt"`
	}
	return &status{Phase: "completed", StoppedAt: engine.Now}, nil
}
