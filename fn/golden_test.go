package main

import (
	"flag"
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"sigs.k8s.io/yaml"
)

var update = flag.Bool("update", false, "rewrite the golden files in testdata/states")

// TestStates keeps the whole response in each state, so that a review shows what a change does to it.
func TestStates(t *testing.T) {
	down := fault("Cluster/coder-db", databaseDown)
	states := map[string][]action{
		"new":                   nil,
		"waiting":               {down, settle},
		"rolling-out":           {fault("Deployment/coder", podsStarting), settle},
		"ready":                 {settle},
		"degraded":              {settle, down, settle},
		"edited-while-degraded": {settle, down, settle, edit("extraArgs: [--verbose]")},
	}
	for name, actions := range states {
		t.Run(name, func(t *testing.T) {
			c := newCluster(t, controlPlane, "coder", "")
			for _, do := range actions {
				do(c)
			}
			c.pass()

			got, path := c.toYAML(c.rsp), filepath.Join("testdata", "states", name+".yaml")
			if *update {
				c.must(os.WriteFile(path, got, 0o644))
			}
			want, err := os.ReadFile(path)
			c.must(err)
			if diff := cmp.Diff(string(want), string(got)); diff != "" {
				t.Errorf("if this is intended, run go test ./fn -update: -want, +got:\n%s", diff)
			}
		})
	}
}

func (c *cluster) toYAML(m proto.Message) []byte {
	data, err := protojson.Marshal(m)
	c.must(err)
	data, err = yaml.JSONToYAML(data)
	c.must(err)
	return data
}
