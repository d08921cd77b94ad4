package cli

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/coderplane/coderplane/test/table"
)

func TestConnect(t *testing.T) {
	const kubeconfig = `
current-context: a
clusters: [{name: a, cluster: {server: "https://a.invalid"}}, {name: b, cluster: {server: "https://b.invalid"}}]
contexts: [{name: a, context: {cluster: a}}, {name: b, context: {cluster: b, namespace: team}}]`
	path := filepath.Join(t.TempDir(), "config")
	if err := os.WriteFile(path, []byte(kubeconfig), 0o600); err != nil {
		t.Fatal(err)
	}
	for name, tc := range map[string]struct {
		reason string
		env    Env
		want   string
	}{
		"Current":   {"With no flag, the kubeconfig chooses.", Env{}, "https://a.invalid default"},
		"Context":   {"A context brings its namespace.", Env{Context: "b"}, "https://b.invalid team"},
		"Namespace": {"The flag wins over the context.", Env{Context: "b", Namespace: "other"}, "https://b.invalid other"},
	} {
		t.Run(name, func(t *testing.T) {
			tc.env.Kubeconfig = path
			c, err := tc.env.Connect()
			if err != nil {
				t.Fatal(err)
			}
			table.Check(t, tc.reason, tc.want, c.Config.Host+" "+c.Namespace)
		})
	}
}
