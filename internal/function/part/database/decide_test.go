package database

import (
	"testing"

	"github.com/coderplane/coderplane/internal/annotation"
	"github.com/coderplane/coderplane/internal/function/part/policy"
	"github.com/coderplane/coderplane/internal/function/plan"
	"github.com/coderplane/coderplane/test/table"
)

func TestDecide(t *testing.T) {
	type changes = []change
	composed := func(_ *Spec, f *Facts) { f.Workload.Keys = plan.Keys{keyCluster} }
	duplicate := func(_ *Spec, f *Facts) { f.Duplicated = true }
	const kept = "keep:database keep:recovery-store keep:backup-store keep:database-network-policy keep:database-record"

	for reason, tc := range map[string]struct {
		changes changes
		want    string
	}{
		"our Cluster is applied":                     {nil, "keep:recovery-store keep:database-record Cluster"},
		"an external database gets a record":         {changes{external, inUse}, kept + " ConfigMap"},
		"but not while its URL is missing":           {changes{external, inUse, missing}, kept},
		"no Cluster is made while a source is":       {changes{fresh, composed, missing}, kept},
		"a move that isn't confirmed changes none":   {changes{external}, kept},
		"a Cluster that is being deleted is let go":  {changes{deleting}, "keep:recovery-store keep:database-record"},
		"a duplicate is applied though it is frozen": {changes{replaced, duplicate}, kept + " Cluster"},
	} {
		t.Run(reason, func(t *testing.T) {
			spec, facts := atRest(t, "", append(changes{composed}, tc.changes...)...)
			decision, err := Decide(spec, facts, policy.Policy{}, Setup{})
			if err != nil {
				t.Fatal(err)
			}
			table.Check(t, reason, tc.want, table.Kinds(Build(spec, decision)))
		})
	}
}

func TestJudgeTrial(t *testing.T) {
	const (
		started  = "deployment: {availableReplicas: 1}"
		overdue  = "deployment: {conditions: [{type: Progressing, status: 'False'}]}"
		archives = "scratch: {status: {conditions: [{type: ContinuousArchiving, status: 'True'}]}}"
		denied   = "scratch: {status: {conditions: [{type: ContinuousArchiving, status: 'False', message: 'exit status 4'}]}}"
		both     = "ofInstance: true, ofStore: true, "
	)
	for reason, tc := range map[string]struct {
		trial string
		want  trialStep
	}{
		"no edit has no trial":            {"null", trialNone},
		"a pod takes its time":            {"{ofInstance: true}", trialRunning},
		"and passes once it is available": {"{ofInstance: true, " + started + "}", trialPassed},
		"or fails once it is overdue":     {"{ofInstance: true, " + overdue + "}", trialFailed},
		"unless the user overrules that":  {"{id: overruled, ofInstance: true, " + overdue + "}", trialPassed},
		"the store must pass too":         {"{" + both + started + "}", trialRunning},
		"and so must the pod":             {"{" + both + archives + "}", trialRunning},
		"until both have":                 {"{" + both + started + ", " + archives + "}", trialPassed},
		"a failed store outranks a wait":  {"{" + both + denied + "}", trialFailed},
		"and so does a failed pod":        {"{" + both + overdue + "}", trialFailed},
		"a refusal ends the trial":        {"{refused: denied}", trialRefused},
		"but a full quota lets it pass":   {"{refused: exceeded quota}", trialPassed},
	} {
		spec, facts := atRest(t, "")
		facts.Confirmation = "overruled"
		facts.EditFacts = EditFacts{Edits: &annotation.DatabaseEdits{}, Trial: table.Parse[*TrialFacts](t, tc.trial)}
		table.Check(t, reason, tc.want, judgeTrial(spec, facts).step)
	}
}

func TestRestartStep(t *testing.T) {
	type changes = []change
	restarting := func(_ *Spec, f *Facts) { f.Edits = &annotation.DatabaseEdits{Restart: &annotation.DatabaseRestart{}} }
	timerEnded := func(_ *Spec, f *Facts) { f.RestartTimerEnded = true }
	noEdits := func(_ *Spec, f *Facts) { f.Edits = &annotation.DatabaseEdits{} }

	for reason, tc := range map[string]struct {
		spec    string
		changes changes
		want    restartStep
	}{
		"at rest there is none":         {"", changes{noEdits}, restartNone},
		"new settings begin one":        {"parameters: {work_mem: 8MB}", changes{noEdits}, restartBeginning},
		"even during another":           {"parameters: {work_mem: 8MB}", changes{restarting}, restartBeginning},
		"Ready doesn't count at first":  {"", changes{restarting}, restartAwaitingTimer},
		"then the instances must serve": {"", changes{restarting, timerEnded, down}, restartAwaitingInstances},
		"and once they do it has ended": {"", changes{restarting, timerEnded}, restartNone},
	} {
		spec, facts := atRest(t, tc.spec, tc.changes...)
		table.Check(t, reason, tc.want, restartStepOf(spec, facts, "", nil))
	}
}

func TestJudgeVerification(t *testing.T) {
	checkEnded := func(code string) string {
		check := "{name: rehearsal-check, state: {terminated: {exitCode: " + code + "}}}"
		return "{candidate: {}, timer: {}, rehearsal: {pods: [{alive: true, status: {containerStatuses: [" + check + "]}}]}}"
	}
	for reason, tc := range map[string]struct {
		facts string
		want  verificationStep
	}{
		"no backup is due":             {"{}", verificationIdle},
		"one is being restored":        {"{candidate: {}, timer: {}}", verificationRunning},
		"its time is up":               {"{candidate: {}, timer: {status: {conditions: [{type: Failed, status: 'True'}]}}}", verificationFailed},
		"Coder has served from it":     {checkEnded("0"), verificationPassed},
		"but found no user":            {checkEnded("42"), verificationFailed},
		"another failure may pass":     {checkEnded("1"), verificationRunning},
		"the cluster refuses the copy": {"{candidate: {}, scratchRefused: denied}", verificationFailed},
	} {
		spec, facts := atRest(t, backups)
		facts.VerificationFacts = table.Parse[VerificationFacts](t, tc.facts)
		got, _ := judgeVerification(spec, facts)
		table.Check(t, reason, tc.want, got)
	}
}
