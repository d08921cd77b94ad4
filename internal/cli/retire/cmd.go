package retire

import (
	"context"
	"errors"
	"time"

	"github.com/coderplane/coderplane/internal/cli"
)

// timeout outlasts several of Crossplane's polls.
const timeout = 5 * time.Minute

// Cmd retires a release, or another field manager.
type Cmd struct {
	Release string `arg:"" help:"Name of the Helm release." optional:""`
	Manager string `help:"Field manager to retire, for an installer with no release, such as Argo CD." placeholder:"NAME"`
	Keep    bool   `help:"Go on although some objects of the release are not adopted, and leave those to you."`
}

// Help returns the long help.
func (*Cmd) Help() string {
	return `Hands Helm's fields to Crossplane and deletes Helm's records, where "helm uninstall" would delete what runs.
It refuses until the composite that adopted the objects is Ready, and can be repeated after any failure.

Examples:

  coderplane retire -n coder coder
  coderplane retire -n coder --manager argocd-controller`
}

// Run retires the release or the manager, whichever was named.
func (c *Cmd) Run(ctx context.Context, env *cli.Env) error {
	namesExactlyOne := (c.Release == "") != (c.Manager == "")
	if !namesExactlyOne {
		return errors.New(msgUsage)
	}
	kube, err := env.Connect()
	if err != nil {
		return err
	}
	env.Progress("Using the cluster at %s.", kube.Config.Host)

	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	r := &retirer{kube: kube, namespace: kube.Namespace, keep: c.Keep, log: env.Progress}
	if c.Manager != "" {
		return r.retireManager(ctx, c.Manager)
	}
	return r.retireRelease(ctx, c.Release)
}
