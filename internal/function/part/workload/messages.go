package workload

// Of what a Deployment waits for.
const (
	msgScaledToZero  = "No pod runs: set spec.replicas to 1 or more."
	msgScaledDown    = "Deployment %q was scaled to no pod: raise its autoscaler's minimum, or set spec.replicas."
	msgSourceMissing = "Waiting for %s: create it in this namespace, or correct the reference."
	msgNameTaken     = "Waiting for a name that is taken: see the condition ObjectsOwned."
	msgTaken         = "Deployment %q is someone else's: see the condition ObjectsOwned."
	msgPodsKept      = "The pods stay as they are. %s"
	msgPaused        = "Deployment %q is paused. %s"
	msgPausedByHand  = "Someone paused the Deployment: run kubectl rollout resume deployment/%s."
	msgRollingOut    = "Waiting for Deployment %q to roll out the current spec."
	msgInvalid       = "The API server finds the edit of Deployment %q invalid, so its pods stay as they are: " +
		"coderplane status and the composite's events say why."
	msgNoReadyPod = "Deployment %q has no ready pod. One that has stopped answering is restarted after a minute, " +
		"unless spec.livenessProbe is off: see its pods' events and logs."
	msgNoProgress = "Deployment %q makes no progress (%s). Old pods may be finishing builds, or new ones migrating: " +
		"see their events and logs."
)

// Of a pod that can't run.
const (
	msgOldPodsServe  = "The old pods serve, but the new one doesn't. "
	msgImagePull     = "Container %q cannot pull the image %s: correct it, or spec.imagePullSecrets."
	msgNotCreated    = "Container %q cannot be created (%s): the pod's events say why."
	msgCrashLooping  = "Container %q keeps exiting: %s. Correct that, or undo the edit."
	msgSeeLog        = "coderplane status shows its error"
	msgPodsRefused   = "The cluster refuses to create the pod: %s."
	msgNoQuota       = "The namespace has no room for the pod: %s. Raise its quota, or lower spec.resources."
	msgUnschedulable = "No node can take the pod: %s. Add capacity, " +
		"or relax spec.resources, nodeSelector, tolerations or affinity."
	msgProbeFails = "It runs, but its probe of /healthz still fails after %d seconds. It must listen on all " +
		"addresses, so check CODER_HTTP_ADDRESS; coderplane status shows the probe's error."
	msgNotStarted  = "It has not started after %d seconds: coderplane status shows what it waits for."
	msgVolumeInUse = " The old pod may hold a volume that only one node can mount."
	msgOrRecreate  = " If it can't run beside the old pod, set spec.rollout.strategy to Recreate, which stops that first."
)

// Of warnings.
const (
	msgCorrection = "A correction of %s waits for the pods' next restart: " +
		"to have it now, add anything to spec.podAnnotations."
	msgMoreSettings = "Further settings with a fault, which show once these are corrected: %d."
)
