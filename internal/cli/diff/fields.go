package diff

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/coderplane/coderplane/internal/cli/manifest"
	"github.com/coderplane/coderplane/internal/redact"
)

// A Field is one that changes. Old or New is nil if it is added or removed.
type Field struct {
	Path string `json:"path"`
	Old  any    `json:"old,omitempty"`
	New  any    `json:"new,omitempty"`
}

// leaves are the values of an object, by their paths.
type leaves map[string]any

// leavesOf leaves out the status, and the metadata that nobody writes by hand.
func leavesOf(o *manifest.Object) leaves {
	l := leaves{}
	if o == nil {
		return l
	}
	for key, value := range o.Object {
		if key != "metadata" && key != "status" {
			l.add(key, value)
		}
	}
	for _, key := range []string{"labels", "annotations"} {
		l.add("metadata."+key, manifest.Child(o.Object, "metadata", key))
	}
	return l
}

var plainKey = regexp.MustCompile(`^\w+$`)

func (l leaves) add(path string, value any) {
	switch v := value.(type) {
	case nil:
	case manifest.Fields:
		if v != nil && len(v) == 0 {
			l[path] = v // It can turn something on, as bootstrap does.
		}
		for key, child := range v {
			if plainKey.MatchString(key) {
				l.add(path+"."+key, child)
			} else {
				l.add(path+"["+key+"]", child)
			}
		}
	case []any:
		l.addList(path, v)
	default:
		l[path] = v
	}
}

// addList knows an item by its name if it can, so that one more doesn't shift the rest.
func (l leaves) addList(path string, list []any) {
	seen := map[string]bool{}
	for i, item := range list {
		fields, ok := item.(manifest.Fields)
		if !ok {
			l[path] = list
			return
		}
		var id any = i
		for _, key := range []string{"name", "username", "id"} {
			if name, ok := fields[key].(string); ok {
				if id, fields = name, maps.Clone(fields); seen[name] {
					id = fmt.Sprint(name, "#", i)
				}
				seen[name] = true
				delete(fields, key)
				break
			}
		}
		l.add(fmt.Sprintf("%s[%v]", path, id), fields)
	}
}

// changes compares an object with what is now wanted of it. A field that only it has is removed if it was desired.
func changes(object, desired, wanted *manifest.Object) []Field {
	old, ours, next := leavesOf(object), leavesOf(desired), leavesOf(wanted)
	all := maps.Clone(ours)
	maps.Copy(all, next)

	var fields []Field
	for _, path := range slices.Sorted(maps.Keys(all)) {
		f := Field{path, old[path], next[path]}
		_, empty := all[path].(manifest.Fields)
		if !reflect.DeepEqual(f.Old, f.New) && (!empty || old.has(path) != next.has(path)) {
			fields = append(fields, f)
		}
	}
	return fields
}

// has reports whether there is anything at a path, or below it.
func (l leaves) has(path string) bool {
	for p := range l {
		if rest, ok := strings.CutPrefix(p, path); ok && (rest == "" || rest[0] == '.' || rest[0] == '[') {
			return true
		}
	}
	return false
}

// variablePath finds the name of a variable in the path of its literal value.
var variablePath = regexp.MustCompile(`\[([^\]]*)\]\.value$`)

// masked returns a field of an object of some kind as it may be shown.
func (f Field) masked(kind string) Field {
	variable := variablePath.FindString(f.Path)
	for _, v := range []*any{&f.Old, &f.New} {
		text, isText := (*v).(string)
		switch {
		case *v == nil:
		case kind == "Secret" && !strings.HasPrefix(f.Path, "metadata."), redact.SuggestsSecret(variable, fmt.Sprint(*v)):
			*v = redact.Hidden
		case isText:
			*v = redact.Guess(text)
		case redact.Guess(inline(*v)) != inline(*v): // A flag and its value may be two items of a list.
			if err := json.Unmarshal([]byte(redact.Guess(inline(*v))), v); err != nil {
				*v = redact.Hidden
			}
		}
	}
	return f
}

// inline returns a value as JSON on one line.
func inline(v any) string {
	var b strings.Builder
	e := json.NewEncoder(&b)
	e.SetEscapeHTML(false)
	_ = e.Encode(v) // It came from JSON.
	return strings.TrimSpace(b.String())
}
