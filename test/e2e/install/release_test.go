//go:build e2e

package install

import (
	"os"
	"regexp"
	"runtime"
	"strings"
	"testing"
)

// TestArchive uses a release as someone does who has neither Go nor a checkout.
func TestArchive(t *testing.T) {
	useRegistryPath(t)
	t.Setenv("WORK", t.TempDir())
	t.Setenv("RELEASE_OUTPUT", t.TempDir())
	t.Setenv("ARCH", runtime.GOARCH)

	t.Log("--- A release for this machine alone: each other platform would take minutes to compile")
	run(t, `sed "s/targets: .*/targets: [linux_$ARCH]/" .goreleaser.yaml >"$WORK/goreleaser.yaml"
		make release VERSION=v0.1.1 PLATFORMS="linux/$ARCH" RELEASE_CONFIG="$WORK/goreleaser.yaml"`)
	prints(t, `cd "$RELEASE_OUTPUT"; sha256sum --check --strict ./*_checksums.txt | sed "s/$ARCH/ARCH/; s/: OK//" | LC_ALL=C sort`,
		`coderplane-function-ARCH.xpkg
coderplane-function-ARCH.xpkg.sbom.json
coderplane-provider-ARCH.xpkg
coderplane-provider-ARCH.xpkg.sbom.json
coderplane_v0.1.1_linux_ARCH.tar.gz
coderplane_v0.1.1_linux_ARCH.tar.gz.sbom.json
coderplane_v0.1.1_schemas.tar.gz`)
	// Only the provider links codersdk, which is AGPL.
	prints(t, `cd "$RELEASE_OUTPUT"; grep -l '"name":"github.com/coder/coder/v2"' ./*.sbom.json | sed "s/$ARCH/ARCH/"`,
		"./coderplane-provider-ARCH.xpkg.sbom.json")
	prints(t, `grep -l '"name":"k8s.io/apimachinery"' "$RELEASE_OUTPUT"/*.sbom.json | wc -l`, "3")
	run(t, `tar -tf "$RELEASE_OUTPUT"/*_schemas.tar.gz schemas/coder.com/codercontrolplane_v1alpha1.json`)
	run(t, `mkdir "$WORK/unpacked"; tar -xf "$RELEASE_OUTPUT"/*_linux_*.tar.gz -C "$WORK/unpacked"`)

	t.Log("--- It is published as the workflow does it, under the digests that get the provenance")
	prints(t, `make -s publish VERSION=v0.1.1 2>"$WORK/progress" | while IFS=@ read -r source digest; do
		[[ $(crane digest "$source:v0.1.1") == "$digest" ]] && echo "${source##*/}"; done`,
		"coderplane-function\ncoderplane-provider\ncoderplane")
	// Nothing can be pushed from here on, so the install must come from the registry.
	run(t, `rm -r "$WORK/unpacked/packages"`)

	const unpacked = `cd "$WORK/unpacked"; coderplane() { env PATH=/nowhere ./coderplane "$@"; }; `
	const coderplane = unpacked + "coderplane "
	t.Log("--- It renders and imports")
	prints(t, coderplane+`render --converged examples/quickstart/xr.yaml | grep '^  phase:'`, "phase: Ready")
	run(t, coderplane+`import examples/helm-import/values.yaml | cmp - examples/helm-import/xr.yaml`)

	prints(t, coderplane+`version | grep -E '^(Command|Installed):'`, "Command:   v0.1.1\nInstalled: none")

	t.Log("--- It takes a newcomer through the tutorial")
	script, shown := tutorial(t)
	out := run(t, unpacked+`export CODER_CONFIG_DIR=$WORK/coder; trap 'kill $(jobs -p) 2>/dev/null || true' EXIT
`+script)
	for _, line := range shown {
		if !strings.Contains(words(out), line) {
			t.Errorf("the tutorial shows %q, but its commands print:\n%s", line, out)
		}
	}
	uninstall(t)
}

var block = regexp.MustCompile("(?s)```(sh|text)\n(.*?)```")

func words(text string) string { return strings.Join(strings.Fields(text), " ") }

// tutorial returns the commands of that page, and the lines of output that it shows.
func tutorial(t *testing.T) (script string, shown []string) {
	page, err := os.ReadFile("../../../docs/start/tutorial.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, m := range block.FindAllStringSubmatch(string(page), -1) {
		switch {
		case m[1] == "text":
			for line := range strings.Lines(m[2]) {
				shown = append(shown, words(strings.ReplaceAll(line, "...", "")))
			}
		case strings.HasPrefix(m[2], "helm install"): // The node has no route out, and has both operators from their sources.
		case strings.Contains(m[2], "port-forward"): // A person is slower than it is.
			script += m[2] + "curl -sf --retry 60 --retry-delay 1 --retry-all-errors localhost:8080/healthz\n"
		default: // Like kubectl's, this diff exits with 1 if it finds a difference.
			script += strings.ReplaceAll(m[2], "diff coder.yaml\n", "diff coder.yaml || (($? == 1))\n")
		}
	}
	if len(shown) == 0 {
		t.Fatal("the tutorial shows no output")
	}
	return script, shown
}
