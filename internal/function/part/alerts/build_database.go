package alerts

import (
	"fmt"
	"time"

	"github.com/robfig/cron/v3"

	"github.com/coderplane/coderplane/internal/cnpg"
	"github.com/coderplane/coderplane/internal/function/plan"
	"github.com/coderplane/coderplane/internal/k8s"
)

const day = 24 * time.Hour

func databaseRules(s Spec, objects []plan.Desired) []rule {
	cluster := first[*cnpg.Cluster](objects)
	if s.Database == nil || cluster == nil || s.Idle {
		return nil
	}
	// A Cluster's name is a DNS label, which needs no quoting in a pattern.
	namespace, instance := s.Workload.Composite.Namespace, cluster.Name+"-[0-9]+"
	volumes := fmt.Sprintf("{namespace=%q, persistentvolumeclaim=~%q}", namespace, instance+"(-wal)?")
	rules := []rule{s.alert("CoderDatabaseDiskFilling", warning, "5m", msgDisk, cureDisk, fmt.Sprintf(
		"min by (persistentvolumeclaim) (kubelet_volume_stats_available_bytes%[1]s / "+
			"kubelet_volume_stats_capacity_bytes%[1]s) < 0.15", volumes))}
	if backups := first[*cnpg.ScheduledBackup](objects); backups != nil && s.scrapesDatabase() {
		pods := fmt.Sprintf("{namespace=%q, pod=~%q}", namespace, instance)
		rules = append(rules, backupRules(s, backups.Spec.Schedule, pods)...)
	}
	return rules
}

func backupRules(s Spec, schedule, pods string) (rules []rule) {
	source := "cnpg_collector" // It knows only of snapshots.
	if s.Database.Backup.ObjectStore != nil {
		source = "barman_cloud_cloudnative_pg_io"
		rules = append(rules, s.alert("CoderArchivingFailing", critical, "15m", msgArchiving, cureArchiving, fmt.Sprintf(
			"cnpg_pg_stat_archiver_last_failed_time%[1]s > cnpg_pg_stat_archiver_last_archived_time%[1]s", pods)))
	}
	good := fmt.Sprintf("max(%s_last_available_backup_timestamp%s)", source, pods)
	hours := longestGap(schedule)/time.Hour + 1
	return append(rules,
		s.alert("CoderBackupFailed", warning, "5m", msgFailed, cureFailed,
			fmt.Sprintf("max(%s_last_failed_backup_timestamp%s) > %s", source, pods, good)),
		s.alert("CoderBackupStale", critical, "1h", fmt.Sprintf(msgStale, hours), cureStale,
			fmt.Sprintf("time() - (%s or vector(0)) > %d * 3600", good, hours)))
}

// longestGap returns the longest time between the first backups of two days. It starts at a fixed date.
func longestGap(schedule string) time.Duration {
	const fields = cron.Second | cron.Minute | cron.Hour | cron.Dom | cron.Month | cron.Dow | cron.Descriptor
	parsed, err := cron.NewParser(fields).Parse(schedule)
	if err != nil { // It has been validated.
		return day
	}
	after := func(t time.Time) time.Time { return parsed.Next(t.Truncate(day).Add(day - time.Second)) }
	gap, at := day, after(time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC))
	for n := 0; n < 64 && !at.IsZero(); n++ { // A schedule such as February 30 never comes.
		next := after(at)
		gap, at = max(gap, next.Sub(at)), next
	}
	return gap
}

func first[T k8s.Object](objects []plan.Desired) (none T) {
	for _, d := range objects {
		if o, ok := d.Object.(T); ok {
			return o
		}
	}
	return none
}
