package provisioner

import (
	"testing"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/coderpod"
	"github.com/coderplane/coderplane/internal/function/part/managed"
	"github.com/coderplane/coderplane/internal/function/part/workload"
	"github.com/coderplane/coderplane/internal/function/plan"
	"github.com/coderplane/coderplane/internal/function/rollout"
	"github.com/coderplane/coderplane/test/table"
)

func TestKey(t *testing.T) {
	const (
		given, joins = "coderURL: 'https://a'", "controlPlaneRef: {name: main}"
		up           = "{url: u, image: i, operatorTokenSecretRef: {name: t}}"
		always       = "ServiceAccount Deployment"
		requests     = "ProviderConfig ProvisionerKey "
	)
	for reason, tc := range map[string]struct {
		spec, status string
		facts        provisionerFacts
		cause, built string
	}{
		"a given key is awaited":          {given, "", provisionerFacts{}, "SourceMissing", always},
		"and used":                        {given, "", provisionerFacts{storedKey: "a"}, "none", always},
		"else one is requested":           {joins, up, provisionerFacts{}, "Registering", requests + always},
		"and stored":                      {joins, up, provisionerFacts{issuedKey: "b", storedKey: "a"}, "Registering", requests + "Secret " + always},
		"before the pods start":           {joins, up, provisionerFacts{issuedKey: "a", storedKey: "a"}, "none", requests + "Secret " + always},
		"but not with another's config":   {joins, up, provisionerFacts{configTaken: true}, "NameTaken", "ProviderConfig " + always},
		"a lost control plane stops none": {joins, "null", provisionerFacts{}, "ControlPlaneUnready", "keep:deployment"},
		"a copy stops the pods":           {joins, "database: {copy: true}", provisionerFacts{}, "ControlPlaneIsCopy", "keep:deployment Deployment"},
	} {
		t.Run(reason, func(t *testing.T) {
			s := newSpec(input{Composite: table.XR, Spec: table.Parse[v1alpha1.CoderProvisionerSpec](t, tc.spec)}, managed.Link{})
			s.rbac = nil
			tc.facts.workload = &workload.Facts{State: rollout.ScaledUp, Keys: plan.Keys{coderpod.DeploymentKey}}
			if s.ControlPlaneRef != nil {
				status := table.Parse[*v1alpha1.CoderControlPlaneStatus](t, tc.status)
				tc.facts.controlPlane = managed.ControlPlane{Name: "main", Status: status}
			}
			d, err := decide(s, tc.facts)
			if err != nil {
				t.Fatal(err)
			}
			table.Check(t, reason, []string{tc.cause, tc.built}, []string{table.Reason(d.key.Cause), table.Kinds(build(s, d))})
		})
	}
}

func TestEarlierKey(t *testing.T) {
	s := newSpec(input{Composite: table.XR, Spec: v1alpha1.CoderProvisionerSpec{CoderURL: "https://a"}}, managed.Link{})
	for want, pod := range map[string]workload.Pod{
		"keep:key-old until:key-old": {Alive: true, ProvisionerKey: "old"},
		"until:key-old":              {ProvisionerKey: "old"},
	} {
		d, err := decide(s, provisionerFacts{workload: &workload.Facts{Keys: plan.Keys{prefixKey + "old"}}, pods: []workload.Pod{pod}})
		if err != nil {
			t.Fatal(err)
		}
		table.Check(t, "It should go once new pods are ready, and its own have ended.",
			want, table.Kinds(d.key.Build(s.link, plan.Desired{}, plan.Desired{})))
	}
}
