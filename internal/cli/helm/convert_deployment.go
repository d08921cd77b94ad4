package helm

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"reflect"
	"regexp"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/cli/manifest"
	"github.com/coderplane/coderplane/internal/coderpod"
)

// This file goes between values and a Deployment, in both directions. A patch is applied to the Deployment that the
// values give, and the result is taken back. A Deployment that no chart made is only taken.

// podExtras are what a pod may have, and a spec can, although the charts have no value for it.
type podExtras struct {
	hostUsers        *bool
	dnsConfig        *corev1.PodDNSConfig
	runtimeClassName *string
	graceSeconds     *int64
	// containerPorts are those of Coder's container, by whose names a Service may call them.
	containerPorts []corev1.ContainerPort
}

func (p *podExtras) take(pod corev1.PodSpec) {
	p.hostUsers = pod.HostUsers
	p.dnsConfig = pod.DNSConfig
	p.runtimeClassName = pod.RuntimeClassName
	p.graceSeconds = pod.TerminationGracePeriodSeconds
	p.containerPorts = pod.Containers[0].Ports
}

// deployment returns what the values and the extras give, with the API server's defaults. It lacks the variables,
// volumes and labels that the chart adds by itself.
func (c *converter) deployment() *appsv1.Deployment {
	coder := &c.Coder
	container := corev1.Container{
		Name:            coderpod.ContainerName,
		Image:           cmp.Or(c.knownImage(), coder.Image.Repo),
		ImagePullPolicy: coder.Image.PullPolicy,
		Command:         coder.Command,
		Args:            coder.CommandArgs,
		Env:             coder.Env,
		EnvFrom:         coder.EnvFrom,
		Ports:           c.containerPorts,
		Resources:       *c.resources(),
		SecurityContext: &coder.SecurityContext,
		Lifecycle:       &coder.Lifecycle,
		VolumeMounts:    coder.VolumeMounts,
		ReadinessProbe:  containerProbe(coder.ReadinessProbe),
		LivenessProbe:   containerProbe(coder.LivenessProbe),
	}
	if len(container.Args) == 0 {
		container.Args = c.subcommand()
	}

	deployment := &appsv1.Deployment{}
	deployment.Labels = coder.Labels
	deployment.Annotations = coder.Annotations
	deployment.Spec.Replicas = coder.ReplicaCount.Value
	deployment.Spec.RevisionHistoryLimit = new(int32(10))
	deployment.Spec.ProgressDeadlineSeconds = new(int32(600))
	deployment.Spec.Template.Labels = coder.PodLabels
	deployment.Spec.Template.Annotations = coder.PodAnnotations
	deployment.Spec.Template.Spec = corev1.PodSpec{
		Containers:                    []corev1.Container{container},
		InitContainers:                coder.InitContainers,
		Volumes:                       coder.Volumes,
		ImagePullSecrets:              coder.Image.PullSecrets,
		ServiceAccountName:            string(coder.ServiceAccount.Name),
		SecurityContext:               &coder.PodSecurityContext,
		NodeSelector:                  coder.NodeSelector,
		Tolerations:                   coder.Tolerations,
		Affinity:                      &coder.Affinity,
		TopologySpreadConstraints:     coder.TopologySpreadConstraints,
		HostAliases:                   coder.HostAliases,
		PriorityClassName:             string(coder.PriorityClassName),
		HostUsers:                     c.hostUsers,
		DNSConfig:                     c.dnsConfig,
		RuntimeClassName:              c.runtimeClassName,
		TerminationGracePeriodSeconds: c.graceSeconds,
		DNSPolicy:                     corev1.DNSClusterFirst,
		RestartPolicy:                 corev1.RestartPolicyAlways,
		SchedulerName:                 corev1.DefaultSchedulerName,
		AutomountServiceAccountToken:  new(true),
	}
	return deployment
}

func containerProbe(values v1alpha1.Probe) *corev1.Probe {
	if !ptr.Deref(values.Enabled, false) {
		return nil
	}
	get := &corev1.HTTPGetAction{Path: "/healthz", Port: intstr.FromString(portHTTP), Scheme: corev1.URISchemeHTTP}
	return &corev1.Probe{
		ProbeHandler:        corev1.ProbeHandler{HTTPGet: get},
		InitialDelaySeconds: values.InitialDelaySeconds,
		PeriodSeconds:       values.PeriodSeconds,
		TimeoutSeconds:      values.TimeoutSeconds,
		SuccessThreshold:    values.SuccessThreshold,
		FailureThreshold:    values.FailureThreshold,
	}
}

// takeProbe sets the values of a probe. One that was on and is gone has been turned off.
func takeProbe(values *v1alpha1.Probe, probe *corev1.Probe) {
	if probe == nil {
		if ptr.Deref(values.Enabled, false) {
			values.Enabled = new(false)
		}
		return
	}
	*values = v1alpha1.Probe{
		Enabled:             new(true),
		InitialDelaySeconds: probe.InitialDelaySeconds,
		PeriodSeconds:       probe.PeriodSeconds,
		TimeoutSeconds:      probe.TimeoutSeconds,
		SuccessThreshold:    probe.SuccessThreshold,
		FailureThreshold:    probe.FailureThreshold,
	}
}

// takeDeployment sets the values from a Deployment whose first container is Coder. It notes under origin what has no
// field.
func (c *converter) takeDeployment(origin string, deployment *appsv1.Deployment) {
	pod := deployment.Spec.Template.Spec
	container := pod.Containers[0]
	coder := &c.Coder

	coder.Labels = deployment.Labels
	coder.Annotations = deployment.Annotations
	coder.ReplicaCount.Value = deployment.Spec.Replicas
	coder.PodLabels = deployment.Spec.Template.Labels
	coder.PodAnnotations = deployment.Spec.Template.Annotations
	if deployment.Spec.Strategy.Type == appsv1.RecreateDeploymentStrategyType {
		coder.Strategy = tree{"type": deployment.Spec.Strategy.Type}
	}

	coder.InitContainers = pod.InitContainers
	coder.Volumes = pod.Volumes
	coder.Image.PullSecrets = pod.ImagePullSecrets
	coder.PodSecurityContext = ptr.Deref(pod.SecurityContext, corev1.PodSecurityContext{})
	coder.NodeSelector = pod.NodeSelector
	coder.Tolerations = pod.Tolerations
	coder.Affinity = ptr.Deref(pod.Affinity, corev1.Affinity{})
	coder.TopologySpreadConstraints = pod.TopologySpreadConstraints
	coder.HostAliases = pod.HostAliases
	coder.PriorityClassName = v1alpha1.ObjectName(pod.PriorityClassName)
	c.take(pod)
	if account := v1alpha1.ObjectName(cmp.Or(pod.ServiceAccountName, "default")); account != coder.ServiceAccount.Name {
		// No chart made this account, so its rights stay the user's own.
		coder.ServiceAccount = serviceAccountValues{Name: account, DisableCreate: true, EnableDeployments: true}
	}

	c.takeImage(container.Image)
	coder.Image.PullPolicy = container.ImagePullPolicy
	coder.Command = container.Command
	coder.CommandArgs = container.Args
	coder.Env = container.Env
	coder.EnvFrom = container.EnvFrom
	coder.Resources = &container.Resources
	if coder.Resources.Limits == nil {
		coder.Resources.Limits = corev1.ResourceList{} // This keeps the chart's default away.
	}
	coder.SecurityContext = ptr.Deref(container.SecurityContext, corev1.SecurityContext{})
	coder.Lifecycle = ptr.Deref(container.Lifecycle, corev1.Lifecycle{})
	coder.VolumeMounts = container.VolumeMounts
	takeProbe(&coder.ReadinessProbe, container.ReadinessProbe)
	takeProbe(&coder.LivenessProbe, container.LivenessProbe)

	for _, sidecar := range pod.Containers[1:] {
		c.notes.add(origin, msgSidecar, sidecar.Name)
	}
	if lost := lostFields(deployment, c.deployment()); len(lost) > 0 {
		c.notes.add(origin, msgNoField, strings.Join(lost, ", "))
	}
}

// takeImage splits an image at its last colon. A digest is split too, and comes out whole when the two are joined.
func (c *converter) takeImage(image string) {
	c.Coder.Image.Repo, c.Coder.Image.Tag = image, ""
	if colon := strings.LastIndex(image, ":"); colon > strings.LastIndex(image, "/") {
		c.Coder.Image.Repo, c.Coder.Image.Tag = image[:colon], image[colon+1:]
	}
}

var (
	// notLost matches the fields that need no place in a spec: an adoption keeps them, the function decides them, or they
	// have a note of their own.
	notLost = regexp.MustCompile(`^spec\.(selector|strategy)\.|\.(serviceAccount|enableServiceLinks)$|` +
		`\.containers\[[1-9]|\.containers\[0\]\.(name$|terminationMessage|startupProbe|\w+Probe\.httpGet\.port$)`)
	// wholeField cuts a path down to the field of a container, of the pod or of the Deployment that holds it.
	wholeField = regexp.MustCompile(`^spec\.(template\.spec\.(containers\[0\]\.(\w+Probe\.)?)?)?\w+`)
)

// lostFields returns the fields of a Deployment's spec that are not the same in what was made of it.
func lostFields(given, kept *appsv1.Deployment) []string {
	leavesOf := func(deployment *appsv1.Deployment) map[string]any {
		spec, _ := runtime.DefaultUnstructuredConverter.ToUnstructured(&deployment.Spec) // The type came from JSON.
		return leaves(tree{"spec": spec})
	}
	keptLeaves := leavesOf(kept)
	var lost []string
	for field, value := range leavesOf(given) {
		if !notLost.MatchString(field) && !reflect.DeepEqual(value, keptLeaves[field]) {
			lost = append(lost, wholeField.FindString(field))
		}
	}
	slices.Sort(lost)
	return slices.Compact(lost)
}

// takePlainDeployment sets the values from a Deployment that no chart made.
func (c *converter) takePlainDeployment(o *manifest.Object) error {
	deployment := &appsv1.Deployment{}
	if err := decodeObject(c, o, deployment); err != nil {
		return err
	}
	dropToolKeys(&deployment.ObjectMeta)
	dropToolKeys(&deployment.Spec.Template.ObjectMeta)
	c.name = deployment.Name
	c.NameOverride = deployment.Name

	pod := &deployment.Spec.Template.Spec
	coder := slices.IndexFunc(pod.Containers, runsCoder)
	pod.Containers[0], pod.Containers[coder] = pod.Containers[coder], pod.Containers[0]
	container := &pod.Containers[0]
	if container.Name != coderpod.ContainerName {
		c.notes.add(manifest.Name(o), msgContainerName, container.Name, coderpod.ContainerName)
	}
	// The values have the program in command, and all else in commandArgs. The image's entrypoint has both.
	words := container.Command
	if len(words) == 0 {
		words = []string{defaultCommand, "server"}
	}
	container.Command = words[:1]
	container.Args = slices.Concat(words[1:], container.Args)
	if path.Base(words[0]) == path.Base(defaultCommand) {
		container.Command = []string{defaultCommand}
	}

	c.takeDeployment(manifest.Name(o), deployment)
	return nil
}

// takeRendered sets what a post-renderer added to the objects that Helm stored, as far as no value could have.
func (c *converter) takeRendered(rendered []*manifest.Object) error {
	if o := lookUp(rendered, "Deployment", c.namespace, c.deploymentName()); o != nil {
		var deployment appsv1.Deployment
		if err := decodeObject(c, o, &deployment); err != nil {
			return err
		}
		if pod := deployment.Spec.Template.Spec; len(pod.Containers) > 0 {
			c.take(pod)
		}
	}
	o := lookUp(rendered, "Service", c.namespace, c.name)
	if o == nil || !c.Coder.Service.Enable {
		return nil
	}
	var service corev1.Service
	if err := decodeObject(c, o, &service); err != nil {
		return err
	}
	if len(service.Spec.Ports) > len(c.chartService().Spec.Ports) {
		c.ownService = c.chartService()
		c.ownService.Spec.Ports = service.Spec.Ports
	}
	return nil
}

// deploymentName returns the name of the release's Deployment.
func (c *converter) deploymentName() string { return cmp.Or(c.NameOverride, c.chart) }

// decodeObject fills a Kubernetes type from an object of the input, and notes the keys that the type lacks.
func decodeObject[T any](c *converter, o *manifest.Object, into *T) error {
	fields := o.DeepCopy().Object
	coerce(fields, c.variables, trialFor[T]())
	unknown, err := unmarshal(fields, into)
	if err != nil {
		return fmt.Errorf("%s: %w", manifest.Name(o), err)
	}
	for _, field := range unknown {
		c.notes.add(manifest.Name(o)+" "+field, msgUnknownKey)
	}
	return nil
}

// toolKey matches the labels and annotations by which a tool knows its own objects, or records their state. Argo CD
// would go on pruning an object that kept them.
var toolKey = regexp.MustCompile(`^((meta\.)?helm\.sh|\w+\.toolkit\.fluxcd\.io|argocd\.argoproj\.io|` +
	`(kubectl|deployment)\.kubernetes\.io)/|^app\.kubernetes\.io/(version|managed-by)$|-status$`)

func dropToolKeys(meta *metav1.ObjectMeta) {
	isToolKey := func(key, _ string) bool { return toolKey.MatchString(key) }
	maps.DeleteFunc(meta.Labels, isToolKey)
	maps.DeleteFunc(meta.Annotations, isToolKey)
}
