package helm

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/runtime"
	kjson "sigs.k8s.io/json"

	"github.com/coderplane/coderplane/internal/check"
)

// maxUnknown is where the decoder stops listing unknown keys.
const maxUnknown = 100

// decodeValues lays the user's values over the chart's defaults, and notes each key that has no place.
func decodeValues(chart string, user tree, numbers standIns, notes *Notes) (*values, error) {
	base, err := documents([]byte(defaults[chart]))
	if err != nil {
		return nil, fmt.Errorf("cannot read the chart's defaults: %w", err)
	}
	user = runtime.DeepCopyJSON(user)
	dropIgnored(chart, user, notes)
	v, unknown, err := typed(merge(append(base, user)...), numbers)
	if err != nil {
		return nil, err
	}
	if len(unknown) >= maxUnknown {
		return nil, fmt.Errorf(msgManyUnknown, maxUnknown, unknown[0])
	}
	for _, path := range unknown {
		notes.add(path, msgUnknownKey)
	}

	// A false or a null shows only against the defaults, and a value that repeats a default only without them.
	alone, _, _ := typed(user, numbers)
	plain, _, _ := typed(merge(base...), numbers)
	if sameSettings(alone, &values{}) && sameSettings(v, plain) {
		return nil, nothingCarried(*notes)
	}
	return v, nil
}

func sameSettings(a, b *values) bool {
	return equality.Semantic.DeepEqual([]any{a.Coder, a.ProvisionerDaemon}, []any{b.Coder, b.ProvisionerDaemon})
}

func nothingCarried(notes Notes) error {
	lines := []string{msgNothingCarried}
	for _, n := range notes {
		lines = append(lines, n.String())
	}
	return errors.New(strings.Join(lines, "\n  "))
}

// typed returns the values in a tree, and the paths of the keys that have no place.
func typed(all tree, numbers standIns) (v *values, unknown []string, err error) {
	dropNulls(all)
	spellRights(all)
	respell(all, numbers, func(part any) bool {
		_, err := unmarshal(part, &values{})
		return err != nil
	})
	v = &values{}
	unknown, err = decode(all, v)
	return v, unknown, err
}

// respell mends each part that fails for its type alone: templates can't tell {} from [], and Flux makes a number
// of a variable before they see it.
func respell(node any, numbers standIns, fails func(any) bool) any {
	if !fails(node) {
		return node
	}
	other := node
	switch node := node.(type) {
	case tree:
		for key, child := range node {
			node[key] = respell(child, numbers, func(part any) bool { return fails(tree{key: part}) })
		}
		if len(node) == 0 {
			other = []any{}
		}
	case []any:
		for i, item := range node {
			node[i] = respell(item, numbers, func(part any) bool { return fails([]any{part}) })
		}
		if len(node) == 0 {
			other = tree{}
		}
	case string:
		if hasVariable(node) {
			other = numbers.number(node)
		}
	}
	if fails(other) {
		return node
	}
	return other
}

// spellRights writes out what the chart reads into rights: a lone rule is a list of one, and a null
// in a namespace's entry is none. A type that did so would hide unknown keys.
func spellRights(all tree) {
	coder, _ := all["coder"].(tree)
	account, _ := coder["serviceAccount"].(tree)
	namespaces, _ := account["workspaceNamespaces"].([]any)
	for _, item := range append([]any{account}, namespaces...) {
		holder, _ := item.(tree)
		for key, none := range (tree{"extraRules": []any{}, "enableDeployments": false, "workspacePerms": false}) {
			if value, present := holder[key]; present && value == nil {
				holder[key] = none
			}
		}
		if rule, _ := holder["extraRules"].(tree); len(rule) > 0 {
			holder["extraRules"] = []any{rule}
		}
	}
}

// decode fills a struct, and returns the paths of the keys that it lacks.
func decode[T any](from any, into *T) (unknown []string, err error) {
	violations, err := unmarshal(from, into)
	if err != nil {
		path := culprit(from, func(part any) bool {
			_, err = unmarshal(part, new(T))
			return err != nil
		})
		return nil, fmt.Errorf("%s: %s", strings.TrimPrefix(path, "."), cure(err))
	}
	for _, violation := range violations {
		if field, ok := errors.AsType[kjson.FieldError](violation); ok {
			unknown = append(unknown, field.FieldPath())
		}
	}
	return unknown, nil
}

func unmarshal(from, into any) (violations []error, err error) {
	data, err := json.Marshal(from)
	if err != nil {
		return nil, err
	}
	return kjson.UnmarshalStrict(data, into, kjson.DisallowUnknownFields)
}

// culprit returns the path of the first part of node that fails alone, and tries that part last. The
// decoder's own errors lack the index in a list, and for a quantity the whole path.
func culprit(node any, fails func(any) bool) string {
	switch node := node.(type) {
	case tree:
		for _, key := range slices.Sorted(maps.Keys(node)) {
			if alone := func(part any) bool { return fails(tree{key: part}) }; !fails(tree{}) && alone(node[key]) {
				return "." + key + culprit(node[key], alone)
			}
		}
	case []any:
		for i, item := range node {
			if alone := func(part any) bool { return fails([]any{part}) }; !fails([]any{}) && alone(item) {
				return check.Item("", i) + culprit(item, alone)
			}
		}
	}
	fails(node)
	return ""
}

func cure(err error) string {
	if errors.Is(err, resource.ErrFormatWrong) || errors.Is(err, resource.ErrSuffix) ||
		errors.Is(err, resource.ErrNumeric) {
		return "must be a quantity, such as 500m or 4Gi"
	}
	wrong, ok := errors.AsType[*json.UnmarshalTypeError](err)
	if !ok {
		return err.Error()
	}
	switch wrong.Type.Kind() {
	case reflect.String:
		return "must be a string: put it in quotes"
	case reflect.Bool:
		return "must be true or false, without quotes, and not a variable"
	case reflect.Slice:
		return "must be a list: start each entry with -"
	case reflect.Int32, reflect.Int64:
		return "must be a whole number, without quotes"
	default:
		return "must be a map of keys and values, with a plain space after each colon"
	}
}
