package main

import (
	"os/exec"
	"strings"
	"testing"
)

// One constant from a package of crossplane-runtime is enough to link every type of Kubernetes, which makes the
// function a third larger, in its image and in memory.
func TestLinksNoClient(t *testing.T) {
	packages, err := exec.CommandContext(t.Context(), "go", "list", "-deps", ".").Output()
	if err != nil {
		t.Fatal(err)
	}
	if strings.Contains(string(packages), "k8s.io/client-go/kubernetes") {
		t.Error("the function links client-go: `go list -deps -f '{{.ImportPath}} {{.Imports}}' ./fn` shows by which import")
	}
}
