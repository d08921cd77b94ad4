package controlplane

import (
	"cmp"
	"regexp"
	"strings"

	"golang.org/x/mod/semver"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/part/names"
	"github.com/coderplane/coderplane/internal/part/workload"
	"github.com/coderplane/coderplane/internal/plan"
)

var releaseTag = regexp.MustCompile(`^v?(\d+\.\d+\.\d+(?:-rc\.\d+)?)$`)

// versionOf returns the version that an image's tag names, or "" if the tag is no release.
func versionOf(image string) string {
	if m := releaseTag.FindStringSubmatch(names.ImageTag(image)); m != nil {
		return semver.Canonical("v" + m[1])
	}
	return ""
}

// An upgrade is the state of a change of Coder's version.
type upgrade struct {
	*controlPlane

	// pending is true until a pod of the new version has started.
	pending bool
	backup  plan.Condition
}

// planVersion picks the image, refuses a downgrade, and holds an upgrade until it is safe.
func (c *controlPlane) planVersion() (*upgrade, error) {
	record := &c.db.Record
	allowed := semver.Canonical("v" + strings.TrimPrefix(c.Annotations[v1alpha1.AnnotationAllowDowngrade], "v"))
	if last := c.StartedImage(); last != "" && c.db.InUse() {
		if record.Image != "" && record.Image != last {
			record.Changes++
		}
		record.Image = last
		if v := versionOf(last); v != "" && (v == allowed || semver.Compare(v, record.Version) > 0) {
			record.Version = v
		}
	}

	c.Image = cmp.Or(c.spec.Image, record.Image, c.LastImage(), workload.DefaultImage)
	if c.spec.Image == "" && record.Image == "" && !c.Running() && c.db.Inherited() {
		c.Await(plan.Unmet(v1alpha1.TypeWorkloadReady, v1alpha1.ReasonVersionUnknown,
			"There is no Deployment to take Coder's version from, and another one would migrate the database: set spec.image."))
	}
	version := versionOf(c.Image)
	if version == "" {
		c.Warn("The tag of %s is not a version, so downgrades can't be refused and a restart may upgrade Coder unnoticed: use a tag such as v2.30.0.", c.Image)
	}
	if version != "" && version != allowed && semver.Compare(version, record.Version) < 0 {
		return nil, plan.Refuse(v1alpha1.ReasonDowngradeRefused,
			"spec.image: Coder %s has run on this database, and its migrations can't be undone: use that version or a later one, restore a backup, or set the annotation %s=%s",
			record.Version, v1alpha1.AnnotationAllowDowngrade, version)
	}

	u := &upgrade{controlPlane: c, backup: plan.Met(v1alpha1.TypeWorkloadReady)}
	u.pending = record.Image != "" && record.Image != c.Image && (version == "" || version != versionOf(record.Image))
	// Old pods block migrations, and break on a schema that has changed under them.
	c.Recreate = u.pending
	if u.pending && c.db.BacksUp() {
		if u.backup = c.db.BackUpBefore(c.Image); !u.backup.True {
			c.Hold(u.backup)
		}
	}
	c.db.KeepWayBack()
	return u, nil
}

// report sets the condition Upgrading, from the first step until the new version is ready.
func (u *upgrade) report(ready bool) {
	step := func(r v1alpha1.Reason, message string) {
		u.Report(plan.Condition{Type: v1alpha1.TypeUpgrading, True: true, Reason: r, Message: message})
	}
	last, _ := u.Condition(v1alpha1.TypeUpgrading)
	switch {
	case u.suspended():
	case !u.backup.True:
		step(u.backup.Reason, u.backup.Message)
	case u.pending:
		step(v1alpha1.ReasonStoppingOldVersion, "The old pods finish their builds and stop; then "+u.Image+" starts. WorkloadReady says if it can't.")
	case last.True && !ready && strings.Contains(last.Message, " "+u.Image+" "): // Not if the upgrade was called off.
		step(v1alpha1.ReasonMigrating, "Waiting for "+u.Image+" to migrate the database and serve. Don't stop it.")
	}
}
