package main

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"strings"

	kerrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/coderplane/coderplane/internal/cli/manifest"
)

// apiServerFaults are what can happen to an object on its way into the cluster. Each names objects by id or by kindOf.
type apiServerFaults struct {
	// refused objects are invalid, which lets the pass go on.
	refused map[string]bool
	// forbidden objects can't be made or have their spec changed, which ends the pass with forbiddenMessage.
	forbidden, forbiddenMessage string
	// patch changes Coder's Deployment, as a later step or a webhook would.
	patch func(*object)
	// scaled is the number of pods that an autoscaler has given a Deployment that is applied without one.
	scaled int64
}

// A forbiddenError is what a missing right or a webhook answers.
type forbiddenError string

func (e forbiddenError) Error() string { return string(e) }

// Apply takes an object from the engine, unless a fault stops it.
func (c *cluster) Apply(desired *object) error {
	old := c.objects[id(desired)]
	kind := kindOf(desired)

	forbidden := c.forbidden == id(desired) || c.forbidden == kind
	if forbidden && field(desired, "spec") != field(old, "spec") {
		return forbiddenError(cmp.Or(c.forbiddenMessage, "it is forbidden"))
	}
	if c.refused[id(desired)] || c.refused[kind] {
		return kerrors.NewInvalid(desired.GroupVersionKind().GroupKind(), desired.GetName(), nil)
	}

	if kind == "Deployment" && c.patch != nil {
		c.patch(desired)
	}
	if kind == "Deployment" && field(desired, "spec.replicas") == "" {
		c.must(unstructured.SetNestedField(desired.Object, c.scaled, "spec", "replicas"))
	}

	c.checkSurvival(old, desired)
	if startsPods(old, desired) {
		c.rollouts++
	}
	c.store(desired)
	return nil
}

func startsPods(old, desired *object) bool {
	if !running(desired) {
		return false
	}
	return !running(old) || field(old, "spec.template") != field(desired, "spec.template")
}

// Delete removes an object that the engine has found to be no longer desired.
func (c *cluster) Delete(o *object) {
	delete(c.objects, id(o))
	if kind := kindOf(o); kind == preflight || kind == verifier || kind == trial {
		delete(c.objects, "Pod/"+o.GetName())
		return
	}
	// A rehearsal's Secret comes and goes with it.
	if strings.Contains(o.GetName(), "-preflight-") {
		return
	}
	c.checkSurvival(o, nil)
	c.deleted = append(c.deleted, id(o))
}

// put stores an object of the user's, or of a controller's. It is in the composite's namespace unless it says otherwise.
func (c *cluster) put(text string) *object {
	o := c.parse(text)
	if manifest.Child(o.Object, "metadata")["namespace"] == nil {
		o.SetNamespace(namespace)
	}
	if data := manifest.Child(o.Object, "stringData"); data != nil {
		for key, value := range data {
			data[key] = base64.StdEncoding.EncodeToString([]byte(value.(string)))
		}
		o.Object["data"] = data
		delete(o.Object, "stringData")
	}
	c.store(o)
	return o
}

// store replaces an object, and keeps what an API server keeps: its identity and its status. An edit of the spec raises
// the generation, so the status is out of date until the controller has run.
func (c *cluster) store(o *object) {
	old := c.objects[id(o)]
	if old == nil {
		c.create(o)
		return
	}

	o.SetUID(old.GetUID())
	o.SetCreationTimestamp(old.GetCreationTimestamp())
	o.SetGeneration(old.GetGeneration())
	if field(old, "spec") != field(o, "spec") {
		o.SetGeneration(old.GetGeneration() + 1)
	}
	if o.Object["status"] == nil && old.Object["status"] != nil {
		o.Object["status"] = old.Object["status"]
	}
	c.objects[id(o)] = o
}

// create gives an object a UID that none has had before, even one of the same name.
func (c *cluster) create(o *object) {
	c.created++
	o.SetUID(types.UID(fmt.Sprint("uid-", c.created)))
	o.SetGeneration(1)

	// Only of backups does the function ask which is the later.
	undated := field(o, "metadata.creationTimestamp") == ""
	if undated && strings.HasSuffix(o.GetKind(), "Backup") {
		o.SetCreationTimestamp(metav1.Unix(int64(c.created), 0))
	}
	c.objects[id(o)] = o
}
