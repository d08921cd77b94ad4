package argocd

import (
	"maps"
	"os"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	lua "github.com/yuin/gopher-lua"
	"sigs.k8s.io/yaml"

	"github.com/coderplane/coderplane/internal/cli/manifest"
)

const keyPrefix = "resource.customizations.health.coder.com_"

func scripts(t *testing.T) map[string]string {
	t.Helper()
	content, err := os.ReadFile("health.yaml")
	if err != nil {
		t.Fatal(err)
	}
	var patch struct {
		Data map[string]string `json:"data"`
	}
	if err := yaml.UnmarshalStrict(content, &patch); err != nil {
		t.Fatal(err)
	}
	return patch.Data
}

func TestEveryKindHasTheCheck(t *testing.T) {
	xrds, err := manifest.Read("../../apis/definitions")
	if err != nil {
		t.Fatal(err)
	}
	var want []string
	for _, xrd := range xrds {
		for _, names := range []string{"names", "claimNames"} {
			if kind := manifest.String(xrd, "spec", names, "kind"); kind != "" {
				want = append(want, keyPrefix+kind)
			}
		}
	}
	slices.Sort(want)
	if diff := cmp.Diff(want, slices.Sorted(maps.Keys(scripts(t)))); diff != "" {
		t.Errorf("keys of health.yaml: -want, +got:\n%s", diff)
	}
}

type health struct{ Status, Message string }

func TestHealth(t *testing.T) {
	const (
		synced  = `{type: Synced, status: "True", observedGeneration: 3}`
		ready   = `{type: Ready, status: "True"}`
		unready = `{type: Ready, status: "False", message: Unready resources}`
		refused = `{type: SpecValid, status: "False", message: Too many replicas}`
		unseen  = "Waiting for Crossplane to see the latest edit."
	)
	type args struct {
		claim  bool
		status string
	}
	cases := map[string]struct {
		reason string
		args   args
		want   health
	}{
		"New": {
			reason: "An object with no status yet is on its way.",
			args:   args{status: `null`},
			want:   health{"Progressing", "Waiting for Crossplane to report."},
		},
		"Ready": {
			reason: "Conditions that only inform don't cost health.",
			args: args{status: `{phase: Ready, observedGeneration: 3, accessURL: "https://coder.example.com",
				conditions: [` + synced + `,` + ready + `, {type: Upgrading, status: "False"}]}`},
			want: health{"Healthy", "https://coder.example.com"},
		},
		"Waiting": {
			reason: "The message is the one that the function states, not that of a condition which waits for it.",
			args: args{status: `{phase: Pending, reason: Waiting, message: Starting, observedGeneration: 3,
				conditions: [` + synced + `,` + unready + `, {type: WorkloadReady, status: "False", message: Paused}]}`},
			want: health{"Progressing", "Starting"},
		},
		"WaitingForAnotherStep": {
			reason: "Where the function knows of no cause, Crossplane names what is unready.",
			args:   args{status: `{phase: Ready, observedGeneration: 3, conditions: [` + synced + `,` + unready + `]}`},
			want:   health{"Progressing", "Unready resources"},
		},
		"Testing": {
			reason: "A template's test is progress.",
			args: args{status: `{phase: Pending, reason: Testing, message: Waiting for the test, observedGeneration: 3,
				conditions: [` + synced + `,` + unready + `]}`},
			want: health{"Progressing", "Waiting for the test"},
		},
		"AwaitingApproval": {
			reason: "The active version serves, and a sync must not wait for a person.",
			args: args{status: `{phase: Ready, observedGeneration: 3, accessURL: a, conditions: [` + synced + `,` + ready + `,
				{type: CoderSynced, status: "False", reason: AwaitingApproval, message: Approve it}]}`},
			want: health{"Healthy", "a"},
		},
		"Stuck": {
			reason: "A stuck rollout is degraded, with its reason.",
			args: args{status: `{phase: Degraded, reason: RolloutStuck, message: Cannot pull the image, observedGeneration: 3,
				conditions: [` + synced + `,` + unready + `]}`},
			want: health{"Degraded", "Cannot pull the image"},
		},
		"RefusedEdit": {
			reason: "A refused edit leaves Ready true and the status behind, and is degraded all the same.",
			args: args{status: `{phase: Ready, observedGeneration: 2,
				conditions: [{type: Synced, status: "False", observedGeneration: 3, message: Fatal},` + ready + `,` + refused + `]}`},
			want: health{"Degraded", "Too many replicas"},
		},
		"RefusedEditOfClaim": {
			reason: "A claim even stays Synced.",
			args:   args{claim: true, status: `{phase: Ready, observedGeneration: 2, conditions: [` + synced + `,` + ready + `,` + refused + `]}`},
			want:   health{"Degraded", "Too many replicas"},
		},
		"RefusedThenCorrected": {
			reason: "The refusal of an earlier edit says nothing about this one.",
			args: args{status: `{phase: Ready, observedGeneration: 1,
				conditions: [{type: Synced, status: "False", observedGeneration: 2},` + ready + `,` + refused + `]}`},
			want: health{"Progressing", unseen},
		},
		"StaleStatus": {
			reason: "Ready for the spec before the edit isn't healthy.",
			args:   args{status: `{phase: Ready, observedGeneration: 2, conditions: [` + synced + `,` + ready + `]}`},
			want:   health{"Progressing", unseen},
		},
		"StaleClaim": {
			reason: "A claim's own generation shows in its Synced condition.",
			args: args{claim: true, status: `{phase: Ready, observedGeneration: 2,
				conditions: [{type: Synced, status: "True", observedGeneration: 2},` + ready + `]}`},
			want: health{"Progressing", unseen},
		},
		"ClaimAheadOfItsStatus": {
			reason: "A claim is Synced before its composite has seen the edit.",
			args:   args{claim: true, status: `{phase: Ready, observedGeneration: 2, conditions: [` + synced + `,` + ready + `]}`},
			want:   health{"Progressing", unseen},
		},
		"ApplyFailedUnderClaim": {
			reason: "A claim stays Synced when an object is forbidden, so its status has the error.",
			args: args{claim: true, status: `{phase: Degraded, observedGeneration: 3, applyError: Forbidden,
				conditions: [` + synced + `,` + unready + `, {type: SpecValid, status: Unknown, reason: FatalError}]}`},
			want: health{"Degraded", "Forbidden"},
		},
		"FunctionUnreachable": {
			reason: "An error of Crossplane's is degraded, whatever the phase.",
			args: args{status: `{phase: Ready, observedGeneration: 3,
				conditions: [{type: Synced, status: "False", observedGeneration: 3, message: Cannot run the function},` + ready + `]}`},
			want: health{"Degraded", "Cannot run the function"},
		},
		"PipelineFailedUnderClaim": {
			reason: "On a claim, only the conditions that turn Unknown show that its pipeline failed.",
			args: args{claim: true, status: `{phase: Ready, conditions: [` + synced + `,` + ready + `,
				{type: SpecValid, status: Unknown, reason: FatalError, message: A fatal error occurred}]}`},
			want: health{"Degraded", "A fatal error occurred"},
		},
		"Suspended": {
			reason: "What was stopped on request is suspended.",
			args: args{status: `{phase: Suspended, reason: Suspended, message: Stopped, observedGeneration: 3,
				conditions: [` + synced + `,` + unready + `]}`},
			want: health{"Suspended", "Stopped"},
		},
		"Paused": {
			reason: "So is what Crossplane was told to leave alone.",
			args:   args{status: `{phase: Ready, conditions: [{type: Synced, status: "False", reason: ReconcilePaused, message: Paused},` + ready + `]}`},
			want:   health{"Suspended", "Paused"},
		},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			kind, spec := "CoderControlPlane", "{}"
			if tc.args.claim {
				kind, spec = "CoderControlPlaneClaim", "{resourceRef: {name: coder-abcde}}"
			}
			got := assess(t, scripts(t)[keyPrefix+kind], `{metadata: {generation: 3}, spec: `+spec+`, status: `+tc.args.status+`}`)
			if diff := cmp.Diff(tc.want, got); diff != "" {
				t.Errorf("%s\n-want, +got:\n%s", tc.reason, diff)
			}
		})
	}
}

// assess runs a script with no library but Lua's base, since Argo CD opens few unless it is told to.
func assess(t *testing.T, script, object string) health {
	t.Helper()
	var obj any
	if err := yaml.Unmarshal([]byte(object), &obj); err != nil {
		t.Fatal(err)
	}
	l := lua.NewState(lua.Options{SkipOpenLibs: true})
	defer l.Close()
	lua.OpenBase(l)
	l.SetGlobal("obj", toLua(l, obj))
	if err := l.DoString(script); err != nil {
		t.Fatal(err)
	}
	result := l.Get(-1)
	return health{lua.LVAsString(l.GetField(result, "status")), lua.LVAsString(l.GetField(result, "message"))}
}

func toLua(l *lua.LState, v any) lua.LValue {
	table := l.NewTable()
	switch v := v.(type) {
	case string:
		return lua.LString(v)
	case float64:
		return lua.LNumber(v)
	case []any:
		for _, item := range v {
			table.Append(toLua(l, item))
		}
	case map[string]any:
		for key, item := range v {
			table.RawSetString(key, toLua(l, item))
		}
	default:
		return lua.LNil
	}
	return table
}
