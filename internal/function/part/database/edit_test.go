package database

import (
	"strings"
	"testing"

	"github.com/coderplane/coderplane/internal/annotation"
	"github.com/coderplane/coderplane/internal/cnpg"
	"github.com/coderplane/coderplane/test/table"
)

func TestPostgresArguments(t *testing.T) {
	for name, tc := range map[string]struct {
		reason                         string
		cluster, applied, wanted, want string
	}{
		"Defaults": {
			"CloudNativePG's defaults should count, but not those that name its own files.",
			"{wal_level: logical, log_directory: /controller/log}", "{}", "{work_mem: 8MB}",
			"wal_level=logical work_mem=8MB shared_preload_libraries=",
		},
		"Removed": {
			"A parameter that the edit removes should be left out.",
			"{huge_pages: 'off'}", "{huge_pages: 'off'}", "{}", "shared_preload_libraries=",
		},
		"Extension": {
			"An image that lacks a library should fail as an instance would.",
			"{}", "{}", "{pgaudit.log: all}", "pgaudit.log=all shared_preload_libraries=pgaudit",
		},
		"Text": {
			"The kubelet should expand nothing.",
			"{}", "{}", "{search_path: '$(PGDATA)'}", "search_path=$$(PGDATA) shared_preload_libraries=",
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := &Facts{Cluster: &cnpg.Cluster{}, EditFacts: EditFacts{Edits: &annotation.DatabaseEdits{}, Trial: &TrialFacts{}}}
			f.Cluster.Spec.PostgreSQL.Parameters = table.Parse[map[string]string](t, tc.cluster)
			f.Edits.Applied.Parameters = table.Parse[map[string]string](t, tc.applied)
			f.Trial.Wanted.Parameters = table.Parse[map[string]string](t, tc.wanted)

			line := strings.ReplaceAll(strings.Join(postgresArguments(trialParameters(f)), " "), "-c ", "")
			got, _, _ := strings.Cut(line, " archive_mode=on")
			table.Check(t, tc.reason, tc.want, got)
		})
	}
}

func TestUnnamedImage(t *testing.T) {
	const restarting = "{restart: {before: {imageName: 'postgres:16'}}}"
	for name, tc := range map[string]struct {
		reason, edits string
		dataMajor     int
		want          string
	}{
		"Served":       {"An image that has served should stay.", "{}", 17, "postgres:17"},
		"NeverServed":  {"One that hasn't should go.", restarting, 16, "postgres:16"},
		"DataUpgraded": {"The old image can't read data that was upgraded.", restarting, 17, "postgres:17"},
	} {
		t.Run(name, func(t *testing.T) {
			f := &Facts{Cluster: &cnpg.Cluster{Spec: cnpg.ClusterSpec{ImageName: "postgres:17"}}}
			f.Cluster.Status.Data.MajorVersion = tc.dataMajor
			f.Edits = new(table.Parse[annotation.DatabaseEdits](t, tc.edits))
			table.Check(t, tc.reason, tc.want, unnamedImage(f.Cluster, f.Edits))
		})
	}
}
