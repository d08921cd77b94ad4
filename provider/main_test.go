package main

import (
	"testing"
	"time"

	"github.com/alecthomas/kong"
	"github.com/google/go-cmp/cmp"
)

// The variables' names derive from the fields', and a DeploymentRuntimeConfig may hold any of them.
func TestEnvironment(t *testing.T) {
	for name, value := range map[string]string{
		"DEBUG": "true", "POLL": "2s", "DELETION_TIMEOUT": "3s", "CALL_TIMEOUT": "4s", "WORKERS": "5",
		"LEADER_ELECTION": "true", "METRICS_ADDRESS": ":6", "HEALTH_ADDRESS": ":7", "POD_NAMESPACE": "eight",
	} {
		t.Setenv(name, value)
	}
	want := command{
		Debug: true, Poll: 2 * time.Second, DeletionTimeout: 3 * time.Second, CallTimeout: 4 * time.Second, Workers: 5,
		LeaderElection: true, MetricsAddress: ":6", HealthAddress: ":7", PodNamespace: "eight",
	}
	var got command
	if _, err := kong.Must(&got, parserOptions...).Parse(nil); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("Parse(...): -want, +got:\n%s", diff)
	}
}
