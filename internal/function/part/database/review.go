package database

import (
	"regexp"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/check"
	"github.com/coderplane/coderplane/internal/names"
)

// Review looks for what CloudNativePG's webhook would refuse, and for what it takes and PostgreSQL then can't run with.
// The spec must be the one that the user wrote, rather than the one that waits for a trial.
func Review(review *check.Review, spec Spec, facts *Facts) {
	if facts.External {
		reviewURL(review, spec, facts)
	}
	// A Composition's defaults for a Cluster are of no account beside a database of the user's own.
	if !facts.composed() {
		return
	}
	reviewImage(review, spec.ImageName, majorOfData(facts))
	reviewVolume(review, fieldSize, spec.Storage)
	reviewVolume(review, fieldWALSize, spec.WALStorage)
	reviewParameters(review, spec)
	review.Resources("spec.database.resources", spec.Resources)
	review.Placement("spec.database", check.Placement{
		NodeSelector: spec.NodeSelector,
		Tolerations:  spec.Tolerations,
		Affinity:     spec.Affinity,
		Spread:       spec.TopologySpreadConstraints,
	})

	if spec.Backup != nil {
		reviewSchedule(review, spec.Backup.Schedule)
	}
	if spec.archives() {
		reviewStore(review, "spec.database.backup.objectStore", *spec.Backup.ObjectStore)
	}
	// A recovery counts only until the Cluster is made.
	if spec.Recovery != nil && facts.Cluster == nil {
		reviewRecovery(review, spec)
	}
}

// These are the oldest major versions that CloudNativePG runs, and that it upgrades to.
const (
	oldestPostgres = 13
	oldestUpgrade  = 16
)

// majorOfData returns the major version of PostgreSQL that has written the data, or 0 if there is none yet. After an
// upgrade that has failed, that is not the one of the Cluster's image.
func majorOfData(facts *Facts) int {
	if facts.Cluster == nil {
		return 0
	}
	return facts.Cluster.Status.Data.MajorVersion
}

// otherVendor matches the best-known images of PostgreSQL that aren't built for CloudNativePG.
var otherVendor = regexp.MustCompile(`^(docker\.io/)?((library/)?postgres|bitnami\w*/postgresql):`)

func reviewImage(review *check.Review, image string, current int) {
	const field = "spec.database.imageName"
	if image == "" {
		return
	}
	review.Image(field, image)

	major, err := strconv.Atoi(majorOf(image))
	switch {
	case err != nil:
		review.Fault(field, "CloudNativePG reads PostgreSQL's version from the tag, and finds none in %.64q: "+
			"use a tag that starts with it, such as 17.6", names.ImageTag(image))
	case major < oldestPostgres:
		review.Fault(field, "CloudNativePG doesn't run PostgreSQL %d: use %d or later", major, oldestPostgres)
	case major < current:
		review.Fault(field, "PostgreSQL %d can't read the data of %d: use that version again", major, current)
	case current > 0 && major > current && major < oldestUpgrade:
		review.Fault(field, "CloudNativePG doesn't upgrade to PostgreSQL %d: use %d or later", major, oldestUpgrade)
	case otherVendor.MatchString(image):
		review.Doubt(field, "isn't built for CloudNativePG, which runs it as another user: "+
			"use ghcr.io/cloudnative-pg/postgresql")
	}
}

// smallVolume is about what an empty database and its first files of the log take.
var smallVolume = resource.MustParse("100Mi")

// reviewVolume has only a doubt, since some storage classes enforce no size.
func reviewVolume(review *check.Review, field string, storage *v1alpha1.Storage) {
	if storage == nil || storage.Size == "" {
		return
	}
	if size := quantity(storage.Size); size.Cmp(smallVolume) <= 0 {
		review.Doubt(field, "%s hardly holds an empty database: check its unit, as in 20Gi", storage.Size)
	}
}

// scheduleEpoch stands in for the clock, which the function lacks. A schedule repeats, so any day will do.
var scheduleEpoch = time.Date(2024, time.January, 1, 0, 0, 0, 0, time.UTC)

func reviewSchedule(review *check.Review, text string) {
	const field = "spec.database.backup.schedule"
	schedule, err := scheduleParser.Parse(sixFields(text))
	if err != nil {
		// Validate has refused it.
		return
	}
	first := schedule.Next(scheduleEpoch)
	switch {
	case first.IsZero():
		review.Fault(field, "%.64q names a day that never comes: correct its day or its month", text)
	case schedule.Next(first).Sub(first) <= time.Minute:
		review.Doubt(field, "%.64q starts a full backup every minute or more often: "+
			"give the minute a number, as in %q", text, defaultSchedule)
	}
}

// backupID matches the name that Barman gives a base backup, which is the time of its start.
var backupID = regexp.MustCompile(`^\d{8}T\d{6}$`)

func reviewRecovery(review *check.Review, spec Spec) {
	const field = "spec.database.recovery"
	if spec.ClonedFrom() == spec.Workload.Composite.Name {
		review.Fault(field+".controlPlaneRef.name", "is this control plane's own: name the one to clone")
	}
	if !spec.restores() {
		return
	}
	source := spec.Recovery.ObjectStore
	reviewStore(review, field+".objectStore", source.ObjectStore)
	if source.BackupID != "" && !backupID.MatchString(source.BackupID) {
		review.Doubt(field+".objectStore.backupID", "is not an ID such as 20260131T020000: use a Backup's status.backupId")
	}
	if strings.HasSuffix(strings.TrimSuffix(source.DestinationPath, "/"), "/"+source.ServerName) {
		review.Doubt(field+".objectStore.destinationPath",
			"ends in the serverName, which is added to it: give the path that the backups were written to")
	}
}
