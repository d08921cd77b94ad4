package controlplane

import (
	"fmt"
	"strings"
	"testing"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/test/table"
)

func TestValidateTemplates(t *testing.T) {
	git := func(url string) string { return "git: {url: '" + url + "'}" }
	oci := func(image string) string { return "oci: {image: '" + image + "'}" }
	digest := "@sha256:" + strings.Repeat("0", 64)
	const item = "spec.templates[0]"

	for want, templates := range map[string][]string{
		"none": {
			git("https://a.test/a.git"), git("https://org@a.test:8443/a%20b"), git("ssh://git@a.test:22/a"), git("git@a.test:a"),
			oci("a.test:5000/a/b:v1.0"), oci("oci://a.test/a" + digest), oci("a.test/a:v1" + digest), oci("[::1]:5000/a:v1"),
			"git: {url: 'git@a.test:a', path: ./a..b/, interval: 10s}, test: {timeout: 1s}, rollout: {strategy: Stopped}",
			"files: {a: a}, rollout: {strategy: None}", "files: {a: a}, skipRehearsal: true",
			"files: {a: a}, failureTTL: 0h, timeTilDormant: 1m, timeTilDormantAutoDelete: 60s, activityBump: 1s",
		},
		item: {
			"", "files: {a: a}, " + git("git@a.test:a"), "files: {a: a}, rollout: {strategy: Stopped}",
			"files: {a: a}, test: {}, skipRehearsal: true",
		},
		item + ".git.url": {
			git("file:///a"), git("file:a"), git("/a"), git("git://a.test/a"), git("http://a.test/a"), git("a.test/a"),
			git("https:///a"), git("https://u:hunter@a.test/a"), git("ssh://u:hunter@a.test/a"), git("u:hunter@a.test:a"),
			git("https://u:hunter/2@a.test/a"),
		},
		item + ".oci.image": {
			oci(""), oci("https://a.test/a"), oci("a.test/A:v1"), oci("a.test/a:"), oci("a.test/a@sha256:0"),
			oci("u:hunter@a.test/a:v1"),
		},
		item + ".git.path":     {"git: {url: 'git@a.test:a', path: a/../..}"},
		item + ".oci.path":     {"oci: {image: a.test/a, path: ..}"},
		item + ".git.interval": {"git: {url: 'git@a.test:a', interval: 9.9s}"},
		item + ".oci.interval": {"oci: {image: a.test/a, interval: 99999999999h}"},
		item + ".test.timeout": {"files: {a: a}, test: {timeout: 0s}", "files: {a: a}, test: {timeout: 0.5s}"},

		item + ".failureTTL":               {"files: {a: a}, failureTTL: 30s"},
		item + ".timeTilDormant":           {"files: {a: a}, timeTilDormant: 59s"},
		item + ".timeTilDormantAutoDelete": {"files: {a: a}, timeTilDormantAutoDelete: 1s"},
		item + ".defaultTTL":               {"files: {a: a}, defaultTTL: 99999999999h"},
		item + ".displayName":              {`files: {a: a}, displayName: "a\nb"`},
	} {
		for _, fields := range templates {
			s := table.Parse[v1alpha1.CoderControlPlaneSpec](t, "{bootstrap: {}, templates: [{name: a, "+fields+"}]}")
			err := validate(&request{Composite: table.XR, Spec: s})
			table.Check(t, fields, want, table.Field(err))
			table.Check(t, fields+" must not be quoted", false, strings.Contains(fmt.Sprint(err), "hunter"))
		}
	}
}
