package diff

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/coderplane/coderplane/internal/cli"
	"github.com/coderplane/coderplane/internal/cli/manifest"
	"github.com/coderplane/coderplane/test/table"
)

// composition gives the Service one annotation, which tells what has composed it.
func composition(kind, metadata, more, mark string) string {
	return fmt.Sprintf(`---
{apiVersion: apiextensions.crossplane.io/v1, kind: %s, metadata: {%s}, spec: {%s mode: Pipeline,
  compositeTypeRef: {apiVersion: coder.com/v1alpha1, kind: CoderControlPlane},
  pipeline: [{step: a, functionRef: {name: platform-coderplane-function},
    input: {apiVersion: fn.coder.com/v1alpha1, kind: Settings, defaults: {service: {annotations: {%s: "on"}}}}}]}}
`, kind, metadata, more, mark)
}

func testRevisions(t *testing.T, env cli.Env, kube client.Client) {
	const canary, both = `canary: "true"`, `canary: "true", stable: "true"`
	next := func(labels string) string {
		return composition("Composition", "name: fleet, labels: {"+labels+"}", "", "third")
	}
	xr := func(choice string) string {
		return strings.Replace(controlPlane(`replicas: 0, extraEnv: [{name: CODER_PG_CONNECTION_URL, value: "postgres://db/coder"}],
  crossplane: {compositionRef: {name: fleet}, `+choice+`}`), "namespace: team", "namespace: waves", 1)
	}
	selects := func(wave string) string {
		return xr(`compositionRevisionSelector: {matchLabels: {` + wave + `: "true"}}`)
	}
	pins := func(name string) string {
		return xr("compositionUpdatePolicy: Manual, compositionRevisionRef: {name: " + name + "}")
	}

	// The cluster's Composition is at its second revision, and the composite at the first.
	settle(t, kube, "waves", composition("Composition", "name: fleet", "", "first")+
		xr(`compositionRevisionRef: {name: fleet-1}, compositionRevisionSelector: {matchLabels: {stable: "true"}}`))
	must(t, kube.Delete(t.Context(), manifest.New("apiextensions.crossplane.io/v1", "Composition", "", "fleet")))
	const of = "labels: {crossplane.io/composition-name: fleet, "
	objects, err := manifest.Parse([]byte(composition("Composition", "name: fleet, labels: {"+canary+"}", "", "second") +
		composition("CompositionRevision", "name: fleet-2, "+of+canary+"}", "revision: 2,", "second") +
		composition("CompositionRevision", "name: fleet-1, "+of+both+"}", "revision: 1,", "first")))
	must(t, err)
	for _, o := range objects {
		must(t, kube.Create(t.Context(), o))
	}

	cases := map[string]struct{ reason, args, want string }{
		"Stays":         {"Its wave hasn't got the newest revision.", selects("stable"), ""},
		"OtherSelector": {"Of the revisions with a label the newest counts, and a default that it lacks goes.", selects("canary"), "-first +second"},
		"NoSelector":    {"It follows the Composition.", xr(""), "-first +second"},
		"NoneSelected":  {"Crossplane would stop.", selects("typo"), "refused"},
		"Manual":        {"It stays where it is, whatever it selects.", xr(`compositionUpdatePolicy: Manual`), ""},
		"Pinned":        {"The reference decides.", pins("fleet-2"), "-first +second"},
		"PinnedToNone":  {"Crossplane would stop.", pins("fleet-9"), "refused"},
		"RefIgnored":    {"Under Automatic, Crossplane overwrites it.", xr("compositionRevisionRef: {name: fleet-1}"), "-first +second"},
		"NotItsWave":    {"A new Composition reaches only those who select it.", next(canary) + selects("stable"), ""},
		"ItsWave":       {"A new Composition is the newest revision.", next(both) + selects("stable"), "-first +third"},
		"PinnedInWave":  {"A pin outranks it.", next(both) + pins("fleet-1"), ""},
	}
	mark := regexp.MustCompile(`([-+]) metadata\.annotations\.(\w+)|(refused)`)
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			out, _ := run(t, env, tc.args)
			var got []string
			for _, m := range mark.FindAllStringSubmatch(out, -1) {
				got = append(got, strings.Join(m[1:], ""))
			}
			table.Check(t, tc.reason+"\n"+out, tc.want, strings.Join(got, " "))
		})
	}
}
