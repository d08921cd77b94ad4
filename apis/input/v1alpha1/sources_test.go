package v1alpha1

import "testing"

func TestAllowsTemplateSource(t *testing.T) {
	for _, tc := range []struct {
		prefix          string
		allows, forbids []string // What follows the prefix.
	}{
		{"https://a.test/team", []string{"", ".git", "/x", "/x/y.git"}, []string{
			"-b/x", ".gitx", "/../b", "/%2e%2e/b", `/..\b`, "/..;/b", "/...git", "?/x", "#/x", "/x\n", ":v1",
		}},
		{"https://a.test/team/", []string{"x"}, []string{"../b"}},
		{"https://a.test/a%20team", []string{"/x"}, []string{"/%2e%2e/b"}},
		{"https://a.test", []string{"/x"}, []string{".b.test/x", "@b.test/x", ":8443/x", ":p@b.test/x", ".git"}},
		{"https://", []string{"a.test:8443/x"}, nil},
		{"ssh://git@a.test/team", []string{"/x", ".git"}, []string{"/.''./b", "/x' '/b", "/$(b)"}},
		{"git@a.test:team", []string{"", ".git", "/x"}, []string{"s/x", "/../b"}},
		{"git@a.test:", []string{"team/x"}, []string{"2222:x", "../x"}},
		{"a.test/team", nil, []string{"/x@b.test:y"}},
		{"oci://a.test/team", []string{"", ":v1", "@sha256:0", "/x:v1"}, []string{"s:v1", ".git", ":1/x", "/../b:v1"}},
		// Without a slash, a name is that of a repository on Docker Hub.
		{"oci://a.test", []string{"/x:v1"}, []string{"", ":v1", ":5000/x:v1", ".b.test/x:v1"}},
		{"", nil, []string{"https://a.test/x", "/x"}},
	} {
		p := Policy{TemplateSources: []string{"https://other.test", tc.prefix}}
		for want, rests := range map[bool][]string{true: tc.allows, false: tc.forbids} {
			for _, rest := range rests {
				if got := p.AllowsTemplateSource(tc.prefix + rest); got != want {
					t.Errorf("%q and then %q: want %t, got %t", tc.prefix, rest, want, got)
				}
			}
		}
	}

	const source = "https://a.test/x"
	if !(&Policy{}).AllowsTemplateSource(source) || (&Policy{TemplateSources: []string{}}).AllowsTemplateSource(source) {
		t.Error("No rule should allow every source, and an empty list none.")
	}
}
