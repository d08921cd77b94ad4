package rollout

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/function/plan"
)

var (
	effects = []Effect{Freeze, Stop, ScaleToZero, StayDown, KeepPods, StopKeptPods, Pause, Recreate}
	states  = []State{NeverStarted, ScaledDown, ScaledUp}
)

// constraint has its own effect as the reason of its cause.
func constraint(e Effect) Constraint { return Constraint{e, &plan.Cause{Reason: v1alpha1.Reason(e)}} }

func describe(r Rollout) string {
	words := []string{cmp.Or(string(r.Effect), "run")}
	for word, set := range map[string]bool{"paused": r.Paused, "0": r.Stopped, "kept": r.KeepPods, "recreate": r.Recreate} {
		if set {
			words = append(words, word)
		}
	}
	slices.Sort(words[1:])
	return strings.Join(words, " ")
}

func TestResolvePairs(t *testing.T) {
	// For a Deployment that never started, that is scaled down, and that is scaled up: the effect that wins, and
	// whether the Deployment has 0 replicas, has its template kept, is paused, or is recreated.
	want := map[[2]Effect][3]string{
		{Freeze, Freeze}:       {"Freeze", "Freeze", "Freeze"},
		{Freeze, Stop}:         {"Freeze", "Freeze 0", "Freeze 0"},
		{Freeze, ScaleToZero}:  {"Freeze", "Freeze", "Freeze"},
		{Freeze, StayDown}:     {"Freeze", "Freeze", "Freeze"},
		{Freeze, KeepPods}:     {"Freeze", "Freeze", "Freeze"},
		{Freeze, StopKeptPods}: {"Freeze", "Freeze", "Freeze"},
		{Freeze, Pause}:        {"Freeze", "Freeze", "Freeze"},
		{Freeze, Recreate}:     {"Freeze", "Freeze", "Freeze"},

		{Stop, Stop}:         {"Stop 0", "Stop 0", "Stop 0"},
		{Stop, ScaleToZero}:  {"Stop 0", "Stop 0", "Stop 0"},
		{Stop, StayDown}:     {"Stop 0 paused", "Stop 0", "Stop 0"},
		{Stop, KeepPods}:     {"Stop 0 paused", "Stop 0 kept", "Stop 0 kept"},
		{Stop, StopKeptPods}: {"Stop 0", "Stop 0", "Stop 0"},
		{Stop, Pause}:        {"Stop 0 paused", "Stop 0", "Stop 0"},
		{Stop, Recreate}:     {"Stop 0 recreate", "Stop 0 recreate", "Stop 0 recreate"},

		{ScaleToZero, ScaleToZero}:  {"ScaleToZero 0", "ScaleToZero 0", "ScaleToZero 0"},
		{ScaleToZero, StayDown}:     {"ScaleToZero 0 paused", "ScaleToZero 0", "ScaleToZero 0"},
		{ScaleToZero, KeepPods}:     {"ScaleToZero 0 paused", "ScaleToZero 0 kept", "ScaleToZero 0 kept"},
		{ScaleToZero, StopKeptPods}: {"ScaleToZero 0", "ScaleToZero 0", "ScaleToZero 0"},
		{ScaleToZero, Pause}:        {"ScaleToZero 0 paused", "ScaleToZero 0", "ScaleToZero 0"},
		{ScaleToZero, Recreate}:     {"ScaleToZero 0 recreate", "ScaleToZero 0 recreate", "ScaleToZero 0 recreate"},

		{StayDown, StayDown}:     {"Pause paused", "StayDown 0", "run"},
		{StayDown, KeepPods}:     {"Pause paused", "StayDown 0 kept", "KeepPods kept"},
		{StayDown, StopKeptPods}: {"Pause paused", "StayDown 0", "run"},
		{StayDown, Pause}:        {"Pause paused", "StayDown 0", "run"},
		{StayDown, Recreate}:     {"Pause paused recreate", "StayDown 0 recreate", "run recreate"},

		{KeepPods, KeepPods}:     {"Pause paused", "KeepPods kept", "KeepPods kept"},
		{KeepPods, StopKeptPods}: {"Pause paused", "StopKeptPods 0 kept", "StopKeptPods 0 kept"},
		{KeepPods, Pause}:        {"Pause paused", "KeepPods kept", "KeepPods kept"},
		{KeepPods, Recreate}:     {"Pause paused recreate", "KeepPods kept recreate", "KeepPods kept recreate"},

		{StopKeptPods, StopKeptPods}: {"run", "run", "run"},
		{StopKeptPods, Pause}:        {"Pause paused", "run", "run"},
		{StopKeptPods, Recreate}:     {"run recreate", "run recreate", "run recreate"},

		{Pause, Pause}:       {"Pause paused", "run", "run"},
		{Pause, Recreate}:    {"Pause paused recreate", "run recreate", "run recreate"},
		{Recreate, Recreate}: {"run recreate", "run recreate", "run recreate"},
	}
	for i, a := range effects {
		for _, b := range effects[i:] {
			var got [3]string
			for n, state := range states {
				got[n] = describe(Resolve(state, []Constraint{constraint(a), constraint(b)}))
			}
			if want := want[[2]Effect{a, b}]; got != want {
				t.Errorf("%s with %s: want %q, got %q", a, b, want, got)
			}
		}
	}
}

func TestResolveCause(t *testing.T) {
	for name, tc := range map[string]struct {
		state   State
		effects []Effect
		want    Effect
	}{
		"OfTheWinner":        {ScaledUp, []Effect{KeepPods, Stop}, Stop},
		"FirstThatPauses":    {NeverStarted, []Effect{Recreate, StayDown, KeepPods}, StayDown},
		"OfWhatKeepsThePods": {ScaledUp, []Effect{StopKeptPods, KeepPods}, KeepPods},
		"OfTheFreeze":        {ScaledUp, []Effect{Stop, Freeze}, Freeze},
	} {
		var all []Constraint
		for _, e := range tc.effects {
			all = append(all, constraint(e))
		}
		if got := Effect(Resolve(tc.state, all).Cause.Reason); got != tc.want {
			t.Errorf("%s: want the cause of %s, got that of %s", name, tc.want, got)
		}
	}
}

func TestOrderChangesNoEffect(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 0))
	for range 2000 {
		state, all := states[r.IntN(len(states))], make([]Constraint, r.IntN(7))
		for i := range all {
			all[i] = constraint(effects[r.IntN(len(effects))])
		}
		first := Resolve(state, all)
		if (first.Effect == "") != (first.Cause == nil) {
			t.Fatalf("%v in state %d: the effect %q has the cause %v", all, state, first.Effect, first.Cause)
		}
		r.Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
		if a, b := describe(first), describe(Resolve(state, all)); a != b {
			t.Fatalf("%v in state %d: %q in one order, and %q in another", all, state, a, b)
		}
	}
}
