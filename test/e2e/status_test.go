//go:build e2e

package e2e

import (
	"errors"
	"strings"

	"github.com/coderplane/coderplane/internal/cli"
	"github.com/coderplane/coderplane/internal/cli/status"
)

// runStatus runs `coderplane status` in this process, which spares the stories a build.
func runStatus(o *object, cmd status.Cmd) (results, progress string, err error) {
	var out, errOut strings.Builder
	cmd.Name, cmd.Output = o.name, cli.Text
	err = cmd.Run(ctx, &cli.Env{Namespace: o.ns.name, Out: &out, Err: &errOut})
	return out.String(), errOut.String(), err
}

// waitStatus waits until the tree has all of some phrases.
func waitStatus(o *object, phrases ...string) {
	o.ns.t.Helper()
	eventually(o.ns.t, "coderplane status shows "+phrases[0], func() error {
		tree, _, err := runStatus(o, status.Cmd{})
		return errors.Join(err, hasPhrases(tree, phrases))
	})
}

// checkWatch watches until Ready, and fails unless the progress had all of some phrases.
func checkWatch(o *object, phrases ...string) {
	o.ns.t.Helper()
	tree, progress, err := runStatus(o, status.Cmd{Watch: true, Timeout: patience})
	must(o.ns.t, expect(err == nil, "coderplane status --watch ends with %v:\n%s%s", err, progress, tree))
	must(o.ns.t, hasPhrases(progress, phrases))
}

// hasPhrases takes any space for one, since the width of a column depends on generated names.
func hasPhrases(text string, phrases []string) error {
	words := strings.Join(strings.Fields(text), " ")
	for _, phrase := range phrases {
		if err := expect(strings.Contains(words, phrase), "%q is missing from:\n%s", phrase, text); err != nil {
			return err
		}
	}
	return nil
}
