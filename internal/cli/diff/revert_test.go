package diff

import (
	"strings"
	"testing"
	"testing/synctest"

	"github.com/coderplane/coderplane/internal/cli"
	"github.com/coderplane/coderplane/test/table"
)

func TestGoingBack(t *testing.T) {
	const (
		present = `image: "ghcr.io/coder/coder:v2.34.2", database: {backup: {volumeSnapshot: {}}}`
		back    = `image: "ghcr.io/coder/coder:v2.34.1", database: {backup: {volumeSnapshot: {}}, revertTo: {backupRef: {name: b}}}`
		// The clock of a test stands at the start of the year 2000.
		backup = `---
{apiVersion: postgresql.cnpg.io/v1, kind: Backup, metadata: {name: b, namespace: team, annotations: {coder.com/last-image: "ghcr.io/coder/coder:v2.34.1"}},
  spec: {cluster: {name: coder-db}, method: volumeSnapshot}, status: {phase: completed, stoppedAt: "1999-12-31T21:00:00Z"}}
`
		dated = `Goes back to Backup "b", which ended at 1999-12-31T21:00:00Z, 3h ago. Coder loses all`
		keeps = `Keeps the present data in Cluster "coder-db" until you delete it.`
	)
	cases := map[string]struct {
		reason, edited string
		want           []string
	}{
		"Switches": {
			"It should say which backup, how old it is, what is lost, and that Coder restarts.", backup + controlPlane(back),
			[]string{dated, keeps, "Downgrades Coder from v2.34.2 to v2.34.1.", "Restarts Coder."},
		},
		"Suspended": {
			"It should say so even if the switch has to wait.", backup + controlPlane("suspended: true, "+back),
			[]string{dated, keeps, "Stops Coder."},
		},
		"NoBackup": {
			"Files have no Backup, and the edit must not pass for harmless.", controlPlane(back),
			[]string{`Goes back to Backup "b". Coder loses all`, keeps, "Leaves it not Ready."},
		},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				out, _ := run(t, cli.Env{}, controlPlane(present), tc.edited)
				t.Log(out)
				table.Check(t, tc.reason, tc.want, said(out, tc.want)[:len(tc.want)])
				for _, untrue := range []string{"Restarts nothing", "No backup is taken", "Deletes Cluster"} {
					table.Check(t, "It should not say: "+untrue, false, strings.Contains(out, untrue))
				}
			})
		})
	}
}
