package database

import (
	"regexp"
	"time"

	"github.com/robfig/cron/v3"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/part/check"
)

var (
	sizePattern = regexp.MustCompile(`^[1-9][0-9]{0,11}(\.[0-9]{1,6})?(Mi|Gi|Ti|M|G|T)$`)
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
	if s := d.Storage; s != nil && s.Size != "" {
		c.That(sizePattern.MatchString(s.Size), fieldSize, "%.64q is not a size with a unit, such as 20Gi", s.Size)
	}
	if d.External != nil {
		c.SecretRef("spec.database.external.urlSecretRef", &d.External.URLSecretRef)
		c.That(d.Instances == nil && d.Storage == nil && d.ImageName == "" && d.Resources == nil &&
			d.Backup == nil && d.Recovery == nil, "spec.database", msgExternalOnly)
	}
	if d.Backup != nil {
		validateBackup(c, d.Backup)
	}
	if d.Recovery != nil {
		validateRecovery(c, d.Recovery)
	}
}

func validateBackup(c *check.Checker, b *v1alpha1.Backup) {
	const field = "spec.database.backup"
	c.That((b.ObjectStore == nil) != (b.VolumeSnapshot == nil), field, "set either objectStore or volumeSnapshot")
	c.That(b.Retention == "" || b.VolumeSnapshot == nil, field+".retention", msgNoPruning)

	if b.ObjectStore != nil {
		c.Resources(field+".objectStore.sidecarResources", b.ObjectStore.SidecarResources)
	}

	valid := schedulePattern.MatchString(b.Schedule)
	if valid {
		_, err := schedules.Parse(sixFields(b.Schedule))
		valid = err == nil
	}
	c.That(valid, field+".schedule", "%.64q is not a cron schedule such as %q", b.Schedule, defaultSchedule)
}

func validateRecovery(c *check.Checker, r *v1alpha1.Recovery) {
	const field = "spec.database.recovery"
	c.That(check.Count(r.BackupRef != nil, r.ObjectStore != nil, r.ControlPlaneRef != nil) == 1, field,
		"set exactly one of backupRef, objectStore and controlPlaneRef")
	if r.ObjectStore != nil {
		c.Resources(field+".objectStore.sidecarResources", r.ObjectStore.SidecarResources)
	}
	if r.TargetTime != "" {
		_, err := time.Parse(time.RFC3339, r.TargetTime)
		c.That(err == nil, field+".targetTime", "%.64q is not a time such as 2026-01-31T08:00:00Z", r.TargetTime)
		c.That(r.ObjectStore != nil, field+".targetTime", msgNeedsArchive)
	}
}
