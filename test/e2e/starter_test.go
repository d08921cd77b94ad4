//go:build e2e

package e2e

import (
	"path/filepath"
	"testing"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/tool/manifest"
)

// The starter template needs providers that the node can't download, so Coder's Terraform only parses it.
func TestStarterTemplate(t *testing.T) {
	t.Parallel()
	objects, err := manifest.Read(filepath.Join("..", "..", "examples", "templates", "xr.yaml"))
	must(t, err)
	var xr v1alpha1.CoderControlPlane
	must(t, manifest.Decode(objects[0], &xr))
	text := xr.Spec.Templates[0].Files["main.tf"]
	must(t, expect(text != "", "the example has no main.tf"))

	ns, _ := sharedControlPlane(t)
	pod := ns.pod("coder")
	must(t, same("main.tf after terraform fmt", text, ns.exec(pod, "sh", "-c", `printf %s "$0" | terraform fmt -no-color -`, text)))
	ns.exec(pod, "sh", "-c", `printf %s "$0" | terraform fmt -no-color -check -`, text)
}
