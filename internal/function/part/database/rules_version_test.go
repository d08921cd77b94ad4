package database

import (
	"testing"

	"github.com/coderplane/coderplane/internal/annotation"
	"github.com/coderplane/coderplane/internal/function/rollout"
	"github.com/coderplane/coderplane/test/table"
)

func origins(o annotation.DataOrigin) change { return func(_ *Spec, f *Facts) { f.Origin = o } }

func manual(s *Spec, _ *Facts) { s.ManualApproval = true }

func userConfirms(value string) change { return func(_ *Spec, f *Facts) { f.ConfirmedUpgrade = value } }

func fleetConfirms(value string) change {
	return func(s *Spec, _ *Facts) { s.FleetConfirmation = value }
}

// applied puts the wanted image in the pod template, where no pod has started it yet.
func applied(_ *Spec, f *Facts) { f.Workload.CurrentImage = f.Image }

func TestWaitForVersion(t *testing.T) {
	const waits, clone = "KeepPods/VersionUnknown StayDown/VersionUnknown", "recovery: {controlPlaneRef: {name: a}}"
	type changes = []change
	ownImage := func(s *Spec, f *Facts) { s.Workload.Image = f.Image }
	defaultImage := func(s *Spec, f *Facts) { s.Workload.Image, s.UserSet = f.Image, func(...string) bool { return false } }
	noRecord := func(_ *Spec, f *Facts) { f.Record = Record{} }
	scaledDown := func(_ *Spec, f *Facts) { f.Workload.State = rollout.ScaledDown }
	ranBefore := func(_ *Spec, f *Facts) { f.Workload.LastImage = f.Image }

	for reason, tc := range map[string]struct {
		spec    string
		changes changes
		want    string
	}{
		"a new Cluster is empty":              {"", changes{fresh}, "none"},
		"an external database may not be":     {"", changes{fresh, external}, waits},
		"nor an adopted Cluster":              {"", changes{fresh, origins(annotation.OriginAdopted)}, waits},
		"nor a restore":                       {restores, changes{fresh, origins(annotation.OriginCopy)}, waits},
		"even if it is promoted":              {restores, changes{fresh, origins(annotation.OriginPromoted)}, waits},
		"a record tells the version":          {"", changes{external}, "none"},
		"a clone's source may have one":       {clone, changes{fresh, vanished, origins(annotation.OriginCopy)}, "none"},
		"so may a database not yet found":     {"", changes{fresh, external, missing}, "none"},
		"the user's image tells it":           {"", changes{fresh, external, ownImage}, "none"},
		"a default does not":                  {"", changes{fresh, external, defaultImage}, waits},
		"unless it is confirmed":              {"", changes{fresh, external, defaultImage, userConfirms("v2.30.0")}, "none"},
		"our own default is never confirmed":  {"", changes{fresh, external, fleetConfirms("any")}, waits},
		"another database's version won't do": {"", changes{external, noRecord, applied, ranBefore}, waits},
		"a start that has begun goes on":      {"", changes{external, inUse, noRecord, applied}, "none"},
		"one that has had no pod does not":    {"", changes{external, inUse, noRecord, applied, scaledDown}, waits},
		"one that has run resumes":            {"", changes{external, inUse, noRecord, applied, scaledDown, ranBefore}, "none"},
	} {
		table.Check(t, reason, tc.want, table.Constraints(waitForVersion(atRest(t, tc.spec, tc.changes...))))
	}
}

func TestWaitForUpgradeConfirmation(t *testing.T) {
	const waits = "KeepPods/UpgradeUnconfirmed"
	type changes = []change
	upgrade := image("v2.31.0")
	allowed := func(_ *Spec, f *Facts) { f.AllowedDowngrade = "v2.29.0" }

	for reason, tc := range map[string]struct {
		spec    string
		changes changes
		want    string
	}{
		"the same version needs none":                       {"", changes{image("2.30.0@sha256:0")}, "none"},
		"nor does a first start":                            {"", changes{fresh, upgrade}, "none"},
		"nor an upgrade with a backup":                      {backups, changes{upgrade}, "none"},
		"one without waits":                                 {"", changes{upgrade}, waits},
		"so does a patch":                                   {"", changes{image("v2.30.1")}, waits},
		"no backup reaches an external one":                 {backups, changes{upgrade, external, inUse}, waits},
		"the user may name the version":                     {"", changes{upgrade, userConfirms("v2.31.0")}, "none"},
		"without its v":                                     {"", changes{upgrade, userConfirms("2.31.0")}, "none"},
		"but not a part of it":                              {"", changes{upgrade, userConfirms("v2.31")}, waits},
		"nor all versions":                                  {"", changes{upgrade, userConfirms("any")}, waits},
		"the platform team may name it":                     {"", changes{upgrade, fleetConfirms("v2.31.0")}, "none"},
		"or all":                                            {"", changes{upgrade, fleetConfirms("any")}, "none"},
		"a tag that is no version waits":                    {"", changes{image("latest")}, waits},
		"until its image is named":                          {"", changes{image("latest"), userConfirms("coder:latest")}, "none"},
		"an allowed downgrade has been named":               {"", changes{image("v2.29.0"), allowed}, "none"},
		"a manual approval is asked for even with a backup": {"backup: {volumeSnapshot: {}}", changes{upgrade, manual}, "KeepPods/AwaitingApproval"},
		"and only the user gives it":                        {"", changes{upgrade, manual, func(s *Spec, _ *Facts) { s.FleetConfirmation = "any" }}, "KeepPods/AwaitingApproval"},
		"an upgrade that is under way goes on":              {"", changes{upgrade, applied}, "none"},
	} {
		table.Check(t, reason, tc.want, table.Constraints(rollout.KeepPods.For(AwaitedConfirmation(atRest(t, tc.spec, tc.changes...)))))
	}
}
