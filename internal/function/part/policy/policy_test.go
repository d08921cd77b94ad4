package policy

import (
	"cmp"
	"testing"

	input "github.com/coderplane/coderplane/apis/input/v1alpha1"
	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/test/table"
)

func TestBreaches(t *testing.T) {
	p := Policy{namespace: "team", rules: table.Parse[input.Policy](t, `{imagePrefixes: [a.test/coder, b.test],
		serviceTypes: [ClusterIP], hostSuffixes: ['{namespace}.test'], maxReplicas: 2, maxStorage: 10Gi,
		extraRules: [{apiGroups: [''], resources: [services], verbs: [get, list]}]}`)}
	const externalDNS = "external-dns.alpha.kubernetes.io/hostname"
	volume := func(size string) string {
		return "volumes: [{ephemeral: {volumeClaimTemplate: {spec: {resources: {requests: {storage: " + size + "}}}}}}]"
	}
	rule := func(verb string) string {
		return "rbac: {extraRules: [{apiGroups: [''], resources: [services], verbs: ['" + verb + "']}]}"
	}

	for _, tc := range []struct{ image, host, spec, want string }{
		{"a.test/coder:v1", "team.test", "replicas: 2", "none"},
		{"a.test/coder/coder@sha256:0", "A.Team.test.", volume("10Gi"), "none"},
		{"b.test/x", "*.team.test", rule("get"), "none"},
		{"a.test/coder-other/coder", "team.test", "", "spec.image"},
		{"b.test:5000/coder", "team.test", "", "spec.image"},
		{"b.test/x", "otherteam.test", "", "host"},
		{"b.test/x", "$(H).team.test", "", "host"},
		{"b.test/x", "team.test", "initContainers: [{image: busybox}]", "spec.initContainers[0].image"},
		{"b.test/x", "team.test", "volumes: [{image: {reference: busybox}}]", "spec.volumes[0].image.reference"},
		{"b.test/x", "team.test", volume("1Ti"), "spec.volumes[0].ephemeral"},
		{"b.test/x", "team.test", "replicas: 3", "spec.replicas"},
		{"b.test/x", "team.test", "service: {type: NodePort}", "spec.service.type"},
		{"b.test/x", "team.test", "service: {annotations: {" + externalDNS + ": 'team.test,c.test'}}", "spec.service.annotations[" + externalDNS + "]"},
		{"b.test/x", "team.test", rule("*"), "spec.rbac.extraRules[0]"},
	} {
		s := table.Parse[v1alpha1.CoderControlPlaneSpec](t, tc.spec)
		err := cmp.Or(p.Workload(&s.Workload, tc.image), p.Address(&s.Address, map[string]string{"host": tc.host}), p.RBAC(s.RBAC, nil))
		table.Check(t, tc.image+" "+tc.host+" "+tc.spec, tc.want, table.Field(err))
	}
}
