package env

import (
	"maps"
	"slices"

	"github.com/coderplane/coderplane/internal/function/observed"
	"github.com/coderplane/coderplane/internal/k8s"
)

// Observe reads the Secrets and ConfigMaps that some uses name into f, and returns it.
func (f Facts) Observe(o *observed.State, uses ...Use) Facts {
	for _, u := range uses {
		if _, seen := f[u.Source]; seen || u.Name == "" {
			continue
		}
		var c Content
		if u.ConfigMap {
			if cm := observed.Get(o, k8s.ConfigMaps, u.Name); cm != nil {
				c.Data = k8s.Merge(cm.Data)
				c.Binary = slices.Collect(maps.Keys(cm.BinaryData))
			}
			c.Pending = !o.Known(k8s.ConfigMaps.TypeMeta, u.Name)
		} else {
			if secret := observed.Get(o, k8s.Secrets, u.Name); secret != nil {
				c.Data = make(map[string]string, len(secret.Data))
				for key, value := range secret.Data {
					c.Data[key] = string(value)
				}
			}
			c.Pending = !o.Known(k8s.Secrets.TypeMeta, u.Name)
		}
		f[u.Source] = c
	}
	return f
}

// Facts are the contents of the Secrets and ConfigMaps that a pod may read.
type Facts map[Source]Content

// Content is that of a Secret or a ConfigMap.
type Content struct {
	// Data is nil if the object is missing.
	Data map[string]string
	// Binary are the keys of a ConfigMap that only a volume can show.
	Binary []string
	// Pending is true until Crossplane has fetched it.
	Pending bool
}

// Read returns the entries that are used. It returns nil if the object or the key is missing.
func (f Facts) Read(u Use) map[string]string {
	data := f[u.Source].Data
	if u.Key == "" {
		return data
	}
	if v, ok := data[u.Key]; ok {
		return map[string]string{u.Key: v}
	}
	return nil
}

// Mountable reports whether a volume finds what it uses.
func (f Facts) Mountable(u Use) bool {
	return f.Read(u) != nil || slices.Contains(f[u.Source].Binary, u.Key)
}

// dispensable reports whether the pod starts without it. That takes knowing that it is missing: a
// guess could lead to requiring a kind that the cluster lacks.
func (f Facts) dispensable(u Use) bool { return u.Optional && !f[u.Source].Pending }
