package workspaces

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/coderplane/coderplane/internal/cli"
	"github.com/coderplane/coderplane/internal/inventory"
)

// Cmd has the subcommands. Without one it lists.
type Cmd struct {
	List   ListCmd   `cmd:"" default:"withargs" help:"List workspaces, and say why one doesn't start. This is the default."`
	Repair RepairCmd `cmd:"" help:"Bring the cluster in line with Coder's records, after a restore."`
}

// Flags say which Coder is meant, and how to reach it.
type Flags struct {
	Name               string   `arg:"" help:"NAME or KIND/NAME of a control plane or its claim." optional:""`
	WorkspaceNamespace []string `help:"Another namespace in which this Coder runs workspaces." placeholder:"NAME"`
	URL                string   `help:"Address of Coder, if the API server can't pass requests on to its Service." placeholder:"URL"`
	TokenFile          string   `help:"File with an owner's token, for a control plane without bootstrap." placeholder:"FILE" predictor:"file"`
}

// ListCmd lists workspaces.
type ListCmd struct {
	Flags `embed:""`

	Outdated bool       `help:"Only those that aren't on their template's active version."`
	Unwell   bool       `help:"Only those that have a problem."`
	Owner    string     `help:"Only those of this user." placeholder:"USERNAME"`
	Template string     `help:"Only those of this template." placeholder:"NAME"`
	Output   cli.Format `default:"text" enum:"text,yaml,json" help:"Format: ${enum}." short:"o"`
}

// Help returns the long help.
func (*ListCmd) Help() string {
	return `Lists each workspace with its owner, template, version and state. For one that doesn't start it gives what
Coder says, and the cause in Kubernetes. It also names the volumes that are missing, and the pods and volumes of which
Coder has no record. With no name it takes the one control plane in the namespace.

It needs the rights to read the operator's Secret, to get services/proxy, and to list the pods, volume claims,
Deployments, StatefulSets and events where the workspaces run. It changes nothing.

Examples:

  coderplane workspaces -n coder
  coderplane workspaces -n coder --unwell
  coderplane workspaces -n coder --outdated --template pod -o json`
}

// Run prints the list.
func (c *ListCmd) Run(ctx context.Context, env *cli.Env) error {
	target, err := connect(ctx, env, c.Flags)
	if err != nil {
		return err
	}
	found, err := inventory.Take(ctx, target.request())
	if err != nil {
		return err
	}
	warnOfGaps(env, found)

	report, err := newReport(ctx, target, found, slices.DeleteFunc(slices.Clone(found.Workspaces), c.excludes))
	if err != nil {
		return err
	}
	if c.Unwell {
		report.Workspaces = slices.DeleteFunc(report.Workspaces, func(row Row) bool { return row.Problem == "" })
	}
	// What belongs to no workspace has no owner, template or version.
	if c.Outdated || c.Owner != "" || c.Template != "" {
		report.Unowned = nil
	}
	if c.Output != cli.Text {
		return env.Print(c.Output, report)
	}
	printReport(env, report)
	if len(found.Mismatches) > 0 {
		env.Progress("\n%s", target.advice())
	}
	return nil
}

// excludes compares names as Coder does, whatever their case.
func (c *ListCmd) excludes(w *inventory.Workspace) bool {
	otherOwner := c.Owner != "" && !strings.EqualFold(c.Owner, w.Owner)
	otherTemplate := c.Template != "" && !strings.EqualFold(c.Template, w.Template)
	return otherOwner || otherTemplate || (c.Outdated && !w.Outdated)
}

// RepairCmd repairs the mismatches.
type RepairCmd struct {
	Flags `embed:""`

	DeleteVolume []string      `help:"Volume to delete, with its data. It must be one that Coder has no record of." placeholder:"NAMESPACE/NAME"`
	EmptyVolume  []string      `help:"Missing volume to give up. Its workspace gets an empty one." placeholder:"NAMESPACE/NAME"`
	Yes          bool          `help:"Take the steps without asking." short:"y"`
	Timeout      time.Duration `default:"10m" help:"How long to wait for each step. Default: ${default}." placeholder:"TIME"`
}

// Help returns the long help.
func (*RepairCmd) Help() string {
	return `Compares Coder's records with the cluster, shows the steps that make them match, and asks before it takes any.
It deletes the pods that Coder has no record of, which nobody can reach, and repeats the last build of a workspace whose
pods are not as Coder left them. It deletes no volume, and makes no empty one, unless you name that volume.

It exits with 0 once nothing is left to repair, with 1 if something is, and with 2 on an error. It can be repeated.

Examples:

  coderplane workspaces repair -n coder
  coderplane workspaces repair -n coder --delete-volume coder-workspaces/workspace-ID`
}

// Validate refuses a flag that makes no sense.
func (c *RepairCmd) Validate() error {
	if c.Timeout <= 0 {
		return errors.New(msgBadTimeout)
	}
	if c.TokenFile == cli.Stdin && !c.Yes {
		return errors.New(msgStdinTaken)
	}
	return nil
}

// Run shows the steps, asks, and takes them.
func (c *RepairCmd) Run(ctx context.Context, env *cli.Env) error {
	target, err := connect(ctx, env, c.Flags)
	if err != nil {
		return err
	}
	if target.isCopy {
		return errors.New(msgRepairOfCopy)
	}
	return c.repair(ctx, env, target)
}

// warnOfGaps says what a comparison has left out.
func warnOfGaps(env *cli.Env, found *inventory.Inventory) {
	for _, namespace := range slices.Sorted(slices.Values(found.OutOfReach)) {
		env.Warn(msgOutOfReach, namespace)
	}
	for _, namespace := range found.Shared {
		env.Warn(msgShared, namespace)
	}
}
