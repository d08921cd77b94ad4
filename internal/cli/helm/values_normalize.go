package helm

import (
	"github.com/coderplane/coderplane/internal/cli/manifest"
)

// normalize rewrites, in place, the values that the charts' templates accept but our Go types don't.
func normalize(all tree, variables placeholders) {
	dropNulls(all)
	normalizeRBAC(all)
	coerce(all, variables, trialFor[values]())
}

// dropNulls removes the keys that are null, which is how values turn off a default. Like Helm, it doesn't look into
// lists.
func dropNulls(fields tree) {
	for key, value := range fields {
		switch value := value.(type) {
		case nil:
			delete(fields, key)
		case tree:
			dropNulls(value)
		}
	}
}

// normalizeRBAC writes out how the chart reads the rights of the ServiceAccount, and those in each further namespace.
// A type with an UnmarshalJSON could do the same, but would hide the unknown keys inside it.
func normalizeRBAC(all tree) {
	account := manifest.Child(all, "coder", "serviceAccount")
	normalizeRights(account)

	namespaces, _ := account["workspaceNamespaces"].([]any)
	for _, entry := range namespaces {
		rights, _ := entry.(tree)
		normalizeRights(rights)
	}
}

func normalizeRights(rights tree) {
	// A namespace inherits a key that it lacks, but a null grants nothing. In a Go type the two would look alike.
	nothing := tree{"extraRules": []any{}, "enableDeployments": false, "workspacePerms": false}
	for key := range nothing {
		if value, present := rights[key]; present && value == nil {
			rights[key] = nothing[key]
		}
	}
	// The chart takes a lone rule for a list of one.
	if rule, _ := rights["extraRules"].(tree); len(rule) > 0 {
		rights["extraRules"] = []any{rule}
	}
}

// coerce mends each part of node that fails to decode only for its type. It changes maps and lists in place, and
// returns what takes the place of node.
func coerce(node any, variables placeholders, try trial) any {
	if try(node) == nil {
		return node
	}
	switch node := node.(type) {
	case tree:
		for key, child := range node {
			node[key] = coerce(child, variables, try.underKey(key))
		}
	case []any:
		for i, item := range node {
			node[i] = coerce(item, variables, try.inList())
		}
	}
	if other, ok := equivalent(node, variables); ok && try(other) == nil {
		return other
	}
	return node
}

// equivalent returns a value of another type that means the same to the chart, if there is one. Templates can't tell
// {} from [], and Flux makes a number of a variable before they see it.
func equivalent(node any, variables placeholders) (any, bool) {
	switch node := node.(type) {
	case tree:
		return []any{}, len(node) == 0
	case []any:
		return tree{}, len(node) == 0
	case string:
		if hasFluxVariable(node) {
			return variables.add(node), true
		}
	}
	return nil, false
}
