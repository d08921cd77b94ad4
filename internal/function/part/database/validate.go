package database

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/robfig/cron/v3"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/check"
	"github.com/coderplane/coderplane/internal/cnpg"
)

// Validate checks what the schema of a control plane's database field doesn't.
func Validate(checker *check.Checker, database *v1alpha1.Database) {
	if database == nil {
		return
	}
	checker.Image("spec.database.imageName", database.ImageName, "ghcr.io/cloudnative-pg/postgresql")
	checker.Resources("spec.database.resources", database.Resources)
	validateSize(checker, "spec.database.storage.size", database.Storage)
	validateSize(checker, "spec.database.walStorage.size", database.WALStorage)
	validateParameters(checker, database.Parameters)
	validatePods(checker, database.DatabasePods)

	if database.Metrics != nil {
		checker.Labels("spec.database.metrics.labels", database.Metrics.Labels)
	}
	if database.Backup != nil {
		validateBackup(checker, database.Backup)
	}
	if recovery := database.Recovery; recovery != nil && recovery.ObjectStore != nil {
		validateStore(checker, "spec.database.recovery.objectStore", recovery.ObjectStore.ObjectStore)
	}
}

// sizeInRange bounds the digits of a size. The released schema allows more of them than any volume has.
var sizeInRange = regexp.MustCompile(`^\d{1,12}(\.\d{1,6})?[MGT]i?$`)

func validateSize(checker *check.Checker, field string, storage *v1alpha1.Storage) {
	if storage == nil || storage.Size == "" {
		return
	}
	checker.That(sizeInRange.MatchString(storage.Size), field,
		"%.64q is not a size with a unit, such as 20Gi", storage.Size)
}

// parameterName matches a parameter of PostgreSQL. That of an extension has the extension's name in front.
var parameterName = regexp.MustCompile(`^[A-Za-z_]\w*(\.[A-Za-z_]\w*)?$`)

func validateParameters(checker *check.Checker, parameters map[string]string) {
	const field = "spec.database.parameters"
	for _, name := range slices.Sorted(maps.Keys(parameters)) {
		checker.That(parameterName.MatchString(name), field, "%.64q is not a name such as max_connections", name)
		checker.That(!cnpg.Fixed(name), field+"."+name, msgFixedParameter)
	}
}

func validatePods(checker *check.Checker, pods v1alpha1.DatabasePods) {
	const field = "spec.database.podLabels"
	checker.Labels(field, pods.PodLabels)
	for _, key := range slices.Sorted(maps.Keys(pods.PodLabels)) {
		// CloudNativePG's Services select the primary by these.
		reserved := strings.HasPrefix(key, "cnpg.io/") || key == "role"
		checker.That(!reserved, field, "%.64q is CloudNativePG's: use a key of your own", key)
	}
	if pods.ServiceAccount != nil {
		checker.Annotations("spec.database.serviceAccount.annotations", pods.ServiceAccount.Annotations)
	}
}

func validateBackup(checker *check.Checker, backup *v1alpha1.Backup) {
	const field = "spec.database.backup"

	// The schema refuses both, but can't demand one, since a Composition may supply it.
	hasTarget := backup.ObjectStore != nil || backup.VolumeSnapshot != nil
	checker.That(hasTarget, field, "set either objectStore or volumeSnapshot")
	if backup.ObjectStore != nil {
		validateStore(checker, field+".objectStore", *backup.ObjectStore)
	}
	checker.That(isSchedule(backup.Schedule), field+".schedule",
		"%.64q is not a cron schedule such as %q", backup.Schedule, defaultSchedule)
}

var scheduleParser = cron.NewParser(
	cron.Second | cron.Minute | cron.Hour | cron.Dom | cron.Month | cron.Dow | cron.Descriptor)

func isSchedule(schedule string) bool {
	// This parser takes a time zone in front, as in TZ=UTC, and CloudNativePG's doesn't.
	if strings.Contains(schedule, "=") {
		return false
	}
	_, err := scheduleParser.Parse(sixFields(schedule))
	return err == nil
}

// validateStore refuses the settings that the store's cloud has no use for.
func validateStore(checker *check.Checker, field string, store v1alpha1.ObjectStore) {
	checker.Resources(field+".sidecarResources", store.SidecarResources)

	scheme := schemeOf(store)
	if scheme != schemeS3 {
		checker.That(store.Region == "", field+".region", msgOnlyS3)
		checker.That(store.Checksums == "", field+".checksums", msgOnlyS3)
	}
	if scheme == schemeGoogle {
		checker.That(store.EndpointCASecretRef == nil, field+".endpointCASecretRef", msgNoGoogleCA)
	}
}
