package helm

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"
	kjson "sigs.k8s.io/json"

	"github.com/coderplane/coderplane/internal/part/check"
)

// maxUnknown is where the decoder stops listing unknown keys.
const maxUnknown = 100

// decodeValues lays the user's values over the chart's defaults, and notes each key that has no place.
func decodeValues(user tree, notes *Notes) (*values, error) {
	if len(user) == 0 {
		notes.add("VALUES", msgNoValues)
	}
	base, err := documents([]byte(defaults))
	if err != nil {
		return nil, fmt.Errorf("cannot read the chart's defaults: %w", err)
	}
	all := merge(append(base, user)...)
	dropNulls(all)
	spellRights(all)

	v := &values{}
	unknown, err := decode(all, v)
	if err != nil {
		return nil, err
	}
	if len(unknown) >= maxUnknown {
		return nil, fmt.Errorf(msgManyUnknown, maxUnknown, unknown[0])
	}
	for _, path := range unknown {
		notes.add(path, msgUnknownKey)
	}
	return v, nil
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
		switch rule, lone := holder["extraRules"].(tree); {
		case lone && len(rule) == 0:
			holder["extraRules"] = []any{}
		case lone:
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
		return "must be true or false, without quotes"
	case reflect.Slice:
		return "must be a list: start each entry with -"
	case reflect.Int32, reflect.Int64:
		return "must be a whole number, without quotes"
	default:
		return "must be a map of keys and values"
	}
}
