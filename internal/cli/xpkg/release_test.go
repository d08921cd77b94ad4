package xpkg

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// blames returns the first word of an error, which is the variable at fault.
func blames(err error) string {
	if err == nil {
		return ""
	}
	return strings.Fields(err.Error())[0]
}

func TestNewRelease(t *testing.T) {
	type args struct{ registry, version string }
	type want struct{ Reference, Name, Blames string }
	cases := map[string]struct {
		reason string
		args   args
		want   want
	}{
		"NoPath": {
			reason: "Without a path, the function has the name that the Compositions in the repository use.",
			args:   args{"10.0.0.1:5000", "v1.2.3"},
			want:   want{Reference: "10.0.0.1:5000/coderplane-function:v1.2.3", Name: "coderplane-function"},
		},
		"Path": {
			reason: "Crossplane turns slashes and dots into hyphens, and drops underscores.",
			args:   args{"registry.example.com/a.b/c_d/", "v1.2.3-rc.1"},
			want:   want{Reference: "registry.example.com/a.b/c_d/coderplane-function:v1.2.3-rc.1", Name: "a-b-cd-coderplane-function"},
		},
		"LongPath":      {reason: "A name that Crossplane cuts short could be the provider's too.", args: args{"example.com/" + strings.Repeat("a", 44), "v1.0.0"}, want: want{Blames: "--registry"}},
		"LeadingDigit":  {reason: "A Service's name starts with a letter.", args: args{"example.com/1team", "v1.0.0"}, want: want{Blames: "--registry"}},
		"HostWithNoDot": {reason: "Crossplane refuses such a package.", args: args{"localhost:5000", "v1.0.0"}, want: want{Blames: "--registry"}},
		"Scheme":        {reason: "A registry is not a URL.", args: args{"https://example.com", "v1.0.0"}, want: want{Blames: "--registry"}},
		"UpperCase":     {reason: "Repositories are lower case.", args: args{"example.com/Team", "v1.0.0"}, want: want{Blames: "--registry"}},
		"Latest":        {reason: "Crossplane resolves dependencies by semantic version.", args: args{"example.com", "latest"}, want: want{Blames: "--version"}},
		"ShortVersion":  {reason: "Crossplane skips tags such as v1.2.", args: args{"example.com", "v1.2"}, want: want{Blames: "--version"}},
		"BuildMetadata": {reason: "A tag can't hold a plus sign.", args: args{"example.com", "v1.2.3+a"}, want: want{Blames: "--version"}},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			r, err := NewRelease(tc.args.registry, tc.args.version)
			got := want{Blames: blames(err)}
			if err == nil {
				got.Reference, got.Name = r.Reference(Function), r.Name(Function)
			}
			if diff := cmp.Diff(tc.want, got); diff != "" {
				t.Errorf("%s\nNewRelease(): -want, +got:\n%s", tc.reason, diff)
			}
		})
	}
}
