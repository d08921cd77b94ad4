// Package manual holds the manual to the product. docs/contributing/testing.md says how a page is read.
//
//   - main_test.go builds the command, and starts an API server.
//   - page_test.go reads the pages, and links_test.go follows their links.
//   - blocks_test.go takes a reader through the code of each page, with yaml_test.go and commands_test.go.
package manual

import (
	"os/exec"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/coderplane/coderplane/test/fixture"
)

// buildCommand returns a folder with the command, built as a release builds it.
func buildCommand(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	const flags = "-ldflags=-s -w -X github.com/coderplane/coderplane/internal/cli.version=v1.0.0"
	cmd := exec.CommandContext(t.Context(), "go", "build", "-buildvcs=false", flags, "-o", dir, "./cmd/coderplane")
	cmd.Dir = fixture.Root()
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("cannot build the command: %v\n%s", err, out)
	}
	return dir
}

// startAPIServer returns a client that stores nothing, and that has unknown fields refused.
func startAPIServer(t *testing.T) client.Client {
	t.Helper()
	env, err := fixture.StartAPIServer()
	must(t, err)
	t.Cleanup(func() { must(t, env.Stop()) })
	kube, err := client.New(env.Config, client.Options{FieldValidation: metav1.FieldValidationStrict})
	must(t, err)
	must(t, kube.Create(t.Context(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: "coder"}}))
	return client.NewDryRunClient(kube)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
