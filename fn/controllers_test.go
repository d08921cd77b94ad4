package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// runControllers gives each composed object the status of a healthy one, or that of its fault.
func (c *cluster) runControllers() {
	for _, key := range slices.Sorted(maps.Keys(c.composed)) {
		o := c.objects[c.composed[key]]
		if o == nil {
			continue
		}
		status, faulty := c.faults[id(o)]
		if !faulty {
			status, faulty = c.faults[o.GetKind()]
		}
		if !faulty {
			status = c.healthy(o)
		}
		if status != "" {
			o.Object["status"] = c.parse(strings.ReplaceAll(status, "$generation", fmt.Sprint(generation(o)))).Object
		}
	}
}

const readyCondition = "conditions: [{type: Ready, status: 'True', reason: Available, observedGeneration: $generation}]"

func (c *cluster) healthy(o *object) string {
	switch o.GetKind() {
	case "Deployment":
		n := field(o, "spec.replicas")
		if !running(o) {
			n = "0"
		}
		return strings.ReplaceAll("{observedGeneration: $generation, replicas: N, updatedReplicas: N, readyReplicas: N, availableReplicas: N}", "N", n)
	case "Cluster":
		c.write(o.GetName()+"-app", "uri", "postgresql://coder:"+canary+"@"+o.GetName()+"-rw:5432/coder")
		if o.GetAnnotations()["cnpg.io/hibernation"] == "on" {
			return "{" + readyCondition + "}"
		}
		return "{readyInstances: " + field(o, "spec.instances") + ", " + readyCondition + "}"
	case "HTTPRoute":
		return accepted("$generation")
	case "Backup":
		return "{phase: completed, backupId: id, stoppedAt: '2026-01-01T00:00:00Z'}"
	case "ScheduledBackup":
		// CloudNativePG takes no backup at once if it has ever done so for a schedule of this name.
		if field(o, "spec.suspend") == "false" && c.objects["Backup/"+o.GetName()] == nil {
			c.put(fmt.Sprintf("{apiVersion: postgresql.cnpg.io/v1, kind: Backup, metadata: {name: %[1]s, creationTimestamp: %[2]q, labels: {cnpg.io/cluster: %[3]s, cnpg.io/scheduled-backup: %[1]s}}, status: {phase: completed}}",
				o.GetName(), field(o, "metadata.creationTimestamp"), field(o, "spec.cluster.name")))
		}
		return ""
	case "Certificate":
		c.put(tlsSecret(field(o, "spec.secretName"), "issued.example.com")).SetAnnotations(map[string]string{"cert-manager.io/certificate-name": o.GetName()})
		return "{notAfter: '2030-01-01T00:00:00Z', " + readyCondition + "}"
	case "ProxyRegistration":
		c.write(field(o, "spec.writeConnectionSecretToRef.name"), "token", canary)
	case "ProvisionerKey":
		c.write(field(o, "spec.writeConnectionSecretToRef.name"), "key", canary+o.GetName())
	case "User":
		return fmt.Sprintf("{atProvider: {passwordSecretName: %q}, %s}", field(o, "spec.forProvider.generatedPasswordSecretName"), readyCondition)
	case "OperatorAccess", "License", "Template":
	default:
		return ""
	}
	return "{" + readyCondition + "}"
}

// write makes a Secret unless it exists.
func (c *cluster) write(name, key, value string) {
	if c.objects["Secret/"+name] == nil {
		c.put(secret(name, key, value))
	}
}

// Statuses for faults.
const (
	databaseDown = "{conditions: [{type: Ready, status: 'False'}]}"
	podsStarting = "{observedGeneration: $generation, replicas: 1, updatedReplicas: 1}"
	// stalled leaves the status as it was, as when a controller lags.
	stalled = ""
)

func accepted(generation string) string {
	return "{parents: [{parentRef: {name: g}, conditions: [{type: Accepted, status: 'True', observedGeneration: " + generation + "}]}]}"
}

func failing(reason string) string {
	return "{observedGeneration: $generation, conditions: [{type: Ready, status: 'False', reason: " + reason + ", message: it is " + reason + ", observedGeneration: $generation}]}"
}

// working is failing for a managed resource that has yet to do what its spec says.
func working(reason string) string {
	return "{" + strings.TrimPrefix(failing(reason), "{observedGeneration: $generation, ")
}

// seen is the status of a Ready managed resource.
func seen(atProvider string) string {
	return "{atProvider: {" + atProvider + "}, " + readyCondition + "}"
}

func secret(name, key, value string) string {
	return fmt.Sprintf("{apiVersion: v1, kind: Secret, metadata: {name: %s}, stringData: {%s: %q}}", name, key, value)
}
