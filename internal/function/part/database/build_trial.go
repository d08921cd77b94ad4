package database

import (
	"maps"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"

	"github.com/coderplane/coderplane/internal/annotation"
	"github.com/coderplane/coderplane/internal/cnpg"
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

// trial returns the objects that try an edit. None is retained, and their verdict is what Ready waits for.
func trial(s Spec, d *TrialDecision) (all []plan.Desired) {
	name := s.trialName(d.ID)
	add := func(key string, obj k8s.Object) {
		all = append(all, plan.Desired{Key: key + d.ID, Object: obj, Unawaited: true})
	}
	if d.OfInstance {
		add(keyTrialPod, trialDeployment(s, d, name))
	}
	if d.Store == nil {
		return all
	}
	add(keyTrialStore, &cnpg.ObjectStore{TypeMeta: cnpg.ObjectStores.TypeMeta, ObjectMeta: s.meta(name), Spec: *d.Store})
	if d.AwaitsAuthority {
		return all
	}
	add(keyTrialTimer, timer(s.with(d.Wanted), name, d.Image, trialSeconds))
	if s.Isolated {
		add(keyTrialPolicy, networkPolicy(s, name))
	}
	if d.HasScratch {
		return append(all, plan.Keep(keyTrialCluster+d.ID)...)
	}
	if d.Folder != "" {
		add(keyTrialCluster, archivingCluster(s, d, name))
	}
	return all
}

// trialDeployment runs the real postgres where an instance would run. A Cluster would do too, but tells only its log
// why it doesn't start. A Deployment also tells of a pod that is refused, and has a deadline.
func trialDeployment(s Spec, d *TrialDecision, name string) *appsv1.Deployment {
	own := labelled(labelTrial, name)
	pod := placedPod(d.Wanted.InstanceSettings)
	ignoreInstances(&pod, s, own)
	// With a high priority the scheduler would evict others to make room, and the running instance among them.
	pod.PriorityClassName = ""
	pod.ServiceAccountName = serviceAccount(s, d.Model)
	pod.AutomountServiceAccountToken = new(false)
	pod.EnableServiceLinks = new(false)
	pod.TerminationGracePeriodSeconds = new(int64(1))
	pod.ImagePullSecrets = pullSecrets(s)
	// A volume with no source is an emptyDir. An empty one would be dropped on its way to Crossplane.
	pod.Volumes = []corev1.Volume{{Name: "data"}}

	c := &pod.Containers[0]
	c.Name = trialContainer
	c.Image = d.Image
	c.Command = []string{"sh", "-c", trialScript, "postgres"}
	c.Args = postgresArguments(d.Parameters)
	c.Env = []corev1.EnvVar{env.Text("PGDATA", trialFolder+"/data"), env.Text("PGHOST", trialFolder)}
	c.VolumeMounts = []corev1.VolumeMount{{Name: "data", MountPath: trialFolder}}
	c.SecurityContext = scratchSecurity(s, d.Model)
	c.TerminationMessagePolicy = corev1.TerminationMessageFallbackToLogsOnError
	query := &corev1.ExecAction{Command: []string{"psql", "--no-psqlrc", "--dbname=postgres", "--command=SELECT 1"}}
	c.ReadinessProbe = &corev1.Probe{ProbeHandler: corev1.ProbeHandler{Exec: query}, PeriodSeconds: 2, TimeoutSeconds: 5}

	return &appsv1.Deployment{TypeMeta: k8s.Deployments.TypeMeta, ObjectMeta: s.meta(name), Spec: appsv1.DeploymentSpec{
		Replicas:                new(int32(1)),
		Selector:                own,
		ProgressDeadlineSeconds: new(int32(trialSeconds)),
		Template: corev1.PodTemplateSpec{
			ObjectMeta: metav1.ObjectMeta{Labels: k8s.Merge(s.PodLabels, own.MatchLabels)}, Spec: pod,
		},
	}}
}

func pullSecrets(s Spec) (all []corev1.LocalObjectReference) {
	for _, secret := range s.ImagePullSecrets {
		all = append(all, corev1.LocalObjectReference{Name: string(secret.Name)})
	}
	return all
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
func ignoreInstances(pod *corev1.PodSpec, s Spec, own *metav1.LabelSelector) {
	for i := range pod.TopologySpreadConstraints {
		pod.TopologySpreadConstraints[i].LabelSelector = own
		pod.TopologySpreadConstraints[i].MatchLabelKeys = nil
	}
	if pod.Affinity == nil || pod.Affinity.PodAntiAffinity == nil {
		return
	}
	instance := labels.Set(k8s.Merge(s.PodLabels, instances(s.name()).MatchLabels))
	required := &pod.Affinity.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution
	*required = slices.DeleteFunc(*required, func(term corev1.PodAffinityTerm) bool {
		selector, err := metav1.LabelSelectorAsSelector(term.LabelSelector)
		return err == nil && selector.Matches(instance)
	})
}

// postgresArguments returns the parameters, and then those that CloudNativePG would add. It listens on no port.
func postgresArguments(parameters map[string]string) (arguments []string) {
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
func archivingCluster(s Spec, d *TrialDecision, name string) *cnpg.Cluster {
	c := scratchCluster(s, name, d.Model, d.RunningImage)
	// The plugin lets only the ServiceAccount of a Cluster's own name read its ObjectStore.
	c.Spec.ServiceAccountName = ""
	c.Spec.ImagePullSecrets = d.Model.ImagePullSecrets
	c.Spec.Storage.Size = trialVolume
	c.Spec.WALStorage = nil
	c.Spec.Resources = new(sidecarResources(d.Model.Resources))
	c.Spec.Plugins = []cnpg.Plugin{*cnpg.Barman(name, d.Folder)}
	c.Spec.Plugins[0].IsWALArchiver = true
	// One that can't archive would keep trying for half an hour before it stops.
	c.Spec.StopDelay = 10
	return c
}

// timer returns a Job that makes no pod, and ends after some seconds. It is the clock that the function lacks.
func timer(s Spec, name, image string, seconds int64) *batchv1.Job {
	pod := corev1.PodSpec{
		RestartPolicy: corev1.RestartPolicyNever,
		// Admission policies judge a Job by its template, so this looks like the database's other pods.
		Containers: []corev1.Container{{
			Name: "none", Image: image,
			Resources: sidecarResources(s.Resources), SecurityContext: scratchSecurity(s, cnpg.ClusterSpec{}),
		}},
	}
	return &batchv1.Job{TypeMeta: jobs.TypeMeta, ObjectMeta: s.meta(name), Spec: batchv1.JobSpec{
		Parallelism:           new(int32(0)),
		ActiveDeadlineSeconds: &seconds,
		Template:              corev1.PodTemplateSpec{Spec: pod},
	}}
}
