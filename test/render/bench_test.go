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

// BenchmarkFleet renders 200 control planes with a route and an administrator each, in one call.
func BenchmarkFleet(b *testing.B) {
	dir := b.TempDir()
	for i := range 200 {
		team := fmt.Sprint("team-", i)
		spec := "{expose: {ingress: {host: " + team + ".example.com}}, bootstrap: {adminUsers: [{username: a, email: a@example.com}]}}"
		content := strings.Replace(controlPlane(spec), "namespace: coder", "namespace: "+team, 1)
		writeFile(b, filepath.Join(dir, team+".yaml"), content)
	}
	b.ReportMetric(timed(b, exec.Command(coderplane, "render", dir)).Seconds(), "first-pass-s")
	b.ReportMetric(timed(b, exec.Command(coderplane, "render", "--converged", dir)).Seconds(), "converged-s")
}

// BenchmarkFirstMake runs `make render` with nothing downloaded and nothing compiled.
func BenchmarkFirstMake(b *testing.B) {
	dir := b.TempDir()
	cmd := makeCommand(b, "render")
	cmd.Env = append(os.Environ(), "GOCACHE="+dir+"/build", "GOMODCACHE="+dir+"/mod", "GOFLAGS=-modcacherw")
	b.ReportMetric(timed(b, cmd).Seconds(), "s")
}
