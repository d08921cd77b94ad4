package main

import (
	"cmp"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	kstatus "sigs.k8s.io/cli-utils/pkg/kstatus/status"

	"github.com/coderplane/coderplane/internal/cli/manifest"
)

// ask answers a question about the cluster. What isn't there is absent. A question is a subject, and for some subjects
// a detail after a space. Beside the subjects that are named below, it may be:
//
//	status.phase                a field of the composite's status
//	Service/coder               whether an object exists
//	Service/coder spec.type     a field of an object
//	DatabaseReady               the status and the reason of a condition, such as True/Available
//	DatabaseReady says          its message
func (c *cluster) ask(question string) string {
	subject, detail, _ := strings.Cut(question, " ")
	switch subject {
	// These are about the last pass.
	case "Ready":
		return fmt.Sprint(c.ready)
	case "Fatal":
		return cmp.Or(fatal(c.rsp), absent)
	case "requeue":
		return c.rsp.GetMeta().GetTtl().AsDuration().String()
	case "kstatus":
		return c.kstatus()

	// These are about all passes so far.
	case "rollouts":
		return fmt.Sprint(c.rollouts)
	case "phases":
		return strings.Join(c.phases, " ")
	case "events":
		return fmt.Sprint(len(c.events))
	case "deleted":
		return cmp.Or(strings.Join(c.deleted, " "), "nothing")

	// These take a kind, the name of a variable, and a path in the spec of Coder's pod.
	case "count":
		return fmt.Sprint(len(c.named(detail)))
	case "env":
		return c.env(detail)
	case "pod":
		return lookup(c.deployment(), "spec.template.spec."+detail)

	// These take a path in an object whose name has a hash in it.
	case "schedule":
		return lookup(c.only("ScheduledBackup"), detail)
	case "scratch":
		return lookup(c.only(scratch), detail)
	case "present":
		return lookup(c.objects["Cluster/"+field(c.xr, "status.database.clusterName")], detail)
	case trial, trialCluster:
		return lookup(c.only(subject), detail)
	case "job":
		return lookup(c.only("Job"), detail)
	case "verifier":
		return lookup(c.only(verifier), "spec.template."+detail)
	case "preflight":
		return lookup(c.only(preflight), "spec.template."+detail)
	}

	if strings.HasPrefix(subject, "status.") {
		return lookup(c.xr, subject)
	}
	if strings.Contains(subject, "/") {
		return askObject(c.objects[subject], detail)
	}
	return c.askCondition(subject, detail)
}

func askObject(o *object, path string) string {
	if path != "" {
		return lookup(o, path)
	}
	if o == nil {
		return absent
	}
	return "exists"
}

func (c *cluster) askCondition(conditionType, detail string) string {
	condition := meta.FindStatusCondition(manifest.Conditions(c.xr), conditionType)
	if condition == nil {
		return absent
	}
	if detail == "says" {
		return condition.Message
	}
	return fmt.Sprint(condition.Status, "/", condition.Reason)
}

// kstatus is how Flux, Helm and others judge the composite, or its claim.
func (c *cluster) kstatus() string {
	applied := cmp.Or(c.claim(), c.xr).DeepCopy()
	applied.Object["status"] = c.xr.Object["status"]
	result, err := kstatus.Compute(applied)
	c.must(err)
	return result.Status.String()
}

// claim returns that of the composite, or nil.
func (c *cluster) claim() *object {
	return c.objects[strings.TrimPrefix(c.xr.GetKind(), "X")+"Claim/"+field(c.xr, "spec.claimRef.name")]
}

// deployment returns Coder's, or nil.
func (c *cluster) deployment() *object { return c.objects[c.composed["coder-deployment"]] }

func (c *cluster) ofKind(kind string) []*object {
	var all []*object
	for _, o := range c.objects {
		if kindOf(o) == kind {
			all = append(all, o)
		}
	}
	return all
}

// named returns the names of the objects of a kind.
func (c *cluster) named(kind string) []string {
	var names []string
	for _, o := range c.ofKind(kind) {
		names = append(names, o.GetName())
	}
	return names
}

// only returns the object of a kind, or nil unless there is exactly one.
func (c *cluster) only(kind string) *object {
	all := c.ofKind(kind)
	if len(all) != 1 {
		return nil
	}
	return all[0]
}

// env returns each value that Coder's container has for a variable, with a reference as "secret:key".
func (c *cluster) env(name string) string {
	if c.deployment() == nil {
		return noObject
	}
	variable := func(i int, path string) string {
		return field(c.deployment(), fmt.Sprintf("spec.template.spec.containers[0].env[%d].%s", i, path))
	}

	var values []string
	for i := 0; variable(i, "name") != ""; i++ {
		if variable(i, "name") != name {
			continue
		}
		value := variable(i, "value")
		if variable(i, "valueFrom") != "" {
			value = variable(i, "valueFrom.secretKeyRef.name") + ":" + variable(i, "valueFrom.secretKeyRef.key")
		}
		values = append(values, value)
	}
	if values == nil {
		return absent
	}
	return strings.Join(values, " and ")
}
