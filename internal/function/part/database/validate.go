package database

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/robfig/cron/v3"
	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/check"
	"github.com/coderplane/coderplane/internal/cnpg"
)

var (
	sizePattern   = regexp.MustCompile(`^[1-9][0-9]{0,11}(\.[0-9]{1,6})?(Mi|Gi|Ti|M|G|T)$`)
	regionPattern = regexp.MustCompile(`^[A-Za-z0-9]([A-Za-z0-9-]{0,61}[A-Za-z0-9])?$`)
	// An extension's parameter has its name in front.
	parameterPattern = regexp.MustCompile(`^[A-Za-z_]\w*(\.[A-Za-z_]\w*)?$`)
	// The parser takes a time zone in front, which CloudNativePG's doesn't.
	schedulePattern = regexp.MustCompile(`^[^=]*$`)
	schedules       = cron.NewParser(
		cron.Second | cron.Minute | cron.Hour | cron.Dom | cron.Month | cron.Dow | cron.Descriptor)
)

// Validate checks a control plane's database field.
func Validate(c *check.Checker, d *v1alpha1.Database) {
	if d == nil {
		return
	}
	check.Range(c, "spec.database.instances", d.Instances, 1, 32)
	c.Image("spec.database.imageName", d.ImageName, "ghcr.io/cloudnative-pg/postgresql")
	c.Resources("spec.database.resources", d.Resources)
	check.OneOf(c, "spec.database.deletionPolicy", d.DeletionPolicy, v1alpha1.DeletionRetain, v1alpha1.DeletionDelete)
	validateStorage(c, fieldSize, d.Storage)
	validateStorage(c, fieldWALSize, d.WALStorage)
	validateParameters(c, d.Parameters)
	validatePods(c, d.DatabasePods)
	if s := d.Synchronous; s != nil {
		check.Range(c, fieldStandbys, s.Number, 0, 31)
		check.OneOf(c, "spec.database.synchronous.dataDurability", s.DataDurability,
			v1alpha1.DurabilityRequired, v1alpha1.DurabilityPreferred)
	}
	if d.Metrics != nil {
		c.Labels("spec.database.metrics.labels", d.Metrics.Labels)
	}
	if d.External != nil {
		c.SecretRef("spec.database.external.urlSecretRef", &d.External.URLSecretRef)
		alone := v1alpha1.Database{External: d.External, DeletionPolicy: d.DeletionPolicy}
		c.That(equality.Semantic.DeepEqual(*d, alone), "spec.database", msgExternalOnly)
	}
	if d.Backup != nil {
		validateBackup(c, d.Backup)
	}
	if d.Recovery != nil {
		validateRecovery(c, d.Recovery)
	}
}

func validateStorage(c *check.Checker, field string, s *v1alpha1.Storage) {
	if s != nil && s.Size != "" {
		c.That(sizePattern.MatchString(s.Size), field, "%.64q is not a size with a unit, such as 20Gi", s.Size)
	}
}

func validateParameters(c *check.Checker, parameters map[string]string) {
	const field = "spec.database.parameters"
	for _, name := range slices.Sorted(maps.Keys(parameters)) {
		c.That(parameterPattern.MatchString(name), field, "%.64q is not a name such as max_connections", name)
		c.That(!cnpg.Fixed(name), field+"."+name, msgFixedParameter)
	}
}

func validatePods(c *check.Checker, p v1alpha1.DatabasePods) {
	c.Labels("spec.database.podLabels", p.PodLabels)
	for _, key := range slices.Sorted(maps.Keys(p.PodLabels)) {
		c.That(!strings.HasPrefix(key, "cnpg.io/") && key != "role", "spec.database.podLabels",
			"%.64q is CloudNativePG's: use a key of your own", key)
	}
	if p.ServiceAccount != nil {
		c.Annotations("spec.database.serviceAccount.annotations", p.ServiceAccount.Annotations)
	}
	for i, secret := range p.ImagePullSecrets {
		c.Name(check.Item("spec.database.imagePullSecrets", i)+".name", secret.Name)
	}
}

func validateBackup(c *check.Checker, b *v1alpha1.Backup) {
	const field = "spec.database.backup"
	c.That((b.ObjectStore == nil) != (b.VolumeSnapshot == nil), field, "set either objectStore or volumeSnapshot")
	c.That(b.Retention == "" || b.VolumeSnapshot == nil, field+".retention", msgNoPruning)
	check.Range(c, field+".verifyTimeoutSeconds", b.VerifyTimeoutSeconds, 60, 24*60*60)

	if b.ObjectStore != nil {
		validateStore(c, field+".objectStore", *b.ObjectStore)
	}

	valid := schedulePattern.MatchString(b.Schedule)
	if valid {
		_, err := schedules.Parse(sixFields(b.Schedule))
		valid = err == nil
	}
	c.That(valid, field+".schedule", "%.64q is not a cron schedule such as %q", b.Schedule, defaultSchedule)
}

func validateStore(c *check.Checker, field string, store v1alpha1.ObjectStore) {
	c.Resources(field+".sidecarResources", store.SidecarResources)

	isS3 := schemeOf(store) == schemeS3
	c.That(store.Region == "" || isS3, field+".region", msgOnlyS3)
	c.That(store.Region == "" || regionPattern.MatchString(store.Region), field+".region", msgNotARegion, store.Region)
	c.That(store.Checksums == "" || isS3, field+".checksums", msgOnlyS3)
	check.OneOf(c, field+".checksums", store.Checksums, v1alpha1.ChecksumsWhenRequired, v1alpha1.ChecksumsWhenSupported)

	c.SecretRef(field+".endpointCASecretRef", store.EndpointCASecretRef)
	isGoogle := schemeOf(store) == schemeGoogle
	c.That(store.EndpointCASecretRef == nil || !isGoogle, field+".endpointCASecretRef", msgNoGoogleCA)
}

func validateRecovery(c *check.Checker, r *v1alpha1.Recovery) {
	const field = "spec.database.recovery"
	c.That(check.Count(r.BackupRef != nil, r.ObjectStore != nil, r.ControlPlaneRef != nil) == 1, field,
		"set exactly one of backupRef, objectStore and controlPlaneRef")
	if r.ObjectStore != nil {
		validateStore(c, field+".objectStore", r.ObjectStore.ObjectStore)
	}
	if r.TargetTime != "" {
		_, err := time.Parse(time.RFC3339, r.TargetTime)
		c.That(err == nil, field+".targetTime", "%.64q is not a time such as 2026-01-31T08:00:00Z", r.TargetTime)
		c.That(r.ObjectStore != nil, field+".targetTime", msgNeedsArchive)
	}
}
