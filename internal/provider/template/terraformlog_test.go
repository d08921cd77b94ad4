package template

import (
	"strings"
	"testing"

	"github.com/coder/coder/v2/codersdk"
	"github.com/google/go-cmp/cmp"
)

func TestDestroyed(t *testing.T) {
	allowed := []string{"terraform_data.cache", "module.scratch", `a_disk.extra["b"]`}
	for line, want := range map[string][]string{
		"a_disk.home: Plan to delete":                                  {"a_disk.home"},
		`module.home["a b"].a_disk.this[0]: Plan to replace`:           {`module.home["a b"].a_disk.this[0]`},
		"a_disk.coder_home: Plan to replace":                           {"a_disk.coder_home"},
		"module.coder_home.a_disk.this: Plan to replace":               {"module.coder_home.a_disk.this"},
		"coderd_user.bot: Plan to delete":                              {"coderd_user.bot"},
		"terraform_data.cache2: Plan to replace":                       {"terraform_data.cache2"},
		`a_disk.extra["a"]: Plan to delete`:                            {`a_disk.extra["a"]`},
		"docker_volume.home: Plan to replace":                          {"docker_volume.home"},
		"docker_image_store.main: Plan to replace":                     {"docker_image_store.main"},
		"kubernetes_namespace_v1.own: Plan to replace":                 {"kubernetes_namespace_v1.own"},
		"module.docker_image.a_disk.this: Plan to delete":              {"module.docker_image.a_disk.this"},
		`module.a["].docker_image.b"].a_disk.c: Plan to delete`:        {`module.a["].docker_image.b"].a_disk.c`},
		"docker_image.main: Plan to replace":                           nil,
		`module.web["a.b"].kubernetes_service_v1.this: Plan to delete`: nil,
		"a_disk.home: Plan to update":                                  nil,
		"a_disk.home: Plan to move":                                    nil,
		"a_disk.home: Drift detected (delete)":                         nil,
		"coder_agent.main: Plan to replace":                            nil,
		"module.editor[0].coder_script.run: Plan to delete":            nil,
		"terraform_data.cache[1]: Plan to replace":                     nil,
		"module.scratch.module.in.a_disk.this: Plan to delete":         nil,
		`a_disk.extra["b"]: Plan to delete`:                            nil,
	} {
		if diff := cmp.Diff(want, destroyed([]codersdk.ProvisionerJobLog{{Output: line}, {Output: line}}, allowed)); diff != "" {
			t.Errorf("destroyed(%q): -want, +got:\n%s", line, diff)
		}
	}
}

func TestShowsPlan(t *testing.T) {
	for text, want := range map[string]bool{
		"Plan: 2 to add, 0 to change, 0 to destroy.":                                   true,
		"a.b: Plan to replace|Plan: 1 to import, 1 to add, 0 to change, 1 to destroy.": true,
		"a.b: Plan to delete|Plan: 0 to add, 0 to change, 11 to destroy.":              false,
		"Apply complete! Resources: 0 added, 0 changed, 0 destroyed.":                  false,
	} {
		var log []codersdk.ProvisionerJobLog
		for line := range strings.SplitSeq(text, "|") {
			log = append(log, codersdk.ProvisionerJobLog{Output: line})
		}
		if got := showsPlan(log); got != want {
			t.Errorf("showsPlan(%q) = %t", text, got)
		}
	}
}
