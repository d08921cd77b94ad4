//go:build e2e

package e2e

import (
	"errors"
	"strings"
	"testing"

	"github.com/coderplane/coderplane/internal/cli"
	"github.com/coderplane/coderplane/internal/cli/diff"
)

// TestDiffAsksTheCluster starts no pod. It is for what a bare API server lacks: CloudNativePG's webhook, and the
// admission of a pod's ServiceAccount.
func TestDiffAsksTheCluster(t *testing.T) {
	t.Parallel()
	ns := newNamespace(t)
	compare := func(spec string, want cli.ExitCode) string {
		var out strings.Builder
		in := strings.NewReader("{apiVersion: coder.com/v1alpha1, kind: CoderControlPlane, metadata: {name: coder}, spec: " + spec + "}")
		cmd := diff.Cmd{First: cli.Stdin, Output: cli.Text}
		err := cmd.Run(ctx, &cli.Env{Namespace: ns.name, In: in, Out: &out, Err: &out})
		must(t, expect(errors.Is(err, want), "coderplane diff ends with %v:\n%s", err, out.String()))
		return out.String()
	}

	out := compare("{}", 1)
	must(t, expect(!strings.Contains(out, "warning:"), "not all was tried:\n%s", out))

	// The function doesn't know that this extension needs hot_standby_feedback.
	out = compare(`{database: {parameters: {pg_failover_slots.drop_extra_slots: "on"}}}`, 2)
	must(t, hasPhrases(out, []string{`The cluster refuses Cluster "coder-db"`, "cnpg.io", "hot_standby_feedback"}))
	must(t, same("objects", 0, len(ns.all(kindCluster, kindDeployment))))
}
