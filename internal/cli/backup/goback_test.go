package backup

import (
	"fmt"
	"strings"
	"testing"

	"github.com/coderplane/coderplane/internal/cli/manifest"
	"github.com/coderplane/coderplane/internal/names"
	"github.com/coderplane/coderplane/test/table"
)

func TestGoBack(t *testing.T) {
	const upgrade = `{name: before, time: "2000-01-01T00:00:00Z", image: "coder:v2.30.0", imageName: "pg:16"}`
	upgraded := func(w *world) { w.set(plane, "status.database.upgradeBackup", upgrade) }
	reverted := names.RevertedCluster("coder", "", "earlier")

	type want struct{ Image, ImageName, Backup, From, Says string }
	cases := map[string]struct {
		reason, spec, from string
		edit               func(*world)
		want               want
	}{
		"LastUpgrade": {
			reason: "By default it undoes the last upgrade, even if the Backup's object is gone.", spec: archived, edit: upgraded,
			want: want{"coder:v2.30.0", "pg:16", "before", "coder-db", "Backup before, which ended at 2000-01-01T00:00:00Z"},
		},
		"TakenByHand": {
			reason: "A Backup that this command has taken knows its version.", spec: archived, from: "old",
			edit: func(w *world) {
				upgraded(w)
				w.addBackup(`annotations: {coder.com/last-image: "coder:v2.31.0"}`, "cluster: {name: coder-db}")
			},
			want: want{"coder:v2.31.0", "", "old", "coder-db", "spec.image: coder:v2.31.0"},
		},
		"Again": {
			reason: "The edit names the Cluster of today, and warns of a Backup that doesn't know its version.", spec: archived, from: "old",
			edit: func(w *world) {
				w.set(plane, "status.database.clusterName", reverted)
				w.addBackup("", "cluster: {name: coder-db}")
			},
			want: want{"", "", "old", reverted, "doesn't say which Coder wrote it"},
		},
		"NoUpgrade": {reason: "It guesses no backup.", spec: archived, want: want{Says: msgNoUpgrade}},
		"Another": {
			reason: "Another control plane's data is no way back.", spec: archived, from: "old",
			edit: func(w *world) { w.addBackup("", "cluster: {name: other-db}") }, want: want{Says: `is of Cluster "other-db"`},
		},
		"External": {reason: "It isn't ours.", spec: "database: {external: {urlSecretRef: {name: db}}}", want: want{Says: msgExternalGoBack}},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, doc(plane, tc.spec))
			if tc.edit != nil {
				tc.edit(w)
			}
			out, _, err := w.run(Cmd{GoBack: true, From: tc.from})
			table.Check(t, "No Backup is taken.", false, w.created != nil)

			printed := &manifest.Object{Object: table.Parse[manifest.Fields](t, out)}
			got := want{
				Image:     manifest.String(printed, "spec", "image"),
				ImageName: manifest.String(printed, "spec", "database", "imageName"),
				Backup:    manifest.String(printed, "spec", "database", "revertTo", "backupRef", "name"),
				From:      manifest.String(printed, "spec", "database", "revertTo", "fromCluster"),
				Says:      fmt.Sprint(out, err),
			}
			if strings.Contains(got.Says, tc.want.Says) {
				got.Says = tc.want.Says
			}
			table.Check(t, tc.reason, tc.want, got)
		})
	}
}
