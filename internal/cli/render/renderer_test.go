package render

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/coderplane/coderplane/internal/cli"
	"github.com/coderplane/coderplane/internal/cli/engine"
	"github.com/coderplane/coderplane/internal/cli/manifest"
)

// A countingEngine counts its passes, and calls afterPass after each.
type countingEngine struct {
	passes    atomic.Int64
	afterPass func()
}

func (e *countingEngine) Render(ctx context.Context, req engine.Request) (*engine.Result, error) {
	e.passes.Add(1)
	if e.afterPass != nil {
		defer e.afterPass()
	}
	return engine.InProcess{}.Render(ctx, req)
}

func controlPlanes(n int) string {
	var stream strings.Builder
	for i := range n {
		fmt.Fprintf(&stream, "---\n{apiVersion: coder.com/v1alpha1, kind: CoderControlPlane, metadata: {name: c%d}, spec: {}}\n", i)
	}
	return stream.String()
}

func render(ctx context.Context, cmd Cmd, eng engine.Engine, input string) (string, error) {
	var out strings.Builder
	cmd.Files = []string{cli.Stdin}
	err := cmd.Run(ctx, &cli.Env{In: strings.NewReader(input), Out: &out, Err: &out}, eng)
	return out.String(), err
}

func TestOnlyAClashIsRenderedAgain(t *testing.T) {
	// The claim's objects have the names of the first control plane's.
	const claim = "---\n{apiVersion: coder.com/v1alpha1, kind: CoderControlPlaneClaim, metadata: {name: c0}, spec: {}}\n"
	eng := &countingEngine{}
	out, err := render(t.Context(), Cmd{}, eng, controlPlanes(8)+claim)
	if err != nil {
		t.Fatal(err)
	}
	if got := eng.passes.Load(); got != 10 {
		t.Errorf("want a pass for each of nine subjects, and one more for the claim, got %d", got)
	}

	before, ofClaim, _ := strings.Cut(strings.Join(strings.Fields(out), " "), "kind: XCoderControlPlane")
	const clash = `belongs to CoderControlPlane "c0"`
	if strings.Contains(before, clash) || !strings.Contains(ofClaim, clash) {
		t.Errorf("want only the later of the two to say %q, got:\n%s", clash, out)
	}
}

func TestInterrupt(t *testing.T) {
	interrupt := errors.New("interrupted")
	ctx, cancel := context.WithCancelCause(t.Context())
	eng := &countingEngine{afterPass: func() { cancel(interrupt) }}

	out, err := render(ctx, Cmd{}, eng, controlPlanes(1000))
	if fmt.Sprint(err) != interrupt.Error() || out != "" || eng.passes.Load() == 1000 {
		t.Errorf("want an early end with only the interrupt, got %d passes, error %v and %q", eng.passes.Load(), err, out)
	}
}

func TestLimits(t *testing.T) {
	withArgs := func(args string) string {
		return strings.Replace(controlPlanes(1), "spec: {}", "spec: {extraArgs: ["+args+"]}", 1)
	}
	long := Cmd{Flags: Flags{Substitute: map[string]string{"A": strings.Repeat("a", manifest.MaxBytes/100)}}}
	cases := map[string]struct {
		cmd         Cmd
		input, want string
	}{
		"Fleet":     {input: controlPlanes(maxSubjects + 1), want: "more than 5000 composites"},
		"Object":    {input: withArgs(strings.Repeat("1,", 20_000)), want: "more than 20000 keys and list items"},
		"Variables": {cmd: long, input: withArgs(strings.Repeat("'${A}',", 1000)), want: "more than 32 MiB of text"},
	}
	for name, tc := range cases {
		if _, err := render(t.Context(), tc.cmd, engine.InProcess{}, tc.input); !strings.Contains(fmt.Sprint(err), tc.want) {
			t.Errorf("%s: want %q, got %.300v", name, tc.want, err)
		}
	}
}
