package render

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/coderplane/coderplane/test/fixture"
	"github.com/coderplane/coderplane/test/parity/chart"
)

func timed(b *testing.B, cmd *exec.Cmd) time.Duration {
	b.Helper()
	var stderr strings.Builder
	cmd.Dir = fixture.Root()
	cmd.Stderr = &stderr
	start := time.Now()
	if err := cmd.Run(); err != nil {
		b.Fatalf("%s: %v: %s", cmd, err, &stderr)
	}
	return time.Since(start)
}

// BenchmarkAgainstHelm lets the command, make and `helm template` of Coder's chart take turns.
func BenchmarkAgainstHelm(b *testing.B) {
	helm, err := fixture.Tool("HELM")
	if err != nil {
		b.Fatal(err)
	}
	dir := b.TempDir()
	if err := chart.Copy(dir); err != nil {
		b.Fatal(err)
	}

	const rounds = 20
	total := map[string]time.Duration{}
	for round := range 1 + rounds {
		for name, cmd := range map[string]*exec.Cmd{
			"render": exec.Command(coderplane, "render", quickstart),
			// Unlike the quickstart, this has fields with rules in CEL, which must be compiled.
			"render-rules": exec.Command(coderplane, "render", "examples/ingress/xr.yaml"),
			"make":         makeCommand(b, "render"),
			"helm":         exec.Command(helm, "template", "coder", dir, "--set", "coder.image.tag=v2.34.18"),
		} {
			took := timed(b, cmd)
			if round == 0 {
				continue // The first only warms the caches.
			}
			total[name+"-ms"] += took
			total[name+"-cpu-ms"] += cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
		}
	}
	for unit, sum := range total {
		b.ReportMetric(sum.Seconds()*1000/rounds, unit)
	}
}

// writeFleet returns a folder of control planes with a route and an administrator each. Some also have an edit.
func writeFleet(b *testing.B, size, edited int) string {
	dir := b.TempDir()
	for i := range size {
		team := fmt.Sprint("team-", i)
		fields := "expose: {ingress: {host: " + team + ".example.com}}, bootstrap: {adminUsers: [{username: a, email: a@example.com}]}"
		if i < edited {
			fields += ", podLabels: {edit: a}"
		}
		content := strings.Replace(controlPlane("{"+fields+"}"), "namespace: coder", "namespace: "+team, 1)
		writeFile(b, filepath.Join(dir, team+".yaml"), content)
	}
	return dir
}

// BenchmarkFleet renders a fleet in one call, and previews an edit of one control plane in it and of all.
func BenchmarkFleet(b *testing.B) {
	for _, size := range []int{200, 2000} {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			fleet := writeFleet(b, size, 0)
			b.ReportMetric(timed(b, exec.Command(coderplane, "render", fleet)).Seconds(), "first-pass-s")
			b.ReportMetric(timed(b, exec.Command(coderplane, "render", "--converged", fleet)).Seconds(), "converged-s")

			oneEdited := writeFleet(b, size, 1)
			allEdited := writeFleet(b, size, size)
			b.ReportMetric(timedDiff(b, fleet, oneEdited).Seconds(), "diff-one-s")
			b.ReportMetric(timedDiff(b, fleet, allEdited).Seconds(), "diff-all-s")
		})
	}
}

// timedDiff fails unless diff finds a difference, for which it exits with 1.
func timedDiff(b *testing.B, before, after string) time.Duration {
	cmd := exec.Command(coderplane, "diff", before, after)
	start := time.Now()
	out, err := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() != 1 {
		b.Fatalf("%s: %v: %s", cmd, err, out)
	}
	return time.Since(start)
}

// BenchmarkSubcommands times the others that need no cluster.
func BenchmarkSubcommands(b *testing.B) {
	values := func(variables int) string {
		var text strings.Builder
		text.WriteString("coder:\n  env:\n")
		for i := range variables {
			fmt.Fprintf(&text, "    - {name: SETTING_%d, value: a}\n", i)
		}
		path := filepath.Join(b.TempDir(), "values.yaml")
		writeFile(b, path, text.String())
		return path
	}
	for name, args := range map[string][]string{
		"import-20":  {"import", values(20)},
		"import-200": {"import", values(200)},
		"schema":     {"schema", "CoderControlPlane"},
		"manifests":  {"manifests", "--registry", "registry.example.com/platform", "--version", "v1.0.0"},
	} {
		const rounds = 10
		var total time.Duration
		for range rounds {
			total += timed(b, exec.Command(coderplane, args...))
		}
		b.ReportMetric(total.Seconds()*1000/rounds, name+"-ms")
	}
}

// BenchmarkFirstMake runs `make render` with nothing downloaded and nothing compiled.
func BenchmarkFirstMake(b *testing.B) {
	dir := b.TempDir()
	cmd := makeCommand(b, "render")
	cmd.Env = append(os.Environ(), "GOCACHE="+dir+"/build", "GOMODCACHE="+dir+"/mod", "GOFLAGS=-modcacherw")
	b.ReportMetric(timed(b, cmd).Seconds(), "s")
}
