package database

import (
	"maps"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"

	"github.com/coderplane/coderplane/internal/annotation"
	"github.com/coderplane/coderplane/internal/cnpg"
	"github.com/coderplane/coderplane/internal/coderpod"
	"github.com/coderplane/coderplane/internal/env"
	"github.com/coderplane/coderplane/internal/function/plan"
	"github.com/coderplane/coderplane/internal/k8s"
)

const (
	// labelTrial selects the pod that tries an edit.
	labelTrial     = "coder.com/database-trial"
	trialContainer = "postgres"
	trialFolder    = "/trial"

	// trialScript starts PostgreSQL on an empty database. The parameters are its arguments, and so stay text.
	trialScript = `rm -rf "$PGDATA" && initdb --no-sync --auth=trust >/dev/null && exec postgres "$@"`

	// trialVolume holds an empty database and a few files of its log.
	trialVolume = "1Gi"
)

// buildTrial returns the objects that try an edit. None is retained, and Ready waits only for their verdict.
func buildTrial(spec Spec, trial *TrialDecision) []plan.Desired {
	name := spec.trialName(trial.ID)
	var all []plan.Desired
	if trial.OfInstance {
		all = append(all, unawaited(keyTrialPod+trial.ID, trialDeployment(spec, trial, name)))
	}
	if trial.Store == nil {
		return all
	}

	store := &cnpg.ObjectStore{TypeMeta: cnpg.ObjectStores.TypeMeta, ObjectMeta: spec.meta(name), Spec: *trial.Store}
	all = append(all, unawaited(keyTrialStore+trial.ID, store))
	// The time doesn't run while the scratch Cluster could not start anyway.
	if trial.AwaitsAuthority {
		return all
	}
	deadline := timer(spec.with(trial.Wanted), name, trial.Image, trialSeconds)
	all = append(all, unawaited(keyTrialTimer+trial.ID, deadline))
	if spec.Isolated {
		all = append(all, unawaited(keyTrialPolicy+trial.ID, networkPolicy(spec, name)))
	}
	if trial.HasScratch {
		return append(all, plan.Keep(keyTrialCluster+trial.ID)...)
	}
	// The folder is known once the timer exists.
	if trial.Folder != "" {
		all = append(all, unawaited(keyTrialCluster+trial.ID, archivingCluster(spec, trial, name)))
	}
	return all
}

// trialDeployment runs the real postgres where an instance would run. A Cluster would do too, but tells only its log
// why it doesn't start. A Deployment also tells of a pod that is refused, and has a deadline.
func trialDeployment(spec Spec, trial *TrialDecision, name string) *appsv1.Deployment {
	selector := labelled(labelTrial, name)
	pod := placedPod(trial.Wanted.InstanceSettings)
	ignoreInstances(&pod, spec, selector)
	// With a high priority the scheduler would evict others to make room, and the running instance among them.
	pod.PriorityClassName = ""
	pod.ServiceAccountName = serviceAccount(spec, trial.Model)
	pod.AutomountServiceAccountToken = new(false)
	pod.EnableServiceLinks = new(false)
	pod.TerminationGracePeriodSeconds = new(int64(1))
	pod.ImagePullSecrets = pullSecrets(spec)
	// A volume with no source is an emptyDir. An empty one would be dropped on its way to Crossplane.
	pod.Volumes = []corev1.Volume{{Name: "data"}}

	container := &pod.Containers[0]
	container.Name = trialContainer
	container.Image = trial.Image
	container.Command = []string{"sh", "-c", trialScript, "postgres"}
	container.Args = postgresArguments(trial.Parameters)
	container.Env = []corev1.EnvVar{env.Text("PGDATA", trialFolder+"/data"), env.Text("PGHOST", trialFolder)}
	container.VolumeMounts = []corev1.VolumeMount{{Name: "data", MountPath: trialFolder}}
	container.SecurityContext = scratchSecurity(spec, trial.Model)
	container.TerminationMessagePolicy = corev1.TerminationMessageFallbackToLogsOnError
	query := &corev1.ExecAction{Command: []string{"psql", "--no-psqlrc", "--dbname=postgres", "--command=SELECT 1"}}
	container.ReadinessProbe = &corev1.Probe{
		ProbeHandler:   corev1.ProbeHandler{Exec: query},
		PeriodSeconds:  2,
		TimeoutSeconds: 5,
	}

	podLabels := k8s.Merge(spec.PodLabels, selector.MatchLabels, map[string]string{coderpod.LabelDeployment: name})
	return &appsv1.Deployment{
		TypeMeta:   k8s.Deployments.TypeMeta,
		ObjectMeta: spec.meta(name),
		Spec: appsv1.DeploymentSpec{
			Replicas:                new(int32(1)),
			Selector:                selector,
			ProgressDeadlineSeconds: new(int32(trialSeconds)),
			Template: corev1.PodTemplateSpec{
				ObjectMeta: metav1.ObjectMeta{Labels: podLabels},
				Spec:       pod,
			},
		},
	}
}

// placedPod returns all that the scheduler knows of an instance.
func placedPod(settings annotation.InstanceSettings) corev1.PodSpec {
	resources := ptr.Deref(settings.Resources, corev1.ResourceRequirements{})
	return corev1.PodSpec{
		Containers:                []corev1.Container{{Resources: resources}},
		NodeSelector:              settings.NodeSelector,
		Tolerations:               settings.Tolerations,
		Affinity:                  settings.Affinity.DeepCopy(),
		TopologySpreadConstraints: slices.Clone(settings.TopologySpreadConstraints),
		PriorityClassName:         string(settings.PriorityClassName),
	}
}

// ignoreInstances keeps the running instances out of a pod's rules, since one that restarts doesn't meet itself.
func ignoreInstances(pod *corev1.PodSpec, spec Spec, selector *metav1.LabelSelector) {
	for i := range pod.TopologySpreadConstraints {
		pod.TopologySpreadConstraints[i].LabelSelector = selector
		pod.TopologySpreadConstraints[i].MatchLabelKeys = nil
	}
	if pod.Affinity == nil || pod.Affinity.PodAntiAffinity == nil {
		return
	}
	instance := labels.Set(k8s.Merge(spec.PodLabels, instanceSelector(spec.name()).MatchLabels))
	required := &pod.Affinity.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution
	*required = slices.DeleteFunc(*required, func(term corev1.PodAffinityTerm) bool {
		avoided, err := metav1.LabelSelectorAsSelector(term.LabelSelector)
		return err == nil && avoided.Matches(instance)
	})
}

// postgresArguments returns the parameters, and then those that CloudNativePG would add. It listens on no port.
func postgresArguments(parameters map[string]string) []string {
	var arguments []string
	set := func(name, value string) {
		// The kubelet would expand $(NAME).
		arguments = append(arguments, "-c", strings.ReplaceAll(name+"="+value, "$", "$$"))
	}
	for _, name := range slices.Sorted(maps.Keys(parameters)) {
		set(name, parameters[name])
	}
	set("shared_preload_libraries", strings.Join(cnpg.PreloadedLibraries(parameters), ","))
	set("archive_mode", "on")
	set("listen_addresses", "")
	set("unix_socket_directories", trialFolder)
	return arguments
}

// archivingCluster is an empty database that archives its first file of the log through the plugin, as the instances
// would.
func archivingCluster(spec Spec, trial *TrialDecision, name string) *cnpg.Cluster {
	cluster := scratchCluster(spec, name, trial.Model, trial.RunningImage)
	// The plugin lets only the ServiceAccount of a Cluster's own name read its ObjectStore.
	cluster.Spec.ServiceAccountName = ""
	cluster.Spec.ImagePullSecrets = trial.Model.ImagePullSecrets
	cluster.Spec.Storage.Size = trialVolume
	cluster.Spec.WALStorage = nil
	cluster.Spec.Resources = new(sidecarResources(trial.Model.Resources))
	cluster.Spec.Plugins = archiver(name, trial.Folder)
	// One that can't archive would keep trying for half an hour before it stops.
	cluster.Spec.StopDelay = 10
	return cluster
}
