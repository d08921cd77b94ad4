// Package status says whether a control plane is well, and if not, why.
package status

import (
	"context"
	"errors"
	"time"

	"github.com/coderplane/coderplane/internal/cli"
)

// Cmd reports on control planes, proxies and provisioners.
type Cmd struct {
	Name          string        `arg:"" help:"NAME or KIND/NAME of a control plane, a proxy or a provisioner." optional:""`
	AllNamespaces bool          `help:"List those of all namespaces." short:"A"`
	Watch         bool          `help:"Show progress until it is Ready for its current spec." short:"w"`
	Timeout       time.Duration `default:"15m" help:"How long to watch, or 0 for ever. Default: ${default}." placeholder:"TIME"`
	Output        cli.Format    `default:"text" enum:"text,yaml,json" help:"Format: ${enum}." short:"o"`
}

// Help returns the long help.
func (*Cmd) Help() string {
	return `Prints the tree of a control plane or its claim, and for anything unwell the cause, the cure, and the pod's
last error or event. With no name it takes the one in the namespace, or prints a table if there are several. It passes
over what you may not read. Passwords in URLs are masked, and so are the values of a pod's Secrets if you may read
those. Under "Other resources" are those that you applied with the control plane's ProviderConfig. They don't count
towards Ready.

It exits with 0 whenever it could report, and with 2 on an error. With --watch, 0 means Ready, or Suspended as the spec
asks, and 1 means that time ran out, the spec or a template's version is refused, or Crossplane is paused for it. A
watch lasts through a template's test, but not until its approval.

As YAML or JSON the result is one object if you name one, and otherwise a list.

Examples:

  coderplane status -n coder

  # Apply an edit, and wait until people can use it.
  kubectl apply -f coder.yaml && coderplane status -n coder --watch --timeout 5m

  # A proxy. The other kinds are controlplane and provisioner, and kubectl's names work too.
  coderplane status proxy/sydney

  # The fleet.
  coderplane status -A`
}

// Validate refuses flags that contradict each other.
func (c *Cmd) Validate() error {
	switch {
	case c.AllNamespaces && (c.Watch || c.Name != ""):
		return errors.New(msgAllNamespaces)
	case c.Timeout < 0:
		return errors.New(msgNegativeTimeout)
	}
	return nil
}

// Run reports.
func (c *Cmd) Run(ctx context.Context, env *cli.Env) error {
	kube, err := env.Connect()
	if err != nil {
		return err
	}
	return c.run(ctx, env, cluster{kube: kube, namespace: kube.Namespace, log: logsOf(kube.Config)})
}

func (c *Cmd) run(ctx context.Context, env *cli.Env, k cluster) error {
	if c.AllNamespaces {
		k.namespace = ""
	}
	r := k.read()
	all, err := r.composites(ctx)
	if err != nil {
		return err
	}
	chosen, err := choose(all, c.Name)
	switch {
	case err != nil:
		return err
	case c.AllNamespaces || len(chosen) != 1 && c.Name == "" && !c.Watch:
		return c.list(ctx, env, r, all)
	case len(chosen) != 1:
		return notOne(r, c.Name, chosen, all)
	case !c.Watch:
		return c.show(ctx, env, r, chosen[0], all)
	}

	xr, unready := watch(ctx, env, k, chosen[0], c.Timeout)
	if xr == nil {
		return unready
	}
	r = k.read()
	if all, err = r.composites(ctx); err == nil {
		err = c.show(ctx, env, r, xr, all)
	}
	if err != nil || unready == nil {
		return err
	}
	env.Progress("error: %v", unready)
	return exitUnready
}

const exitUnready cli.ExitCode = 1

func (c *Cmd) show(ctx context.Context, env *cli.Env, r *reader, xr *composite, all []*composite) error {
	report := r.tree(ctx, xr)
	for _, other := range all {
		if other.refersTo(xr) {
			report.Dependents = append(report.Dependents, r.tree(ctx, other))
		}
	}
	if r.err != nil {
		return r.err
	}
	report.Forbidden = r.forbidden
	switch {
	case c.Output == cli.Text:
		printTree(env, report)
		return nil
	case c.Name == "":
		return env.Print(c.Output, []Report{report})
	}
	return env.Print(c.Output, report)
}

func (c *Cmd) list(ctx context.Context, env *cli.Env, r *reader, all []*composite) error {
	r.bindAll(ctx, all)
	reports := []Report{}
	for _, xr := range all {
		reports = append(reports, judge(xr))
	}
	if len(r.forbidden) > 0 {
		env.Warn("%s", forbidden(r.forbidden))
	}
	switch {
	case c.Output != cli.Text:
		return env.Print(c.Output, reports)
	case len(reports) == 0:
		env.Progress(msgNone, r.where())
	default:
		printTable(env, reports, c.AllNamespaces)
	}
	return nil
}
