package validation

import (
	"maps"
	"slices"
	"strings"
	"testing"

	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/xrd"
	"github.com/coderplane/coderplane/test/table"
)

// nodes returns the schemas of all fields in the specs of all kinds.
func nodes(t *testing.T) []extv1.JSONSchemaProps {
	var all []extv1.JSONSchemaProps
	for _, kind := range []string{
		v1alpha1.KindControlPlane, v1alpha1.KindWorkspaceProxy, v1alpha1.KindProvisioner, v1alpha1.KindWorkspaceAccess,
	} {
		definition, err := xrd.Define(kind)
		if err != nil {
			t.Fatal(err)
		}
		schema, err := definition.Schema()
		if err != nil {
			t.Fatal(err)
		}
		all = append(all, schema.Properties["spec"])
	}
	for i := 0; i < len(all); i++ {
		all = slices.AppendSeq(all, maps.Values(all[i].Properties))
		if items := all[i].Items; items != nil {
			all = append(all, *items.Schema)
		}
	}
	return all
}

func TestEachPatternHasACure(t *testing.T) {
	patterns := map[string]bool{}
	for _, node := range nodes(t) {
		// A quantity that doesn't parse is refused when the spec is decoded.
		if node.Pattern != "" && !node.XIntOrString {
			patterns[node.Pattern] = true
		}
	}
	table.Check(t, "patternCures should have the patterns of the XRDs, and no others.",
		slices.Sorted(maps.Keys(patterns)), slices.Sorted(maps.Keys(patternCures)))
}

func TestRulesForTheUserExist(t *testing.T) {
	var rules []extv1.ValidationRule
	for _, node := range nodes(t) {
		rules = append(rules, node.XValidations...)
	}
	for _, start := range rulesForTheUser {
		if !slices.ContainsFunc(rules, func(rule extv1.ValidationRule) bool { return strings.HasPrefix(rule.Message, start) }) {
			t.Errorf("no rule has a message that starts with %q", start)
		}
	}
}
