package converge

import (
	"fmt"
	"time"

	"github.com/google/uuid"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	provider "github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/annotation"
	"github.com/coderplane/coderplane/internal/cli/engine"
	"github.com/coderplane/coderplane/internal/cli/manifest"
)

// loadBalancerHost is under a domain that never resolves.
const loadBalancerHost = "load-balancer.invalid"

// Nothing reads the clock, so that the same input gives the same output.
var (
	now   = engine.Now
	never = metav1.Date(9999, time.December, 31, 23, 59, 59, 0, time.UTC)
)

// A cluster is what the controllers make of one pass's objects.
type cluster struct {
	objects []*manifest.Object
	secrets []*manifest.Object
	// before are the objects of the last pass, and reissued the Secrets of Certificates that have changed since.
	before, reissued []*manifest.Object

	// ownerPresumed is true if a FirstUser has been given an answer that Coder never gave.
	ownerPresumed bool

	// These may refer to Secrets and ConfigMaps of the user's.
	deployments []*appsv1.Deployment
	ingresses   []*networkingv1.Ingress
}

// A controller returns the status that an object has once all is well, or nil to leave it as it is.
type controller func(c *cluster, o *manifest.Object) (status any, err error)

var controllers = map[schema.GroupKind]controller{
	{Group: "", Kind: "Service"}:                    (*cluster).service,
	{Group: "apps", Kind: "Deployment"}:             (*cluster).deployment,
	{Group: "networking.k8s.io", Kind: "Ingress"}:   (*cluster).ingress,
	{Group: "cert-manager.io", Kind: "Certificate"}: (*cluster).certificate,
	{Group: "postgresql.cnpg.io", Kind: "Cluster"}:  (*cluster).database,
	{Group: "postgresql.cnpg.io", Kind: "Backup"}:   (*cluster).backup,

	{Group: "batch", Kind: "Job"}: reports("Complete"),

	{Group: "gateway.networking.k8s.io", Kind: "HTTPRoute"}:   (*cluster).httpRoute,
	{Group: "gateway.networking.k8s.io", Kind: "ListenerSet"}: reports("Accepted", "Programmed"),

	{Group: provider.GroupName, Kind: provider.KindOperatorAccess}:    (*cluster).operatorAccess,
	{Group: provider.GroupName, Kind: provider.KindFirstUser}:         (*cluster).firstUser,
	{Group: provider.GroupName, Kind: provider.KindUser}:              (*cluster).user,
	{Group: provider.GroupName, Kind: provider.KindLicense}:           (*cluster).license,
	{Group: provider.GroupName, Kind: provider.KindProxyRegistration}: (*cluster).proxyRegistration,
	{Group: provider.GroupName, Kind: provider.KindProvisionerKey}:    (*cluster).provisionerKey,
	{Group: provider.GroupName, Kind: provider.KindTemplate}:          (*cluster).template,
}

// reconcile applies the composed objects over those that were there before, and runs their controllers.
func reconcile(composed, before []*manifest.Object) (*cluster, error) {
	c := &cluster{before: before}
	for _, o := range composed {
		o = o.DeepCopy()
		o.SetGeneration(1)
		o.SetCreationTimestamp(now)
		o.SetUID(types.UID(uuid.NewSHA1(uuid.Nil, []byte(o.GetNamespace()+"/"+manifest.Name(o))).String()))
		if old := manifest.Find(before, o); old != nil && old.GetUID() != "" {
			o.SetUID(old.GetUID())
		}
		c.objects = append(c.objects, o)

		run, ok := controllers[o.GroupVersionKind().GroupKind()]
		if !ok {
			continue
		}
		status, err := run(c, o)
		if err == nil && status != nil {
			o.Object["status"], err = runtime.DefaultUnstructuredConverter.ToUnstructured(status)
		}
		if err != nil {
			return nil, fmt.Errorf("cannot make %s ready: %w", manifest.Name(o), err)
		}
	}
	return c, nil
}

// status returns the one that o had before, if any.
func (c *cluster) status(o *manifest.Object) manifest.Fields {
	if old := manifest.Find(c.before, o); old != nil {
		return manifest.Child(old.Object, "status")
	}
	return nil
}

// edited reports whether o was there before, and was desired otherwise.
func (c *cluster) edited(o *manifest.Object) bool {
	old := manifest.Find(c.before, o)
	return old != nil && annotation.SpecHash.Read(old) != annotation.SpecHash.Read(o)
}

func (c *cluster) service(o *manifest.Object) (any, error) {
	if manifest.String(o, "spec", "type") != string(corev1.ServiceTypeLoadBalancer) {
		return nil, nil
	}
	address := corev1.LoadBalancerIngress{IP: manifest.String(o, "spec", "loadBalancerIP")}
	if address.IP == "" {
		address.Hostname = loadBalancerHost
		if old := c.status(o); manifest.Child(old, "loadBalancer")["ingress"] != nil {
			return &old, nil
		}
	}
	return &corev1.ServiceStatus{
		LoadBalancer: corev1.LoadBalancerStatus{Ingress: []corev1.LoadBalancerIngress{address}},
	}, nil
}

func (c *cluster) deployment(o *manifest.Object) (any, error) {
	d := &appsv1.Deployment{}
	if err := manifest.Decode(o, d); err != nil {
		return nil, err
	}
	c.deployments = append(c.deployments, d)

	n := ptr.Deref(d.Spec.Replicas, 1)
	if d.Spec.Paused {
		n = 0
	}
	return &appsv1.DeploymentStatus{
		ObservedGeneration: d.Generation, Replicas: n, UpdatedReplicas: n, ReadyReplicas: n, AvailableReplicas: n,
	}, nil
}

func (c *cluster) ingress(o *manifest.Object) (any, error) {
	in := &networkingv1.Ingress{}
	c.ingresses = append(c.ingresses, in)
	offered := []networkingv1.IngressLoadBalancerIngress{{Hostname: loadBalancerHost}}
	status := &networkingv1.IngressStatus{LoadBalancer: networkingv1.IngressLoadBalancerStatus{Ingress: offered}}
	return status, manifest.Decode(o, in)
}

func (c *cluster) httpRoute(o *manifest.Object) (any, error) {
	type parent struct {
		ParentRef  any                `json:"parentRef"`
		Conditions []metav1.Condition `json:"conditions"`
	}
	var status struct {
		Parents []parent `json:"parents"`
	}
	refs, _, err := unstructured.NestedSlice(o.Object, "spec", "parentRefs")
	for _, ref := range refs {
		status.Parents = append(status.Parents, parent{ref, met(o, "Accepted")})
	}
	return &status, err
}

// reports is a controller whose status has only conditions.
func reports(kinds ...string) controller {
	return func(_ *cluster, o *manifest.Object) (any, error) {
		return &struct {
			Conditions []metav1.Condition `json:"conditions"`
		}{met(o, kinds...)}, nil
	}
}

// met returns true conditions of the given types.
func met(o *manifest.Object, kinds ...string) []metav1.Condition {
	var all []metav1.Condition
	for _, t := range kinds {
		all = append(all, metav1.Condition{
			Type: t, Status: metav1.ConditionTrue, Reason: t, ObservedGeneration: o.GetGeneration(), LastTransitionTime: now,
		})
	}
	return all
}

func (c *cluster) certificate(o *manifest.Object) (any, error) {
	names, _, _ := unstructured.NestedStringSlice(o.Object, "spec", "dnsNames")
	addresses, _, _ := unstructured.NestedStringSlice(o.Object, "spec", "ipAddresses")
	data, err := keyPair(append(names, addresses...))
	if err != nil {
		return nil, err
	}
	s := secret(o.GetNamespace(), manifest.String(o, "spec", "secretName"), data)
	s.SetAnnotations(map[string]string{"cert-manager.io/certificate-name": o.GetName()})
	c.secrets = append(c.secrets, s)
	if c.edited(o) {
		c.reissued = append(c.reissued, s)
	}

	return &struct {
		Conditions []metav1.Condition `json:"conditions"`
		NotAfter   metav1.Time        `json:"notAfter"`
	}{met(o, "Ready"), never}, nil
}

func (c *cluster) database(o *manifest.Object) (any, error) {
	data := placeholders("username", "password")
	data["uri"] = fmt.Sprintf("postgresql://coder:placeholder@%s-rw.%s:5432/coder", o.GetName(), o.GetNamespace())
	c.write(o, o.GetName()+"-app", data)

	instances, _, err := unstructured.NestedInt64(o.Object, "spec", "instances")
	conditions := met(o, "Ready", "ContinuousArchiving")
	if o.GetAnnotations()["cnpg.io/hibernation"] == "on" {
		instances, conditions = 0, met(o, "Ready", "cnpg.io/hibernation")
	}
	return &struct {
		Conditions     []metav1.Condition `json:"conditions"`
		Phase          string             `json:"phase"`
		Instances      int64              `json:"instances"`
		ReadyInstances int64              `json:"readyInstances"`
	}{conditions, "Cluster in healthy state", instances, instances}, err
}

func (c *cluster) backup(*manifest.Object) (any, error) {
	return &struct {
		Phase     string      `json:"phase"`
		StoppedAt metav1.Time `json:"stoppedAt"`
	}{"completed", now}, nil
}

// write adds a Secret that owner controls.
func (c *cluster) write(owner *manifest.Object, name string, data map[string]string) {
	s := secret(owner.GetNamespace(), name, data)
	s.SetOwnerReferences([]metav1.OwnerReference{*metav1.NewControllerRef(owner, owner.GroupVersionKind())})
	c.secrets = append(c.secrets, s)
}
