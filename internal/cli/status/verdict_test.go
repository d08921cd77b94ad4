package status

import (
	"testing"

	"github.com/coderplane/coderplane/test/table"
)

func TestVerdict(t *testing.T) {
	const ready = `{type: Ready, status: "True"}`
	cases := map[string]struct{ reason, args, want string }{
		"Ready":         {"Both the phase and Ready say so.", `phase: Ready, observedGeneration: 2, conditions: [` + ready + `]`, "Ready/"},
		"Unreported":    {"Crossplane has yet to look.", ``, "Pending/Waiting"},
		"PhaseAhead":    {"The phase alone isn't enough.", `phase: Ready, conditions: [{type: Ready, status: "False", reason: Creating}]`, "Pending/Creating"},
		"ClaimInMotion": {"What it waits for says more.", `phase: Pending, observedGeneration: 1, reason: RollingOut`, "Pending/RollingOut"},
		"Behind":        {"The status is of the spec before.", `phase: Ready, observedGeneration: 1, conditions: [` + ready + `]`, "Pending/EditUnseen"},
		"Corrected": {"The refusal is of the spec before.",
			`conditions: [{type: Synced, status: "False", observedGeneration: 1}, {type: SpecValid, status: "False"}]`, "Pending/EditUnseen"},
		"Unsynced": {"A failing pipeline leaves Ready as it was.",
			`phase: Ready, conditions: [` + ready + `, {type: Synced, status: "False", reason: ReconcileError}]`, "Degraded/ReconcileError"},
		"Fatal": {"On a claim it shows only in SpecValid.",
			`phase: Ready, conditions: [` + ready + `, {type: SpecValid, status: Unknown, reason: FatalError}]`, "Degraded/FatalError"},
		"ApplyError": {"An object is forbidden.", `phase: Ready, applyError: forbidden, conditions: [` + ready + `]`, "Degraded/ApplyFailed"},
		"Stated": {"The cause is the one that the function states, whatever the conditions say.",
			`phase: Degraded, reason: NoReadyPod, conditions: [{type: DatabaseReady, status: "False", reason: Waiting}]`, "Degraded/NoReadyPod"},
		"NoneStated": {"Where the function knows of no cause, Crossplane names what is unready.",
			`phase: Pending, conditions: [{type: Ready, status: "False", reason: Creating}]`, "Pending/Creating"},
		"Refused": {"A refusal leaves the verdict on the spec before in the status.",
			`phase: Pending, reason: RollingOut, conditions: [{type: SpecValid, status: "False", reason: InvalidSpec}]`, "Degraded/InvalidSpec"},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			got := verdictOf(table.Parse[*composite](t, "{metadata: {generation: 2}, status: {"+tc.args+"}}"))
			table.Check(t, tc.reason, tc.want, string(got.phase)+"/"+got.reason)
		})
	}
}
