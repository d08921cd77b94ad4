package rehearsal

import (
	"regexp"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/coderplane/coderplane/internal/coderpod"
	"github.com/coderplane/coderplane/internal/podstatus"
)

const (
	msgInvalid = "it is invalid, and the composite's events say why"
	msgNoUser  = "Coder serves, but has no user"
	msgNoStart = "its pod doesn't start, most likely for want of its volume, and the pod's events say why"
	msgNoPod   = "nothing is known of its pod: check that coderplane's provider runs, and may write Secrets here"
)

// A Step says how far a rehearsal has come.
type Step string

// The steps, in their order. Failed may follow any of the first three. The kubelet retries, so it need not be the last.
const (
	// StepPreparing means that the pod waits for its node, its volume and its empty PostgreSQL.
	StepPreparing Step = "Preparing"
	// StepCopying means that the data is being copied.
	StepCopying Step = "Copying"
	// StepMigrating means that Coder has been started on the copy, and doesn't serve yet.
	StepMigrating Step = "Migrating"
	// StepPassed means that Coder has served, and has accepted the token.
	StepPassed Step = "Passed"
	// StepFailed means that it takes more than time to go on.
	StepFailed Step = "Failed"
)

// A Fault says what a failure is to be blamed on, since each has another cure.
type Fault string

// The faults.
const (
	// FaultCoder means that the real pod would fail too.
	FaultCoder Fault = "Coder"
	// FaultNoUser means that Coder serves, but that nobody has an account in a copy that should have one.
	FaultNoUser Fault = "NoUser"
	// FaultCopy means that the data can't be copied, or that there is no volume for it.
	FaultCopy Fault = "Copy"
	// FaultPostgres means that the PostgreSQL beside Coder doesn't run.
	FaultPostgres Fault = "Postgres"
	// FaultRoom means that the cluster has no place for this pod beside the ones that serve.
	FaultRoom Fault = "Room"
	// FaultPod means that the cluster refuses or can't place the pod, which may or may not hold for the real one.
	FaultPod Fault = "Pod"
	// FaultRefused means that the API server doesn't take one of the objects.
	FaultRefused Fault = "Refused"
)

// A Result is what the facts of a rehearsal come to.
type Result struct {
	Step Step
	// Migration is how long that took, once the rehearsal has passed.
	Migration time.Duration

	// The rest is set once it has failed. Message is Coder's, PostgreSQL's or Kubernetes' own, and may hold secrets.
	Fault   Fault
	Message string
	// Retries counts how often the kubelet has started the failing container again.
	Retries int32
}

// volumeAwaited matches the scheduler's words for a volume that may simply not have been made yet.
var volumeAwaited = regexp.MustCompile(
	`ephemeral volume|unbound immediate|persistentvolumeclaim ".*-` + dataVolume + `" not found`)

// noStorage matches the words of the scheduler and of PostgreSQL for a volume that can't be had, or is full.
var noStorage = regexp.MustCompile(`enough free storage|available persistent volumes|No space left on device`)

// Judge says which step a rehearsal is in. It tries the wanted pod, while the current one serves.
func Judge(facts Facts, wanted, current corev1.PodSpec) Result {
	if facts.Refused != "" {
		return failed(FaultRefused, facts.Refused)
	}
	if refusal := podstatus.Refusal(facts.Status); refusal != nil {
		return failed(faultOfObstacle(refusal.Message, wanted, current), refusal.Message)
	}

	overdue := podstatus.Overdue(facts.Status) != nil
	for _, pod := range facts.Pods {
		// The Deployment makes another in the place of a pod that is deleted or evicted, and that starts over.
		if pod.Deleted || !pod.Alive {
			continue
		}
		unplaced := podstatus.Judge(pod.Status).First(podstatus.Unschedulable)
		hasNoNews := len(pod.Status.InitContainerStatuses) == 0 && len(pod.Status.ContainerStatuses) == 0
		switch {
		case unplaced == nil && hasNoNews && overdue:
			return failed(FaultCopy, msgNoStart)
		case unplaced == nil:
			return judgeContainers(pod.Status)
		case !volumeAwaited.MatchString(unplaced.Message):
			return failed(faultOfObstacle(unplaced.Message, wanted, current), unplaced.Message)
		case overdue:
			return failed(FaultCopy, unplaced.Message)
		}
	}
	if overdue && facts.Status.Replicas > 0 && len(facts.Pods) == 0 {
		return failed(FaultPod, msgNoPod)
	}
	return Result{Step: StepPreparing}
}

// faultOfObstacle is for a pod that the cluster refuses or can't place. That says nothing against the wanted pod if it
// would fit in the place of the current one.
func faultOfObstacle(message string, wanted, current corev1.PodSpec) Fault {
	fitsAfterwards := podstatus.NoRoom(message) && !podstatus.DemandsMore(wanted, current)
	switch {
	case noStorage.MatchString(message):
		return FaultCopy
	case fitsAfterwards || podstatus.InTheWay(message):
		return FaultRoom
	}
	return FaultPod
}

// judgeContainers is for a pod that has a node.
func judgeContainers(pod corev1.PodStatus) Result {
	if migration, passed := coderpod.RehearsalPassed(pod); passed {
		return Result{Step: StepPassed, Migration: migration}
	}
	if failure := coderpod.RehearsalFailure(pod); failure != nil {
		return judgeFailure(failure)
	}

	isRunningCopy := func(container corev1.ContainerStatus) bool {
		return container.Name == containerCopy && container.State.Running != nil
	}
	switch {
	case slices.ContainsFunc(pod.InitContainerStatuses, isRunningCopy):
		return Result{Step: StepCopying}
	case pod.Phase == corev1.PodRunning:
		return Result{Step: StepMigrating}
	}
	return Result{Step: StepPreparing}
}

func judgeFailure(failure *podstatus.Finding) Result {
	result := failed(FaultCoder, failure.Message)
	result.Retries = failure.Container.RestartCount

	switch failure.Container.Name {
	case containerPrepare, containerPostgres:
		result.Fault = FaultPostgres
	case containerCopy:
		result.Fault = FaultCopy
	case coderpod.RehearsalCheck:
		if failure.Exit != nil && failure.Exit.ExitCode == exitNoUser {
			result.Fault = FaultNoUser
			result.Message = msgNoUser
		}
	default:
		if noStorage.MatchString(failure.Message) {
			result.Fault = FaultCopy
		}
	}
	return result
}

func failed(fault Fault, message string) Result {
	return Result{Step: StepFailed, Fault: fault, Message: message}
}
