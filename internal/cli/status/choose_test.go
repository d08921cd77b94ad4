package status

import (
	"testing"

	"github.com/coderplane/coderplane/test/table"
)

func TestChoose(t *testing.T) {
	all := table.Parse[[]*composite](t, `[
		{kind: CoderControlPlane, metadata: {name: a}}, {kind: WorkspaceProxyClaim, metadata: {name: a}},
		{kind: WorkspaceProxy, metadata: {name: b}}, {kind: WorkspaceProxyClaim, metadata: {name: b}}]`)
	cases := map[string]struct{ reason, args, want string }{
		"Nothing":   {"A control plane comes first.", "", "codercontrolplane/a"},
		"Shared":    {"A name that several kinds have is the control plane's.", "a", "codercontrolplane/a"},
		"Short":     {"A short kind covers the claim.", "proxy/a", "workspaceproxyclaim/a"},
		"Ambiguous": {"Neither wins.", "b", "workspaceproxy/b, workspaceproxyclaim/b"},
		"Kubectl":   {"kubectl's names are exact.", "WorkspaceProxies.coder.com/b", "workspaceproxy/b"},
		"NoName":    {"A kind alone names nothing.", "proxy/", ""},
		"Unknown":   {"The error names the kinds.", "pod/a", `cannot report on the kind "pod": use controlplane, proxy or provisioner`},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			chosen, err := choose(all, tc.args)
			got := references(chosen)
			if err != nil {
				got = err.Error()
			}
			table.Check(t, tc.reason, tc.want, got)
		})
	}
}
