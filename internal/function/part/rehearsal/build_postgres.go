package rehearsal

import (
	"cmp"
	_ "embed"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/utils/ptr"

	"github.com/coderplane/coderplane/internal/coderpod"
	"github.com/coderplane/coderplane/internal/env"
)

var (
	//go:embed scripts/prepare.sh
	prepareScript string
	//go:embed scripts/postgres.sh
	postgresScript string
	//go:embed scripts/copy.sh
	copyScript string
	//go:embed scripts/disarm.sql
	disarmSQL string
	//go:embed scripts/stopwatch.sql
	stopwatchSQL string
	//go:embed scripts/check.sh
	checkScript string
)

// The names of the containers and volumes have a prefix, since they stand among the user's own.
const (
	containerPrepare  = "rehearsal-prepare"
	containerPostgres = "rehearsal-postgres"
	containerCopy     = "rehearsal-copy"

	// The shared volume has PostgreSQL's socket and a few small files, and the other one has its data.
	sharedVolume = "rehearsal-shared"
	sharedPath   = "/rehearsal/shared"
	dataVolume   = "rehearsal-data"
	dataPath     = "/rehearsal/data"
)

const (
	// exitNoUser is the check's exit code for FaultNoUser.
	exitNoUser = 42
	// patienceSeconds is how long Coder may be silent once it has migrated.
	patienceSeconds = 90
	// fallbackID is the user and the group of the added containers, unless Coder's are known.
	fallbackID int64 = 1000
)

var (
	sharedMount = corev1.VolumeMount{Name: sharedVolume, MountPath: sharedPath}
	dataMount   = corev1.VolumeMount{Name: dataVolume, MountPath: dataPath}
	passwdMount = corev1.VolumeMount{Name: sharedVolume, MountPath: "/etc/passwd", SubPath: "passwd", ReadOnly: true}
)

// addPostgres adds the containers that run PostgreSQL's image, and their volumes, to a server's pod.
func addPostgres(spec Spec, rehearsal Rehearsal, pod *corev1.PodSpec) {
	coder := pod.Containers[0]
	model := corev1.Container{
		Image:                    spec.image(rehearsal.Original),
		Env:                      []corev1.EnvVar{env.Text("SHARED", sharedPath), env.Text("DATA", dataPath)},
		VolumeMounts:             []corev1.VolumeMount{sharedMount, dataMount},
		Resources:                ptr.Deref(spec.Resources, resourcesBeside(coder, "100m", "256Mi")),
		SecurityContext:          restricted(rehearsal, pod),
		TerminationMessagePolicy: corev1.TerminationMessageFallbackToLogsOnError,
	}

	pod.InitContainers = append(pod.InitContainers, running(model, containerPrepare, prepareScript), postgres(model))
	if !rehearsal.Empty {
		pod.InitContainers = append(pod.InitContainers, copier(model, rehearsal, coder))
	}
	pod.Containers = append(pod.Containers, checker(model, rehearsal, coder))

	pod.Volumes = append(pod.Volumes,
		corev1.Volume{Name: sharedVolume, VolumeSource: corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{}}},
		corev1.Volume{Name: dataVolume, VolumeSource: dataSource(spec, rehearsal)},
	)
	for _, pullSecret := range rehearsal.Original.PullSecrets {
		if !slices.Contains(pod.ImagePullSecrets, pullSecret) {
			pod.ImagePullSecrets = append(pod.ImagePullSecrets, pullSecret)
		}
	}
	if !rehearsal.Empty && !rehearsal.AssignsUsers {
		letWriteToVolume(pod)
	}
}

// running returns a copy of the model that runs a script.
func running(model corev1.Container, name, script string, arguments ...string) corev1.Container {
	container := *model.DeepCopy()
	container.Name = name
	for _, word := range slices.Concat([]string{"bash", "-c", script, name}, arguments) {
		// The kubelet would otherwise turn $$ into $, and expand $(NAME).
		container.Command = append(container.Command, strings.ReplaceAll(word, "$", "$$"))
	}
	return container
}

// postgres returns a sidecar. The containers after it start once it accepts connections.
func postgres(model corev1.Container) corev1.Container {
	container := running(model, containerPostgres, postgresScript)
	container.RestartPolicy = new(corev1.ContainerRestartPolicyAlways)
	container.VolumeMounts = append(container.VolumeMounts, passwdMount)
	isReady := &corev1.ExecAction{Command: []string{"pg_isready", "--host=" + sharedPath, "--username=coder"}}
	container.StartupProbe = &corev1.Probe{
		ProbeHandler:     corev1.ProbeHandler{Exec: isReady},
		PeriodSeconds:    1,
		TimeoutSeconds:   5,
		FailureThreshold: deadlineSeconds,
	}
	return container
}

func copier(model corev1.Container, rehearsal Rehearsal, coder corev1.Container) corev1.Container {
	container := running(model, containerCopy, copyScript, disarmSQL+stopwatchSQL)
	container.Env = append(container.Env,
		env.Text("PGCONNECT_TIMEOUT", "10"), env.Text("PGAPPNAME", "coderplane-rehearsal"))
	if token := rehearsal.Token; token != nil {
		container.Env = append(container.Env, env.Secret("OPERATOR_TOKEN", token.Name, token.Key))
	}

	if credentials := rehearsal.Original.Secret; credentials != "" {
		container.Env = append(container.Env,
			env.Secret("PGHOST", credentials, "host"),
			env.Secret("PGDATABASE", credentials, "dbname"),
			env.Secret("PGUSER", credentials, "username"),
			env.Secret("PGPASSWORD", credentials, "password"),
		)
		return container
	}

	variables := &corev1.SecretEnvSource{LocalObjectReference: corev1.LocalObjectReference{Name: rehearsal.Name}}
	container.EnvFrom = []corev1.EnvFromSource{{SecretRef: variables}}
	// The URL may name certificates or a socket in any of Coder's volumes.
	container.VolumeMounts = append(container.VolumeMounts, coder.VolumeMounts...)
	return container
}

func checker(model corev1.Container, rehearsal Rehearsal, coder corev1.Container) corev1.Container {
	container := running(model, coderpod.RehearsalCheck, checkScript)
	container.Resources = resourcesBeside(coder, "10m", "32Mi")

	// It asks at the pod's address, as the probes would, so that a listener on loopback doesn't pass.
	podIP := &corev1.EnvVarSource{FieldRef: &corev1.ObjectFieldSelector{APIVersion: "v1", FieldPath: "status.podIP"}}
	container.Env = append(container.Env,
		corev1.EnvVar{Name: "ADDRESS", ValueFrom: podIP},
		env.Text("PORT", strconv.Itoa(int(httpPort(coder)))),
		env.Text("PATIENCE", strconv.Itoa(patienceSeconds)),
		env.Text("REPORT", corev1.TerminationMessagePathDefault),
	)
	if rehearsal.NeedsUser {
		container.Env = append(container.Env, env.Text("NO_USER_CODE", strconv.Itoa(exitNoUser)))
	}
	return container
}

// httpPort returns the port on which the server's probes would ask.
func httpPort(coder corev1.Container) int32 {
	for _, port := range coder.Ports {
		if port.Name == "http" {
			return port.ContainerPort
		}
	}
	return 8080
}

// resourcesBeside returns small requests. It adds a limit for whatever Coder has one for, since a quota may demand it.
func resourcesBeside(coder corev1.Container, cpu, memory string) corev1.ResourceRequirements {
	resources := corev1.ResourceRequirements{
		Requests: corev1.ResourceList{
			corev1.ResourceCPU:    resource.MustParse(cpu),
			corev1.ResourceMemory: resource.MustParse(memory),
		},
		Limits: corev1.ResourceList{},
	}
	for name, request := range resources.Requests {
		if _, limited := coder.Resources.Limits[name]; limited {
			// Four times the memory holds the largest file that Coder stores, as pg_dump reads it.
			limit := request.DeepCopy()
			limit.Mul(limitFactor[name])
			resources.Limits[name] = limit
		}
	}
	return resources
}

var limitFactor = map[corev1.ResourceName]int64{corev1.ResourceCPU: 10, corev1.ResourceMemory: 4}

// restricted returns the context of the added containers. They run as Coder's user, who can read its certificates.
func restricted(rehearsal Rehearsal, pod *corev1.PodSpec) *corev1.SecurityContext {
	security := &corev1.SecurityContext{
		RunAsNonRoot:             new(true),
		AllowPrivilegeEscalation: new(false),
		ReadOnlyRootFilesystem:   new(true),
		Capabilities:             &corev1.Capabilities{Drop: []corev1.Capability{"ALL"}},
		SeccompProfile:           &corev1.SeccompProfile{Type: corev1.SeccompProfileTypeRuntimeDefault},
	}
	ofContainer := ptr.Deref(pod.Containers[0].SecurityContext, corev1.SecurityContext{}).RunAsUser
	ofPod := ptr.Deref(pod.SecurityContext, corev1.PodSecurityContext{}).RunAsUser
	named := cmp.Or(ofContainer, ofPod)
	if named != nil || !rehearsal.AssignsUsers {
		// PostgreSQL refuses to run as root.
		security.RunAsUser = new(cmp.Or(ptr.Deref(named, 0), fallbackID))
	}
	return security
}

// dataSource returns a claim that belongs to the pod, so that Kubernetes deletes it with the pod whatever else fails.
func dataSource(spec Spec, rehearsal Rehearsal) corev1.VolumeSource {
	if rehearsal.Empty {
		return corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{}}
	}
	size := corev1.ResourceList{corev1.ResourceStorage: quantity(spec.size(rehearsal.Original))}
	claim := corev1.PersistentVolumeClaimSpec{
		AccessModes: []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce},
		Resources:   corev1.VolumeResourceRequirements{Requests: size},
	}
	if class := cmp.Or(string(spec.StorageClassName), rehearsal.Original.StorageClass); class != "" {
		claim.StorageClassName = &class
	}
	template := &corev1.PersistentVolumeClaimTemplate{Spec: claim}
	return corev1.VolumeSource{Ephemeral: &corev1.EphemeralVolumeSource{VolumeClaimTemplate: template}}
}

// letWriteToVolume gives the pod a group, since a new volume belongs to root.
func letWriteToVolume(pod *corev1.PodSpec) {
	if pod.SecurityContext == nil {
		pod.SecurityContext = &corev1.PodSecurityContext{}
	}
	if pod.SecurityContext.FSGroup == nil {
		pod.SecurityContext.FSGroup = new(fallbackID)
	}
}
