package main

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/coderplane/coderplane/internal/cli/converge"
	"github.com/coderplane/coderplane/internal/cli/manifest"
)

// controllerFaults are the ways in which a test keeps the controllers from making everything ready.
type controllerFaults struct {
	// faults are statuses, by id or by kindOf, that take the place of a controller. In them, $generation stands for that
	// of the object.
	faults map[string]string
	// preflightPod is the status of the pod that rehearses an edit, and verifierPod of the one that serves from a backup,
	// unless they pass.
	preflightPod, verifierPod string
	// trialPod is the status of the pod that tries an edit of the database, unless that is ready.
	trialPod string
	// building is true while Coder has builds that haven't ended.
	building bool
}

// runControllers gives each composed object the status of its fault, or else lets its controller run.
func (c *cluster) runControllers() {
	for _, key := range slices.Sorted(maps.Keys(c.composed)) {
		o := c.objects[c.composed[key]]
		if o == nil {
			continue
		}
		if status, faulty := c.faultOf(o); faulty {
			c.setStatus(o, status)
			continue
		}
		c.runController(o)
	}
}

func (c *cluster) faultOf(o *object) (status string, faulty bool) {
	if status, faulty := c.faults[id(o)]; faulty {
		return status, true
	}
	status, faulty = c.faults[kindOf(o)]
	return status, faulty
}

func (c *cluster) setStatus(o *object, status string) {
	if status == stalled {
		return
	}
	o.Object["status"] = c.parse(strings.ReplaceAll(status, "$generation", fmt.Sprint(o.GetGeneration()))).Object
}

// runController runs that of package converge. A render has no pods, no clock and no real backups, so what comes of
// those is added here.
func (c *cluster) runController(o *object) {
	switch kind := kindOf(o); {
	case kind == preflight:
		// A rehearsal never gets ready, so only its pod tells how it fares.
		c.putPod(o, o.GetName(), cmp.Or(c.preflightPod, checkExits(0, "1500")))
		c.setStatus(o, podsStarting)
	case kind == verifier:
		c.putPod(o, o.GetName(), cmp.Or(c.verifierPod, checkExits(0, "0")))
		c.setStatus(o, podsStarting)
	case kind == trial && c.trialPod != "":
		c.putPod(o, o.GetName(), c.trialPod)
		c.setStatus(o, podsStarting)
	case kind == timer:
		c.setStatus(o, timerEnded)
	case kind == "ScheduledBackup":
		c.takeFirstBackup(o)
	case kind == "Backup":
		c.makeReady(o)
		manifest.Child(o.Object, "status")["backupId"] = "id"
	case kind == "OperatorAccess":
		c.makeReady(o)
		c.answerAsCoder(o)
	default:
		c.makeReady(o)
	}
}

// answerAsCoder amends the status of an OperatorAccess. A render takes Coder to be licensed and idle. Here it has no
// licensed feature unless a fault gives it one, and it may be busy.
func (c *cluster) answerAsCoder(access *object) {
	observation := manifest.Child(access.Object, "status", "atProvider")
	delete(observation, "features")
	if awaitIdle := manifest.Child(observation, "awaitIdle"); awaitIdle != nil {
		awaitIdle["done"] = !c.building
	}
}

func (c *cluster) makeReady(o *object) {
	secrets, err := converge.MakeReady(o)
	c.must(err)
	for _, secret := range secrets {
		// Each is written once, so that a story or a snapshot can give it other content.
		if c.objects[id(secret)] != nil {
			continue
		}
		// The function parses a certificate, which is no secret either.
		if o.GetKind() != "Certificate" {
			plantCanary(o, secret)
		}
		c.store(secret)
	}
}

// plantCanary replaces the placeholders in a Secret with values that checkSecrecy would notice. They differ between
// writers, so that a new key is a change.
func plantCanary(writer, secret *object) {
	data := manifest.Child(secret.Object, "data")
	for key := range data {
		value := canary + writer.GetName()
		if key == "uri" {
			value = "postgresql://coder:" + canary + "@" + writer.GetName() + "-rw:5432/coder"
		}
		data[key] = base64.StdEncoding.EncodeToString([]byte(value))
	}
}

// takeFirstBackup does as CloudNativePG, which takes a backup at once unless it has for a schedule of that name.
func (c *cluster) takeFirstBackup(schedule *object) {
	if field(schedule, "spec.suspend") != "false" || c.objects["Backup/"+schedule.GetName()] != nil {
		return
	}
	const backup = `{apiVersion: postgresql.cnpg.io/v1, kind: Backup,
		metadata: {name: %[1]s, creationTimestamp: %[2]q, labels: {cnpg.io/cluster: %[3]s, cnpg.io/scheduled-backup: %[1]s}},
		spec: {method: %[4]s}, status: {phase: completed, backupId: first}}`
	c.put(fmt.Sprintf(backup, schedule.GetName(), field(schedule, "metadata.creationTimestamp"),
		field(schedule, "spec.cluster.name"), field(schedule, "spec.method")))
}

// putPod makes a pod of a Deployment's template.
func (c *cluster) putPod(deployment *object, name, status string) {
	pod := c.put("{apiVersion: v1, kind: Pod, metadata: {name: " + name + "}, status: " + status + "}")
	metadata, _, err := unstructured.NestedMap(deployment.Object, "spec", "template", "metadata")
	c.must(err)
	pod.Object["metadata"] = metadata
	pod.SetName(name)
	pod.SetNamespace(namespace)
}

// exits is the status of a pod whose Coder has ended with a message, after two restarts.
func exits(message string) string {
	return fmt.Sprintf("{containerStatuses: [{name: coder, restartCount: 2, lastState: {terminated: {exitCode: 1, message: %q}}}]}", message)
}

// checkExits is the status of a rehearsal's pod whose check has ended.
func checkExits(code int, message string) string {
	return fmt.Sprintf("{containerStatuses: [{name: rehearsal-check, state: {terminated: {exitCode: %d, message: %q}}}]}", code, message)
}

// These are statuses for faults, and readyCondition is a part of one.
const (
	readyCondition = "conditions: [{type: Ready, status: 'True', reason: Available, observedGeneration: $generation}]"
	databaseDown   = "{conditions: [{type: Ready, status: 'False'}]}"
	podsStarting   = "{observedGeneration: $generation, replicas: 1, updatedReplicas: 1}"
	timerEnded     = "{conditions: [{type: Failed, status: 'True', reason: DeadlineExceeded}]}"
	// stalled leaves the status as it was, as when a controller lags.
	stalled = ""
)

// accepted is the status of an HTTPRoute that the Gateway "g" has accepted at some generation.
func accepted(generation string) string {
	return "{parents: [{parentRef: {name: g}, conditions: [{type: Accepted, status: 'True', observedGeneration: " + generation + "}]}]}"
}

// failing is the status of a managed resource that has done what its spec says, and isn't Ready now.
func failing(reason string) string {
	return "{observedGeneration: $generation, " + unreadyCondition(reason) + "}"
}

// working is the status of a managed resource that has yet to do what its spec says.
func working(reason string) string { return "{" + unreadyCondition(reason) + "}" }

func unreadyCondition(reason string) string {
	return "conditions: [{type: Ready, status: 'False', reason: " + reason + ", message: it is " + reason + ", observedGeneration: $generation}]"
}

// seen is the status of a Ready managed resource, with what it has seen in Coder.
func seen(atProvider string) string {
	return "{atProvider: {" + atProvider + "}, " + readyCondition + "}"
}
