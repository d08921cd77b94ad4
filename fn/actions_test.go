package main

import (
	"regexp"

	"github.com/crossplane/crossplane-runtime/v2/pkg/fieldpath"
)

// An action is something that happens in a story. These are the ones that many stories share.
type action func(c *cluster)

// pass and settle let Crossplane work in the middle of a step: once, or with the controllers until all is at rest.
func pass(c *cluster)   { c.pass() }
func settle(c *cluster) { c.settle() }

// edit replaces the spec.
func edit(spec string) action {
	return func(c *cluster) {
		c.xr.Object["spec"] = c.parse(spec).Object
		c.xr.SetGeneration(c.xr.GetGeneration() + 1)
	}
}

// annotate replaces the composite's annotations with one.
func annotate(key, value string) action {
	return func(c *cluster) { c.xr.SetAnnotations(map[string]string{key: value}) }
}

var askedAnnotation = regexp.MustCompile(`annotation (\S+)=(\w+)`)

// confirm sets the annotation that the condition DatabaseReady asks for.
func confirm(c *cluster) {
	match := askedAnnotation.FindStringSubmatch(c.ask("DatabaseReady says"))
	if match == nil {
		c.t.Fatal("DatabaseReady names no annotation")
	}
	annotate(match[1], match[2])(c)
}

// reapply deletes the composite, collects its garbage, and applies one of the same name.
func reapply(spec string) action {
	return func(c *cluster) {
		for _, name := range c.composed {
			// A retained object has its Namespace as its first owner, and so loses only the reference to the composite.
			owners := c.objects[name].GetOwnerReferences()
			if len(owners) > 1 {
				c.objects[name].SetOwnerReferences(owners[:1])
			} else {
				delete(c.objects, name)
			}
		}
		clear(c.composed)
		delete(c.xr.Object, "status")
		c.xr.SetUID(c.xr.GetUID() + "-again")
		edit(spec)(c)
	}
}

// settings gives the function an input in its Composition.
func settings(fields string) action {
	return func(c *cluster) {
		c.settings = c.parse("{apiVersion: fn.coder.com/v1alpha1, kind: Settings, " + fields + "}")
	}
}

// policy stores the platform's.
func policy(data string) action {
	return put("{apiVersion: apiextensions.crossplane.io/v1beta1, kind: EnvironmentConfig, " +
		"metadata: {name: coderplane-policy, namespace: ''}, data: " + data + "}")
}

// put stores an object, and remove deletes one by its id.
func put(text string) action    { return func(c *cluster) { c.put(text) } }
func remove(name string) action { return func(c *cluster) { delete(c.objects, name) } }

// set changes a field by hand, of an object or of the "xr". The generation stays as it is.
func set(name, path string, value any) action {
	return func(c *cluster) {
		o := c.objects[name]
		if name == "xr" {
			o = c.xr
		}
		c.must(fieldpath.Pave(o.Object).SetValue(path, value))
	}
}

// pod makes a pod of the Deployment's current template, with a status.
func pod(status string) action {
	return func(c *cluster) { c.putPod(c.deployment(), "pod", status) }
}

// fault gives an object, or all of a kind, a status in place of their controller's. heal ends that.
func fault(name, status string) action { return func(c *cluster) { c.faults[name] = status } }
func heal(name string) action          { return func(c *cluster) { delete(c.faults, name) } }

// refuse has the API server find an object, or all of a kind, invalid.
func refuse(name string) action { return func(c *cluster) { c.refused[name] = true } }

// forbid has the API server answer an edit of an object, or of a kind, with an error that ends the pass. "" ends that.
func forbid(name string) action { return func(c *cluster) { c.forbidden = name } }
