package cnpg

import (
	"slices"
	"strconv"
	"strings"
)

// fixedParameters are those that CloudNativePG sets itself or forbids. A test holds the list equal to its source.
var fixedParameters = strings.Fields(`
	allow_system_table_mods archive_cleanup_command archive_command archive_mode bonjour bonjour_name cluster_name
	config_file data_directory data_sync_retry event_source external_pid_file hba_file hot_standby ident_file
	jit_provider listen_addresses log_destination log_directory log_file_mode log_filename log_rotation_age
	log_rotation_size log_truncate_on_rotation logging_collector pg_failover_slots.primary_dsn
	pg_failover_slots.standby_slot_names port primary_conninfo primary_slot_name promote_trigger_file
	recovery_end_command recovery_min_apply_delay recovery_target recovery_target_action recovery_target_inclusive
	recovery_target_lsn recovery_target_name recovery_target_time recovery_target_timeline recovery_target_xid
	restart_after_crash restore_command shared_preload_libraries ssl ssl_ca_file ssl_cert_file ssl_crl_file
	ssl_dh_params_file ssl_key_file ssl_passphrase_command ssl_passphrase_command_supports_reload
	ssl_prefer_server_ciphers stats_temp_directory synchronized_standby_slots synchronous_standby_names
	syslog_facility syslog_ident syslog_sequence_numbers syslog_split_messages temp_tablespaces
	unix_socket_directories unix_socket_group unix_socket_permissions`)

// Fixed reports whether a parameter of PostgreSQL, whose case doesn't count, can't be set in a Cluster.
func Fixed(parameter string) bool {
	return slices.Contains(fixedParameters, strings.ToLower(parameter))
}

// managedExtensions are those whose library CloudNativePG loads once one of their parameters is set.
var managedExtensions = []string{"pgaudit", "pg_stat_statements", "auto_explain", "pg_failover_slots"}

// PreloadedLibraries returns the libraries that an instance with some parameters can't start without.
func PreloadedLibraries(parameters map[string]string) []string {
	var libraries []string
	for _, extension := range managedExtensions {
		for name := range parameters {
			if strings.HasPrefix(name, extension+".") {
				libraries = append(libraries, extension)
				break
			}
		}
	}
	return libraries
}

// standbyLimits are the parameters that a standby may not have lower than its primary, with their defaults.
var standbyLimits = map[string]int{
	"max_connections": 100, "max_locks_per_transaction": 64, "max_prepared_transactions": 0,
	"max_wal_senders": 10, "max_worker_processes": 32,
}

// RestartsUnannounced reports whether an edit lowers one of the standbyLimits. The primary then restarts by itself, and
// its Cluster stays Ready meanwhile.
func RestartsUnannounced(before, after map[string]string) bool {
	value := func(parameters map[string]string, name string) int {
		n, err := strconv.Atoi(parameters[name])
		if err != nil {
			return standbyLimits[name]
		}
		return n
	}
	for name := range standbyLimits {
		if value(after, name) < value(before, name) {
			return true
		}
	}
	return false
}
