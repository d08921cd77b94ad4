//go:build e2e

package install

import (
	"runtime"
	"testing"
)

// TestArchive uses a release as someone does who has neither Go nor a checkout.
func TestArchive(t *testing.T) {
	useRegistryPath(t)
	t.Setenv("WORK", t.TempDir())
	t.Setenv("ARCH", runtime.GOARCH)

	t.Log("--- A release for this machine alone: each other platform would take minutes to compile")
	run(t, `sed "s/targets: .*/targets: [linux_$ARCH]/" .goreleaser.yaml >"$WORK/goreleaser.yaml"
		make release VERSION=v0.1.1 PLATFORMS="linux/$ARCH" RELEASE_CONFIG="$WORK/goreleaser.yaml"`)
	prints(t, `cd _output/release; sha256sum --check --strict ./*_checksums.txt | sed "s/$ARCH/ARCH/; s/: OK//" | LC_ALL=C sort`,
		`coderplane-function-ARCH.xpkg
coderplane-function-ARCH.xpkg.sbom.json
coderplane-provider-ARCH.xpkg
coderplane-provider-ARCH.xpkg.sbom.json
coderplane_v0.1.1_linux_ARCH.tar.gz
coderplane_v0.1.1_linux_ARCH.tar.gz.sbom.json
coderplane_v0.1.1_schemas.tar.gz`)
	// Only the provider links codersdk, which is AGPL.
	prints(t, `cd _output/release; grep -l '"name":"github.com/coder/coder/v2"' ./*.sbom.json | sed "s/$ARCH/ARCH/"`,
		"./coderplane-provider-ARCH.xpkg.sbom.json")
	prints(t, `grep -l '"name":"k8s.io/apimachinery"' _output/release/*.sbom.json | wc -l`, "3")
	run(t, `tar -tf _output/release/*_schemas.tar.gz schemas/coder.com/codercontrolplane_v1alpha1.json`)
	run(t, `mkdir "$WORK/unpacked"; tar -xf _output/release/*_linux_*.tar.gz -C "$WORK/unpacked"`)

	const coderplane = `cd "$WORK/unpacked"; coderplane() { env PATH=/nowhere ./coderplane "$@"; }; coderplane `
	t.Log("--- It renders and imports")
	prints(t, coderplane+`render --converged examples/quickstart/xr.yaml | grep '^  phase:'`, "phase: Ready")
	run(t, coderplane+`import examples/helm-import/values.yaml | cmp - examples/helm-import/xr.yaml`)

	t.Log("--- It installs and uninstalls")
	prints(t, coderplane+`version | grep -v ^Coder`, "Command:   v0.1.1\nInstalled: none")
	run(t, coderplane+`install --registry "$REGISTRY"`)
	prints(t, packages, at("v0.1.1"))
	prints(t, coderplane+`version | grep ^Installed`, "Installed: v0.1.1")
	run(t, coderplane+`uninstall`)
	uninstall(t)
}
