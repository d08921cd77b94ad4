package names

import (
	"math/rand/v2"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/api/validate/content"
	"k8s.io/apimachinery/pkg/util/validation"
)

func TestValidAndDistinct(t *testing.T) {
	label := func(limit int) func(string) bool {
		return func(s string) bool { return len(s) <= limit && len(validation.IsDNS1035Label(s)) == 0 }
	}
	object := func(s string) bool { return len(validation.IsDNS1123Subdomain(s)) == 0 }
	cases := map[string]struct {
		derive func(string) string
		valid  func(string) bool
	}{
		"Cluster":        {Cluster, label(50)},
		"Service":        {Service, label(63)},
		"Proxy":          {Proxy, object},
		"OperatorSecret": {OperatorSecret, object},
		"LabelValue":     {LabelValue, func(s string) bool { return len(content.IsLabelValue(s)) == 0 }},
		"InCoder":        {InCoder, func(s string) bool { return ValidInCoder(s) && s != "primary" }},
		"ProvisionerKey": {ProvisionerKey, func(s string) bool { return len(s) <= 64 && coderName.MatchString(s) && s != "psk" }},
	}

	// Long names differ only where they will be cut, and short ones only in what is cleaned.
	r, composites := rand.New(rand.NewPCG(1, 0)), map[string]bool{"primary": true, "psk": true}
	for len(composites) < 2000 {
		name := strings.Repeat("a", []int{0, 0, 28, 44, 58, 245}[r.IntN(6)])
		for range 1 + r.IntN(8) {
			name += string("ab0-."[r.IntN(5)])
		}
		if object(name) {
			composites[name] = true
		}
	}

	for kind, tc := range cases {
		t.Run(kind, func(t *testing.T) {
			from := map[string]string{}
			for name := range composites {
				got := tc.derive(name)
				if other, taken := from[got]; taken || !tc.valid(got) {
					t.Fatalf("%q gives %q, which is invalid or also comes from %q", name, got, other)
				}
				from[got] = name
			}
		})
	}
}
