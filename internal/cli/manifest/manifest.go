// Package manifest reads and writes streams of Kubernetes objects.
package manifest

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"

	yamlv3 "go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"
	kjson "sigs.k8s.io/json"
	"sigs.k8s.io/yaml"
)

// An Object is a Kubernetes object of any kind.
type Object = unstructured.Unstructured

// Fields are those of an Object, or of a part of one.
type Fields = map[string]any

// Parse returns the objects in a stream as kubectl reads them, except that it refuses duplicate
// keys. A List stands for its items.
func Parse(content []byte) ([]*Object, error) {
	content, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), content)
	if err != nil {
		return nil, err
	}
	if !json.Valid(content) {
		if err := checkYAML(content); err != nil {
			return nil, err
		}
	}

	var all []*Object
	decoder := utilyaml.NewYAMLOrJSONDecoder(bytes.NewReader(content), len(content))
	for n := 1; ; n++ {
		var doc json.RawMessage
		err := decoder.Decode(&doc)
		if errors.Is(err, io.EOF) {
			return all, nil
		}
		if err == nil {
			all, err = appendObjects(all, doc)
		}
		if err != nil {
			return nil, fmt.Errorf("document %d: %w", n, err)
		}
	}
}

// checkYAML finds bad syntax and duplicate keys, with line numbers that count from the top of the file.
func checkYAML(content []byte) error {
	decoder := yamlv3.NewDecoder(bytes.NewReader(content))
	for {
		err := decoder.Decode(new(any))
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return explain(content, err)
		}
	}
}

// accidents come of pasting or typing. The parser's message names none of them, and an editor hides most.
var accidents = []struct {
	pattern *regexp.Regexp
	cure    string
}{
	{regexp.MustCompile("(?m)^```"), "is a Markdown fence: remove it"},
	{regexp.MustCompile(`(?m)^ *\t`), "is indented with a tab: use spaces"},
	{regexp.MustCompile(`(?m)(^ *|:)\x{a0}`), "has a no-break space: use a plain one"},
	{regexp.MustCompile(`(?m)^[^#\n]*(: |- |[\[,] ?)\*[-.]`), "has a value that starts with *: put it in quotes"},
}

func explain(content []byte, err error) error {
	for _, a := range accidents {
		if at := a.pattern.FindIndex(content); at != nil {
			return fmt.Errorf("%w (line %d %s)", err, 1+bytes.Count(content[:at[0]], []byte("\n")), a.cure)
		}
	}
	return err
}

func appendObjects(all []*Object, doc json.RawMessage) ([]*Object, error) {
	if len(doc) == 0 || string(doc) == "null" {
		return all, nil
	}
	if doc[0] != '{' {
		return nil, errors.New("it is not an object with apiVersion, kind and metadata")
	}
	o := &Object{}
	if err := strictly(doc, &o.Object); err != nil {
		return nil, err
	}
	if o.GetAPIVersion() == "" || o.GetKind() == "" {
		return nil, errors.New("apiVersion and kind are required")
	}
	if !o.IsList() {
		return append(all, o), nil
	}

	var list struct{ Items []json.RawMessage }
	if err := json.Unmarshal(doc, &list); err != nil {
		return nil, err
	}
	for i, item := range list.Items {
		var err error
		if all, err = appendObjects(all, item); err != nil {
			return nil, fmt.Errorf("items[%d]: %w", i, err)
		}
	}
	return all, nil
}

// Decode fills a Go type from o, and refuses a field that the type lacks.
func Decode(o *Object, into any) error {
	doc, err := json.Marshal(o.Object)
	if err == nil {
		err = strictly(doc, into)
	}
	if err != nil {
		return fmt.Errorf("cannot read %s: %w", Name(o), err)
	}
	return nil
}

func strictly(doc []byte, into any) error {
	violations, err := kjson.UnmarshalStrict(doc, into)
	return errors.Join(append(violations, err)...)
}

// Marshal returns the objects as a YAML stream.
func Marshal(objects ...*Object) ([]byte, error) {
	var out []byte
	for _, o := range objects {
		doc, err := yaml.Marshal(o.Object)
		if err != nil {
			return nil, fmt.Errorf("cannot encode %s: %w", Name(o), err)
		}
		out = append(append(out, "---\n"...), doc...)
	}
	return out, nil
}

// Name names o in a message.
func Name(o *Object) string {
	return fmt.Sprintf("%s %q", o.GetKind(), o.GetName())
}

// String returns the string at a path in o, or "" if there is none.
func String(o *Object, path ...string) string {
	s, _, _ := unstructured.NestedString(o.Object, path...)
	return s
}

// Child returns the fields at a path, without copying them, or nil.
func Child(fields Fields, path ...string) Fields {
	for _, key := range path {
		fields, _ = fields[key].(Fields)
	}
	return fields
}

// Same reports whether a and b would be one object in a cluster.
func Same(a, b *Object) bool {
	return a.GetKind() == b.GetKind() && a.GetName() == b.GetName() && a.GetNamespace() == b.GetNamespace() &&
		a.GroupVersionKind().Group == b.GroupVersionKind().Group
}

// Find returns the object in all that is the same as o, or nil.
func Find(all []*Object, o *Object) *Object {
	if i := slices.IndexFunc(all, func(other *Object) bool { return Same(o, other) }); i >= 0 {
		return all[i]
	}
	return nil
}

// Absent returns those of objects that aren't among others.
func Absent(objects, others []*Object) []*Object {
	return slices.DeleteFunc(slices.Clone(objects), func(o *Object) bool { return Find(others, o) != nil })
}

// Conditions returns those in an object's status.
func Conditions(o *Object) []metav1.Condition {
	var status struct {
		Conditions []metav1.Condition `json:"conditions"`
	}
	// A controller wrote them, so they have the right shape.
	_ = runtime.DefaultUnstructuredConverter.FromUnstructured(Child(o.Object, "status"), &status)
	return status.Conditions
}

// New returns an object with nothing but its identity.
func New(apiVersion, kind, namespace, name string) *Object {
	o := &Object{}
	o.SetAPIVersion(apiVersion)
	o.SetKind(kind)
	o.SetNamespace(namespace)
	o.SetName(name)
	return o
}
