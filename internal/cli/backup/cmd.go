package backup

import (
	"context"
	"errors"
	"fmt"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/coderplane/coderplane/internal/cli"
	"github.com/coderplane/coderplane/internal/cli/status"
)

// Cmd takes a backup.
type Cmd struct {
	Name    string        `arg:"" help:"NAME or KIND/NAME of a control plane or its claim." optional:""`
	From    string        `help:"Backup that exists, to print the manifest for. No new one is taken." placeholder:"BACKUP"`
	GoBack  bool          `help:"Print the edit that takes this control plane back to --from, or to before its last upgrade."`
	Promote bool          `help:"Have the manifest restore a full Coder, in place of a copy."`
	Timeout time.Duration `default:"1h" help:"How long to wait, or 0 for ever. Default: ${default}." placeholder:"TIME"`
}

// Help returns the long help.
func (*Cmd) Help() string {
	return `Backs the database up as its schedule would, waits for that, and prints the manifest that restores it: your
spec, with the versions and sizes that run, and with database.recovery. From an object store that works even once the
namespace has gone. Comments at its top name the Secrets that you must keep too, and hold none of their values.
With no name it takes the one control plane in the namespace.

With --go-back it takes no backup, and changes nothing. It prints your manifest with the edit that takes the running
control plane back to a backup, and lists that edit's fields at the top.

It needs the rights to list the control plane's Cluster, ScheduledBackup and ObjectStore, and to create and get Backups.
On an error it prints no manifest, and exits with 2.

Examples:

  coderplane backup -n coder > restore.yaml

  # For the day that the original is lost.
  coderplane backup coder -n coder --promote > restore.yaml

  # Last night's, which coderplane status names.
  coderplane backup -n coder --from BACKUP > restore.yaml

  # To undo the last upgrade.
  coderplane backup -n coder --go-back > back.yaml && coderplane diff back.yaml`
}

// Validate refuses a flag that makes no sense.
func (c *Cmd) Validate() error {
	if c.Timeout < 0 {
		return errors.New(msgNegativeTimeout)
	}
	if c.GoBack && c.Promote {
		return errors.New(msgGoBackPromotes)
	}
	return nil
}

// Run takes the backup.
func (c *Cmd) Run(ctx context.Context, env *cli.Env) error {
	kube, err := env.Connect()
	if err != nil {
		return err
	}
	return c.run(ctx, env, kube, kube.Namespace)
}

func (c *Cmd) run(ctx context.Context, env *cli.Env, kube client.Client, namespace string) error {
	controlPlane, err := status.FindControlPlane(ctx, kube, namespace, c.Name)
	if err != nil {
		return err
	}
	if c.GoBack {
		return c.goBack(ctx, env, kube, controlPlane)
	}
	src, err := readSource(ctx, controlPlane)
	if err != nil {
		return fmt.Errorf(msgCannotBackUp, controlPlane, err)
	}

	name := c.From
	if name == "" {
		name, err = src.take(ctx, kube)
		if err != nil {
			return fmt.Errorf(msgCannotBackUp, controlPlane, err)
		}
	}
	// A Backup that was named may still be running too.
	backup, err := src.await(ctx, env, kube, name, c.Timeout)
	if err != nil {
		return err
	}

	result, err := src.restore(ctx, backup, c.Promote)
	if err != nil {
		return err
	}
	for _, warning := range result.warnings {
		env.Warn("%s", warning)
	}
	env.WarnOfSecrets(result.manifest)
	if _, err := fmt.Fprint(env.Out, result.comments()); err != nil {
		return err
	}
	return env.PrintObjects(cli.YAML, result.manifest)
}
