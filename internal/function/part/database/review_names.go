package database

import (
	"slices"
	"strings"

	"github.com/agext/levenshtein"
)

// tunedParameters are those of PostgreSQL that people set most. A list of all would be out of date with each version,
// so a name is doubted only if it is a slip of the finger away from one of these.
var tunedParameters = strings.Fields(`
	archive_timeout autovacuum autovacuum_max_workers autovacuum_naptime autovacuum_vacuum_scale_factor
	checkpoint_completion_target checkpoint_timeout default_statistics_target effective_cache_size
	effective_io_concurrency hot_standby_feedback huge_pages idle_in_transaction_session_timeout lock_timeout
	log_checkpoints log_connections log_disconnections log_lock_waits log_min_duration_statement log_statement
	log_temp_files maintenance_work_mem max_connections max_locks_per_transaction max_parallel_maintenance_workers
	max_parallel_workers max_parallel_workers_per_gather max_replication_slots max_slot_wal_keep_size max_wal_senders
	max_wal_size max_worker_processes min_wal_size password_encryption random_page_cost shared_buffers
	statement_timeout synchronous_commit temp_buffers timezone track_io_timing wal_buffers wal_compression
	wal_keep_size wal_level work_mem`)

// meantParameter returns the parameter that a name is a misspelling of, or "".
func meantParameter(name string) string {
	const maxSlips = 2
	name = strings.ToLower(name)
	if slices.Contains(tunedParameters, name) {
		return ""
	}
	for _, known := range tunedParameters {
		// Most are told apart by their length, which is cheaper.
		similarLength := max(len(name)-len(known), len(known)-len(name)) <= maxSlips
		if similarLength && levenshtein.Distance(name, known, nil) <= maxSlips {
			return known
		}
	}
	return ""
}
