package status

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"time"

	"github.com/coderplane/coderplane/internal/cli"
)

// exitUnready is the exit code of a watch that ends before the composite is as its spec asks.
const exitUnready cli.ExitCode = 1

// validRevision matches a commit ID or a digest, whole or cut as Git cuts it.
var validRevision = regexp.MustCompile(`^[0-9a-f]{7,64}$`)

// Cmd reports on control planes, proxies and provisioners.
type Cmd struct {
	Name          string        `arg:"" help:"NAME or KIND/NAME of a control plane, a proxy or a provisioner." optional:""`
	AllNamespaces bool          `help:"List those of all namespaces." short:"A"`
	Watch         bool          `help:"Show progress until it is Ready for its current spec." short:"w"`
	Revision      string        `help:"With --watch, wait until templates have this commit or digest live." placeholder:"REVISION"`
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
watch lasts through a template's import and test, but not until its approval. A template reads its source once a
minute, so after a push name the commit with --revision. The watch then goes by the templates of that source alone, and
lasts until they are live.

As YAML or JSON the result is one object if you name one, and otherwise a list.

Examples:

  coderplane status -n coder

  # Apply an edit, and wait until people can use it.
  kubectl apply -f coder.yaml && coderplane status -n coder --watch --timeout 5m

  # In CI, after a push to the templates' repository.
  coderplane status -n coder --watch --revision "$(git rev-parse HEAD)"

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
	case c.Revision != "" && !c.Watch:
		return errors.New(msgRevisionNeedsWatch)
	case c.Revision != "" && !validRevision.MatchString(hexOf(c.Revision)):
		return fmt.Errorf(msgBadRevision, c.Revision)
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

func (c *Cmd) run(ctx context.Context, env *cli.Env, target cluster) error {
	if c.AllNamespaces {
		target.namespace = ""
	}
	r := target.newReader()
	all, err := r.composites(ctx)
	if err != nil {
		return err
	}
	chosen, err := choose(all, c.Name)
	if err != nil {
		return err
	}

	foundOne := len(chosen) == 1
	needsOne := c.Name != "" || c.Watch
	switch {
	case needsOne && !foundOne:
		return notExactlyOne(r, c.Name, chosen, all)
	case c.AllNamespaces || !foundOne:
		return c.list(ctx, env, r, all)
	case c.Watch:
		return c.watchAndShow(ctx, env, target, chosen[0])
	}
	return c.show(ctx, env, r, chosen[0], all)
}

// watchAndShow waits for a composite, and then shows it as it is by then, whether or not it is Ready.
func (c *Cmd) watchAndShow(ctx context.Context, env *cli.Env, target cluster, xr *composite) error {
	end, err := c.watch(ctx, env, target, xr)
	if err != nil {
		return err
	}

	// It takes a new reader to see what has changed during the watch.
	r := target.newReader()
	all, err := r.composites(ctx)
	if err != nil {
		return err
	}
	if err := c.show(ctx, env, r, end.xr, all); err != nil {
		return err
	}
	if end.unready != nil {
		env.Progress("error: %v", end.unready)
		return exitUnready
	}
	return nil
}

// show prints the tree of one composite, and of those among all that refer to it.
func (c *Cmd) show(ctx context.Context, env *cli.Env, r *reader, xr *composite, all []*composite) error {
	report := r.tree(ctx, xr)
	for _, other := range all {
		if other.refersTo(xr) {
			report.Dependents = append(report.Dependents, r.tree(ctx, other))
		}
	}
	// A tree with a gap could pass for well.
	if r.err != nil {
		return r.err
	}
	report.Forbidden = r.forbidden

	switch {
	case c.Output == cli.Text:
		printTree(env, report)
		return nil
	case c.Name == "":
		// A script that names none gets a list, however many there are.
		return env.Print(c.Output, []Report{report})
	}
	return env.Print(c.Output, report)
}

// list prints a row for each composite.
func (c *Cmd) list(ctx context.Context, env *cli.Env, r *reader, all []*composite) error {
	r.readAllBoundConditions(ctx, all)
	reports := make([]Report, 0, len(all))
	for _, xr := range all {
		reports = append(reports, newReport(xr))
	}
	if len(r.forbidden) > 0 {
		env.Warn("%s", forbiddenMessage(r.forbidden))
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
