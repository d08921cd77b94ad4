package alerts

import (
	"cmp"
	"strings"
	"testing"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/cnpg"
	"github.com/coderplane/coderplane/internal/function/part/workload"
	"github.com/coderplane/coderplane/internal/function/plan"
	"github.com/coderplane/coderplane/test/table"
)

// What the rules do is tested with promtool, in test/monitoring.
func TestRulesAndWarnings(t *testing.T) {
	const (
		on      = "metrics: {enabled: true, serviceMonitor: {}, alerts: {}}"
		pods    = "Down DatabaseUnreachable BuildsFailing"
		disk    = "DatabaseDiskFilling"
		backups = " BackupFailed BackupStale"
		scraped = "metrics: {enabled: true}"
	)
	for reason, tc := range map[string]struct {
		workload, database string
		idle               bool
		want               string
		warnings           []string
	}{
		"alerts are opt-in":       {workload: "metrics: {enabled: true, serviceMonitor: {}}", database: "backup: {}"},
		"a default is turned off": {workload: "metrics: {enabled: true, alerts: {enabled: false}}", database: "{}"},
		"or goes with metrics":    {workload: "metrics: {enabled: false, alerts: {}}", database: "{}"},
		"metrics are forgotten":   {workload: "metrics: {alerts: {}}", database: "{}", warnings: []string{msgNoMetrics}},
		"the pods aren't scraped": {
			workload: "metrics: {enabled: true, serviceMonitor: {enabled: false}, alerts: {}}", database: "{}",
			want: disk, warnings: []string{msgPodsUnscraped},
		},
		"the database is external": {workload: on, want: pods},
		"it has no backups":        {workload: on, database: "{}", want: pods + " " + disk},
		"it isn't scraped": {
			workload: on, database: "backup: {objectStore: {}}", want: pods + " " + disk, warnings: []string{msgDatabaseUnscraped},
		},
		"snapshots have no archive": {
			workload: on, database: "{backup: {volumeSnapshot: {}}, " + scraped + "}", want: pods + " " + disk + backups,
		},
		"the database outlasts the pods": {
			workload: "{replicas: 0, " + on + "}", database: "{backup: {objectStore: {}}, " + scraped + "}",
			want: disk + " ArchivingFailing" + backups,
		},
		"all is suspended": {workload: on, database: "{backup: {objectStore: {}}, " + scraped + "}", idle: true},
	} {
		s := Spec{
			Workload: workload.Server.Spec(table.XR, new(table.Parse[v1alpha1.Workload](t, tc.workload))),
			Database: table.Parse[*v1alpha1.Database](t, tc.database), Idle: tc.idle,
		}
		objects := []plan.Desired{{Object: &cnpg.Cluster{}}}
		if s.Database != nil && s.Database.Backup != nil {
			objects = append(objects, plan.Desired{Object: &cnpg.ScheduledBackup{}})
		}
		got := "none"
		for _, d := range Build(s, objects...) {
			got = ""
			for _, r := range d.Object.(*prometheusRule).Spec.Groups[0].Rules {
				got += " " + strings.TrimPrefix(r.Alert, "Coder")
			}
		}
		table.Check(t, reason, cmp.Or(tc.want, "none"), strings.TrimSpace(got))
		table.Check(t, reason, tc.warnings, Warnings(s))
	}
}

func TestLongestGap(t *testing.T) {
	for schedule, days := range map[string]float64{
		"0 0 2 * * *": 1, "* * * * * *": 1, "0 */5 9-17 * * 1-5": 3, "@weekly": 7, "0 0 2 1 * *": 31, "0 0 2 31 * *": 61,
		"@every 6h": 1, "@every 72h": 3, "0 0 2 30 2 *": 1,
	} {
		table.Check(t, schedule, days, longestGap(schedule).Hours()/24)
	}
}
