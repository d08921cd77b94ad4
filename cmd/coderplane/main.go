// Command coderplane renders, compares, installs and inspects what coderplane runs.
//
// main.go lists the subcommands and turns their errors into exit codes. Each subcommand has a package below
// internal/cli, except for the small one in completion.go.
package main

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/alecthomas/kong"
	"github.com/posener/complete"
	"github.com/willabides/kongplete"

	"github.com/coderplane/coderplane/internal/cli"
	"github.com/coderplane/coderplane/internal/cli/backup"
	"github.com/coderplane/coderplane/internal/cli/diff"
	"github.com/coderplane/coderplane/internal/cli/engine"
	_ "github.com/coderplane/coderplane/internal/cli/heap" // It paces the garbage collector.
	"github.com/coderplane/coderplane/internal/cli/imports"
	"github.com/coderplane/coderplane/internal/cli/install"
	"github.com/coderplane/coderplane/internal/cli/render"
	"github.com/coderplane/coderplane/internal/cli/retire"
	"github.com/coderplane/coderplane/internal/cli/schema"
	"github.com/coderplane/coderplane/internal/cli/status"
	"github.com/coderplane/coderplane/internal/cli/templatetest"
	"github.com/coderplane/coderplane/internal/cli/version"
	"github.com/coderplane/coderplane/internal/cli/workspaces"
)

// commands is the whole command line, as kong reads it. To add a subcommand, give it a package below internal/cli with
// a struct that has Help and Run, and a field here.
type commands struct {
	Env cli.Env `embed:""`

	Render render.Cmd `cmd:"" group:"Manifests" help:"Print what Crossplane composes from manifests."`
	Diff   diff.Cmd   `cmd:"" group:"Manifests" help:"Say what an edit will do."`
	Schema schema.Cmd `cmd:"" group:"Manifests" help:"Print JSON Schemas of all kinds."`

	Status     status.Cmd     `cmd:"" group:"Operating" help:"Say whether a control plane is well, and if not, why."`
	Workspaces workspaces.Cmd `cmd:"" group:"Operating" help:"List workspaces with their problems, and repair them after a restore."`
	Backup     backup.Cmd     `cmd:"" group:"Operating" help:"Take a backup now, and print the manifest that restores it."`

	Template templatetest.Group `cmd:"" group:"Templates" help:"Work on the templates of workspaces."`

	Import imports.Cmd `cmd:"" group:"Moving in from Helm" help:"Print the manifests that equal a Helm release or its values."`
	Retire retire.Cmd  `cmd:"" group:"Moving in from Helm" help:"End Helm's hold on the objects that a composite has adopted."`

	Install   install.Cmd          `cmd:"" group:"Installing" help:"Install or upgrade coderplane in a cluster."`
	Push      install.PushCmd      `cmd:"" group:"Installing" help:"Push the three packages to a registry."`
	Manifests install.ManifestsCmd `cmd:"" group:"Installing" help:"Print the install, for a GitOps tool to apply."`
	Uninstall install.UninstallCmd `cmd:"" group:"Installing" help:"Remove coderplane from a cluster, once nothing uses it."`

	Version    version.Cmd   `cmd:"" help:"Print the versions of this command, of the install and of Coder."`
	Completion completionCmd `cmd:"" help:"Print the script that completes this command in a shell."`
}

const description = `coderplane runs Coder on Kubernetes through Crossplane.

Examples:

  coderplane install --registry registry.example.com/platform
  coderplane diff coder.yaml
  coderplane status -n coder --watch`

// exitError is above 1, which diff keeps for differences.
const exitError = 2

// interruptGrace is how long an interrupted subcommand has to say what it leaves behind.
const interruptGrace = 250 * time.Millisecond

// untilInterrupted returns the error of run, or else the interrupt. It doesn't wait for work that can't watch the
// context, such as a parser's or a read of standard input.
func untilInterrupted(ctx context.Context, run func() error) error {
	result := make(chan error, 1)
	go func() { result <- run() }()
	select {
	case err := <-result:
		return err
	case <-ctx.Done():
	}
	select {
	case err := <-result:
		return err
	case <-time.After(interruptGrace):
		return context.Cause(ctx)
	}
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// A second signal ends the process at once.
	context.AfterFunc(ctx, stop)

	root := &commands{Env: cli.Env{In: os.Stdin, Out: os.Stdout, Err: os.Stderr}}
	parser := kong.Must(root,
		kong.Name("coderplane"),
		kong.Description(description),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true}),
		// The Run method of a subcommand gets each of these that it has a parameter for.
		kong.BindTo(ctx, (*context.Context)(nil)),
		kong.BindTo(engine.InProcess{}, (*engine.Engine)(nil)),
	)
	// If a shell asks for completions, this prints them and exits.
	kongplete.Complete(parser, kongplete.WithPredictor("file", complete.PredictFiles("*")))

	args := os.Args[1:]
	if len(args) == 0 {
		args = []string{"--help"}
	}
	command, err := parser.Parse(args)
	if err != nil {
		root.Env.Progress("error: %v\nRun it with --help to see what it takes.", err)
		os.Exit(exitError)
	}
	err = untilInterrupted(ctx, func() error { return command.Run(&root.Env) })
	if code, ok := errors.AsType[cli.ExitCode](err); ok {
		os.Exit(int(code))
	}
	if err != nil {
		root.Env.Progress("error: %v", err)
		os.Exit(exitError)
	}
}
