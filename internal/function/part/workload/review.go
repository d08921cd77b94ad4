package workload

import (
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	netutils "k8s.io/utils/net"
	"k8s.io/utils/ptr"

	"github.com/coderplane/coderplane/internal/check"
	"github.com/coderplane/coderplane/internal/coderpod"
)

// Review looks for mistakes in the fields that all workloads share. userSet tells the user's fields from defaults.
func Review(review *check.Review, spec Spec, userSet func(path ...string) bool) {
	reviewImage(review, spec)
	review.Resources("spec.resources", spec.Resources)
	review.Env("spec.extraEnv", spec.ExtraEnv)
	review.EnvFrom("spec.envFrom", spec.EnvFrom)
	review.Lifecycle("spec.lifecycle", spec.Lifecycle, graceSeconds(spec))
	review.PodSecurityContext("spec.podSecurityContext", spec.PodSecurityContext)
	review.SecurityContext("spec.securityContext", securityContext(spec), spec.PodSecurityContext)

	for i, volume := range spec.Volumes {
		review.Volume(check.Item("spec.volumes", i), volume)
	}
	review.Mounts("spec.volumeMounts", spec.VolumeMounts)
	reviewInitContainers(review, spec)
	reviewPlacement(review, spec)
	reviewResolver(review, spec)
	reviewIgnored(review, spec, userSet)
	if userSet("volumes") {
		reviewUnmounted(review, spec)
	}
}

// reviewUnmounted finds a volume whose files no container would have.
func reviewUnmounted(review *check.Review, spec Spec) {
	mounts := slices.Clone(spec.VolumeMounts)
	for _, container := range spec.InitContainers {
		mounts = append(mounts, container.VolumeMounts...)
	}
	for i, volume := range spec.Volumes {
		holdsFiles := volume.ConfigMap != nil || volume.Secret != nil
		mountsIt := func(mount corev1.VolumeMount) bool { return mount.Name == volume.Name }
		if holdsFiles && !slices.ContainsFunc(mounts, mountsIt) {
			review.Doubt(check.Item("spec.volumes", i), "is mounted nowhere: add it to spec.volumeMounts, or remove it")
		}
	}
}

// HasSidecar reports whether a container runs beside Coder, and so may listen on localhost.
func (s Spec) HasSidecar() bool { return slices.ContainsFunc(s.InitContainers, check.IsSidecar) }

// versionWithoutV matches Coder's own image with a tag in the form of its chart's version.
var versionWithoutV = regexp.MustCompile(`^ghcr\.io/coder/coder:\d+\.\d+\.\d+$`)

func reviewImage(review *check.Review, spec Spec) {
	review.Image("spec.image", spec.Image)
	if versionWithoutV.MatchString(spec.Image) {
		review.Doubt("spec.image", "Coder's tags start with v: write %s", strings.Replace(spec.Image, ":", ":v", 1))
	}
}

func reviewInitContainers(review *check.Review, spec Spec) {
	taken := []string{coderpod.ContainerName}
	for i, container := range spec.InitContainers {
		field := check.Item("spec.initContainers", i)
		review.InitContainer(field, container, spec.PodSecurityContext, graceSeconds(spec))

		if slices.Contains(taken, container.Name) {
			review.Fault(field+".name", "another container is named %.64q: choose another name", container.Name)
		}
		taken = append(taken, container.Name)

		for j, mount := range container.VolumeMounts {
			if !mayHaveVolume(spec, mount.Name) {
				review.Fault(check.Item(field+".volumeMounts", j)+".name", msgNoVolume, mount.Name)
			}
		}
	}
}

// mayHaveVolume counts our own volumes too. Those for the pods' certificates are only known once they are decided.
func mayHaveVolume(spec Spec, name string) bool {
	own, _ := ownVolumes(spec, nil)
	hasName := func(volume corev1.Volume) bool { return volume.Name == name }
	return slices.ContainsFunc(spec.Volumes, hasName) || slices.ContainsFunc(own, hasName) ||
		strings.HasPrefix(name, "tls-")
}

func reviewPlacement(review *check.Review, spec Spec) {
	review.Placement("spec", check.Placement{
		NodeSelector: spec.NodeSelector,
		Tolerations:  spec.Tolerations,
		Affinity:     spec.Affinity,
		Spread:       spec.TopologySpreadConstraints,
	})
	for i, constraint := range spec.TopologySpreadConstraints {
		if constraint.LabelSelector == nil {
			review.Doubt(check.Item("spec.topologySpreadConstraints", i),
				"has no labelSelector, so it counts no pod and spreads nothing: select the pods' labels")
		}
	}
}

// reviewResolver checks how the pods find other hosts.
func reviewResolver(review *check.Review, spec Spec) {
	reviewIP := func(field, text string) {
		if netutils.ParseIPSloppy(text) == nil {
			review.Fault(field, "%.64q is not an IP address such as 192.0.2.1", text)
		}
	}
	for i, alias := range spec.HostAliases {
		field := check.Item("spec.hostAliases", i)
		reviewIP(field+".ip", alias.IP)
		for j, host := range alias.Hostnames {
			review.Host(check.Item(field+".hostnames", j), host)
		}
	}

	const maxNameservers = 3
	servers := ptr.Deref(spec.DNSConfig, corev1.PodDNSConfig{}).Nameservers
	if len(servers) > maxNameservers {
		review.Fault("spec.dnsConfig.nameservers", "has %d entries: keep it to %d", len(servers), maxNameservers)
	}
	for i, server := range servers {
		reviewIP(check.Item("spec.dnsConfig.nameservers", i), server)
	}
}

// reviewIgnored names what the user wrote in vain. A default of no use is passed over, since no user can remove it.
func reviewIgnored(review *check.Review, spec Spec, userSet func(path ...string) bool) {
	account := spec.ServiceAccount
	accountIsForeign := account != nil && ptr.Deref(account.DisableCreate, false)
	if accountIsForeign && len(account.Annotations) > 0 && userSet("serviceAccount", "annotations") {
		review.Doubt("spec.serviceAccount.annotations",
			"has no effect with disableCreate: annotate your ServiceAccount yourself, and remove this")
	}

	// Whoever sets enabled to false has turned metrics off on purpose.
	metrics := spec.Metrics
	if metrics == nil || metrics.Enabled != nil {
		return
	}
	if userSet("metrics", "serviceMonitor") && ptr.Deref(metrics.ServiceMonitor.Enabled, true) {
		review.Doubt("spec.metrics.serviceMonitor", "has no effect while metrics are off: set spec.metrics.enabled to true")
	}
}
