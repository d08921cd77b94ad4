package env

import "slices"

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
func (f Facts) Read(use Use) map[string]string {
	data := f[use.Source].Data
	if use.Key == "" {
		return data
	}
	if value, ok := data[use.Key]; ok {
		return map[string]string{use.Key: value}
	}
	return nil
}

// Mountable reports whether a volume finds what it uses.
func (f Facts) Mountable(use Use) bool {
	return f.Read(use) != nil || slices.Contains(f[use.Source].Binary, use.Key)
}

// canDoWithout reports whether a pod goes on without a use that wasn't found. An optional source that has yet to be
// fetched may still turn up. To guess that it won't could lead to requiring a kind that the cluster lacks.
func (f Facts) canDoWithout(use Use) bool { return use.Optional && !f[use.Source].Pending }
