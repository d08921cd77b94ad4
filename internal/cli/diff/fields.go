package diff

import (
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/coderplane/coderplane/internal/cli/manifest"
)

// A Field is one that changes. Old is nil if it is added, and New if it is removed.
type Field struct {
	Path string `json:"path"`
	Old  any    `json:"old,omitempty"`
	New  any    `json:"new,omitempty"`
}

// changes compares a stored object with what is now wanted of it, as server-side apply does. A field that is not
// wanted is removed only if it was desired before. Any other is the API server's or a controller's, and stays.
func changes(stored, desiredBefore, wanted *manifest.Object) []Field {
	// An edit leaves most objects alone, and this is far quicker than listing their leaves.
	if reflect.DeepEqual(stored, wanted) {
		return nil
	}
	old := leavesOf(stored)
	next := leavesOf(wanted)
	ours := leavesOf(desiredBefore)
	maps.Copy(ours, next)

	var fields []Field
	for _, path := range slices.Sorted(maps.Keys(ours)) {
		if reflect.DeepEqual(old[path], next[path]) {
			continue
		}
		// An empty object that only gains or loses fields is no change of its own.
		_, isEmptyObject := ours[path].(manifest.Fields)
		if isEmptyObject && old.has(path) == next.has(path) {
			continue
		}
		fields = append(fields, Field{Path: path, Old: old[path], New: next[path]})
	}
	return fields
}

// applied returns an object as the cluster will hold it: as it is stored, but for the fields that change. So it differs
// from the stored one in nothing else, though that has defaults which the wanted one lacks. For a new object,
// stored is nil.
func applied(stored, wanted *manifest.Object, changed []Field) *manifest.Object {
	if stored == nil {
		return wanted
	}
	result := &manifest.Object{Object: applyFields("", stored.DeepCopy().Object, wanted.Object, changed)}

	// No Field covers these two.
	result.SetOwnerReferences(wanted.GetOwnerReferences())
	result.Object["status"] = wanted.Object["status"]
	return result
}

// applyFields changes the stored object at a path, and returns it.
func applyFields(path string, stored, wanted manifest.Fields, changed []Field) manifest.Fields {
	keys := slices.Concat(slices.Collect(maps.Keys(stored)), slices.Collect(maps.Keys(wanted)))
	slices.Sort(keys)
	for _, key := range slices.Compact(keys) {
		at := childPath(path, key)
		if !slices.ContainsFunc(changed, func(field Field) bool { return isWithin(field.Path, at) }) {
			continue
		}

		// A list in which anything changes is taken whole. Only an object may keep fields that aren't ours.
		value := wanted[key]
		if storedChild, isObject := stored[key].(manifest.Fields); isObject {
			remaining := applyFields(at, storedChild, manifest.Child(wanted, key), changed)
			if len(remaining) > 0 {
				value = remaining
			}
		}
		if value == nil {
			delete(stored, key)
		} else {
			stored[key] = value
		}
	}
	return stored
}

// leaves are the values of an object, by paths such as spec.template.spec.containers[coder].image.
type leaves map[string]any

// leavesOf leaves out the status, and the metadata that nobody writes by hand.
func leavesOf(obj *manifest.Object) leaves {
	all := leaves{}
	if obj == nil {
		return all
	}
	for key, value := range obj.Object {
		if key != "metadata" && key != "status" {
			all.add(key, value)
		}
	}
	for _, key := range []string{"labels", "annotations"} {
		all.add("metadata."+key, manifest.Child(obj.Object, "metadata", key))
	}
	return all
}

func (l leaves) add(path string, value any) {
	switch value := value.(type) {
	case nil:
	case manifest.Fields:
		// An empty object can turn something on, as bootstrap does.
		if value != nil && len(value) == 0 {
			l[path] = value
		}
		for key, child := range value {
			l.add(childPath(path, key), child)
		}
	case []any:
		l.addList(path, value)
	default:
		l[path] = value
	}
}

// addList knows an item by its name if it can, so that one more doesn't shift the rest. A list of plain values is one
// leaf.
func (l leaves) addList(path string, list []any) {
	seen := map[string]bool{}
	for i, item := range list {
		fields, isObject := item.(manifest.Fields)
		if !isObject {
			l[path] = list
			return
		}

		name, rest, named := cutName(fields)
		switch {
		case !named:
			l.add(fmt.Sprintf("%s[%d]", path, i), fields)
		case seen[name]:
			l.add(fmt.Sprintf("%s[%s#%d]", path, name, i), rest)
		default:
			seen[name] = true
			l.add(fmt.Sprintf("%s[%s]", path, name), rest)
		}
	}
}

// cutName returns what names an item of a list, and its other fields.
func cutName(item manifest.Fields) (name string, rest manifest.Fields, found bool) {
	for _, key := range []string{"name", "username", "id"} {
		if name, ok := item[key].(string); ok {
			rest = maps.Clone(item)
			delete(rest, key)
			return name, rest, true
		}
	}
	return "", nil, false
}

// has reports whether there is anything at a path, or below it.
func (l leaves) has(path string) bool {
	for leaf := range l {
		if isWithin(leaf, path) {
			return true
		}
	}
	return false
}

var plainKey = regexp.MustCompile(`^\w+$`)

// childPath puts a key in brackets if it has a dot or the like, as that of a label may.
func childPath(path, key string) string {
	switch {
	case path == "":
		return key
	case plainKey.MatchString(key):
		return path + "." + key
	}
	return path + "[" + key + "]"
}

// isWithin reports whether a path is another, or below that.
func isWithin(path, other string) bool {
	rest, found := strings.CutPrefix(path, other)
	return found && (rest == "" || rest[0] == '.' || rest[0] == '[')
}
