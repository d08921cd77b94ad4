package diff

import (
	"testing"

	"github.com/coderplane/coderplane/internal/cli/manifest"
	"github.com/coderplane/coderplane/test/table"
)

func TestChangesOfAHeldObject(t *testing.T) {
	service := func(spec string) *manifest.Object {
		fields := table.Parse[manifest.Fields](t, "{apiVersion: v1, kind: Service, metadata: {name: coder}, spec: {"+spec+"}}")
		return &manifest.Object{Object: fields}
	}
	stored := service("clusterIP: 192.0.2.1, sessionAffinity: ClientIP, type: ClusterIP")
	for reason, tc := range map[string]struct {
		desired *manifest.Object
		want    []string
	}{
		"a field of ours that goes is shown": {service("sessionAffinity: ClientIP, type: ClusterIP"), []string{"spec.sessionAffinity", "spec.type"}},
		"the defaults of a held one are not": {stored, []string{"spec.type"}},
	} {
		p := pair{before: state{objects: []*manifest.Object{stored}, desired: []*manifest.Object{tc.desired}}}
		var got []string
		for _, f := range p.changes(service("type: NodePort")) {
			got = append(got, f.Path)
		}
		table.Check(t, reason, tc.want, got)
	}
}

func TestApplied(t *testing.T) {
	cluster := func(spec string) *manifest.Object {
		text := "{apiVersion: v1, kind: Cluster, metadata: {name: db}, spec: {" + spec + "}}"
		return &manifest.Object{Object: table.Parse[manifest.Fields](t, text)}
	}
	for reason, tc := range map[string]struct{ stored, desiredBefore, wanted, want string }{
		"a default is no part of the edit": {
			"instances: 1, plugins: [{name: a, enabled: true}]", "instances: 1, plugins: [{name: a}]",
			"instances: 2, plugins: [{name: a}]", "instances: 2, plugins: [{name: a, enabled: true}]",
		},
		"it stays when our last field beside it goes": {
			"parameters: {wal_level: logical, work_mem: 8MB}", "parameters: {work_mem: 8MB}", "", "parameters: {wal_level: logical}",
		},
		"an object that was all ours goes whole": {"a: {b: c}, test: {}", "a: {b: c}, test: {}", "", ""},
		"an empty object comes":                  {"", "", "test: {}", "test: {}"},
		"and stays when its fields go":           {"test: {a: b}", "test: {a: b}", "test: {}", "test: {}"},
		"someone else's number stays":            {"replicas: 5, a: b", "a: b", "a: c", "replicas: 5, a: c"},
		"a field that was edited by hand is put back": {
			"env: [{name: A, value: hand}]", "env: [{name: A, value: a}]", "env: [{name: A, value: a}]", "env: [{name: A, value: a}]",
		},
	} {
		stored, wanted := cluster(tc.stored), cluster(tc.wanted)
		got := applied(stored, wanted, changes(stored, cluster(tc.desiredBefore), wanted))
		table.Check(t, reason, cluster(tc.want).Object["spec"], got.Object["spec"])
		table.Check(t, reason+", and the stored object is left alone", cluster(tc.stored), stored)
	}
}
