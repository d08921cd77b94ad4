package alerts

import (
	"fmt"
	"time"

	"github.com/robfig/cron/v3"

	"github.com/coderplane/coderplane/internal/cnpg"
	"github.com/coderplane/coderplane/internal/function/plan"
	"github.com/coderplane/coderplane/internal/k8s"
)

// These start the names of the metrics of backups. CloudNativePG's own know only of snapshots.
const (
	snapshotMetrics    = "cnpg_collector"
	objectStoreMetrics = "barman_cloud_cloudnative_pg_io"
)

const day = 24 * time.Hour

// databaseAlerts watch the Cluster among some objects, and its backups if those are scheduled and scraped.
func databaseAlerts(spec Spec, objects []plan.Desired) []alert {
	cluster := firstOfType[*cnpg.Cluster](objects)
	if spec.Database == nil || cluster == nil || spec.Idle {
		return nil
	}
	namespace := spec.Workload.Composite.Namespace
	// A Cluster's name is a DNS label, which needs no quoting in a pattern.
	instance := cluster.Name + "-[0-9]+"
	volumes := fmt.Sprintf("namespace=%q, persistentvolumeclaim=~%q", namespace, instance+"(-wal)?")
	all := []alert{diskFilling(volumes)}

	backups := firstOfType[*cnpg.ScheduledBackup](objects)
	if backups == nil || !spec.scrapesDatabase() {
		return all
	}
	pods := fmt.Sprintf("namespace=%q, pod=~%q", namespace, instance)
	metrics := snapshotMetrics
	if spec.Database.Backup.ObjectStore != nil {
		metrics = objectStoreMetrics
		all = append(all, archivingFailing(pods))
	}
	lastGood := fmt.Sprintf("max(%s_last_available_backup_timestamp{%s})", metrics, pods)
	lastFailed := fmt.Sprintf("max(%s_last_failed_backup_timestamp{%s})", metrics, pods)
	return append(all, backupFailed(lastFailed, lastGood), backupStale(lastGood, backups.Spec.Schedule))
}

func diskFilling(volumes string) alert {
	available := fmt.Sprintf("kubelet_volume_stats_available_bytes{%s}", volumes)
	capacity := fmt.Sprintf("kubelet_volume_stats_capacity_bytes{%s}", volumes)
	return alert{
		name:     "CoderDatabaseDiskFilling",
		severity: warning,
		query:    fmt.Sprintf("min by (persistentvolumeclaim) (%s / %s) < 0.15", available, capacity),
		after:    "5m",
		summary:  msgDisk,
		cure:     cureDisk,
	}
}

func archivingFailing(pods string) alert {
	lastFailed := fmt.Sprintf("cnpg_pg_stat_archiver_last_failed_time{%s}", pods)
	lastGood := fmt.Sprintf("cnpg_pg_stat_archiver_last_archived_time{%s}", pods)
	return alert{
		name:     "CoderArchivingFailing",
		severity: critical,
		query:    lastFailed + " > " + lastGood,
		after:    "15m",
		summary:  msgArchiving,
		cure:     cureArchiving,
	}
}

func backupFailed(lastFailed, lastGood string) alert {
	return alert{
		name:     "CoderBackupFailed",
		severity: warning,
		query:    lastFailed + " > " + lastGood,
		after:    "5m",
		summary:  msgFailed,
		cure:     cureFailed,
	}
}

// backupStale allows an hour more than the schedule ever leaves between backups. It fires too if none is known.
func backupStale(lastGood, schedule string) alert {
	hours := int(longestGap(schedule)/time.Hour) + 1
	return alert{
		name:     "CoderBackupStale",
		severity: critical,
		query:    fmt.Sprintf("time() - (%s or vector(0)) > %d * 3600", lastGood, hours),
		after:    "1h",
		summary:  fmt.Sprintf(msgStale, hours),
		cure:     cureStale,
	}
}

// longestGap returns the longest time from one day's first backup to that of the next day that has any, and at least a
// day. The function has no clock, so it tries the schedule from a fixed date on.
func longestGap(schedule string) time.Duration {
	const (
		fields      = cron.Second | cron.Minute | cron.Hour | cron.Dom | cron.Month | cron.Dow | cron.Descriptor
		gapsToCheck = 64
	)
	parsed, err := cron.NewParser(fields).Parse(schedule)
	// A spec with such a schedule has been refused before this.
	if err != nil {
		return day
	}
	firstOnALaterDay := func(t time.Time) time.Time {
		endOfDay := t.Truncate(day).Add(day - time.Second)
		return parsed.Next(endOfDay)
	}

	longest := day
	backup := firstOnALaterDay(time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC))
	for range gapsToCheck {
		// A date such as February 30 never comes.
		if backup.IsZero() {
			break
		}
		next := firstOnALaterDay(backup)
		longest = max(longest, next.Sub(backup))
		backup = next
	}
	return longest
}

// firstOfType returns the first of the objects that is a T, or nil.
func firstOfType[T k8s.Object](objects []plan.Desired) T {
	for _, desired := range objects {
		if object, ok := desired.Object.(T); ok {
			return object
		}
	}
	var none T
	return none
}
