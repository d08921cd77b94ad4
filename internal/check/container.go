package check

import (
	"cmp"
	"reflect"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/utils/ptr"
)

// ImageReference matches the name of an image, with or without its registry, its tag and its digest.
var ImageReference = regexp.MustCompile(
	`^(([\w.-]+|\[[\da-fA-F:]+\])(:\d+)?/)?[a-z\d][a-z\d._/-]*(:\w[\w.-]{0,127})?(@sha\d+:[\da-f]{64,})?$`)

// Image reviews the name of one. The API server takes any text, and only the kubelet finds that it can't be pulled.
func (r *Review) Image(path, image string) {
	if image == "" || ImageReference.MatchString(image) {
		return
	}
	// A webhook that pins images may put a digest of its own in the place of this one.
	if name, _, _ := strings.Cut(image, "@"); ImageReference.MatchString(name) {
		r.Doubt(path, "its digest is not whole: write @sha256: and 64 digits")
		return
	}
	r.Fault(path, "is not an image: use REGISTRY/REPOSITORY:TAG, with no https://, and the repository in lower case")
}

// ObjectName reviews a reference to a Secret, a ConfigMap or the like.
func (r *Review) ObjectName(path, name string) {
	if len(validation.IsDNS1123Subdomain(name)) > 0 {
		r.Fault(path, "%.64q is not a name: use that of an object in this namespace, in lower case", name)
	}
}

// ShortName reviews the name of a container, a volume or a namespace.
func (r *Review) ShortName(path, name string) {
	if len(validation.IsDNS1123Label(name)) > 0 {
		r.Fault(path, "%.64q is not a name: use at most 63 lower-case letters, digits and hyphens", name)
	}
}

// Env reviews where a container's variables come from.
func (r *Review) Env(path string, variables []corev1.EnvVar) {
	for i, variable := range variables {
		if variable.ValueFrom != nil {
			r.valueFrom(Item(path, i)+".valueFrom", variable.ValueFrom)
		}
	}
}

// podField matches the fields of a pod that the kubelet can put in a variable.
var podField = regexp.MustCompile(`^(metadata\.(name|namespace|uid|(labels|annotations)\['.+'\])|` +
	`spec\.(nodeName|host|serviceAccountName)|status\.(host|pod)IPs?)$`)

func (r *Review) valueFrom(path string, from *corev1.EnvVarSource) {
	if countSet(*from) != 1 {
		r.Fault(path, "set exactly one source, such as secretKeyRef")
	}
	if ref := from.SecretKeyRef; ref != nil {
		r.keyRef(path+".secretKeyRef", ref.Name, ref.Key)
	}
	if ref := from.ConfigMapKeyRef; ref != nil {
		r.keyRef(path+".configMapKeyRef", ref.Name, ref.Key)
	}
	if ref := from.FieldRef; ref != nil && !podField.MatchString(ref.FieldPath) {
		r.Fault(path+".fieldRef.fieldPath",
			"%.64q can't go in a variable: use a field such as metadata.name, spec.nodeName or status.podIP", ref.FieldPath)
	}
}

func (r *Review) keyRef(path, name, key string) {
	r.ObjectName(path+".name", name)
	if len(validation.IsConfigMapKey(key)) > 0 {
		r.Fault(path+".key", "is not a key: use letters, digits, -, _ and dots")
	}
}

// EnvFrom reviews the Secrets and ConfigMaps that a container takes all variables from.
func (r *Review) EnvFrom(path string, sources []corev1.EnvFromSource) {
	for i, source := range sources {
		if ref := source.SecretRef; ref != nil {
			r.ObjectName(Item(path, i)+".secretRef.name", ref.Name)
		}
		if ref := source.ConfigMapRef; ref != nil {
			r.ObjectName(Item(path, i)+".configMapRef.name", ref.Name)
		}
	}
}

// countSet counts the alternatives that are chosen in one of Kubernetes' unions, whose fields are all pointers.
func countSet(union any) int {
	count := 0
	for _, alternative := range reflect.ValueOf(union).Fields() {
		if !alternative.IsZero() {
			count++
		}
	}
	return count
}

// Lifecycle reviews a container's hooks, given how long its pod may take to stop.
func (r *Review) Lifecycle(path string, hooks *corev1.Lifecycle, graceSeconds int64) {
	if hooks != nil {
		r.hook(path+".postStart", hooks.PostStart, graceSeconds)
		r.hook(path+".preStop", hooks.PreStop, graceSeconds)
	}
}

func (r *Review) hook(path string, hook *corev1.LifecycleHandler, graceSeconds int64) {
	switch {
	case hook == nil:
	case countSet(*hook) != 1:
		r.Fault(path, "set exactly one of exec, httpGet and sleep")
	case hook.Exec != nil && len(hook.Exec.Command) == 0:
		r.Fault(path+".exec.command", "is missing: give the program and its arguments")
	case hook.Sleep != nil && hook.Sleep.Seconds > graceSeconds:
		r.Fault(path+".sleep.seconds", "outlasts the pod: lower it, or raise spec.terminationGracePeriodSeconds")
	}
}

// SecurityContext reviews that of a container, which overrides its pod's. Either may be nil.
func (r *Review) SecurityContext(path string, container *corev1.SecurityContext, pod *corev1.PodSecurityContext) {
	if container == nil {
		return
	}
	r.ids(path, container.RunAsUser, container.RunAsGroup)
	r.seccomp(path+".seccompProfile", container.SeccompProfile)

	inherited := ptr.Deref(pod, corev1.PodSecurityContext{})
	user := cmp.Or(container.RunAsUser, inherited.RunAsUser)
	nonRoot := cmp.Or(container.RunAsNonRoot, inherited.RunAsNonRoot)
	if ptr.Equal(user, new(int64(0))) && ptr.Deref(nonRoot, false) {
		r.Fault(path, "runAsUser is 0 and runAsNonRoot is true, so the kubelet won't start it: change one of the two")
	}
	if ptr.Deref(container.Privileged, false) && !ptr.Deref(container.AllowPrivilegeEscalation, true) {
		r.Fault(path, "a privileged container can always escalate: remove privileged or allowPrivilegeEscalation")
	}
}

// PodSecurityContext reviews that of a pod.
func (r *Review) PodSecurityContext(path string, pod *corev1.PodSecurityContext) {
	if pod == nil {
		return
	}
	r.ids(path, pod.RunAsUser, pod.RunAsGroup, pod.FSGroup)
	r.seccomp(path+".seccompProfile", pod.SeccompProfile)
	if policy := pod.FSGroupChangePolicy; policy != nil {
		oneOf(r, path+".fsGroupChangePolicy", *policy, corev1.FSGroupChangeOnRootMismatch, corev1.FSGroupChangeAlways)
	}
}

func (r *Review) ids(path string, ids ...*int64) {
	isInvalid := func(id *int64) bool { return id != nil && len(validation.IsValidUserID(*id)) > 0 }
	if slices.ContainsFunc(ids, isInvalid) {
		r.Fault(path, "the ID of a user or a group must be from 0 to 2147483647")
	}
}

func (r *Review) seccomp(path string, profile *corev1.SeccompProfile) {
	if profile == nil {
		return
	}
	oneOf(r, path+".type", profile.Type,
		corev1.SeccompProfileTypeRuntimeDefault, corev1.SeccompProfileTypeLocalhost, corev1.SeccompProfileTypeUnconfined)
	if isLocal := profile.Type == corev1.SeccompProfileTypeLocalhost; isLocal != (profile.LocalhostProfile != nil) {
		r.Fault(path, "set localhostProfile if the type is Localhost, and only then")
	}
}

// IsSidecar reports whether an init container goes on running beside Coder.
func IsSidecar(container corev1.Container) bool {
	return ptr.Deref(container.RestartPolicy, "") == corev1.ContainerRestartPolicyAlways
}

// InitContainer reviews one, but for what it shares with others of its pod: its name and the volumes that it mounts.
func (r *Review) InitContainer(path string, container corev1.Container, pod *corev1.PodSecurityContext, grace int64) {
	r.ShortName(path+".name", container.Name)
	if container.Image == "" {
		r.Fault(path+".image", "is missing: give it a value")
	}
	r.Image(path+".image", container.Image)
	oneOf(r, path+".imagePullPolicy", container.ImagePullPolicy,
		"", corev1.PullAlways, corev1.PullIfNotPresent, corev1.PullNever)
	r.Resources(path+".resources", &container.Resources)
	r.Env(path+".env", container.Env)
	r.EnvFrom(path+".envFrom", container.EnvFrom)
	r.Mounts(path+".volumeMounts", container.VolumeMounts)
	r.SecurityContext(path+".securityContext", container.SecurityContext, pod)
	r.Lifecycle(path+".lifecycle", container.Lifecycle, grace)

	// Kubernetes 1.34 takes any text here.
	policy := ptr.Deref(container.RestartPolicy, corev1.ContainerRestartPolicyAlways)
	if !slices.Contains([]string{"Always", "OnFailure", "Never"}, string(policy)) {
		r.Doubt(path+".restartPolicy", "%.64q makes no sidecar, so Coder waits for this to end: write Always", policy)
	}
	hasProbe := cmp.Or(container.StartupProbe, container.ReadinessProbe, container.LivenessProbe) != nil
	if (hasProbe || container.Lifecycle != nil) && !IsSidecar(container) {
		r.Fault(path, "only a sidecar can have probes or hooks: set restartPolicy to Always, or remove them")
	}
	for i, port := range container.Ports {
		r.containerPort(Item(path+".ports", i), port)
	}
	// No shell splits the command, so this would be the name of a file.
	if len(container.Command) == 1 && strings.Contains(container.Command[0], " ") {
		r.Doubt(path+".command", "is one word with spaces in it: list each argument, or start with sh and -c")
	}
}

func (r *Review) containerPort(path string, port corev1.ContainerPort) {
	if len(validation.IsValidPortNum(int(port.ContainerPort))) > 0 {
		r.Fault(path+".containerPort", "must be from 1 to 65535")
	}
	if port.Name != "" && len(validation.IsValidPortName(port.Name)) > 0 {
		r.Fault(path+".name", "%.64q is not a port's name: use at most 15 lower-case letters, digits and hyphens", port.Name)
	}
	oneOf(r, path+".protocol", port.Protocol, "", corev1.ProtocolTCP, corev1.ProtocolUDP, corev1.ProtocolSCTP)
}

// Host reviews a DNS name.
func (r *Review) Host(path, host string) {
	if len(validation.IsDNS1123Subdomain(host)) > 0 {
		r.Fault(path, "%.64q is not a host: use a lower-case DNS name with no scheme, port or wildcard", host)
	}
}
