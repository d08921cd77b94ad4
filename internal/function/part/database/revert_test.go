package database

import (
	"strings"
	"testing"

	"github.com/coderplane/coderplane/internal/annotation"
	"github.com/coderplane/coderplane/internal/cnpg"
	"github.com/coderplane/coderplane/internal/function/plan"
	"github.com/coderplane/coderplane/test/table"
)

func goingBack(s *Spec, f *Facts) {
	s.cluster, s.leaving = s.revertedName(), "coder-db"
	f.ID, f.ServerName = "cluster-b", "folder"
	f.Revert, f.Leaving = &annotation.Revert{Backup: "b", From: "coder-db"}, &Facts{}
}

func TestJudgeRevert(t *testing.T) {
	const (
		failed       = "{status: {phase: Failed, containerStatuses: [{name: full-recovery, state: {terminated: {exitCode: 1, reason: Error}}}]}}"
		noNode       = "{status: {conditions: [{type: PodScheduled, status: 'False', reason: Unschedulable, message: %s}]}}"
		unrecovered  = "{phase: Cluster is unrecoverable and needs manual intervention, phaseReason: Its Job has failed.}"
		withoutOne   = "{readyInstances: 1, currentPrimary: a, instancesStatus: {healthy: [a]}}"
		goneFromView = "{spec: {method: plugin}, status: {phase: completed}}"
	)
	target := func(backup string) change {
		return func(s *Spec, f *Facts) {
			vanished(s, f)
			f.Target.Backup = table.Parse[*cnpg.Backup](t, backup)
		}
	}
	status := func(text string) change {
		return func(_ *Spec, f *Facts) { f.Cluster.Status = table.Parse[cnpg.ClusterStatus](t, text) }
	}
	pods := func(all ...string) change {
		return func(s *Spec, f *Facts) {
			down(s, f)
			f.Pods = table.Parse[[]*cnpg.Pod](t, "["+strings.Join(all, ", ")+"]")
		}
	}
	unschedulable := func(why string) string { return strings.Replace(noNode, "%s", why, 1) }

	cases := map[string]struct {
		change change
		step   revertStep
		says   string
	}{
		"After the switch nothing is left to do.":      {func(_ *Spec, f *Facts) { f.Leaving = nil }, revertNone, ""},
		"A Backup may be misspelt.":                    {target("null"), revertAwaitingBackup, `Backup "b" can't be found`},
		"One that runs is awaited.":                    {target("{status: {phase: running}}"), revertAwaitingBackup, "to complete"},
		"Its store may be gone.":                       {target(goneFromView), revertAwaitingBackup, "The ObjectStore"},
		"A snapshot needs no store.":                   {target("{status: {phase: completed}}"), revertRestoring, "Restoring"},
		"Coder waits for the standbys too.":            {status(withoutOne), revertRestoring, "Restoring"},
		"It writes nothing that isn't archived.":       {func(_ *Spec, f *Facts) { f.ServerName = "" }, revertRestoring, "Restoring"},
		"One failed try may be a race.":                {pods(failed), revertRestoring, "Restoring"},
		"Two are a failure.":                           {pods(failed, failed), revertFailed, "full-recovery: it exits with code 1"},
		"A pod that waits for its volume is no fault.": {pods(unschedulable("unbound immediate PersistentVolumeClaims")), revertRestoring, "Restoring"},
		"One that finds no room is.":                   {pods(unschedulable("Insufficient cpu")), revertFailed, "Insufficient cpu"},
		"CloudNativePG is quoted when it gives up.":    {status(unrecovered), revertFailed, "Its Job has failed. kubectl"},
		"A cloud identity is a likely cause.":          {status(unrecovered), revertFailed, "must trust the ServiceAccount"},
		"A ready Cluster is switched to.":              {func(*Spec, *Facts) {}, revertSwitching, ""},
	}
	for reason, tc := range cases {
		const spec = "{backup: {objectStore: {destinationPath: 's3://a'}}, revertTo: {backupRef: {name: b}}}"
		verdict := judgeRevert(atRest(t, spec, goingBack, tc.change))
		table.Check(t, reason, tc.step, verdict.step)

		// Coder's pods are kept exactly while there is a cause.
		table.Check(t, reason, tc.says != "", verdict.cause != nil)
		if verdict.cause != nil && !strings.Contains(verdict.cause.Message, tc.says) {
			t.Errorf("%s\nIt should say %q, and says: %s", reason, tc.says, verdict.cause.Message)
		}
	}
}

func TestKeptAfterRevert(t *testing.T) {
	const beingDeleted = "name: coder-db, deletionTimestamp: '2026-01-01T00:00:00Z'"
	cases := map[string]struct {
		other string
		want  plan.Keys
	}{
		"The Cluster stays, with what it needs.":         {"name: coder-db", plan.Keys{keyCluster, keyNetworkPolicy, keyBackupStore}},
		"One that a person deletes is no longer asked.":  {beingDeleted, plan.Keys{keyNetworkPolicy, keyBackupStore}},
		"To leave it out would take its volumes, though": {beingDeleted + ", finalizers: [orphan]", plan.Keys{keyCluster, keyNetworkPolicy, keyBackupStore}},
	}
	for reason, tc := range cases {
		spec, facts := atRest(t, "revertTo: {backupRef: {name: b}}", goingBack)
		facts.Workload.Keys = plan.Keys{keyCluster, keyRecord}
		facts.Others = table.Parse[[]*cnpg.Cluster](t, "[{metadata: {"+tc.other+"}}]")
		table.Check(t, reason, tc.want, keptAfterRevert(spec, facts))
	}
}
