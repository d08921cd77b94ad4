package alerts

// These are the warnings of alerts that are left out.
const (
	msgNoMetrics         = "spec.metrics.alerts has no effect: set spec.metrics.enabled to true."
	msgPodsUnscraped     = "No alert tells when the pods are down, since none is scraped: set spec.metrics.serviceMonitor."
	msgDatabaseUnscraped = "No alert watches the backups, since the database isn't scraped: " +
		"set spec.database.metrics.enabled to true."
)

// Each pair is what an alert says is wrong, and its cure.
const (
	msgDown  = "No pod answers Prometheus."
	cureDown = "Run `coderplane status %s -n %s` for the cause and its cure. " +
		"If that finds it ready, have Prometheus select it with spec.metrics.serviceMonitor.labels."

	msgNoDatabase  = "Coder can't reach its database."
	cureNoDatabase = "Follow the condition DatabaseReady. " +
		"If the database is your own, start it, or correct its URL or the network."

	msgBuilds  = "Builds of the template {{ $labels.template_name }} fail: {{ $value }} more workspaces in an hour."
	cureBuilds = "Read the log of a build that `coder list --search status:failed` shows, " +
		"then correct the template or return to its last good version."

	msgStale  = "No backup is known from the last %d hours."
	cureStale = "Follow the condition BackupReady, then take one with `coderplane backup`. " +
		"If backups work, have Prometheus select the database with spec.database.metrics.labels."

	msgFailed  = "The last backup failed."
	cureFailed = "Read the error of the Backup that the condition BackupReady names, correct spec.database.backup, " +
		"and take another with `coderplane backup`."

	msgArchiving  = "The write-ahead log isn't archived, so it fills the disk and a restore would lose it."
	cureArchiving = "Read the log of the container plugin-barman-cloud in the pod {{ $labels.pod }}, " +
		"and correct the store or the credentials in spec.database.backup.objectStore."

	msgDisk  = "The volume {{ $labels.persistentvolumeclaim }} has {{ $value | humanizePercentage }} left."
	cureDisk = "Raise spec.database.storage.size, or walStorage.size if its name ends in -wal. " +
		"If archiving fails too, cure that first."

	msgCertificate  = "A certificate ends at %s."
	cureCertificate = "Put a new one in its Secret. If cert-manager issues it, read why its Certificate isn't renewed."

	msgUnusable  = "A certificate is missing, has expired or doesn't fit."
	cureUnusable = "Follow the condition CertificateReady."

	msgLicense  = "The licence ends within 30 days, or has ended."
	cureLicense = "Put a new one in the Secret that spec.licenseSecretRef names."
)
