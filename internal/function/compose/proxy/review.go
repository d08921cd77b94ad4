package proxy

import (
	"cmp"
	"strings"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/check"
	"github.com/coderplane/coderplane/internal/env"
	"github.com/coderplane/coderplane/internal/function/part/exposure"
	"github.com/coderplane/coderplane/internal/function/part/validation"
	"github.com/coderplane/coderplane/internal/function/part/workload"
)

// review looks for mistakes in a spec that can be composed. It returns warnings, or a refusal.
func review(in input, spec proxySpec, facts proxyFacts) ([]string, error) {
	found := &check.Review{}
	settings := workload.SettingsOf(spec.workload, facts.workload)
	workload.Review(found, spec.workload, in.UserSet)
	exposure.Review(found, spec.exposure, settings, in.UserSet)
	reviewPrimary(found, spec, settings)

	relay := settings.Get(envRelay)
	derpOnly := settings.Get(env.DerpOnly)
	relaysOnly := derpOnly.On() || spec.derpOnly() && !derpOnly.Set
	if relaysOnly && relay.Off() {
		found.Fault(relay.Field, "a proxy with derpOnly exits without its relay: remove one of the two")
	}
	return validation.Judge(in.Composite, found, facts.workload.ByEarlierRelease())
}

// reviewPrimary checks the URLs at which the proxy, and the provider, reach Coder.
func reviewPrimary(found *check.Review, spec proxySpec, settings workload.Settings) {
	primary := settings.Or(envPrimaryURL, "spec.primaryAccessURL", string(spec.PrimaryAccessURL))
	found.Dialed(primary.Field, primary.Text, spec.workload.HasSidecar())
	found.Dialed("spec.bootstrap.coderURL", string(spec.bootstrap.CoderURL), false)
	if hasPath(v1alpha1.URL(primary.Text)) {
		found.Doubt(primary.Field, msgURLHasPath)
	}

	own := settings.Or(env.AccessURL, "spec.accessURL", string(spec.AccessURL))
	coder := cmp.Or(primary.Text, string(spec.bootstrap.CoderURL))
	if own.Text != "" && strings.TrimSuffix(own.Text, "/") == strings.TrimSuffix(coder, "/") {
		found.Fault(own.Field, "is the URL of Coder itself: give the proxy an address of its own")
	}
}
