package main

import (
	"bytes"
	"maps"
	"slices"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/protobuf/proto"
)

// canary is in every secret of these tests, and must show up in Secrets only.
const canary = "s3cret"

// checkResponse holds for the function's last response in each pass, whatever then became of it.
func (c *cluster) checkResponse() {
	c.checkSecrecy()

	for _, condition := range c.rsp.GetConditions() {
		if condition.GetTarget() != fnv1.Target_TARGET_COMPOSITE_AND_CLAIM {
			c.t.Errorf("the condition %s doesn't reach a claim", condition.GetType())
		}
	}

	for _, selector := range c.rsp.GetRequirements().GetResources() {
		if selector.GetKind() == "Pod" {
			c.t.Error("the function requires pods, so Crossplane would cache all that the cluster has")
		}
	}

	// The engine would keep the old name without a word, as Crossplane does.
	name := func(resource *fnv1.Resource) string {
		return text(resource.GetResource(), "kind") + "/" + text(child(resource.GetResource(), "metadata"), "name")
	}
	for key, desired := range c.rsp.GetDesired().GetResources() {
		observed := c.req.GetObserved().GetResources()[key]
		if observed != nil && name(observed) != name(desired) {
			c.t.Errorf("the key %q went from %s to %s, but Crossplane renames nothing", key, name(observed), name(desired))
		}
	}
}

func (c *cluster) checkSecrecy() {
	rsp := proto.CloneOf(c.rsp)
	maps.DeleteFunc(rsp.GetDesired().GetResources(), func(_ string, resource *fnv1.Resource) bool {
		return text(resource.GetResource(), "kind") == "Secret"
	})
	data, err := proto.Marshal(rsp)
	c.must(err)
	if bytes.Contains(data, []byte(canary)) {
		c.t.Errorf("a secret shows outside Secrets: %v", rsp)
	}
}

// checkSurvival holds for each write. The desired object is nil if the old one is deleted.
func (c *cluster) checkSurvival(old, desired *object) {
	if old == nil || old.GetDeletionTimestamp() != nil {
		return
	}
	if kindOf(old) == "Cluster" && desired == nil {
		c.t.Errorf("%s was dropped", id(old))
	}
	if running(old) && !running(desired) {
		c.t.Errorf("%s ran, and was dropped or paused", id(old))
	}
}

// deployments returns Coder's by id. A pass replaces objects and never changes them, so these stay as they are now.
func (c *cluster) deployments() map[string]*object {
	all := maps.Clone(c.objects)
	maps.DeleteFunc(all, func(_ string, o *object) bool { return kindOf(o) != "Deployment" })
	return all
}

// checkReadiness holds after each pass that succeeded. It takes the Deployments from before the pass.
func (c *cluster) checkReadiness(before map[string]*object) {
	if !c.ready {
		if !slices.ContainsFunc(c.rsp.GetConditions(), explainsWait) {
			c.t.Errorf("it isn't Ready, and no condition says why: %v", c.rsp.GetConditions())
		}
		return
	}
	for name, deployment := range c.deployments() {
		if running(deployment) && outdatesStatus(before[name], deployment) {
			c.t.Error("it is Ready in a pass that changes the Deployment, and so may not be in the next")
		}
	}
}

func explainsWait(condition *fnv1.Condition) bool {
	return condition.GetStatus() == fnv1.Status_STATUS_CONDITION_FALSE && condition.GetMessage() != ""
}

// outdatesStatus reports whether a write gives a Deployment a new generation. A real API server does so for its
// annotations too. The function allows for that in the one pass in which a new release first meets a Deployment.
func outdatesStatus(old, applied *object) bool {
	differs := func(path string) bool { return field(old, path) != field(applied, path) }
	if differs("metadata.annotations[coder.com/revision]") {
		return false
	}
	return differs("spec") || differs("metadata.annotations")
}
