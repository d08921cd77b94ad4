package env

import (
	"slices"
)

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
